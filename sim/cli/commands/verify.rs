//! `bfsim verify PROGRAM`.

use anyhow::Result;
use bfsim_model::{Contender, Stop, Verdict, verify};

use super::run::EngineKind;
use crate::{
    console::{Console, ConsoleArgs},
    exit::Exit,
    files,
    program::ProgramArgs,
    report::status_name,
    units::{counted, grouped},
};

#[derive(clap::Args)]
#[command(after_help = "The tick engine sets the pace, so bound a long program with --max-cycles.

Examples:
  bfsim verify prog.bf --input prog.in
  bfsim verify --machine rle --max-cycles 1e9 prog.bf")]
pub(crate) struct Args {
    #[command(flatten)]
    console: ConsoleArgs,
    #[command(flatten)]
    program: ProgramArgs,
}

pub(crate) fn run(args: &Args) -> Result<Exit> {
    let loaded = args.program.load()?;
    let program = loaded.program();
    let contenders = [
        Contender { name: "fast", start: &|| EngineKind::Fast.start(program) },
        Contender { name: "interpreter", start: &|| EngineKind::Interpreter.start(program) },
    ];
    let mut console = Console::open(&args.console)?;
    let verdict =
        verify(program, &contenders, args.console.max_cycles, &mut console, |console, status| {
            console.progress.show(status.counts.cycles);
            !console.must_stop()
        })?;
    console.close()?;
    let (result, exit) = match verdict {
        Verdict::Agreed(stop, status) => {
            let names: Vec<&str> = contenders.iter().map(|contender| contender.name).collect();
            let result = format!(
                "tick, {} agree for {} and {} ({})",
                names.join(" and "),
                counted(status.counts.cycles, "cycle"),
                counted(status.counts.steps, "step"),
                status_name(stop)
            );
            (
                result,
                console
                    .interrupts
                    .signal()
                    .filter(|_| stop == Stop::Paused)
                    .map_or(Exit::Success, Exit::Signal),
            )
        }
        Verdict::Parted(found) => {
            let message = format!(
                "{} parts from tick in cycle {}: {}",
                found.engine,
                grouped(found.cycle),
                found.difference
            );
            (loaded.point_at(found.address, message).to_string(), Exit::Failure)
        }
    };
    files::print(|out| writeln!(out, "{result}"))?;
    Ok(exit)
}
