//! What a run has cost, in 48 bits each: 32 days at 100 MHz.
//!
//! Latency: two clocks. The events are registered, which keeps the long carry chains off the
//! core's critical path.

use crate::{design::Widths, kit::*};

pub(super) const COUNTER_BITS: usize = 48;

circuit! {
    pub(super) struct Counters(widths: &Widths) {
        pub(super) clock: Signal<In, Clock>,
        pub(super) clear: Signal<In, Bit>,
        pub(super) counted: Signal<In, Bit>,
        pub(super) scanning: Signal<In, Bit>,
        pub(super) waiting: Signal<In, Bit>,
        pub(super) retired: Bus<In> = Bus::new(widths.count),
        pub(super) cycles: Bus<Out> = Bus::new(COUNTER_BITS),
        pub(super) scan_cycles: Bus<Out> = Bus::new(COUNTER_BITS),
        pub(super) io_wait_cycles: Bus<Out> = Bus::new(COUNTER_BITS),
        pub(super) steps: Bus<Out> = Bus::new(COUNTER_BITS),
        was_counted: DFF<Bit>,
        was_scanning: DFF<Bit>,
        was_waiting: DFF<Bit>,
        was_retired: Register = Register::new(widths.count),
        cycle_count: Register = Register::new(COUNTER_BITS),
        scan_count: Register = Register::new(COUNTER_BITS),
        wait_count: Register = Register::new(COUNTER_BITS),
        step_count: Register = Register::new(COUNTER_BITS),
    }
}

impl Logic for Counters {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            was_counted,
            was_scanning,
            was_waiting,
            was_retired,
            cycle_count,
            scan_count,
            wait_count,
            step_count
        );
        self.was_counted.d.next = self.counted.val();
        self.was_scanning.d.next = self.counted.val() && self.scanning.val();
        self.was_waiting.d.next = self.waiting.val();
        self.was_retired.d.next = self.retired.val();
        if self.clear.val() {
            self.cycle_count.d.next = 0.into();
            self.scan_count.d.next = 0.into();
            self.wait_count.d.next = 0.into();
            self.step_count.d.next = 0.into();
        } else {
            if self.was_counted.q.val() {
                self.cycle_count.d.next = self.cycle_count.q.val() + 1;
            }
            if self.was_scanning.q.val() {
                self.scan_count.d.next = self.scan_count.q.val() + 1;
            }
            if self.was_waiting.q.val() {
                self.wait_count.d.next = self.wait_count.q.val() + 1;
            }
            self.step_count.d.next = self.step_count.q.val() + self.was_retired.q.val();
        }
        self.cycles.next = self.cycle_count.q.val();
        self.scan_cycles.next = self.scan_count.q.val();
        self.io_wait_cycles.next = self.wait_count.q.val();
        self.steps.next = self.step_count.q.val();
    }
}
