//! The flags that choose and change a machine.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use bfsim_spec::{CellBits, Clock, CodeEnd, Core, Edge, Eof, Machine, parse_count, text};

use crate::files;

pub(crate) const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
#[command(next_help_heading = "Machine")]
pub(crate) struct MachineArgs {
    /// scan, stack, rle or a TOML file; the flags below override it [default: scan, or an image's own]
    #[arg(long, short, value_name = "NAME|FILE")]
    machine: Option<PathBuf>,
    /// Width of a cell [default: 8]
    #[arg(long, value_name = "8|16|32")]
    cell_bits: Option<CellBits>,
    /// Length of the data tape, such as 30000 or 64K [default: 65536]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    tape_cells: Option<u64>,
    /// Length of the code tape [default: no limit]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    code_words: Option<u64>,
    /// Deepest nesting on the stack machine [default: 512]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    stack_depth: Option<u64>,
    /// What a move off the data tape does [default: wrap]
    #[arg(long, value_name = "wrap|fault")]
    edge: Option<Edge>,
    /// What `,` does at end of input [default: keep]
    #[arg(long, value_name = "keep|zero|max")]
    eof: Option<Eof>,
    /// What follows the last word [default: halt]
    #[arg(long, value_name = "halt|loop")]
    code_end: Option<CodeEnd>,
    /// Clock rate, such as 12MHz or 250kHz [default: 12MHz]
    #[arg(long, value_name = "RATE")]
    clock: Option<Clock>,
}

impl MachineArgs {
    /// The machine file, if one is named.
    pub(crate) fn file(&self) -> Option<&Path> {
        self.machine.as_deref().filter(|name| name.to_string_lossy().parse::<Core>().is_err())
    }

    /// The machine that `--machine` names, or else `otherwise`, changed by the other flags.
    pub(crate) fn resolve(&self, otherwise: &Machine) -> Result<Machine> {
        let mut machine = match &self.machine {
            Some(name) => named(name)?,
            None => otherwise.clone(),
        };
        machine.cell_bits = self.cell_bits.unwrap_or(machine.cell_bits);
        machine.tape_cells = self.tape_cells.unwrap_or(machine.tape_cells);
        machine.code_words = self.code_words.or(machine.code_words);
        machine.stack_depth = self.stack_depth.unwrap_or(machine.stack_depth);
        machine.edge = self.edge.unwrap_or(machine.edge);
        machine.eof = self.eof.unwrap_or(machine.eof);
        machine.code_end = self.code_end.unwrap_or(machine.code_end);
        machine.clock = self.clock.unwrap_or(machine.clock);
        machine.validate()?;
        Ok(machine)
    }

    pub(crate) fn is_named(&self) -> bool {
        self.machine.is_some()
    }
}

/// A preset, or the machine in a file.
pub(crate) fn named(name: &Path) -> Result<Machine> {
    let is_bare_word = name.extension().is_none() && name.components().count() <= 1;
    match name.to_string_lossy().parse::<Core>() {
        Ok(core) => Ok(Machine::preset(core)),
        Err(unknown) if is_bare_word && !name.is_file() => {
            Err(anyhow!("{unknown}; --machine also takes a TOML file"))
        }
        Err(_) => {
            let bytes = files::read_up_to(name, MAX_FILE_BYTES)?;
            if bytes.len() as u64 > MAX_FILE_BYTES {
                bail!(
                    "{} is over the limit of 1 MiB for a machine file; check the path",
                    files::shown(name)
                );
            }
            Machine::from_toml(&text::decode(&bytes)).map_err(|error| files::mistake(name, &error))
        }
    }
}
