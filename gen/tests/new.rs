//! `machdesc new`. `checks/packages` also tries programs that were installed from packages and from git.

mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use insta::assert_snapshot;
use support::{Folder, Outcome};

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// The target folder, for one test at a time: Cargo takes the vendored crates of two tests for the
/// same, and would rebuild them under the other's feet. It keeps the registry's for the next run.
fn target_folder() -> (PathBuf, MutexGuard<'static, ()>) {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    (Path::new(env!("CARGO_TARGET_TMPDIR")).join("new"), turn)
}

#[test]
fn with_no_flag_the_new_crate_builds_without_warnings_and_passes_its_tests() {
    let (target, _turn) = target_folder();
    let folder = Folder::with(&[]);
    let said = folder.machdesc(&["new", "cpus/my-cpu"]).success();
    assert_eq!(said, "Made `cpus/my-cpu`. Run `cargo test` there, then edit md/machine.md.\n");
    // The crate needs nothing of where it was made. The lock file lets Cargo work offline.
    fs::rename(folder.path().join("cpus/my-cpu"), folder.path().join("moved")).unwrap();
    folder.write("moved/Cargo.lock", fs::read(format!("{CHECKOUT}/Cargo.lock")).unwrap());
    let cargo = |arguments: &[&str]| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(folder.path().join("moved")).env("CARGO_TARGET_DIR", &target);
        Outcome::of(cargo.arg("--offline").args(arguments))
    };
    let tested = cargo(&["test"]);
    assert!(!tested.stderr.contains("warning"), "{}", tested.stderr);
    assert!(tested.success().contains("test result: ok. 3 passed"));
    let rebuilt = cargo(&["test", "--no-run"]).stderr;
    assert!(!rebuilt.contains("Compiling"), "{rebuilt}");
    let packages = cargo(&["tree", "--workspace", "--prefix=none"]).success();
    let is_inside = |line: &str| line.contains("moved/vendor/machdesc/");
    assert!(
        packages.lines().filter(|line| line.starts_with("machdesc")).all(is_inside),
        "{packages}"
    );
    assert!(folder.read("moved/vendor/machdesc/passes/Cargo.toml").contains("machdesc-passes"));
}

/// Follows docs/new-processor.md.
#[test]
fn a_new_back_end_runs_programs_and_takes_an_instruction() {
    let (target, _turn) = target_folder();
    let tutorial = fs::read_to_string(format!("{CHECKOUT}/docs/new-processor.md")).unwrap();
    let blocks = |language: &str| -> Vec<&str> {
        let fenced = tutorial.split("```").filter_map(|block| block.strip_prefix(language));
        fenced.filter_map(|block| block.strip_prefix('\n')).collect()
    };
    let folder = Folder::with(&[]);
    folder.machdesc(&["new", "wren", "--backend"]).success();
    folder.write("wren/Cargo.lock", fs::read(format!("{CHECKOUT}/Cargo.lock")).unwrap());
    let cargo = |arguments: &[&str]| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.env("CARGO_TARGET_DIR", &target);
        Outcome::of(cargo.current_dir(folder.path().join("wren")).arg("--offline").args(arguments))
    };
    let shows = |assembly: &str| {
        // Which registers are chosen is no promise.
        let words =
            |text: &str| text.replace(|it: char| it.is_whitespace() || it.is_ascii_digit(), "");
        let printed = cargo(&["run", "programs/squares.txt"]).success();
        assert!(
            words(&printed).contains(&words(assembly)) && printed.ends_with("\n385\n"),
            "{printed}"
        );
    };

    let tested = cargo(&["test"]);
    assert!(!tested.stderr.contains("warning"), "{}", tested.stderr);
    assert!(tested.success().contains("test result: ok. 3 passed"));
    assert_eq!(folder.read("wren/programs/squares.txt"), blocks("text")[0]);
    shows(blocks("asm")[0]);

    folder.write("wren/md/machine.md", folder.read("wren/md/machine.md") + blocks("lisp")[0]);
    let (simulator, jump) = (folder.read("wren/src/simulator.rs"), r#"("jump", "#);
    let arms = format!("{}{jump}", blocks("rust,ignore")[0]);
    folder.write("wren/src/simulator.rs", simulator.replace(jump, &arms));
    shows(blocks("asm")[1]);
}

#[test]
fn flags_say_where_the_crates_come_from() {
    let dependencies = |flags: &[&str]| {
        let folder = Folder::with(&[]);
        folder.machdesc(&[&["new", "cpu"], flags].concat()).success();
        assert_eq!(folder.path().join("cpu/vendor").exists(), flags.is_empty());
        let manifest = folder.read("cpu/Cargo.toml");
        manifest.lines().filter(|it| it.starts_with("machdesc")).collect::<Vec<_>>().join("\n")
    };
    assert_snapshot!(dependencies(&[]), @r#"
    machdesc-rt = { path = "vendor/machdesc/rt" }
    machdesc = { path = "vendor/machdesc/gen", default-features = false }
    "#);
    assert_snapshot!(dependencies(&["--path", CHECKOUT]).replace(CHECKOUT, "CHECKOUT"), @r#"
    machdesc-rt = { path = "CHECKOUT/rt" }
    machdesc = { path = "CHECKOUT/gen", default-features = false }
    "#);
    assert_snapshot!(dependencies(&["--git", r#"file:///a "b"\c"#]), @r#"
    machdesc-rt = { git = "file:///a \"b\"\\c" }
    machdesc = { git = "file:///a \"b\"\\c", default-features = false }
    "#);
}

#[test]
fn a_refusal_makes_and_changes_nothing() {
    let folder = Folder::with(&[("old/Cargo.toml", "mine")]);
    let cases: [&[&str]; 5] =
        [&["old"], &["6502"], &["match"], &["machdesc-rt"], &["cpu", "--path", "old"]];
    let messages = cases.map(|case| folder.machdesc(&[&["new"], case].concat()).failure());
    assert_snapshot!(messages.concat(), @r"
    error: `old` already exists
    error: `6502` cannot name a crate
     |
     = help: start with a letter, and go on with letters, digits, `-` and `_`
    error: `match` cannot name a crate
     |
     = help: Rust or machdesc already uses that name
    error: `machdesc-rt` cannot name a crate
     |
     = help: Rust or machdesc already uses that name
    error: `old` is not a checkout of machdesc
     |
     = note: it has no `rt/Cargo.toml`
    ");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    assert_eq!(folder.read("old/Cargo.toml"), "mine");
}
