//! Tiny programs that each isolate one cost.
//!
//! A rung's body runs in three nested loops. The same loops around the rung's setting alone are
//! timed too, and subtracted.

use anyhow::Result;

use crate::timing::{Bench, bfsim};

struct Rung {
    name: &'static str,
    /// Runs once, from the cell where the body starts and ends.
    setup: String,
    body: String,
    /// How many of the thing one body holds.
    each: u32,
    /// Rounds of the outermost loop, for the fast engine.
    scale: usize,
}

fn rungs() -> Vec<Rung> {
    let rung = |name: &'static str, setup: String, body: String, each: u32, scale: usize| Rung {
        name,
        setup,
        body,
        each,
        scale,
    };
    let row = |stride: usize, cells: usize| {
        format!(
            "{}{}",
            format!("{}+", ">".repeat(stride)).repeat(cells),
            "<".repeat(stride * cells)
        )
    };
    let there_and_back = |stride: usize| {
        let (right, left) = (">".repeat(stride), "<".repeat(stride));
        format!("{right}[{right}]{left}[{left}]")
    };
    vec![
        rung(
            "plain symbol",
            String::new(),
            format!("{}{}", ">+".repeat(16), "<".repeat(16)),
            48,
            255,
        ),
        rung(
            "taken branch",
            String::new(),
            format!("{}{}", ">[.]".repeat(16), "<".repeat(16)),
            16,
            255,
        ),
        rung("multiply loop", ">+++++<".into(), ">[->+++<]>[-<+++>]<<".repeat(4), 8, 64),
        rung("scan loop, stride 1, a cell", row(1, 200), there_and_back(1), 400, 32),
        rung("scan loop, stride 9, a cell", row(9, 50), there_and_back(9), 100, 32),
        rung("output byte", String::new(), ".".repeat(8), 8, 32),
        rung("input byte", String::new(), ">,<".repeat(8), 8, 32),
    ]
}

/// The skipped `[.]` keeps the loops from having a closed form.
fn program(setup: &str, body: &str, rounds: usize) -> String {
    format!(">>>{setup}<<<{}[>-[>-[>[.]{body}<-]<-]<-]", "+".repeat(rounds))
}

pub(crate) fn table(bench: &Bench) -> Result<()> {
    const ENGINES: [(&str, usize); 3] = [("fast", 1), ("interpreter", 8), ("tick", 32)];
    println!(
        "Nanoseconds for one, on `scan`.\n\n| Cost | fast | interpreter | tick |\n|---|---:|---:|---:|"
    );
    for rung in rungs() {
        let mut cells: Vec<String> = Vec::new();
        for (engine, slowness) in ENGINES {
            let rounds = rung.scale / slowness;
            let count = rounds * 255 * 255 * rung.each as usize;
            let with = bench.file("with.b", program(&rung.setup, &rung.body, rounds))?;
            let without = bench.file("without.b", program(&rung.setup, "", rounds))?;
            let input = vec![1; if rung.body.contains(',') { count } else { 0 }];
            let samples = bench.time(
                &mut [with, without].map(|file| bfsim(&["--engine", engine], &file)),
                &input,
            )?;
            cells.push(format!(
                "{:.2}",
                (samples[0].seconds - samples[1].seconds) * 1e9 / count as f64
            ));
        }
        println!("| {} | {} |", rung.name, cells.join(" | "));
    }
    let empty = bench.file("empty.b", "")?;
    let starts =
        bench.time(&mut ENGINES.map(|(engine, _)| bfsim(&["--engine", engine], &empty)), b"")?;
    let cells: Vec<String> =
        starts.iter().map(|start| format!("{:.1} ms", start.seconds * 1e3)).collect();
    println!("| start-up | {} |", cells.join(" | "));

    let mixed =
        bench.file("mixed.b", program(">+++++<", ">[->+++<]>[-<+>]<<+[>>>+<<<-]>[-]+++++<", 16))?;
    let tick = bench.time(&mut [bfsim(&["--engine", "tick"], &mixed)], b"")?.remove(0);
    println!(
        "\nThe tick engine runs {:.0} million cycles a second.\n",
        tick.cycles()? as f64 / tick.seconds / 1e6
    );
    Ok(())
}
