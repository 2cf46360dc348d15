//! Time and memory against the size of the source.

use anyhow::Result;

use crate::timing::{Bench, bfsim};

pub(crate) fn table(bench: &Bench) -> Result<()> {
    let compiler_like =
        |bytes: usize| ">[-]+++++[->++>+++<<]>[-<+>]>[>+<[-]]<<[>>>[-]<<<-]<".repeat(bytes / 52);
    let shapes: [(&str, &dyn Fn(usize) -> String); 4] = [
        ("compiler-like, run once", &compiler_like),
        ("the same, in a loop of 50 rounds", &|bytes| {
            format!("{}[>{}<-]", "+".repeat(50), compiler_like(bytes))
        }),
        ("one run of `+>`", &|bytes| "+>".repeat(bytes / 2)),
        ("nothing but nested brackets", &|bytes| {
            format!("+{}-{}", "[".repeat(bytes / 2), "]".repeat(bytes / 2))
        }),
    ];
    println!("| Source | 2 MB | 20 MB |\n|---|---:|---:|");
    for (name, source) in shapes {
        let files =
            [bench.file("small.b", source(2_000_000))?, bench.file("large.b", source(20_000_000))?];
        let samples = bench.time(&mut files.map(|file| bfsim(&[], &file)), b"")?;
        let cells: Vec<String> = samples
            .iter()
            .map(|run| format!("{:.2} s, {} MB", run.seconds, run.peak_bytes / 1_000_000))
            .collect();
        println!("| {name} | {} |", cells.join(" | "));
    }
    println!();
    Ok(())
}
