//! genrecog: the decision tree in front of a list of rules.
//!
//! A rule's shape implies *facts*: that a property of some sub-expression has one of a few values.
//! A switch on one property sends each rule down every branch that its fact allows, and a rule with
//! no such fact down all of them. So:
//!
//! - every rule that an expression can match is in the leaf that it reaches, in its original order;
//! - a subtree is right for its rules wherever it hangs, and equal lists of rules share one;
//! - no way down looks at a property twice, so the building ends.
//!
//! A leaf tests all that the way to it has left open. The tree may therefore stop splitting anywhere, and
//! does so at a budget, which keeps its size linear in the number of rules.

use std::collections::BTreeMap;

use machdesc_rt::recog::Link;
use machdesc_rt::tables::{
    Decision, DecisionId, Form, Matcher, Predicate, Property, Rule, Shape, ShapeField, ShapeId,
    StandardTest, Step, Test,
};
use machdesc_rt::{Code, CodeSet, ModeId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::Pool;

/// How deep within a pattern facts are sought, and how deep the tree gets.
const MAX_PATH: usize = 7;
const MAX_DEPTH: usize = 24;
/// How many times, on average, a rule may be sent down a branch.
const BUDGET_PER_RULE: usize = 64;
/// So few rules are tried as fast as they are told apart.
const SMALL_LEAF: usize = 4;
/// How many of the most common properties are weighed for each switch.
const CANDIDATES: usize = 6;
/// A predicate that accepts more codes than this tells nothing worth a branch for each.
const MAX_CODES: usize = 32;

/// The tree for `rules`, whose shapes and predicates are in the other two.
pub(super) fn build(rules: &[Rule], shapes: &[Shape], predicates: &[Predicate]) -> Matcher {
    let mut finder = FactFinder::new(shapes, predicates);
    let facts: Vec<Vec<Fact>> = rules.iter().map(|rule| finder.facts_of(rule.shape)).collect();
    let mut builder = TreeBuilder {
        facts: &facts,
        finder: &finder,
        budget: BUDGET_PER_RULE * rules.len(),
        built: FxHashMap::default(),
        asked: Vec::new(),
        decisions: Vec::new(),
        tallies: vec![Tally::default(); finder.keys.len()],
    };
    if !rules.is_empty() {
        builder.decide((0..rules.len() as u32).collect());
    }
    Matcher { decisions: builder.decisions, rules: rules.to_vec(), program: Default::default() }
}

/// A rule can only match where the property `key` has one of `values`. Both index the finder's pools.
#[derive(Clone, Copy)]
struct Fact {
    key: u32,
    values: u32,
}

struct FactFinder<'a> {
    shapes: &'a [Shape],
    /// By predicate: the codes that it allows, if those are few, and whether an operand must have
    /// the mode it is given.
    predicates: Vec<(Option<u32>, bool)>,
    /// Each path but the empty one, as the index of its parent plus one, and its last step.
    paths: Pool<(usize, Step)>,
    keys: Pool<(usize, Property)>,
    values: Pool<Vec<i64>>,
    found: Vec<Fact>,
}

impl<'a> FactFinder<'a> {
    fn new(shapes: &'a [Shape], predicates: &[Predicate]) -> Self {
        let mut values = Pool::default();
        let summary = |predicate: &Predicate| {
            let codes: Vec<i64> = predicate.codes.iter().map(|code| code as i64).collect();
            let is_telling = (1..=MAX_CODES).contains(&codes.len());
            let codes = is_telling.then(|| values.insert_full(codes).0 as u32);
            let has_constants = predicate.codes.iter().any(Code::is_constant);
            (codes, !has_constants && demands_mode(&predicate.test, predicates))
        };
        FactFinder {
            shapes,
            predicates: predicates.iter().map(summary).collect(),
            paths: Pool::default(),
            keys: Pool::default(),
            values,
            found: Vec::new(),
        }
    }

    /// In order of key.
    fn facts_of(&mut self, shape: ShapeId) -> Vec<Fact> {
        self.visit(shape, 0, 0);
        self.found.sort_unstable_by_key(|fact| fact.key);
        std::mem::take(&mut self.found)
    }

    fn visit(&mut self, shape: ShapeId, path: usize, depth: usize) {
        match &self.shapes[shape.index()] {
            Shape::Node { code, mode, fields } => {
                self.note(path, Property::Code, &[*code as i64]);
                if *mode != ModeId::VOID {
                    self.note(path, Property::Mode, &[mode.0.into()]);
                }
                for (field, index) in fields.iter().zip(0..u8::MAX) {
                    match field {
                        ShapeField::Exp { shape } => {
                            self.descend(*shape, path, Step::Field { index }, depth)
                        }
                        ShapeField::Int { value } => {
                            self.note(path, Property::Int { field: index }, &[*value])
                        }
                        ShapeField::Vector { shapes } if index == 0 => {
                            self.note(path, Property::Length, &[shapes.len() as i64]);
                            self.descend_all(shapes, Form::Parallel, path, depth);
                        }
                        ShapeField::Vector { .. } | ShapeField::Text { .. } => {}
                    }
                }
            }
            Shape::Operand { form, mode, predicate, parts, .. } => {
                let (codes, demands_mode) =
                    predicate.map_or((None, false), |id| self.predicates[id.index()]);
                if *form == Form::Parallel {
                    self.note(path, Property::Code, &[Code::Parallel as i64]);
                } else if let Some(values) = codes {
                    let key = self.key(path, Property::Code);
                    self.found.push(Fact { key, values });
                }
                if demands_mode && *mode != ModeId::VOID {
                    self.note(path, Property::Mode, &[mode.0.into()]);
                }
                self.descend_all(parts, *form, path, depth);
            }
            Shape::Duplicate { .. } => {}
        }
    }

    fn descend_all(&mut self, shapes: &[ShapeId], form: Form, path: usize, depth: usize) {
        for (&shape, index) in shapes.iter().zip(0..u8::MAX) {
            let step = if form == Form::Parallel {
                Step::Element { index }
            } else {
                Step::Field { index }
            };
            self.descend(shape, path, step, depth);
        }
    }

    fn descend(&mut self, shape: ShapeId, path: usize, step: Step, depth: usize) {
        let depth = depth + if matches!(step, Step::Element { .. }) { 2 } else { 1 };
        let is_in_reach =
            !matches!(step, Step::Field { index } if Link::field(index.into()).is_none());
        if depth <= MAX_PATH && is_in_reach {
            let path = self.paths.insert_full((path, step)).0 + 1;
            self.visit(shape, path, depth);
        }
    }

    fn key(&mut self, path: usize, property: Property) -> u32 {
        self.keys.insert_full((path, property)).0 as u32
    }

    fn note(&mut self, path: usize, property: Property, values: &[i64]) {
        let key = self.key(path, property);
        let known = self.values.get_index_of(values);
        let values = known.unwrap_or_else(|| self.values.insert_full(values.to_vec()).0) as u32;
        self.found.push(Fact { key, values });
    }

    fn steps(&self, path: usize) -> Vec<Step> {
        let Some(index) = path.checked_sub(1) else { return Vec::new() };
        let (parent, step) = self.paths[index];
        [self.steps(parent), vec![step]].concat()
    }
}

/// Whether what is not a constant passes `test` only if it has the mode that the test is given.
fn demands_mode(test: &Test, predicates: &[Predicate]) -> bool {
    use StandardTest::{Address, OffsettableMemory, PointerRegister};
    let demands = |part| demands_mode(part, predicates);
    match test {
        Test::All { tests } => tests.iter().any(demands),
        Test::Any { tests } => tests.iter().all(demands),
        Test::Mode { or_modeless } => !or_modeless,
        Test::Standard { test } => !matches!(test, Address | OffsettableMemory | PointerRegister),
        Test::Predicate { predicate, mode: ModeId::VOID } => {
            let called = &predicates[predicate.index()];
            let constants: CodeSet =
                called.codes.iter().filter(|code| code.is_constant()).collect();
            called.codes == constants || demands(&called.test)
        }
        _ => false,
    }
}

/// Indices of rules, in order.
type Rows = Vec<u32>;

/// The rules of one node, parted by one property.
struct Partition {
    key: u32,
    cases: BTreeMap<i64, Rows>,
    /// Those with no fact about the property. They belong to every case too.
    otherwise: Rows,
}

impl Partition {
    fn branch_sizes(&self) -> impl Iterator<Item = usize> {
        self.cases
            .values()
            .map(|rows| rows.len() + self.otherwise.len())
            .chain([self.otherwise.len()])
    }

    /// A guess at the work left in all branches. It grows faster than their size, so that it is
    /// least where the rules part evenly and few go down more than one branch.
    fn cost(&self) -> u64 {
        let distinct: FxHashSet<&Rows> = self.cases.values().collect();
        let sizes = distinct.into_iter().map(|rows| rows.len() + self.otherwise.len());
        sizes.chain([self.otherwise.len()]).map(weight).sum()
    }
}

fn weight(rules: usize) -> u64 {
    (rules as u64).pow(3).saturating_mul(256).isqrt()
}

/// The facts that some rules have about one property.
#[derive(Clone, Copy, Default)]
struct Tally {
    count: usize,
    /// The values of the first.
    first: u32,
    differs: bool,
}

struct TreeBuilder<'a> {
    facts: &'a [Vec<Fact>],
    finder: &'a FactFinder<'a>,
    budget: usize,
    built: FxHashMap<Rows, DecisionId>,
    /// The properties that the switches above have looked at.
    asked: Vec<u32>,
    decisions: Vec<Decision>,
    /// By key. They are all empty between uses.
    tallies: Vec<Tally>,
}

impl TreeBuilder<'_> {
    fn decide(&mut self, rows: Rows) -> DecisionId {
        if let Some(&known) = self.built.get(&rows) {
            return known;
        }
        let may_split = rows.len() > SMALL_LEAF && self.asked.len() < MAX_DEPTH && self.budget > 0;
        let decision = match may_split.then(|| self.best_partition(&rows)).flatten() {
            Some(partition) => self.switch(partition),
            None => Decision::Leaf { rules: rows.clone() },
        };
        let id = DecisionId::new(self.decisions.len());
        self.decisions.push(decision);
        self.built.insert(rows, id);
        id
    }

    fn switch(&mut self, partition: Partition) -> Decision {
        let mut cases = Vec::new();
        self.asked.push(partition.key);
        for (value, mut rows) in partition.cases {
            rows.extend(&partition.otherwise);
            rows.sort();
            self.budget = self.budget.saturating_sub(rows.len());
            cases.push((value, self.decide(rows)));
        }
        let (path, property) = self.finder.keys[partition.key as usize];
        let otherwise = self.decide(partition.otherwise);
        self.asked.pop();
        Decision::Switch { path: self.finder.steps(path), property, cases, otherwise }
    }

    fn best_partition(&mut self, rows: &[u32]) -> Option<Partition> {
        let partitions = self.telling_keys(rows).into_iter().map(|key| self.partition(rows, key));
        partitions
            .filter(|partition| partition.branch_sizes().sum::<usize>() <= self.budget)
            .take(CANDIDATES)
            .min_by_key(Partition::cost)
            .filter(|best| best.cost() < 2 * weight(rows.len()))
    }

    /// The properties on which `rows` disagree, those that most of them have a fact about first.
    fn telling_keys(&mut self, rows: &[u32]) -> Vec<u32> {
        let mut seen = Vec::new();
        for fact in rows.iter().flat_map(|&row| &self.facts[row as usize]) {
            let tally = &mut self.tallies[fact.key as usize];
            if tally.count == 0 {
                tally.first = fact.values;
                seen.push(fact.key);
            }
            tally.count += 1;
            tally.differs |= tally.first != fact.values;
        }
        let mut keys = Vec::new();
        for key in seen {
            let Tally { count, differs, .. } = std::mem::take(&mut self.tallies[key as usize]);
            if (differs || (2..rows.len()).contains(&count)) && !self.asked.contains(&key) {
                keys.push((std::cmp::Reverse(count), key));
            }
        }
        keys.sort_unstable();
        keys.into_iter().map(|(_, key)| key).collect()
    }

    fn partition(&self, rows: &[u32], key: u32) -> Partition {
        let mut partition = Partition { key, cases: BTreeMap::new(), otherwise: Rows::new() };
        for &row in rows {
            let facts = &self.facts[row as usize];
            match facts.binary_search_by_key(&key, |fact| fact.key) {
                Ok(at) => {
                    let values = &self.finder.values[facts[at].values as usize];
                    values
                        .iter()
                        .for_each(|&value| partition.cases.entry(value).or_default().push(row));
                }
                Err(_) => partition.otherwise.push(row),
            }
        }
        partition
    }
}
