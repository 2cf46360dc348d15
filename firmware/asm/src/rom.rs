//! A program's bare words, one a byte, in the formats that ROM programmers and Verilog read.

use bfsim_spec::Program;
use ihex::Record;

/// A way to write ROM contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The bytes themselves.
    Binary,
    /// Intel HEX, with extended linear addresses above 64 KiB.
    IntelHex,
    /// One hexadecimal word a line, for Verilog's `$readmemh`.
    Readmemh,
}

/// Why a ROM cannot be filled up.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FillError {
    /// The machine has no size of code tape.
    #[error("filling needs the size of the ROM; give --code-words")]
    NoSize,
    /// The code tape is longer than any program.
    #[error("a ROM of {0} words is over the limit of 2^26; give fewer --code-words")]
    TooLarge(u64),
}

/// The ROM file for `program`. With `fill`, that value follows it to the end of the code tape.
pub fn write(program: &Program, format: Format, fill: Option<u8>) -> Result<Vec<u8>, FillError> {
    let machine = program.machine();
    let mut words: Vec<u8> = program.words().iter().map(|&word| machine.encode(word)).collect();
    if let Some(fill) = fill {
        match machine.code_words.ok_or(FillError::NoSize)? {
            size @ ..=Program::MAX_SYMBOLS => words.resize(size as usize, fill),
            size => return Err(FillError::TooLarge(size)),
        }
    }
    Ok(match format {
        Format::Binary => words,
        Format::IntelHex => intel_hex(&words),
        Format::Readmemh => readmemh(&words, machine.word_bits() > 4 || fill > Some(0xf)),
    })
}

fn intel_hex(words: &[u8]) -> Vec<u8> {
    let mut records: Vec<Record> = Vec::new();
    for (bank, words) in words.chunks(1 << 16).enumerate() {
        if bank > 0 {
            records.push(Record::ExtendedLinearAddress(bank as u16));
        }
        records.extend(
            words.chunks(16).enumerate().map(|(row, words)| Record::Data {
                offset: row as u16 * 16,
                value: words.to_vec(),
            }),
        );
    }
    records.push(Record::EndOfFile);
    ihex::create_object_file_representation(&records)
        .expect("the records are short, and one end-of-file record is last")
        .into_bytes()
}

/// Simulators warn of more digits than the memory is wide, so narrow words get one.
fn readmemh(words: &[u8], two_digits: bool) -> Vec<u8> {
    let digit = |nibble: u8| b"0123456789abcdef"[usize::from(nibble)];
    let line = |&word: &u8| [digit(word >> 4), digit(word & 0xf), b'\n'];
    words.iter().flat_map(|word| line(word).into_iter().skip(usize::from(!two_digits))).collect()
}
