//! Where the data head lands after a move, on a tape of any length.
//!
//! Combinational. `target` goes round the ring, and `off_end` says that it had to. On a tape with
//! real edges, `target` means nothing when `off_end` is high.

use crate::kit::*;

#[derive(LogicBlock)]
pub(super) struct HeadMover {
    pub(super) position: Bus<In>,
    pub(super) distance: Bus<In>,
    pub(super) left: Signal<In, Bit>,
    pub(super) target: Bus<Out>,
    pub(super) off_end: Signal<Out, Bit>,
    /// The distance less whole laps, by long division, for a ring shorter than a move.
    below_8_laps: Bus<Local>,
    below_4_laps: Bus<Local>,
    below_2_laps: Bus<Local>,
    below_1_lap: Bus<Local>,
    displacement: Bus<Local>,
    /// Wide enough that a move off either end gives more than the last cell.
    unwrapped: Bus<Local>,
    cells: Constant<Value>,
    position_bits: Constant<Value>,
    /// The position's own overflow goes round the ring.
    power_of_two: Constant<Bit>,
    shorter_than_move: Constant<Bit>,
}

impl HeadMover {
    pub(super) fn new(cells: u64, longest_move: u64) -> Self {
        let (position_bits, distance_bits) = (bits_for(cells - 1), bits_for(longest_move));
        let (power_of_two, sum_bits) =
            (cells == 1 << position_bits, bits_for(cells - 1 + longest_move));
        Self {
            position: Bus::new(position_bits),
            distance: Bus::new(distance_bits),
            left: Signal::default(),
            target: Bus::new(position_bits),
            off_end: Signal::default(),
            below_8_laps: Bus::new(distance_bits),
            below_4_laps: Bus::new(distance_bits),
            below_2_laps: Bus::new(distance_bits),
            below_1_lap: Bus::new(distance_bits),
            displacement: Bus::new(sum_bits),
            unwrapped: Bus::new(sum_bits),
            cells: number(cells),
            position_bits: number(position_bits as u64),
            power_of_two: Constant::new(power_of_two),
            shorter_than_move: Constant::new(cells <= longest_move && !power_of_two),
        }
    }
}

impl Logic for HeadMover {
    #[hdl_gen]
    fn update(&mut self) {
        self.below_8_laps.next = self.distance.val();
        if self.shorter_than_move.val() && self.distance.val() >= self.cells.val() << 3 {
            self.below_8_laps.next = self.distance.val() - (self.cells.val() << 3);
        }
        self.below_4_laps.next = self.below_8_laps.val();
        if self.shorter_than_move.val() && self.below_8_laps.val() >= self.cells.val() << 2 {
            self.below_4_laps.next = self.below_8_laps.val() - (self.cells.val() << 2);
        }
        self.below_2_laps.next = self.below_4_laps.val();
        if self.shorter_than_move.val() && self.below_4_laps.val() >= self.cells.val() << 1 {
            self.below_2_laps.next = self.below_4_laps.val() - (self.cells.val() << 1);
        }
        self.below_1_lap.next = self.below_2_laps.val();
        if self.shorter_than_move.val() && self.below_2_laps.val() >= self.cells.val() {
            self.below_1_lap.next = self.below_2_laps.val() - self.cells.val();
        }

        self.displacement.next = self.below_1_lap.val();
        if self.left.val() {
            self.displacement.next = !self.below_1_lap.val() + 1;
        }
        self.unwrapped.next = self.position.val() + self.displacement.val();
        self.target.next = self.unwrapped.val();
        if self.power_of_two.val() {
            self.off_end.next = (self.unwrapped.val() >> self.position_bits.val()).any();
        } else {
            self.off_end.next = self.unwrapped.val() >= self.cells.val()
                || (self.shorter_than_move.val() && self.distance.val() >= self.cells.val());
            if self.cells.val() == 1 {
                self.target.next = 0.into();
            } else if self.unwrapped.val() >= self.cells.val() {
                if self.left.val() {
                    self.target.next = self.unwrapped.val() + self.cells.val();
                } else {
                    self.target.next = self.unwrapped.val() - self.cells.val();
                }
            }
        }
    }
}
