//! The disassembler.

use std::io::{self, Write};

use bfsim_spec::{Program, Symbol, text::printable};

/// Deeper loops are indented no further, so that the listing stays linear in size.
const MAX_INDENT: usize = 16;

/// Writes a line for each word: its address, its bits in ROM and its symbols.
///
/// Nothing else in the listing is a BF symbol, so it assembles to the same program.
pub fn listing(program: &Program, out: &mut impl Write) -> io::Result<()> {
    let machine = program.machine();
    let is_symbol = |c: char| u8::try_from(c).is_ok_and(|byte| Symbol::from_byte(byte).is_some());
    writeln!(
        out,
        "machine: {}; core: {}; {} words of {} bits; {} symbols; depth {}\naddress  hex  symbols",
        printable(&machine.name).replace(is_symbol, "_"),
        machine.core,
        program.words().len(),
        machine.word_bits(),
        program.symbols(),
        program.depth(),
    )?;
    let mut depth: usize = 0;
    for (address, &word) in program.words().iter().enumerate() {
        depth -= usize::from(word.symbol() == Symbol::Close);
        let indent = 2 * depth.min(MAX_INDENT);
        writeln!(out, "{address:7}   {:02x}  {:indent$}{word}", machine.encode(word), "")?;
        depth += usize::from(word.symbol() == Symbol::Open);
    }
    Ok(())
}
