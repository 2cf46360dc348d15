//! `--vcd`, read back with wellen, the library with which Surfer reads it.

use wellen::simple::{Waveform, read};

use crate::sandbox::Sandbox;

/// A signal's value on each clock, with numbers in decimal.
fn values(waveform: &mut Waveform, name: &str) -> Vec<String> {
    let hierarchy = waveform.hierarchy();
    let id = hierarchy.iter_vars().find(|var| var.name(hierarchy) == name).unwrap().signal_ref();
    waveform.load_signals(&[id]);
    let signal = waveform.get_signal(id).unwrap();
    let value = |time| {
        let value = signal.get_value_at(&signal.get_offset(time).unwrap(), 0);
        match value {
            wellen::SignalValue::String(text) => text.to_owned(),
            _ => u64::from_str_radix(&value.to_bit_string().unwrap(), 2).unwrap().to_string(),
        }
    };
    (0..waveform.time_table().len() as u32).step_by(2).map(value).collect()
}

#[test]
fn a_bracket_scan_can_be_followed_clock_by_clock() {
    let sandbox = Sandbox::with(",\n [-].");
    assert_eq!(sandbox.feed("--vcd w.vcd p.bf", b"\x02").bytes(), [0]);
    let mut waveform = read(sandbox.path("w.vcd")).unwrap();
    for (name, expected) in [
        ("word", ", [ - ] - [ - ] . ."),
        (
            "state",
            "execute execute execute execute scan_backward scan_backward execute execute execute halted",
        ),
        ("code_head", "0 1 2 3 2 1 2 3 4 4"),
        ("depth", "0 0 0 0 1 1 0 0 0 0"),
        ("cell", "0 2 2 1 1 1 1 0 0 0"),
        ("in_data", "2 0 0 0 0 0 0 0 0 0"),
        ("out_valid", "0 0 0 0 0 0 0 0 1 0"),
        ("line", "1 2 2 2 2 2 2 2 2 2"),
        ("column", "1 2 3 4 3 2 3 4 5 5"),
    ] {
        assert_eq!(values(&mut waveform, name).join(" "), expected, "{name}");
    }
}

#[test]
fn a_window_is_the_same_from_both_engines_and_leaves_the_run_alone() {
    let sandbox = Sandbox::with("-[>-[>+>[.]<<-]>.<<-]");
    for machine in ["scan", "stack", "rle"] {
        let plain = sandbox.run(&format!("-m {machine} -c p.bf"));
        let files = ["tick", "rtl"].map(|engine| {
            let outcome = sandbox.run(&format!("-m {machine} -c --engine {engine} --tape-cells 9 --vcd w.vcd --vcd-from 500_007 --vcd-cycles 4K p.bf"));
            assert_eq!((&outcome.stdout, &outcome.stderr), (&plain.stdout, &plain.stderr));
            sandbox.read("w.vcd")
        });
        assert!(files[0] == files[1]);
        let cycles = values(&mut read(sandbox.path("w.vcd")).unwrap(), "cycle");
        assert_eq!((cycles[0].as_str(), cycles.len()), ("500007", 4097));
    }
}

#[test]
fn a_window_that_cannot_be_had_is_explained() {
    let sandbox = Sandbox::with("+.");
    sandbox.run("--vcd w.vcd --vcd-from 9 p.bf").ends(0, &["ends after 2 cycles"]);
    sandbox.run("--vcd w.vcd --engine fast p.bf").ends(2, &["--engine tick or rtl"]);
    sandbox.run("--vcd-from 9 p.bf").ends(2, &["--vcd"]);
}
