//! Block RAM under a head: the data tape, and the return stack.
//!
//! Ports: the head's position for the next clock and what to write there; the value under the head.
//! Latency: none that the core can see. The RAM reads ahead, at the next position.
//! Hazard: a clock that writes cannot read, so for one clock the value comes from a register.

use crate::kit::*;

circuit! {
    pub(crate) struct Track(length: u64, value_bits: usize) {
        pub(crate) clock: Signal<In, Clock>,
        pub(crate) next_position: Bus<In> = Bus::new(bits_for(length - 1)),
        pub(crate) write: Signal<In, Bit>,
        pub(crate) new_value: Bus<In> = Bus::new(value_bits),
        pub(crate) value: Bus<Out> = Bus::new(value_bits),
        pub(crate) memory: Memory = Memory::ram(length, value_bits),
        just_wrote: DFF<Bit>,
        written: Register = Register::new(value_bits),
    }
}

impl Logic for Track {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, just_wrote, written);
        clock!(self, clock, memory);
        self.memory.address.next = self.next_position.val();
        self.memory.write.next = self.write.val();
        self.memory.write_data.next = self.new_value.val();
        self.just_wrote.d.next = self.write.val();
        self.written.d.next = self.new_value.val();
        if self.just_wrote.q.val() {
            self.value.next = self.written.q.val();
        } else {
            self.value.next = self.memory.read_data.val();
        }
    }
}
