//! `machdesc new`. `checks/packages` also builds its crate with Cargo, from packages and from git.

mod support;

use std::env;
use std::process::Command;

use insta::assert_snapshot;
use support::{Folder, Outcome, user_rustc};

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

mod build_script {
    include!("../templates/new/build.rs");

    pub fn run() {
        main();
    }
}

/// Takes Cargo's steps one by one, since Cargo would first compile machdesc anew.
#[test]
fn the_new_crate_builds_without_warnings_and_passes_its_tests() {
    // The build script needs a process of its own, so this test starts itself again.
    if env::var_os("IS_BUILD_SCRIPT").is_some() {
        return build_script::run();
    }
    let folder = Folder::with(&[]);
    let said = folder.machdesc(&["new", "cpus/my-cpu", "--path", CHECKOUT]).success();
    assert_eq!(said, "Made `cpus/my-cpu`. Run `cargo test` there, then edit md/machine.md.\n");
    assert_eq!(folder.read("cpus/my-cpu/build.rs"), include_str!("../templates/new/build.rs"));
    let root = folder.path().join("cpus/my-cpu");
    let run = |command: &mut Command| {
        Outcome::of(command.current_dir(&root).env("OUT_DIR", root.join("out"))).success()
    };
    let mut script = Command::new(env::current_exe().unwrap());
    let printed = run(script.env("IS_BUILD_SCRIPT", "1").args(["--nocapture", "the_new_crate"]));
    assert!(
        printed.contains("changed=md/operators.def") && !printed.contains("cargo::warning"),
        "{printed}"
    );
    run(user_rustc().args(["--crate-type=lib", "--crate-name=my_cpu", "src/lib.rs"]));
    run(user_rustc().args(["--test", "--extern=my_cpu=libmy_cpu.rlib", "tests/assembly.rs"]));
    assert!(run(&mut Command::new(root.join("assembly"))).contains("test result: ok. 3 passed"));
    let mut cargo = Command::new(env!("CARGO"));
    let manifest = run(cargo.args(["metadata", "--offline", "--no-deps", "--format-version=1"]));
    assert!(manifest.contains(r#""name":"my_cpu""#), "{manifest}");
}

#[test]
fn flags_say_where_the_crates_come_from() {
    let dependencies = |flags: &[&str]| {
        let folder = Folder::with(&[]);
        folder.machdesc(&[&["new", "cpu"], flags].concat()).success();
        let manifest = folder.read("cpu/Cargo.toml");
        manifest.lines().filter(|it| it.starts_with("machdesc")).collect::<Vec<_>>().join("\n")
    };
    assert_snapshot!(dependencies(&[]).replace(env!("CARGO_PKG_VERSION"), "VERSION"), @r#"
    machdesc-rt = { version = "VERSION" }
    machdesc = { version = "VERSION", default-features = false }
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
