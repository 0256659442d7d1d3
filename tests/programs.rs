//! Each program in `tests/run` checks itself with `assert`, under each set of options.

mod support;

use std::fs;

use support::{Folder, MDCC, ROOT, can_run};

fn source(path: &str) -> Folder {
    Folder::with(&[("a.c", &fs::read_to_string(format!("{ROOT}/{path}")).unwrap())])
}

macro_rules! programs {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            let folder = source(concat!("tests/run/", stringify!($name), ".c"));
            for flags in ["", "-mtune=dual -mno-cmov"].into_iter().filter(|_| can_run()) {
                assert_eq!(folder.build_and_run(MDCC, &format!("a.c {flags}")), "done\n");
            }
        }
    )*};
}

programs!(calls constants control initializers integers library records);

#[test]
fn a_failed_assertion_says_where_and_aborts() {
    if can_run() {
        let folder =
            Folder::with(&[("a.c", "#include <assert.h>\nint main (int n) { assert (n == 3); }")]);
        folder.run(MDCC, "a.c");
        assert_eq!(folder.run(folder.path("a.out"), "two more"), "");
        let output = folder.try_run(folder.path("a.out"), "").unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "a.c:2: assertion failed: n == 3\n");
        assert!(output.status.to_string().contains("SIGABRT"), "{}", output.status);
    }
}

#[test]
fn the_example_shows_its_patterns_and_runs() {
    if can_run() {
        insta::assert_snapshot!(source("examples/c/primes.c").run(MDCC, "--show-and-run a.c"));
    }
}
