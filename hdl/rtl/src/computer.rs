//! A core with its code tape, data tape and return stack: the module that `bfsim verilog` writes.
//!
//! `docs/verilog.md` describes the ports and their timing.
//! Hazard: the code tape has one port, so it may be written only during reset.

use super::{
    cores::scanning::{ScanningCore, State},
    design::{Design, Widths},
    track::Track,
};
use crate::kit::*;

/// The inputs that a computer has only on request.
#[derive(Clone, Copy)]
pub(crate) struct Controls {
    pub(crate) enable: bool,
    pub(crate) peek: bool,
}

impl Controls {
    pub(crate) const NONE: Self = Self { enable: false, peek: false };
}

fn code_memory(design: &Design) -> Memory {
    match design.rom() {
        Some(words) => Memory::rom(design.code_words(), design.widths().word, words),
        None => Memory::ram(design.code_words(), design.widths().word),
    }
}

circuit! {
    pub(crate) struct Computer(design: &Design, widths: &Widths, controls: Controls) {
        pub(crate) clock: Signal<In, Clock>,
        pub(crate) reset: Signal<In, Bit>,
        /// Low freezes the core.
        pub(crate) enable: Signal<In, Bit>,
        /// While the core is frozen, and until a clock before it goes on: `trace_cell` shows
        /// the cell at `peek_address`, a clock later.
        pub(crate) peek: Signal<In, Bit>,
        pub(crate) peek_address: Bus<In> = Bus::new(widths.data_head),

        /// These four only where the program is not in ROM.
        pub(crate) code_write: Signal<In, Bit>,
        pub(crate) code_address: Bus<In> = Bus::new(widths.code_head),
        pub(crate) code_word: Bus<In> = Bus::new(widths.word),
        pub(crate) code_length: Bus<In> = Bus::new(widths.code_length),

        pub(crate) in_valid: Signal<In, Bit>,
        pub(crate) in_end: Signal<In, Bit>,
        pub(crate) in_data: Bus<In> = Bus::new(8),
        pub(crate) in_ready: Signal<Out, Bit>,
        pub(crate) out_valid: Signal<Out, Bit>,
        pub(crate) out_data: Bus<Out> = Bus::new(8),
        pub(crate) out_ready: Signal<In, Bit>,

        pub(crate) counted: Signal<Out, Bit>,
        pub(crate) halted: Signal<Out, Bit>,
        pub(crate) faulted: Signal<Out, Bit>,

        pub(crate) trace_state: Signal<Out, State>,
        pub(crate) trace_code_head: Bus<Out> = Bus::new(widths.code_head),
        pub(crate) trace_data_head: Bus<Out> = Bus::new(widths.data_head),
        pub(crate) trace_cell: Bus<Out> = Bus::new(widths.cell),
        pub(crate) trace_depth: Bus<Out> = Bus::new(widths.depth),
        pub(crate) trace_phase: Bus<Out> = Bus::new(widths.phase),
        pub(crate) trace_steps: Bus<Out> = Bus::new(widths.count),
        pub(crate) trace_write: Signal<Out, Bit>,
        pub(crate) trace_wrap: Signal<Out, Bit>,

        pub(crate) core: ScanningCore = ScanningCore::new(design.machine(), widths),
        pub(crate) code: Memory = code_memory(design),
        pub(crate) tape: Track = Track::new(design.machine().tape_cells, widths.cell),
        pub(crate) stack: Track = Track::new(1 << widths.stack_pointer, widths.code_head),

        pauses: Constant<Bit> = Constant::new(controls.enable),
        peeks: Constant<Bit> = Constant::new(controls.peek),
        has_rom: Constant<Bit> = Constant::new(design.rom().is_some()),
        program_words: Constant<Value> = number(design.rom().map_or(0, <[u8]>::len) as u64),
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
        if self.peeks.val() && self.peek.val() {
            self.tape.next_position.next = self.peek_address.val();
        }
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
