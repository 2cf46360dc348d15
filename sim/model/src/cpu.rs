//! A core wired to its tapes and counters, and the engine that clocks it.

use std::sync::atomic::{AtomicBool, Ordering};

use bfsim_spec::{CodeEnd, Core, Program, Symbol, Word};

use crate::{
    Counts, Device, Engine, MAX_CYCLES, OutOfMemory, Ram, State, Status, Stop, Tape,
    cores::scanning::{Activity, Options, Ports, Registers},
};

/// Clocks between two looks at the pause flag.
const BURST_CLOCKS: u64 = 1 << 16;

/// A core and its counters. The caller brings the tapes, so any memory can stand behind them.
#[derive(Clone, Debug)]
pub struct Cpu {
    options: Options,
    registers: Registers,
    stack: Vec<usize>,
    counts: Counts,
    /// Where the code head reads once it has run off the end, for a tape that has one.
    code_end: Option<usize>,
}

impl Cpu {
    /// The core of `program`'s machine, just out of reset.
    pub fn new(program: &Program) -> Self {
        Self::before_word(program, 0, Counts::default())
    }

    /// The core as it is when about to execute the word at `address`, having counted `counts`.
    ///
    /// The code tape's head must be on that word.
    pub fn before_word(program: &Program, address: usize, counts: Counts) -> Self {
        let (machine, words) = (program.machine(), program.words());
        let earlier = &words[..address.min(words.len())];
        Self {
            options: Options::of(machine),
            registers: Registers {
                state: if address < words.len() { State::Execute } else { State::Halted },
                depth: 0,
                phase: 0,
                after_open: earlier.last().is_some_and(|word| word.symbol() == Symbol::Open),
            },
            stack: if machine.core == Core::Stack { open_loops(earlier) } else { Vec::new() },
            counts,
            code_end: (machine.code_end == CodeEnd::Halt).then_some(words.len()),
        }
    }

    /// Clocks the core, by the rules of [`Engine::run`].
    pub fn run<C: Tape<Word>, D: Tape<u32>>(
        &mut self,
        max_cycles: u64,
        code: &mut C,
        data: &mut D,
        device: &mut dyn Device,
        pause: &AtomicBool,
    ) -> Stop {
        loop {
            let remaining = max_cycles.min(MAX_CYCLES).saturating_sub(self.counts.cycles);
            match self.registers.state {
                State::Halted => return Stop::Halted,
                State::Faulted => return Stop::Fault,
                _ if remaining == 0 => return Stop::Limit,
                _ if pause.load(Ordering::Relaxed) => return Stop::Paused,
                _ => {}
            }
            let burst = if self.options.is_one_cycle() {
                Self::burst::<true, C, D>
            } else {
                Self::burst::<false, C, D>
            };
            if !burst(self, remaining.min(BURST_CLOCKS), code, data, device) {
                return Stop::Paused;
            }
        }
    }

    /// Runs up to `clocks` clocks; false if the device asked for a pause.
    /// The registers and counters are copied so that they can stay in the host's registers.
    #[inline(never)]
    fn burst<const ONE_CYCLE: bool, C: Tape<Word>, D: Tape<u32>>(
        &mut self,
        clocks: u64,
        code: &mut C,
        data: &mut D,
        device: &mut dyn Device,
    ) -> bool {
        let (options, mut registers) = (self.options, self.registers);
        let mut ports = Ports { code, data, device, stack: &mut self.stack };
        let (mut left, mut scan_cycles, mut steps): (u64, u64, u64) = (clocks, 0, 0);
        // One copy of the clock for each state lets the compiler drop what that state never does.
        macro_rules! clock_while {
            ($burst:lifetime, $state:pat) => {
                while let $state = registers.state {
                    match registers.tick::<ONE_CYCLE, C, D>(&options, &mut ports) {
                        Activity::Execute(symbols) => steps += u64::from(symbols),
                        Activity::Scan => scan_cycles += 1,
                        Activity::MemoryWait => self.counts.memory_wait_cycles += 1,
                        no_cycle => break $burst Some(no_cycle),
                    }
                    ports.code.clock();
                    ports.data.clock();
                    left -= 1;
                    if left == 0 {
                        break $burst None;
                    }
                }
            };
        }
        let cut_short: Option<Activity> = 'burst: loop {
            clock_while!('burst, State::Execute);
            clock_while!('burst, State::ScanBackward);
            clock_while!('burst, State::ScanForward);
            if matches!(registers.state, State::Halted | State::Faulted) {
                break None;
            }
        };
        self.registers = registers;
        self.counts.cycles += clocks - left;
        self.counts.scan_cycles += scan_cycles;
        self.counts.io_wait_cycles += u64::from(cut_short == Some(Activity::IoWait));
        self.counts.steps += u128::from(steps);
        cut_short != Some(Activity::Pause)
    }

    /// Whether the next clock is the first of a word's execution.
    pub fn is_between_words(&self) -> bool {
        self.registers.state == State::Execute && self.registers.phase == 0
    }

    /// The machine that this core makes with these tapes.
    pub fn status(&self, code: &impl Tape<Word>, data: &impl Tape<u32>) -> Status {
        let Registers { state, depth, .. } = self.registers;
        let ran_off = self.code_end.filter(|_| state == State::Halted);
        Status {
            state,
            code_head: ran_off.unwrap_or(code.position()),
            data_head: data.position(),
            depth,
            counts: self.counts,
        }
    }
}

/// The addresses of the `[` that `words` leave open, outermost first.
fn open_loops(words: &[Word]) -> Vec<usize> {
    let mut open: Vec<usize> = Vec::new();
    for (address, word) in words.iter().enumerate() {
        match word.symbol() {
            Symbol::Open => open.push(address),
            Symbol::Close => drop(open.pop()),
            _ => {}
        }
    }
    open
}

/// The engine that simulates every clock, with RAM for both tapes. It is the reference.
#[derive(Clone, Debug)]
pub struct TickEngine {
    cpu: Cpu,
    code: Ram<Word>,
    data: Ram<u32>,
}

impl TickEngine {
    /// The machine of `program`, loaded and just out of reset.
    pub fn new(program: &Program) -> Result<Self, OutOfMemory> {
        let data = Ram::data(program.machine())?;
        Ok(Self { cpu: Cpu::new(program), code: Ram::code(program), data })
    }
}

impl Engine for TickEngine {
    fn run(&mut self, max_cycles: u64, device: &mut dyn Device, pause: &AtomicBool) -> Stop {
        self.cpu.run(max_cycles, &mut self.code, &mut self.data, device, pause)
    }

    fn status(&self) -> Status {
        self.cpu.status(&self.code, &self.data)
    }

    fn cell(&self, index: usize) -> u32 {
        self.data.contents()[index]
    }
}
