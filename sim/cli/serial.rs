//! The flags of the serial line and of the monitor behind it.

use anyhow::{Context, Result};
use bfsim_flow::Board;
use bfsim_spec::{parse_count, protocol::Features};

#[derive(clap::Args)]
pub(crate) struct BaudArgs {
    /// The speed of the serial line
    #[arg(long, value_name = "RATE", default_value_t = 115_200, value_parser = parse_baud)]
    pub(crate) baud: u32,
}

fn parse_baud(text: &str) -> Result<u32> {
    // `1M` as a count is 2^20, which no one means here.
    anyhow::ensure!(
        !text.ends_with(char::is_alphabetic),
        "write it in full, such as 115200 or 1000000"
    );
    u32::try_from(parse_count(text)?)
        .ok()
        .filter(|&baud| baud >= 50)
        .context("use a rate such as 115200")
}

#[derive(clap::Args)]
pub(crate) struct MonitorArgs {
    /// Leave single step, the breakpoint and reading the tape out of the monitor
    #[arg(long)]
    no_debug: bool,
    /// Leave every counter but the cycles out of the monitor
    #[arg(long)]
    cycles_only: bool,
}

impl MonitorArgs {
    /// What the flags leave of the monitor, or of as much of it as `board` has room for.
    pub(crate) fn features(&self, board: Option<&Board>) -> Features {
        let most = board.map_or(Features { counters: true, debug: true }, Board::features);
        Features {
            counters: most.counters && !self.cycles_only,
            debug: most.debug && !self.no_debug,
        }
    }
}
