//! A core with its code tape, data tape and return stack: the module that `bfsim verilog` writes.
//!
//! `docs/verilog.md` describes the ports and their timing.
//! Hazard: the code tape has one port, so it may be written only during reset.

use super::{
    cores::scanning::{ScanningCore, State},
    design::Design,
    track::Track,
};
use crate::kit::*;

#[derive(LogicBlock)]
pub(crate) struct Computer {
    pub(crate) clock: Signal<In, Clock>,
    pub(crate) reset: Signal<In, Bit>,
    /// Only on a computer that is built to pause.
    pub(crate) enable: Signal<In, Bit>,

    /// These four only where the program is not in ROM.
    pub(crate) code_write: Signal<In, Bit>,
    pub(crate) code_address: Bus<In>,
    pub(crate) code_word: Bus<In>,
    pub(crate) code_length: Bus<In>,

    pub(crate) in_valid: Signal<In, Bit>,
    pub(crate) in_end: Signal<In, Bit>,
    pub(crate) in_data: Bus<In>,
    pub(crate) in_ready: Signal<Out, Bit>,
    pub(crate) out_valid: Signal<Out, Bit>,
    pub(crate) out_data: Bus<Out>,
    pub(crate) out_ready: Signal<In, Bit>,

    pub(crate) counted: Signal<Out, Bit>,
    pub(crate) halted: Signal<Out, Bit>,
    pub(crate) faulted: Signal<Out, Bit>,

    pub(crate) trace_state: Signal<Out, State>,
    pub(crate) trace_code_head: Bus<Out>,
    pub(crate) trace_data_head: Bus<Out>,
    pub(crate) trace_cell: Bus<Out>,
    pub(crate) trace_depth: Bus<Out>,
    pub(crate) trace_phase: Bus<Out>,
    pub(crate) trace_steps: Bus<Out>,
    pub(crate) trace_write: Signal<Out, Bit>,
    pub(crate) trace_wrap: Signal<Out, Bit>,

    pub(crate) core: ScanningCore,
    pub(crate) code: Memory,
    pub(crate) tape: Track,
    pub(crate) stack: Track,

    pauses: Constant<Bit>,
    has_rom: Constant<Bit>,
    program_words: Constant<Value>,
}

impl Computer {
    pub(crate) fn new(design: &Design, pauses: bool) -> Self {
        let (machine, widths, code_words) =
            (design.machine(), design.widths(), design.code_words());
        Self {
            clock: Signal::default(),
            reset: Signal::default(),
            enable: Signal::default(),
            code_write: Signal::default(),
            code_address: Bus::new(widths.code_head),
            code_word: Bus::new(widths.word),
            code_length: Bus::new(widths.code_length),
            in_valid: Signal::default(),
            in_end: Signal::default(),
            in_data: Bus::new(8),
            in_ready: Signal::default(),
            out_valid: Signal::default(),
            out_data: Bus::new(8),
            out_ready: Signal::default(),
            counted: Signal::default(),
            halted: Signal::default(),
            faulted: Signal::default(),
            trace_state: Signal::default(),
            trace_code_head: Bus::new(widths.code_head),
            trace_data_head: Bus::new(widths.data_head),
            trace_cell: Bus::new(widths.cell),
            trace_depth: Bus::new(widths.depth),
            trace_phase: Bus::new(widths.phase),
            trace_steps: Bus::new(widths.count),
            trace_write: Signal::default(),
            trace_wrap: Signal::default(),
            core: ScanningCore::new(machine, &widths),
            code: match design.rom() {
                Some(words) => Memory::rom(code_words, widths.word, words),
                None => Memory::ram(code_words, widths.word),
            },
            tape: Track::new(machine.tape_cells, widths.cell),
            stack: Track::new(1 << widths.stack_pointer, widths.code_head),
            pauses: Constant::new(pauses),
            has_rom: Constant::new(design.rom().is_some()),
            program_words: number(design.rom().map_or(0, <[u8]>::len) as u64),
        }
    }
}

impl Logic for Computer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, core, code, tape, stack);
        self.core.reset.next = self.reset.val();
        self.core.enable.next = !self.pauses.val() || self.enable.val();

        self.code.write.next = !self.has_rom.val() && self.code_write.val();
        self.code.write_data.next = self.code_word.val();
        self.code.address.next = self.core.next_code_head.val();
        if !self.has_rom.val() && self.code_write.val() {
            self.code.address.next = self.code_address.val();
        }
        self.core.word.next = self.code.read_data.val();
        self.core.code_length.next = self.code_length.val();
        if self.has_rom.val() {
            self.core.code_length.next = self.program_words.val();
        }

        self.tape.next_position.next = self.core.next_data_head.val();
        self.tape.write.next = self.core.write_cell.val();
        self.tape.new_value.next = self.core.new_cell.val();
        self.core.cell_value.next = self.tape.value.val();

        self.stack.next_position.next = self.core.next_stack_pointer.val();
        self.stack.write.next = self.core.push.val();
        self.stack.new_value.next = self.core.following.val();
        self.core.return_address.next = self.stack.value.val();

        self.core.in_valid.next = self.in_valid.val();
        self.core.in_end.next = self.in_end.val();
        self.core.in_data.next = self.in_data.val();
        self.in_ready.next = self.core.in_ready.val();
        self.out_valid.next = self.core.out_valid.val();
        self.out_data.next = self.tape.value.val();
        self.core.out_ready.next = self.out_ready.val();

        self.counted.next = self.core.counted.val();
        self.halted.next = self.core.trace_state.val() == State::Halted;
        self.faulted.next = self.core.trace_state.val() == State::Faulted;

        self.trace_state.next = self.core.trace_state.val();
        self.trace_code_head.next = self.core.trace_code_head.val();
        self.trace_data_head.next = self.core.trace_data_head.val();
        self.trace_cell.next = self.tape.value.val();
        self.trace_depth.next = self.core.trace_depth.val();
        self.trace_phase.next = self.core.trace_phase.val();
        self.trace_steps.next = self.core.trace_steps.val();
        self.trace_write.next = self.core.write_cell.val();
        self.trace_wrap.next = self.core.trace_wrap.val();
    }
}
