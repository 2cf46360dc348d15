//! Packs symbols into the words of a core.

use bfsim_spec::{Core, Machine, Program, ProgramError, Symbol, Word};

/// One word a symbol, or on `rle` greedy runs from the left.
pub(crate) fn pack(core: Core, symbols: impl Iterator<Item = Symbol>) -> Vec<Word> {
    if core != Core::Rle {
        return symbols.map(Word::from).collect();
    }
    let mut words: Vec<Word> = Vec::new();
    for symbol in symbols {
        match words.last_mut() {
            Some(last)
                if last.symbol() == symbol
                    && symbol.repeats()
                    && last.count() < Word::MAX_COUNT =>
            {
                *last = Word::run(symbol, last.count() + 1).unwrap_or(*last);
            }
            _ => words.push(symbol.into()),
        }
    }
    words
}

/// The same symbols as `program`, assembled for another machine.
pub fn retarget(program: &Program, machine: &Machine) -> Result<Program, ProgramError> {
    let symbols = program
        .words()
        .iter()
        .flat_map(|word| std::iter::repeat_n(word.symbol(), word.count().into()));
    Program::new(machine.clone(), pack(machine.core, symbols))
}
