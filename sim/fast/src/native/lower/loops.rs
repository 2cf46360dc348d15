//! Loops that stay loops, and those that turn out to be an `if` or dead.

use super::{Lowering, Path};
use crate::{
    native::{
        ops::{Label, Op, Operand, Purpose, Reg},
        steady::{Steady, drain_cost},
    },
    plan::{End, Place, Span},
};

/// Offsets up to this have short encodings, even at 32 bits a cell.
const NEAR_CELLS: i32 = 16;

impl Lowering<'_> {
    /// The whole loop whose `[` ends segment `open`.
    pub(super) fn inner_loop(&mut self, open: usize) {
        let (plan, head) = (self.plan, self.path.offset);
        let skip = plan.scan_cost(&plan.segments[open]);
        if self.path.cells.constant(head) == Some(0) {
            return self.spend(plan.end_cost(End::Open) + skip);
        }
        if let Some(cost) = drain_cost(plan, open) {
            self.drain(open, cost);
            return self.spend(plan.end_cost(End::Open) + skip);
        }
        self.spend(plan.end_cost(End::Open));
        let summary = self.survey.summary(open + 1);
        if !summary.is_balanced() && !summary.runs_once && head.abs() > NEAR_CELLS {
            self.flush();
            self.rebase(0);
        }
        if self.path.cells.is_non_zero(self.path.offset) && !self.is_seek(open + 1) {
            self.entered_loop(open);
        } else {
            let (join, value) = (self.label(), self.condition());
            self.emit(Op::Branch { value, if_zero: true, to: join });
            let mut skipped = self.path.clone();
            skipped.debt += skip;
            self.may_spend(skip, 1);
            self.path.cells.assume_non_zero(self.path.offset);
            if self.is_seek(open + 1) {
                self.seek(open + 1, skipped.debt, join);
            } else {
                self.entered_loop(open);
            }
            self.join(&skipped, summary.is_balanced(), join);
        }
        self.path.cells.assume(self.path.offset, Operand::Constant(0));
    }

    /// Flushes the cells, and returns a register with the one under the head.
    fn condition(&mut self) -> Reg {
        let value = self.path.cells.register(self.path.offset, &mut self.listing.ops);
        self.flush();
        value
    }

    /// As `condition`, into the register that the top of a loop expects.
    fn loop_condition(&mut self) {
        let value = self.condition();
        if value != Reg::CONDITION {
            self.emit(Op::MultiplyAdd {
                to: Reg::CONDITION,
                base: Operand::Constant(0),
                value,
                factor: 1,
            });
        }
    }

    /// Ends the path through a loop at `label`, where the path that skipped it arrives too.
    fn join(&mut self, skipped: &Path, balanced: bool, label: Label) {
        self.flush();
        self.rebase(skipped.offset);
        self.charge_down_to(skipped.debt);
        self.emit(Op::Label(label));
        self.path.cells.meet(&skipped.cells);
        self.path.cells.keep_constants(|_, _| balanced);
        self.path.safe = self.path.safe.intersection(skipped.safe);
    }

    /// From the start of a loop's first round to just after its `]`.
    fn entered_loop(&mut self, open: usize) {
        let (first, last) = (open + 1, self.plan.segments[open].partner());
        if self.plan.segments[last].end == End::HaltingClose {
            self.leave(Place::end_of(last));
        } else if self.survey.summary(first).runs_once {
            self.body(first, last);
            self.spend(self.plan.end_cost(End::Close));
            self.flush();
        } else {
            self.repeating_body(first, last);
        }
    }

    /// A loop that may go round many times. It can be entered from outside at its top.
    pub(super) fn repeating_body(&mut self, first: usize, last: usize) {
        let top = self.loop_top(first);
        let Path { offset, debt, .. } = self.path;
        self.body(first, last);

        let segment = &self.plan.segments[last];
        let is_bracket = segment.end == End::Close;
        let way_back = if is_bracket { self.plan.scan_cost(segment) } else { Default::default() };
        self.loop_condition();
        self.rebase(offset);
        self.path.cells.keep_constants(|_, _| true);
        // The way back is paid ahead of the test, so that one charge serves the whole round.
        let rest = self.plan.end_cost(segment.end) + way_back;
        self.may_spend(rest, 2);
        let cost = std::mem::replace(&mut self.path.debt, debt - rest) + rest - debt;
        let (checked, reload) = (self.label(), self.label());
        let used_up = self.side_exit(Purpose::Refill, Place::end_of(last), Some(reload));
        self.reload_condition(reload, checked);
        self.emit(Op::ChargeAndCheck { cost, used_up });
        self.emit(Op::Label(checked));
        self.path.debt = debt - way_back;

        let balanced = self.survey.summary(first).is_balanced();
        match balanced.then(|| Steady::find(self.plan, first, last)).flatten() {
            Some(steady) => self.remaining_rounds(&steady, top),
            None if is_bracket => {
                self.emit(Op::Branch { value: Reg::CONDITION, if_zero: false, to: top })
            }
            None => self.emit(Op::Jump(top)),
        }
    }

    /// Reduces what is known to what holds in every round, and places the loop's label and entry.
    fn loop_top(&mut self, first: usize) -> Label {
        let (summary, reach) = (self.survey.summary(first), self.survey.reach(first));
        let (place, head) = (Place::start_of(first), self.path.offset);
        self.loop_condition();
        self.path.cells.keep_constants(|offset, value| summary.preserves(offset - head, value));
        // A loop that drifts one way needs checking on its other side only once.
        match summary.drift.map(i32::signum) {
            Some(0) => {}
            Some(1) => {
                self.require(Span { high: 0, ..reach }, place);
                self.path.safe.high = head;
            }
            Some(_) => {
                self.require(Span { low: 0, ..reach }, place);
                self.path.safe.low = head;
            }
            None => self.path.safe = Span::at(head),
        }
        let (top, entry) = (self.label(), self.label());
        self.site(Purpose::Entry(self.path.safe), place, Some(entry));
        self.reload_condition(entry, top);
        self.emit(Op::Label(top));
        self.path.cells.assume(head, Operand::Reg(Reg::CONDITION));
        if first > 0 {
            self.path.cells.assume_non_zero(head);
        }
        top
    }

    /// Cold code at `label` that comes in from the caller, who keeps no cell registers.
    fn reload_condition(&mut self, label: Label, then: Label) {
        let load = Op::Load { to: Reg::CONDITION, offset: self.path.offset };
        self.cold.extend([Op::Label(label), load, Op::Jump(then)]);
    }
}
