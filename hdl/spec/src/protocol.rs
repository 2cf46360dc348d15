//! The wire protocol between a host and a board. `docs/protocol.md` describes it in full.

use crate::{CellBits, Clock, CodeEnd, Core, Edge, Eof, Machine, PerSymbol, Timing, ValueError};

/// The protocol's version, which opens every reply.
pub const VERSION: u8 = 1;

/// Starts and ends a frame.
pub const DELIMITER: u8 = 0x7e;
/// Says that the next byte has [`ESCAPE_BIT`] flipped.
pub const ESCAPE: u8 = 0x7d;
/// See [`ESCAPE`].
pub const ESCAPE_BIT: u8 = 0x20;
/// Ctrl-X, which the host escapes too: it opens a shell in the Tang Nano 20K's USB bridge.
pub const BRIDGE_ATTENTION: u8 = 0x18;

/// A reply is made of fields of this many bytes, most significant first.
pub const FIELD_BYTES: usize = 6;
/// The fields that every reply starts with: its header and the cycles.
pub const STATUS_FIELDS: usize = 2;
/// The fields of a reply that carries no output.
pub const ALL_FIELDS: usize = 16;
/// The first of the fields that describe the machine.
pub const FIRST_IDENTITY_FIELD: usize = 8;

/// What a request asks for. Those from 8 up are taken only in sequence, and so only once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// Nothing but the reply: the status and any output.
    Poll = 1,
    /// Stops and forgets the program, the counters, the I/O and the sequence.
    Reset = 2,
    /// Freezes the program.
    Stop = 3,
    /// Replies with every counter and register, and with the machine.
    Describe = 4,
    /// Replies with cells of the tape, from the number in the payload.
    Peek = 5,
    /// Appends the payload to the code tape.
    Code = 8,
    /// Starts the program, or lets it go on.
    Run = 9,
    /// Gives the program the payload; an empty one is end of input.
    Input = 10,
    /// As `Run`, for one cycle.
    Step = 11,
    /// Sets the breakpoint to the address in the payload, plus one; zero clears it.
    Break = 12,
}

/// What follows the status in a reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReplyKind {
    /// The program's output that the host has not acknowledged.
    Output = 0,
    /// Counters, registers and the machine.
    Description = 1,
    /// Fourteen cells.
    Cells = 2,
}

/// The bits of a reply's flag byte.
pub mod flags {
    /// A host has sent `Reset` since the board itself was reset.
    pub const CLAIMED: u8 = 1 << 0;
    /// The program has been started since then.
    pub const STARTED: u8 = 1 << 1;
    /// It has not been frozen by `Stop`, `Step` or the breakpoint.
    pub const RUNNING: u8 = 1 << 2;
    /// It has ended.
    pub const HALTED: u8 = 1 << 3;
    /// It has faulted.
    pub const FAULTED: u8 = 1 << 4;
    /// It waits at a `,`, with nothing left to read.
    pub const WANTS_INPUT: u8 = 1 << 5;
    /// Its head has gone round the ring.
    pub const WRAPPED: u8 = 1 << 6;
}

/// The parts of the monitor that a small board can leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features {
    /// Steps, scan cycles and I/O wait are counted, beside the cycles.
    pub counters: bool,
    /// `Step`, `Break` and `Peek` work.
    pub debug: bool,
}

/// What a board says that it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    /// Its machine. The length of the code tape is always given.
    pub machine: Machine,
    /// What its monitor has.
    pub features: Features,
}

impl Identity {
    /// The length of an identity on the wire.
    pub const BYTES: usize = (ALL_FIELDS - FIRST_IDENTITY_FIELD) * FIELD_BYTES;

    /// Its fields. Sizes must be at most 2^24, as they are in any circuit.
    pub fn encode(&self) -> Vec<u8> {
        fn index<T: PartialEq>(all: &[T], chosen: T) -> u8 {
            all.iter().take_while(|&other| *other != chosen).count() as u8
        }
        let machine = &self.machine;
        let mut bytes: Vec<u8> = vec![
            index(Core::ALL, machine.core),
            machine.cell_bits.bits() as u8,
            index(Edge::ALL, machine.edge),
            index(Eof::ALL, machine.eof),
            index(CodeEnd::ALL, machine.code_end),
            u8::from(self.features.counters) | u8::from(self.features.debug) << 1,
        ];
        let mut push = |value: u64, length: usize| bytes.extend(&value.to_be_bytes()[8 - length..]);
        push(machine.tape_cells - 1, 3);
        push(machine.code_words.unwrap_or(1) - 1, 3);
        push(machine.clock.millihertz.min((1 << 48) - 1), 6);
        machine.opcodes.0.into_iter().for_each(|opcode| push(opcode.into(), 1));
        push(machine.stack_depth.min(u32::MAX.into()), 4);
        let cycles = machine.timing.symbols.0.into_iter().chain([machine.timing.scanned_word]);
        cycles.for_each(|cycles| push(cycles.into(), 2));
        bytes
    }

    /// Reads what [`Identity::encode`] wrote.
    pub fn decode(bytes: &[u8; Self::BYTES]) -> Result<Self, ValueError> {
        fn choice<T: Copy>(all: &[T], index: u64) -> Result<T, ValueError> {
            all.get(index as usize)
                .copied()
                .ok_or_else(|| ValueError("it has an option that is new to this bfsim".to_owned()))
        }
        let mut rest = bytes.iter();
        let mut take = |length: usize| {
            rest.by_ref().take(length).fold(0, |value: u64, &byte| value << 8 | u64::from(byte))
        };
        let mut machine = Machine::preset(choice(Core::ALL, take(1))?);
        machine.cell_bits = take(1).to_string().parse::<CellBits>()?;
        machine.edge = choice(Edge::ALL, take(1))?;
        machine.eof = choice(Eof::ALL, take(1))?;
        machine.code_end = choice(CodeEnd::ALL, take(1))?;
        let features = take(1);
        machine.tape_cells = take(3) + 1;
        machine.code_words = Some(take(3) + 1);
        machine.clock = Clock { millihertz: take(6).max(1) };
        machine.opcodes = PerSymbol([(); 8].map(|()| take(1) as u8));
        machine.stack_depth = take(4);
        machine.timing = Timing {
            symbols: PerSymbol([(); 8].map(|()| take(2) as u16)),
            scanned_word: take(2) as u16,
        };
        machine.validate()?;
        Ok(Self {
            machine,
            features: Features { counters: features & 1 != 0, debug: features & 2 != 0 },
        })
    }
}
