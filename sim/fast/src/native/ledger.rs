//! How native code keeps the counters: in as few registers, called lanes, as will hold them.
//!
//! Lane 0 has the cycles on top, and starts at minus the slice. So its sign says when the slice
//! is used up, and one add both counts and checks.

use bfsim_spec::{Core, Machine};

use crate::cost::Cost;

pub(super) const MAX_LANES: usize = 3;

/// What the lanes hold after the cycles.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ledger {
    /// Lane 0 holds scan cycles in its low half. Otherwise they have the last lane.
    packed: bool,
    /// Every step takes this many cycles, so steps need no lane.
    cycles_per_step: Option<i64>,
}

impl Ledger {
    /// The most cycles between two settlements of a packed ledger.
    pub(super) const PACKED_CYCLES: i64 = 1 << 30;

    pub(super) fn new(machine: &Machine, packed: bool) -> Self {
        let cycles = machine.timing.symbols.0;
        let uniform = machine.core != Core::Rle && cycles.iter().all(|&each| each == cycles[0]);
        Self { packed, cycles_per_step: uniform.then_some(cycles[0].into()) }
    }

    /// The lanes at the start of a slice.
    pub(super) fn opening(&self, slice_cycles: i64) -> [i64; MAX_LANES] {
        self.encode(Cost::executing(-slice_cycles, 0))
    }

    /// What `cost` adds to each lane.
    pub(super) fn encode(&self, cost: Cost) -> [i64; MAX_LANES] {
        let steps = if self.cycles_per_step.is_some() { 0 } else { cost.steps };
        if self.packed {
            [(cost.cycles << 32).wrapping_add(cost.scan_cycles), steps, 0]
        } else {
            [cost.cycles, steps, cost.scan_cycles]
        }
    }

    /// What was spent since [`Ledger::opening`], given what is still owed to the lanes.
    pub(super) fn settle(&self, lanes: [i64; MAX_LANES], slice_cycles: i64, debt: Cost) -> Cost {
        let owed = self.encode(debt + Cost::executing(slice_cycles, 0));
        let [first, steps, scan_cycles] =
            std::array::from_fn(|lane| lanes[lane].wrapping_add(owed[lane]));
        let (cycles, scan_cycles) =
            if self.packed { (first >> 32, first & 0xffff_ffff) } else { (first, scan_cycles) };
        let steps = self.cycles_per_step.map_or(steps, |each| (cycles - scan_cycles) / each);
        Cost { cycles, scan_cycles, steps }
    }
}
