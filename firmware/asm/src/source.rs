//! BF source: its symbols, and where each one stands.

use bfsim_spec::{
    Core, Machine, Program, ProgramError, Symbol, TextError, Word,
    text::{self, Location},
};

use crate::encode::pack;

/// The text of a BF program.
#[derive(Clone, Debug)]
pub struct Source {
    text: String,
    /// Where the code starts: past a `#!` line, whose options hold `-`.
    start: usize,
}

/// A program that still knows its source.
#[derive(Clone, Debug)]
pub struct Assembly {
    source: Source,
    program: Program,
}

impl Source {
    /// The largest source file.
    pub const MAX_BYTES: u64 = 64 << 20;

    /// Reads a source file, however it was saved. Every byte is a symbol or a comment.
    pub fn parse(file: &[u8]) -> Self {
        let text = text::decode(file);
        let start = if text.starts_with("#!") { text.find('\n').unwrap_or(text.len()) } else { 0 };
        Self { text, start }
    }

    /// Encodes it for `machine`, if its brackets match and it fits.
    pub fn assemble(self, machine: &Machine) -> Result<Assembly, TextError> {
        match Program::new(machine.clone(), self.words(machine.core)) {
            Ok(program) => Ok(Assembly { source: self, program }),
            Err(error) => Err(self.explain(&error, machine.core)),
        }
    }

    /// Each symbol with its byte offset in the text.
    fn symbols(&self) -> impl Iterator<Item = (usize, Symbol)> {
        let bytes = self.text.bytes().enumerate().skip(self.start);
        bytes.filter_map(|(offset, byte)| Some((offset, Symbol::from_byte(byte)?)))
    }

    fn words(&self, core: Core) -> Vec<Word> {
        pack(core, self.symbols().map(|(_, symbol)| symbol))
    }

    /// The place of the word that follows `earlier`. Positions are found on demand, because
    /// a table of them would be the largest thing that a run keeps.
    fn location_after(&self, earlier: &[Word]) -> Location {
        let index: usize = earlier.iter().map(|word| usize::from(word.count())).sum();
        let offset = self.symbols().nth(index).map_or(self.text.len(), |(offset, _)| offset);
        Location::new(&self.text, offset)
    }

    fn explain(&self, error: &ProgramError, core: Core) -> TextError {
        let mut message = error.to_string();
        if let &ProgramError::TooLong { available, .. } = error {
            let packed = self.words(Core::Rle).len() as u64;
            if packed <= available {
                message += &format!(", or --machine rle, which packs it into {packed}");
            }
        }
        let location = error.address().map(|at| self.location_after(&self.words(core)[..at]));
        TextError { message, location }
    }
}

impl Assembly {
    /// The words and their machine.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The line and column, from 1, of each word's first symbol.
    pub fn positions(&self) -> Vec<(u32, u32)> {
        let (text, mut symbols) = (&self.source.text, self.source.symbols());
        let (mut passed, mut position): (usize, (u32, u32)) = (0, (1, 1));
        let positions = self.program.words().iter().map_while(|word| {
            let (offset, _) = symbols.next()?;
            symbols.by_ref().take(usize::from(word.count()) - 1).for_each(drop);
            for c in text[std::mem::replace(&mut passed, offset)..offset].chars() {
                position =
                    if c == '\n' { (position.0 + 1, 1) } else { (position.0, position.1 + 1) };
            }
            Some(position)
        });
        positions.collect()
    }

    /// Where the first symbol of the word at `address` stands; the end, past the last word.
    pub fn location(&self, address: usize) -> Location {
        let words = self.program.words();
        self.source.location_after(words.get(..address).unwrap_or(words))
    }
}
