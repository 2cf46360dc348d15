//! `bfsim [run] PROGRAM`.

use std::{path::PathBuf, sync::atomic::Ordering};

use anyhow::Result;
use bfsim_fast::FastEngine;
use bfsim_model::{Engine, OutOfMemory, Status, Stop, TickEngine};
use bfsim_spec::{Program, Symbol};

use crate::{
    console::{Console, ConsoleArgs},
    exit::{Exit, is_broken_pipe, say},
    files::Destination,
    program::{Loaded, ProgramArgs},
    report::{Report, write_tape},
    units::{counted, grouped},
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
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum EngineKind {
    /// The fastest that can do what was asked
    Auto,
    /// Clock by clock: the reference
    Tick,
    /// Native code where the host allows it, else the interpreter
    Fast,
    /// The fast engine without native code
    Interpreter,
}

impl EngineKind {
    pub(crate) fn start(self, program: &Program) -> Result<Box<dyn Engine + '_>, OutOfMemory> {
        Ok(match self {
            Self::Auto | Self::Fast => Box::new(FastEngine::new(program)?),
            Self::Interpreter => Box::new(FastEngine::interpreter(program)?),
            Self::Tick => Box::new(TickEngine::new(program)?),
        })
    }
}

pub(crate) fn run(args: &Args) -> Result<Exit> {
    let loaded = args.program.load()?;
    let program = loaded.program();
    let mut inputs = args.program.files();
    inputs.extend(args.console.input.as_deref());
    let destination = |path: &Option<PathBuf>| {
        path.as_deref().map(|path| Destination::new(path, &inputs)).transpose()
    };
    let (report_file, tape_file) = (destination(&args.report)?, destination(&args.dump_tape)?);
    if let (Some(report_file), Some(tape_file)) = (&report_file, &tape_file) {
        report_file.check_distinct(tape_file)?;
    }

    let mut engine = args.engine.start(program)?;
    let mut console = Console::open(&args.console)?;
    let stop = run_to_end(&mut *engine, args.console.max_cycles, &mut console);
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

/// Runs until the machine stops. It ends as paused if a signal or a failed stream comes first.
fn run_to_end(engine: &mut dyn Engine, max_cycles: u64, console: &mut Console) -> Stop {
    let interrupts = console.interrupts.clone();
    loop {
        let stop = engine.run(max_cycles, console, interrupts.pause());
        interrupts.pause().store(false, Ordering::SeqCst);
        console.flush();
        if stop != Stop::Paused || console.must_stop() {
            return stop;
        }
        console.progress.show(engine.status().counts.cycles);
    }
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
