//! Runs a loaded program to its end, as its terminal.

use std::time::Duration;

use bfsim_model::Stop;
use bfsim_spec::protocol::flags;

use crate::{Line, Link, LinkError, Registers};

/// Between two polls that brought nothing.
const REST: Duration = Duration::from_millis(5);

/// What a terminal has for a program that waits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// At least one byte.
    Bytes(Vec<u8>),
    /// The end of input.
    End,
    /// Nothing so far.
    NotYet,
}

/// The host's end of a program's I/O.
pub trait Terminal {
    /// Takes output. The program waits for as long as this does.
    fn write(&mut self, bytes: &[u8]);

    /// Asks for up to `most` bytes, only once the program waits for them. It should give up after
    /// a fraction of a second, so that a board that has gone is noticed.
    fn read(&mut self, most: usize) -> Input;

    /// Hears of the cycles so far, and says whether to go on.
    fn keep_going(&mut self, cycles: u64) -> bool;
}

impl<L: Line> Link<L> {
    /// Starts the program and serves it until it ends, passes `max_cycles` or is called off,
    /// which is [`Stop::Paused`]. The limit is polled for, so the board runs somewhat past it.
    pub fn run(
        &mut self,
        max_cycles: u64,
        terminal: &mut impl Terminal,
    ) -> Result<(Stop, Registers), LinkError> {
        let mut glance = self.start()?;
        let mut was_quiet = false;
        // Clearing the tape takes no cycles, so even a limit of none has to wait for it.
        while glance.is_running()
            && glance.cycles < max_cycles.max(1)
            && terminal.keep_going(glance.cycles)
        {
            let output = self.take_output();
            terminal.write(&output);
            let wants_input = glance.has(flags::WANTS_INPUT);
            let is_quiet = output.is_empty() && !wants_input;
            if is_quiet && was_quiet {
                self.transport.listen(REST)?;
            }
            was_quiet = is_quiet;
            glance = match wants_input.then(|| terminal.read(Self::INPUT_BYTES)) {
                Some(Input::Bytes(bytes)) => self.send_input(&bytes)?,
                Some(Input::End) => self.send_input(&[])?,
                Some(Input::NotYet) | None => self.poll()?,
            };
        }
        // Its reply brings whatever was written since the last.
        let stopped = self.stop();
        terminal.write(&self.take_output());
        stopped?;
        let registers = self.registers()?;
        let glance = registers.glance;
        let stop = match (glance.has(flags::HALTED), glance.has(flags::FAULTED)) {
            _ if glance.cycles > max_cycles => Stop::Limit,
            (true, _) => Stop::Halted,
            (_, true) => Stop::Fault,
            _ if glance.cycles == max_cycles => Stop::Limit,
            _ => Stop::Paused,
        };
        Ok((stop, registers))
    }
}
