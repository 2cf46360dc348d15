//! The corpus on each machine, beside other implementations.

use std::{process::Command, str::FromStr};

use anyhow::{Context, Result, ensure};

use crate::{
    corpus::{self, Entry},
    timing::{Bench, bfsim},
};

const MACHINES: [&str; 3] = ["scan", "stack", "rle"];

/// Where the faster peer needs less than this, start-up is most of a run, and the program is
/// left out of the mean.
const LONG_SECONDS: f64 = 0.2;

#[derive(Clone)]
pub(crate) struct Peer {
    name: String,
    words: Vec<String>,
}

impl FromStr for Peer {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, line) = text.split_once('=').context("write it as NAME=COMMAND")?;
        let words = shlex::split(line).context("a quote is not closed")?;
        ensure!(words.iter().any(|word| word.contains("{}")), "put {{}} where the program goes");
        Ok(Self { name: name.to_owned(), words })
    }
}

impl Peer {
    fn command(&self, entry: &Entry) -> Command {
        let fill = |word: &String| {
            word.replace("{bits}", entry.column("cell_bits"))
                .replace("{}", &entry.file("b").to_string_lossy())
        };
        let mut command = Command::new(fill(&self.words[0]));
        command.args(self.words[1..].iter().map(fill));
        command
    }
}

pub(crate) fn table(bench: &Bench, peers: &[Peer], only: &[String]) -> Result<()> {
    let Some(mut entries) = corpus::entries() else {
        println!("No corpus table: BFSIM_CORPUS is not set.\n");
        return Ok(());
    };
    entries.retain(|entry| only.is_empty() || only.iter().any(|name| name == entry.name()));
    ensure!(!entries.is_empty(), "the corpus has no program of that name");
    let names: Vec<&str> = peers.iter().map(|peer| peer.name.as_str()).chain(MACHINES).collect();
    println!("Seconds, and in brackets the ratio to the faster peer.\n");
    println!(
        "| Program | {} | Peak MB |\n|---|{}---:|",
        names.join(" | "),
        "---:|".repeat(names.len())
    );
    let mut long: Vec<(&str, Vec<f64>)> = Vec::new();
    for entry in &entries {
        let own = MACHINES.map(|machine| {
            bfsim(
                &["--machine", machine, "--cell-bits", entry.column("cell_bits")],
                &entry.file("b"),
            )
        });
        let mut commands: Vec<Command> =
            peers.iter().map(|peer| peer.command(entry)).chain(own).collect();
        let samples = bench.time(&mut commands, &entry.input())?;
        for (sample, name) in samples.iter().zip(&names) {
            ensure!(sample.output == entry.output(), "{name} is wrong on {}", entry.name());
        }
        let (theirs, ours) = samples.split_at(peers.len());
        let best = theirs.iter().map(|sample| sample.seconds).reduce(f64::min);
        let mut cells: Vec<String> =
            theirs.iter().map(|sample| format!("{:.3}", sample.seconds)).collect();
        for (sample, machine) in ours.iter().zip(MACHINES) {
            ensure!(sample.cycles()? == entry.count(machine), "wrong cycles on {}", entry.name());
            let ratio =
                best.map_or(String::new(), |best| format!(" ({:.2})", sample.seconds / best));
            cells.push(format!("{:.3}{ratio}", sample.seconds));
        }
        println!(
            "| {} | {} | {} |",
            entry.name(),
            cells.join(" | "),
            ours[0].peak_bytes / 1_000_000
        );
        // A peer can also be slow to start, so the program itself must be long.
        if let Some(best) =
            best.filter(|&best| best >= LONG_SECONDS && entry.count("steps") > 1_000_000_000)
        {
            long.push((entry.name(), ours.iter().map(|sample| sample.seconds / best).collect()));
        }
    }
    if !long.is_empty() {
        let mean = |machine: usize| {
            let logs: f64 = long.iter().map(|(_, ratios)| ratios[machine].ln()).sum();
            format!("{} {:.2}", MACHINES[machine], (logs / long.len() as f64).exp())
        };
        let programs: Vec<&str> = long.iter().map(|&(name, _)| name).collect();
        println!(
            "\nGeometric mean over {}: {}.",
            programs.join(", "),
            [0, 1, 2].map(mean).join(", ")
        );
    }
    println!();
    Ok(())
}
