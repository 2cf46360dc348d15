//! Turns a word of the code tape into one line for each symbol, its count and its cycles.
//!
//! Combinational. A word that is no opcode raises no line, and so takes a cycle and does nothing.

use bfsim_spec::{Core, Machine, Symbol};

use crate::kit::*;

#[derive(LogicBlock)]
pub(super) struct Decoder {
    pub(super) word: Bus<In>,
    pub(super) increment: Signal<Out, Bit>,
    pub(super) decrement: Signal<Out, Bit>,
    pub(super) right: Signal<Out, Bit>,
    pub(super) left: Signal<Out, Bit>,
    pub(super) open_loop: Signal<Out, Bit>,
    pub(super) close_loop: Signal<Out, Bit>,
    pub(super) put: Signal<Out, Bit>,
    pub(super) get: Signal<Out, Bit>,
    /// How many symbols the word stands for.
    pub(super) count: Bus<Out>,
    /// The cycles that executing it takes, less one.
    pub(super) last_phase: Bus<Out>,
    opcode: Bus<Local>,
    packs_runs: Constant<Bit>,
    op_increment: Constant<Value>,
    op_decrement: Constant<Value>,
    op_right: Constant<Value>,
    op_left: Constant<Value>,
    op_open: Constant<Value>,
    op_close: Constant<Value>,
    op_output: Constant<Value>,
    op_input: Constant<Value>,
    extra_increment: Constant<Value>,
    extra_decrement: Constant<Value>,
    extra_right: Constant<Value>,
    extra_left: Constant<Value>,
    extra_open: Constant<Value>,
    extra_close: Constant<Value>,
    extra_output: Constant<Value>,
    extra_input: Constant<Value>,
}

impl Decoder {
    pub(super) fn new(machine: &Machine, count_bits: usize, phase_bits: usize) -> Self {
        let packs_runs = machine.core == Core::Rle;
        let word_bits = machine.word_bits() as usize;
        let opcode = |symbol: Symbol| number(machine.opcodes[symbol]);
        let extra = |symbol: Symbol| number(machine.timing.symbols[symbol] - 1);
        Self {
            word: Bus::new(word_bits),
            increment: Signal::default(),
            decrement: Signal::default(),
            right: Signal::default(),
            left: Signal::default(),
            open_loop: Signal::default(),
            close_loop: Signal::default(),
            put: Signal::default(),
            get: Signal::default(),
            count: Bus::new(count_bits),
            last_phase: Bus::new(phase_bits),
            opcode: Bus::new(if packs_runs { 3 } else { word_bits }),
            packs_runs: Constant::new(packs_runs),
            op_increment: opcode(Symbol::Increment),
            op_decrement: opcode(Symbol::Decrement),
            op_right: opcode(Symbol::Right),
            op_left: opcode(Symbol::Left),
            op_open: opcode(Symbol::Open),
            op_close: opcode(Symbol::Close),
            op_output: opcode(Symbol::Output),
            op_input: opcode(Symbol::Input),
            extra_increment: extra(Symbol::Increment),
            extra_decrement: extra(Symbol::Decrement),
            extra_right: extra(Symbol::Right),
            extra_left: extra(Symbol::Left),
            extra_open: extra(Symbol::Open),
            extra_close: extra(Symbol::Close),
            extra_output: extra(Symbol::Output),
            extra_input: extra(Symbol::Input),
        }
    }
}

impl Logic for Decoder {
    #[hdl_gen]
    fn update(&mut self) {
        self.opcode.next = self.word.val();
        self.increment.next = self.opcode.val() == self.op_increment.val();
        self.decrement.next = self.opcode.val() == self.op_decrement.val();
        self.right.next = self.opcode.val() == self.op_right.val();
        self.left.next = self.opcode.val() == self.op_left.val();
        self.open_loop.next = self.opcode.val() == self.op_open.val();
        self.close_loop.next = self.opcode.val() == self.op_close.val();
        self.put.next = self.opcode.val() == self.op_output.val();
        self.get.next = self.opcode.val() == self.op_input.val();

        if self.packs_runs.val() {
            self.count.next = (self.word.val() >> 3) + 1;
        } else {
            self.count.next = 1.into();
        }

        if self.increment.val() {
            self.last_phase.next = self.extra_increment.val();
        } else if self.decrement.val() {
            self.last_phase.next = self.extra_decrement.val();
        } else if self.right.val() {
            self.last_phase.next = self.extra_right.val();
        } else if self.left.val() {
            self.last_phase.next = self.extra_left.val();
        } else if self.open_loop.val() {
            self.last_phase.next = self.extra_open.val();
        } else if self.close_loop.val() {
            self.last_phase.next = self.extra_close.val();
        } else if self.put.val() {
            self.last_phase.next = self.extra_output.val();
        } else if self.get.val() {
            self.last_phase.next = self.extra_input.val();
        } else {
            self.last_phase.next = 0.into();
        }
    }
}
