//! The line that a long run shows on a terminal.
#![cfg(target_os = "linux")]

mod support;

use std::io::Read;
use std::process::{Command, Stdio};

use support::{Folder, Outcome, has_program};

const MACHDESC: &str = env!("CARGO_BIN_EXE_machdesc");

/// Each run reads a named pipe, and so lasts until the test has seen enough.
#[test]
fn a_long_run_shows_its_stage_on_a_terminal_and_nowhere_else() {
    if !has_program("script") || !has_program("mkfifo") {
        return;
    }
    let folder = Folder::with(&[]);
    Outcome::of(Command::new("mkfifo").current_dir(folder.path()).args(["a.md", "b.md"])).success();
    let start = |command: &mut Command| {
        let command = command.current_dir(folder.path()).env("MACHDESC", MACHDESC);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let piped = start(Command::new(MACHDESC).args(["genmddeps", "a.md"]));
    let on_terminal = "timeout --foreground 60 \"$MACHDESC\" genmddeps b.md";
    let mut shown = start(Command::new("script").args(["-qec", on_terminal, "/dev/null"]));
    let (mut terminal, mut screen) = (shown.stdout.take().unwrap(), String::new());
    while screen.matches("\rmachdesc: reading the description (").count() < 2 {
        let mut byte = [0];
        terminal.read_exact(&mut byte).unwrap_or_else(|_| panic!("no progress in {screen:?}"));
        screen.push(byte[0].into());
    }
    folder.write("a.md", "");
    folder.write("b.md", "");
    terminal.read_to_string(&mut screen).unwrap();
    assert!(shown.wait().unwrap().success());
    assert!(screen.ends_with("   \rb.md\r\n"), "the line is not erased in {screen:?}");
    let piped = piped.wait_with_output().unwrap();
    assert_eq!((&piped.stdout[..], &piped.stderr[..]), (&b"a.md\n"[..], &b""[..]));
}
