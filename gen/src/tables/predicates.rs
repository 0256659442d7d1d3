//! genpreds: each predicate again for each of the commonest codes, with all that the code decides
//! folded away and the predicates that it calls written out.

use machdesc_rt::tables::{Predicate, Tables, Test};
use machdesc_rt::{Code, FragmentId, ModeId, Truth};

use crate::description::Description;
use crate::fragments::Interpreter;

/// The predicates of a description, with their special cases.
pub(super) fn build(description: &Description) -> Vec<Predicate> {
    let (model, fragments) = (&description.model, &description.fragments);
    let modes_alone = Tables { modes: model.modes.table.clone(), ..Tables::default() };
    let cx = Interpreter::new(fragments, &modes_alone);
    let mut all: Vec<Predicate> = Vec::new();
    for definition in model.predicates.values() {
        let Predicate { codes, test, .. } = &definition.predicate;
        let special = |(index, &code)| {
            if codes.contains(code) {
                given(test, &|fragment| cx.test_by_code(fragment, code), (code, index), &all)
            } else {
                constant(false)
            }
        };
        let by_code = Predicate::COMMON_CODES.iter().enumerate().map(special).collect();
        all.push(Predicate { by_code, ..definition.predicate.clone() });
    }
    all
}

fn constant(holds: bool) -> Test {
    if holds { Test::All { tests: Vec::new() } } else { Test::Any { tests: Vec::new() } }
}

/// `test` for an operand with `code`, which is at `index` among the common ones.
fn given(
    test: &Test,
    run: &dyn Fn(FragmentId) -> Truth,
    (code, index): (Code, usize),
    earlier: &[Predicate],
) -> Test {
    let part = |test| given(test, run, (code, index), earlier);
    match test {
        Test::All { tests } | Test::Any { tests } => {
            let is_all = matches!(test, Test::All { .. });
            let flattened = tests.iter().map(part).flat_map(|it| match it {
                Test::All { tests } if is_all => tests,
                Test::Any { tests } if !is_all => tests,
                other => vec![other],
            });
            match flattened.collect::<Vec<_>>() {
                tests if tests.contains(&constant(!is_all)) => constant(!is_all),
                mut tests if tests.len() == 1 => tests.remove(0),
                tests if is_all => Test::All { tests },
                tests => Test::Any { tests },
            }
        }
        Test::Not { test } => match part(test) {
            known if known == constant(true) || known == constant(false) => {
                constant(known == constant(false))
            }
            test => Test::Not { test: test.into() },
        },
        Test::Choose { tests } => match part(&tests[0]) {
            known if known == constant(true) => part(&tests[1]),
            known if known == constant(false) => part(&tests[2]),
            test => Test::Choose { tests: [test, part(&tests[1]), part(&tests[2])].into() },
        },
        Test::Codes { path, codes } if path.is_empty() => constant(codes.contains(code)),
        Test::Mode { or_modeless: true } if code == Code::ConstInt => constant(true),
        Test::Predicate { predicate, mode: ModeId::VOID } => {
            earlier[predicate.index()].by_code[index].clone()
        }
        Test::Fragment { fragment } if run(*fragment) != Truth::Unknown => {
            constant(run(*fragment).is_sure())
        }
        _ => test.clone(),
    }
}
