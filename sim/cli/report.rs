//! What a run cost and left behind: for people, and as JSON for scripts.

use std::io::{self, Write};

use bfsim_model::{Counts, Engine, Stop};
use bfsim_spec::Program;
use serde::{Serialize, Serializer};

use crate::{
    ending::Ending,
    units::{duration, grouped},
};

/// The version of the report and of the tape dump. New keys do not change it.
const VERSION: u32 = 1;

#[derive(Serialize)]
pub(crate) struct Report<'a> {
    version: u32,
    status: &'static str,
    cycles: u64,
    // These are null from a board that counts only cycles.
    execute_cycles: Option<u64>,
    scan_cycles: Option<u64>,
    memory_wait_cycles: Option<u64>,
    io_wait_cycles: Option<u64>,
    steps: Option<u128>,
    machine: &'a str,
    clock_hz: f64,
    seconds: f64,
    words: usize,
    code_head: usize,
    data_head: usize,
    #[serde(skip)]
    program: &'a Program,
}

/// A [`Stop`] as reports name it. A run that ends while paused was interrupted.
pub(crate) fn status_name(stop: Stop) -> &'static str {
    match stop {
        Stop::Halted => "halted",
        Stop::Fault => "fault",
        Stop::Limit => "limit",
        Stop::Paused => "interrupted",
    }
}

impl<'a> Report<'a> {
    pub(crate) fn new(ending: &Ending<'a>) -> Self {
        let &Ending { loaded, stop, status, has_all_counts: known, .. } = ending;
        let (program, machine) = (loaded.program(), loaded.program().machine());
        let Counts { cycles, scan_cycles, memory_wait_cycles, io_wait_cycles, steps } =
            status.counts;
        Self {
            version: VERSION,
            status: status_name(stop),
            cycles,
            execute_cycles: known.then(|| status.counts.execute_cycles()),
            scan_cycles: known.then_some(scan_cycles),
            memory_wait_cycles: known.then_some(memory_wait_cycles),
            io_wait_cycles: known.then_some(io_wait_cycles),
            steps: known.then_some(steps),
            machine: &machine.name,
            clock_hz: machine.clock.hz(),
            seconds: cycles as f64 / machine.clock.hz(),
            words: program.words().len(),
            code_head: status.code_head,
            data_head: status.data_head,
            program,
        }
    }

    /// The short report of `--cycles`.
    pub(crate) fn for_people(&self) -> String {
        let waits = self.io_wait_cycles.filter(|&clocks| clocks > 0).map(grouped);
        let (cycles, steps) = (grouped(self.cycles), self.steps.map(grouped));
        let width = steps.iter().chain(&waits).map(String::len).fold(cycles.len(), usize::max);
        let part = |name: &str, cycles: u64| {
            let percent = cycles as f64 / self.cycles.max(1) as f64 * 100.0;
            format!("  {name:<9}{:>width$}  {percent:5.1}%", grouped(cycles))
        };
        let lines = [
            Some(format!("machine    {} ({})", self.machine, self.status)),
            Some(format!("cycles     {cycles:>width$}")),
            self.execute_cycles.map(|cycles| part("execute", cycles)),
            self.scan_cycles.map(|cycles| part("scan", cycles)),
            steps.map(|steps| format!("steps      {steps:>width$}")),
            Some(format!(
                "time       {} at {}",
                duration(self.seconds),
                self.program.machine().clock
            )),
            waits.map(|waits| format!("I/O wait   {waits:>width$} more clocks")),
        ];
        lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }

    pub(crate) fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)
    }
}

#[derive(Serialize)]
struct TapeDump<'a> {
    version: u32,
    cell_bits: u32,
    tape_cells: u64,
    head: usize,
    cells: Cells<'a>,
}

/// The first cells of a tape, written one by one: there can be a thousand million.
struct Cells<'a> {
    engine: &'a dyn Engine,
    count: usize,
}

impl Serialize for Cells<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.count).map(|index| self.engine.cell(index)))
    }
}

/// The head, and the cells up to the last that is not zero.
pub(crate) fn write_tape(
    program: &Program,
    engine: &dyn Engine,
    out: &mut dyn Write,
) -> io::Result<()> {
    let machine = program.machine();
    let last_used = (0..machine.tape_cells as usize).rfind(|&index| engine.cell(index) != 0);
    let dump = TapeDump {
        version: VERSION,
        cell_bits: machine.cell_bits.bits(),
        tape_cells: machine.tape_cells,
        head: engine.status().data_head,
        cells: Cells { engine, count: last_used.map_or(0, |index| index + 1) },
    };
    serde_json::to_writer(&mut *out, &dump)?;
    writeln!(out)
}
