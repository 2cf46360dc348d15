//! `bfsim [run] PROGRAM`.

use std::path::PathBuf;

use anyhow::Result;
use bfsim_model::{Status, Stop};
use bfsim_spec::Symbol;
use clap::{CommandFactory, error::ErrorKind};

use crate::{
    console::{Console, ConsoleArgs},
    engines::EngineKind,
    exit::{Exit, is_broken_pipe, say},
    files::Destination,
    program::{Loaded, ProgramArgs},
    report::{Report, write_tape},
    units::{counted, grouped},
    waveform::{self, WaveformArgs},
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Afterwards, report the cycles, where they went, the steps and the time
    #[arg(long, short)]
    cycles: bool,
    /// Write the report to FILE, as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write the final tape and head position to FILE, as JSON
    #[arg(long, value_name = "FILE")]
    dump_tape: Option<PathBuf>,
    /// How to simulate; every engine gives the same result
    #[arg(long, value_enum, ignore_case = true, default_value = "auto")]
    engine: EngineKind,
    #[command(flatten)]
    console: ConsoleArgs,
    #[command(flatten)]
    program: ProgramArgs,
    #[command(flatten)]
    waveform: WaveformArgs,
}

pub(crate) fn run(args: &Args) -> Result<Exit> {
    if args.waveform.vcd.is_some()
        && matches!(args.engine, EngineKind::Fast | EngineKind::Interpreter)
    {
        let message = "that engine has no signals for --vcd; use --engine tick or rtl, and --vcd-from to skip ahead quickly";
        crate::Cli::command().error(ErrorKind::ArgumentConflict, message).exit();
    }
    let loaded = args.program.load()?;
    let program = loaded.program();
    let mut inputs = args.program.files();
    inputs.extend(args.console.input.as_deref());
    let destination = |path: &Option<PathBuf>| {
        path.as_deref().map(|path| Destination::new(path, &inputs)).transpose()
    };
    let (report_file, tape_file) = (destination(&args.report)?, destination(&args.dump_tape)?);
    let vcd_file = destination(&args.waveform.vcd)?;
    Destination::check_distinct([&report_file, &tape_file, &vcd_file].into_iter().flatten())?;

    let max_cycles = args.console.max_cycles;
    let mut console = Console::open(&args.console)?;
    let (engine, stop) = if let Some(file) = &vcd_file {
        waveform::run(&args.waveform, file, &loaded, args.engine, max_cycles, &mut console)?
    } else {
        let mut engine = args.engine.start(program)?;
        let stop = console.run(&mut *engine, max_cycles);
        (engine, stop)
    };
    let streams = console.close();

    if args.cycles || stop != Stop::Halted {
        console.progress.end_line();
    }
    let exit = explain(stop, &engine.status(), &loaded, &console);
    let report = Report::new(program, &*engine, stop);
    if args.cycles {
        say(report.for_people());
    }
    // One failure must not cost the user the other results of a long run.
    let results = [
        streams,
        report_file.map_or(Ok(()), |file| file.write(|out| report.write_json(out))),
        tape_file.map_or(Ok(()), |file| file.write(|out| write_tape(program, &*engine, out))),
    ];
    let errors = results.into_iter().filter_map(Result::err).filter(|error| !is_broken_pipe(error));
    Ok(errors.fold(exit, |_, error| Exit::from_error(&error)))
}

/// Says why the machine stopped, unless it simply halted.
fn explain(stop: Stop, status: &Status, loaded: &Loaded<'_>, console: &Console) -> Exit {
    let cycles = status.counts.cycles;
    match stop {
        Stop::Halted => Exit::Success,
        Stop::Paused => console.interrupts.signal().map_or(Exit::Success, Exit::Signal),
        Stop::Limit => {
            say(format_args!(
                "stopped at the limit of {}; raise --max-cycles to go further",
                counted(cycles, "cycle")
            ));
            Exit::Limit
        }
        Stop::Fault => {
            let word = loaded.program().words()[status.code_head];
            let (end, remedy) = match word.symbol() {
                Symbol::Left => ("left", "--edge wrap makes the tape a ring"),
                _ => ("right", "raise --tape-cells, or use --edge wrap"),
            };
            let message = format!(
                "in cycle {}, `{word}` moves the head off the {end} end of the tape from cell {}; {remedy}",
                grouped(cycles),
                status.data_head
            );
            say(format_args!("fault: {}", loaded.point_at(status.code_head, message)));
            Exit::Fault
        }
    }
}
