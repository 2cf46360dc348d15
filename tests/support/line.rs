//! A serial line in simulated time, with a USB bridge's latency and as much noise as is wanted.

use std::{collections::VecDeque, io, time::Duration};

use bfsim_link::{Input, Line, Terminal};
use bfsim_rtl::SerialBoard;
use fastrand::Rng;

const BAUD: u32 = 115_200;

/// Time is counted in bytes.
pub(crate) struct SimulatedLine<B> {
    pub(crate) board: B,
    /// One byte in this many, each way, is dropped, changed or followed by an extra one.
    pub(crate) one_damaged_in: Option<u32>,
    /// Everything that the host has sent.
    pub(crate) sent: Vec<u8>,
    latency: u64,
    now: u64,
    rng: Rng,
    /// Each byte, and when it arrives.
    to_board: VecDeque<(u64, u8)>,
    to_host: VecDeque<(u64, u8)>,
}

fn in_bytes(time: Duration) -> u64 {
    (time.as_secs_f64() * f64::from(BAUD / 10)).ceil() as u64
}

impl<B: SerialBoard> SimulatedLine<B> {
    /// A clean line with `latency` in each direction.
    pub(crate) fn new(board: B, latency: Duration, seed: u64) -> Self {
        let (latency, rng) = (in_bytes(latency), Rng::with_seed(seed));
        Self {
            board,
            one_damaged_in: None,
            sent: Vec::new(),
            latency,
            now: 0,
            rng,
            to_board: VecDeque::new(),
            to_host: VecDeque::new(),
        }
    }

    pub(crate) fn elapsed(&self) -> Duration {
        Duration::from_secs_f64(self.now as f64 / f64::from(BAUD / 10))
    }

    /// Lets time pass as it does for a host that is suspended: what comes meanwhile is lost.
    pub(crate) fn suspend(&mut self, time: Duration) {
        (0..in_bytes(time)).for_each(|_| self.advance());
        self.to_host.clear();
    }

    /// What arrives of `byte`, and when.
    fn carry(&mut self, byte: u8) -> Vec<(u64, u8)> {
        // Delimiters and escapes do the most harm, so they are the likeliest junk.
        let any = self.rng.u8(..);
        let junk = self.rng.choice([0x7e, 0x7d, any, any]).unwrap();
        let bytes = match self
            .one_damaged_in
            .is_some_and(|odds| self.rng.u32(..odds) == 0)
            .then(|| self.rng.u8(..4))
        {
            None => vec![byte],
            Some(0) => vec![],
            Some(1) => vec![byte, junk],
            Some(2) => vec![junk],
            Some(_) => vec![byte ^ 1 << self.rng.u8(..8)],
        };
        bytes.into_iter().map(|byte| (self.now + self.latency, byte)).collect()
    }

    /// Lets one byte's time pass.
    fn advance(&mut self) {
        let is_due = self.to_board.front().is_some_and(|next| next.0 <= self.now);
        let incoming = is_due.then(|| self.to_board.pop_front().unwrap().1);
        self.now += 1;
        if (is_due || !self.board.is_idle())
            && let Some(byte) = self.board.exchange(incoming)
        {
            let arrivals = self.carry(byte);
            self.to_host.extend(arrivals);
        }
    }
}

impl<B: SerialBoard> Line for &mut SimulatedLine<B> {
    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.sent.extend(bytes);
        for &byte in bytes {
            let arrivals = self.carry(byte);
            self.to_board.extend(arrivals);
        }
        Ok(())
    }

    fn receive(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<usize> {
        let deadline = self.now + in_bytes(timeout).max(1);
        while self.to_host.front().is_none_or(|next| next.0 > self.now) {
            if self.now == deadline {
                return Ok(0);
            }
            self.advance();
        }
        buffer[0] = self.to_host.pop_front().unwrap().1;
        Ok(1)
    }

    fn now(&self) -> Duration {
        self.elapsed()
    }

    fn baud(&self) -> u32 {
        BAUD
    }
}

/// A terminal with fixed input.
#[derive(Default)]
pub(crate) struct Script {
    pub(crate) input: Vec<u8>,
    pub(crate) output: Vec<u8>,
}

impl Terminal for Script {
    fn write(&mut self, bytes: &[u8]) {
        self.output.extend(bytes);
    }

    fn read(&mut self, most: usize) -> Input {
        match most.min(self.input.len()) {
            0 => Input::End,
            length => Input::Bytes(self.input.drain(..length).collect()),
        }
    }

    fn keep_going(&mut self, _: u64) -> bool {
        true
    }
}
