//! `asm` and `disasm`, and running what they make.

use crate::sandbox::{Sandbox, project};

#[test]
fn an_image_runs_on_its_own_machine_unless_another_is_named() {
    let sandbox = Sandbox::with("++[>+++<-],.");
    sandbox.run("asm -m rle --eof max p.bf -o p.img").ends(0, &["9 words of 8 bits"]);
    assert_eq!(sandbox.run("-c p.img").ends(0, &["rle", "cycles     19"]).stdout, [0xff]);
    assert_eq!(sandbox.run("-c -m scan p.img").ends(0, &["scan", "cycles     26"]).stdout, [0]);
}

#[test]
fn a_disassembly_assembles_to_the_same_image() {
    let sandbox = Sandbox::with("++[>+++<-],.");
    sandbox.run("asm -m rle p.bf -o first").ends(0, &[]);
    sandbox.write("again.bf", sandbox.run("disasm first").bytes());
    sandbox.run("asm -m rle again.bf -o second").ends(0, &[]);
    assert_eq!(sandbox.read("first"), sandbox.read("second"));
}

/// The sample is a file of format 1, and must stay as it is.
#[test]
fn a_stored_image_still_runs() {
    let sandbox = Sandbox::new();
    std::fs::copy(project("tests/samples/image-v1.img"), sandbox.path("old")).unwrap();
    assert_eq!(sandbox.run("--cycles old").ends(0, &["rle"]).stdout, b"Hello, tape!\n");
}

#[test]
fn the_extension_chooses_the_format() {
    let sandbox = Sandbox::with("+.");
    for (name, contents) in
        [("a.bin", "\0\x06"), ("a.HEX", ":020000000006F8\n:00000001FF\n"), ("a.mem", "0\n6\n")]
    {
        sandbox.run(&format!("asm p.bf -o {name}")).ends(0, &[]);
        assert_eq!(sandbox.read(name), contents.as_bytes());
        sandbox.run(name).ends(0, &["not ROM files"]);
    }
    sandbox.run("asm p.bf -o a.bin --fill 0xff").ends(1, &["--code-words"]);
    assert_eq!(
        sandbox.run("asm p.bf -o - --format bin --fill 0xff --code-words 3").bytes(),
        [0, 6, 0xff]
    );
}

#[test]
#[ignore = "needs binutils' objcopy: run by `tests/run`"]
fn objcopy_reads_intel_hex_beyond_64_kib() {
    let sandbox = Sandbox::with("+[>-<.],".repeat(20_001));
    sandbox.run("asm p.bf -o p.hex").ends(0, &[]);
    sandbox.run("asm p.bf -o p.bin").ends(0, &[]);
    sandbox.call("objcopy", "-I ihex -O binary p.hex theirs.bin").ends(0, &[]);
    assert!(sandbox.read("p.bin") == sandbox.read("theirs.bin"));
}
