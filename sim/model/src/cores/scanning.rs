//! The core of the `scan`, `stack` and `rle` machines.
//!
//! Ports: a code tape, a data tape and an I/O device. A word stays under the code head for its
//! cycles, and takes effect on the last of them. The core knows no jump targets: it finds a
//! bracket's partner by walking the code tape and counting `depth`.

use bfsim_spec::{CodeEnd, Core, Eof, Machine, Symbol, Timing, Word};

use crate::{Device, Handshake, State, Tape};

/// What the core did with one clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activity {
    /// Worked on a word, and retired this many symbols.
    Execute(u8),
    Scan,
    MemoryWait,
    IoWait,
    /// No clock passed.
    Pause,
}

/// What is fixed when the core is built.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Options {
    timing: Timing,
    cell_mask: u32,
    eof: Eof,
    has_stack: bool,
    looped_code: bool,
}

impl Options {
    pub(crate) fn of(machine: &Machine) -> Self {
        Self {
            timing: machine.timing,
            cell_mask: machine.cell_bits.mask(),
            eof: machine.eof,
            has_stack: machine.core == Core::Stack,
            looped_code: machine.code_end == CodeEnd::Loop,
        }
    }
}

/// The core's registers. Its return stack is a memory beside them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Registers {
    pub(crate) state: State,
    pub(crate) depth: u32,
    /// Cycles already spent on the word under the head.
    pub(crate) phase: u16,
    /// The last word executed was a `[`: with a `]` next, a looped code tape halts.
    pub(crate) after_open: bool,
}

/// What the core is wired to.
pub(crate) struct Ports<'a, C, D> {
    pub(crate) code: &'a mut C,
    pub(crate) data: &'a mut D,
    pub(crate) device: &'a mut dyn Device,
    /// The address of each `[` whose loop is running.
    pub(crate) stack: &'a mut Vec<usize>,
}

impl Registers {
    /// One clock of a core that has neither halted nor faulted.
    #[inline(always)]
    pub(crate) fn tick<C: Tape<Word>, D: Tape<u32>>(
        &mut self,
        options: &Options,
        ports: &mut Ports<'_, C, D>,
    ) -> Activity {
        if !ports.code.ready() {
            return Activity::MemoryWait;
        }
        let word = ports.code.read();
        if self.state != State::Execute {
            if self.last_cycle(options.timing.scanned_word) {
                self.phase = 0;
                self.scan(word.symbol(), ports.code);
            }
            Activity::Scan
        } else if !ports.data.ready() {
            Activity::MemoryWait
        } else if self.last_cycle(options.timing.symbols[word.symbol()]) {
            self.execute(word, options, ports)
        } else {
            Activity::Execute(0)
        }
    }

    #[inline(always)]
    fn last_cycle(&mut self, cycles: u16) -> bool {
        let last = self.phase + 1 == cycles;
        if !last {
            self.phase += 1;
        }
        last
    }

    #[inline(always)]
    fn scan(&mut self, symbol: Symbol, code: &mut impl Tape<Word>) {
        let forward = self.state == State::ScanForward;
        if matches!(symbol, Symbol::Open | Symbol::Close) {
            if (symbol == Symbol::Open) == forward {
                self.depth += 1;
            } else {
                self.depth -= 1;
                if self.depth == 0 {
                    self.state = State::Execute;
                }
            }
        }
        self.move_code_head(code);
    }

    #[inline(always)]
    fn execute<C: Tape<Word>, D: Tape<u32>>(
        &mut self,
        word: Word,
        options: &Options,
        ports: &mut Ports<'_, C, D>,
    ) -> Activity {
        let (cell, count) = (ports.data.read(), word.count());
        let mut moved = Ok(());
        match word.symbol() {
            Symbol::Increment => {
                ports.data.write(cell.wrapping_add(count.into()) & options.cell_mask)
            }
            Symbol::Decrement => {
                ports.data.write(cell.wrapping_sub(count.into()) & options.cell_mask)
            }
            Symbol::Right => moved = ports.data.step(count.into()),
            Symbol::Left => moved = ports.data.step(-isize::from(count)),
            Symbol::Open if cell == 0 => self.start_scan(State::ScanForward),
            Symbol::Open if options.has_stack => ports.stack.push(ports.code.position()),
            Symbol::Open => {}
            Symbol::Close if cell == 0 => drop(ports.stack.pop()),
            Symbol::Close if options.looped_code && self.after_open => self.state = State::Halted,
            Symbol::Close => match ports.stack.last() {
                Some(&open) => ports.code.seek(open),
                None => self.start_scan(State::ScanBackward),
            },
            Symbol::Output => match ports.device.output(cell as u8) {
                Handshake::Done(()) => {}
                Handshake::Wait => return Activity::IoWait,
                Handshake::Pause => return Activity::Pause,
            },
            Symbol::Input => match (ports.device.input(), options.eof) {
                (Handshake::Done(Some(byte)), _) => ports.data.write(byte.into()),
                (Handshake::Done(None), Eof::Keep) => {}
                (Handshake::Done(None), Eof::Zero) => ports.data.write(0),
                (Handshake::Done(None), Eof::Max) => ports.data.write(options.cell_mask),
                (Handshake::Wait, _) => return Activity::IoWait,
                (Handshake::Pause, _) => return Activity::Pause,
            },
        }
        self.phase = 0;
        self.after_open = word.symbol() == Symbol::Open && cell != 0;
        if moved.is_err() {
            self.state = State::Faulted;
            return Activity::Execute(0);
        }
        if self.state != State::Halted {
            self.move_code_head(ports.code);
        }
        Activity::Execute(count)
    }

    #[inline(always)]
    fn start_scan(&mut self, direction: State) {
        self.state = direction;
        self.depth = 1;
    }

    #[inline(always)]
    fn move_code_head(&mut self, code: &mut impl Tape<Word>) {
        let distance = if self.state == State::ScanBackward { -1 } else { 1 };
        if code.step(distance).is_err() {
            self.state = State::Halted;
        }
    }
}
