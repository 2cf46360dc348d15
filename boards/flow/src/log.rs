//! Reads the area, the timing and the cause of a failure out of a tool's log.

use bfsim_spec::text::printable;

/// How much of one of a device's resources a design takes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// What the router calls it, such as `ICESTORM_LC`.
    pub resource: String,
    /// How many the design takes.
    pub used: u64,
    /// How many there are.
    pub available: u64,
}

pub(crate) const LOGIC_CELLS: [&str; 4] = ["ICESTORM_LC", "TRELLIS_COMB", "LUT4", "SLICE_LUT"];
pub(crate) const BLOCK_RAMS: [&str; 4] = ["ICESTORM_RAM", "DP16KD", "BSRAM", "BLOCK_RAM_TILE"];
pub(crate) const SPRAMS: [&str; 1] = ["ICESTORM_SPRAM"];

/// The lines such as `Info:  ICESTORM_LC:  981/ 1280  76%`.
pub(crate) fn usage(log: &str) -> Vec<Usage> {
    let read = |line: &str| {
        let (resource, counts) = line.strip_prefix("Info:")?.split_once(':')?;
        let (used, rest) = counts.split_once('/')?;
        Some(Usage {
            resource: Some(printable(resource.trim())).filter(|name| !name.contains(' '))?,
            used: used.trim().parse().ok()?,
            available: rest.split_whitespace().next()?.parse().ok()?,
        })
    };
    log.lines().filter_map(read).collect()
}

/// The slowest clock's limit. The router estimates each after placing, so only the last counts.
pub(crate) fn fmax_mhz(log: &str) -> Option<f64> {
    let mut clocks: std::collections::BTreeMap<&str, f64> = Default::default();
    for line in log.lines() {
        let figure = line.split_once("Max frequency for clock").and_then(|(_, rest)| {
            let (clock, rest) = rest.rsplit_once("': ")?;
            Some((clock.trim(), rest.split_once(" MHz")?.0.trim().parse::<f64>().ok()?))
        });
        clocks.extend(figure);
    }
    clocks.into_values().reduce(f64::min)
}

/// The first lines that name an error, or else the last ones: each indented, after a line break.
pub(crate) fn complaint(log: &str) -> String {
    const LINES: usize = 3;
    let lines: Vec<&str> =
        log.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).collect();
    let errors: Vec<&str> = lines.iter().copied().filter(|line| line.contains("ERROR")).collect();
    let chosen = match errors.len() {
        0 => &lines[lines.len().saturating_sub(LINES)..],
        count => &errors[..count.min(LINES)],
    };
    let cut =
        |line: &&str| format!("\n  {}", printable(line).chars().take(200).collect::<String>());
    chosen.iter().map(cut).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_figure_of_the_slowest_clock_counts() {
        let log = "Info: Max frequency for clock 'a': 10.00 MHz (FAIL at 12.00 MHz)\n\
                   Info: Max frequency for clock  'b': 70.10 MHz (PASS at 12.00 MHz)\n\
                   Info: Max frequency for clock 'a': 55.25 MHz (PASS at 12.00 MHz)\n";
        assert_eq!(fmax_mhz(log), Some(55.25));
        assert_eq!(fmax_mhz("Info: No Fmax available"), None);
    }

    #[test]
    fn only_the_rows_of_the_utilisation_table_are_read() {
        let log =
            "Info:     Total LUT4s:   5/24288  0%\nInfo: \t  DP16KD:  12/  56  21%\nInfo: a: b/c";
        assert_eq!(usage(log), [Usage { resource: "DP16KD".to_owned(), used: 12, available: 56 }]);
    }
}
