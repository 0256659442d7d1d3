//! Which patterns can match the same RTL.
//!
//! Comparing every pair would be quadratic, so patterns go into a trie by their nodes in
//! pre-order, with an operand as one wildcard. A query follows each edge that could agree with
//! its own next node; where either side has a wildcard, it passes over a whole subtree of the
//! other. The trie only narrows: what it gives is then compared in full.

use machdesc_rt::tables::{Form, Shape, ShapeField, ShapeId};
use machdesc_rt::{Code, CodeSet, ModeId, PredicateId};

use crate::model::{Model, PatternId};

/// One node of a pattern, as the trie sees it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Key {
    /// `None` for an operand or its duplicate.
    code: Option<Code>,
    /// `VOID` if it can be any.
    mode: ModeId,
    /// The first number among its fields.
    number: Option<i64>,
    children: usize,
}

#[derive(Default)]
struct Branch {
    edges: Vec<(Key, usize)>,
    patterns: Vec<PatternId>,
}

/// Some patterns, by their RTL.
pub(super) struct Index<'a> {
    shapes: Shapes<'a>,
    /// The root is first.
    branches: Vec<Branch>,
}

impl<'a> Index<'a> {
    pub fn new(model: &'a Model) -> Self {
        Index { shapes: Shapes(model), branches: vec![Branch::default()] }
    }

    pub fn insert(&mut self, pattern: PatternId) {
        let mut at = 0;
        for (key, _) in self.shapes.keys(self.shapes.0[pattern].shapes[0]) {
            let known =
                self.branches[at].edges.iter().find(|edge| edge.0 == key).map(|edge| edge.1);
            at = known.unwrap_or_else(|| {
                let next = self.branches.len();
                self.branches[at].edges.push((key, next));
                self.branches.push(Branch::default());
                next
            });
        }
        self.branches[at].patterns.push(pattern);
    }

    /// The patterns that may match something that `shape` does, in order.
    pub fn overlapping(&self, shape: ShapeId) -> Vec<PatternId> {
        let mut found = self.search(shape, true);
        found.retain(|&it| self.shapes.overlap(shape, self.shapes.0[it].shapes[0]));
        found
    }

    /// The patterns that may match all that `shape` does, in order.
    pub fn as_general(&self, shape: ShapeId) -> Vec<PatternId> {
        self.search(shape, false)
    }

    /// With `takes_narrower`, an operand of `shape` also stands for a pattern's whole subtrees.
    fn search(&self, shape: ShapeId, takes_narrower: bool) -> Vec<PatternId> {
        let keys = self.shapes.keys(shape);
        let mut found = Vec::new();
        // Each: a branch, the next of `keys`, and how many subtrees of the trie to pass first.
        let mut pending = vec![(0, 0, 0)];
        while let Some((at, next, skips)) = pending.pop() {
            let Branch { edges, patterns } = &self.branches[at];
            found.extend(patterns);
            for &(edge, to) in edges {
                if skips > 0 {
                    pending.push((to, next, skips - 1 + edge.children));
                    continue;
                }
                let (key, after) = keys[next];
                match (key.code, edge.code) {
                    _ if !modes_agree(key.mode, edge.mode) => {}
                    (None, Some(_)) if !takes_narrower => {}
                    (None, _) => pending.push((to, after, edge.children)),
                    (_, None) => pending.push((to, after, 0)),
                    _ if key == (Key { mode: key.mode, ..edge }) => pending.push((to, next + 1, 0)),
                    _ => {}
                }
            }
        }
        found.sort();
        found
    }
}

fn modes_agree(a: ModeId, b: ModeId) -> bool {
    a == b || a == ModeId::VOID || b == ModeId::VOID
}

/// Comparisons of the shapes of a model.
#[derive(Clone, Copy)]
pub(super) struct Shapes<'a>(pub &'a Model);

impl<'a> Shapes<'a> {
    pub fn get(self, id: ShapeId) -> &'a Shape {
        &self.0.shapes[id.index()]
    }

    /// The nodes of `shape` in pre-order, each with the index after its subtree.
    fn keys(self, shape: ShapeId) -> Vec<(Key, usize)> {
        fn add(shapes: Shapes, id: ShapeId, keys: &mut Vec<(Key, usize)>) {
            let (shape, at) = (shapes.get(id), keys.len());
            let mut key = Key { code: None, mode: shapes.mode(shape), number: None, children: 0 };
            keys.push((key, 0));
            if let Shape::Node { code, fields, .. } = shape {
                shape.children().for_each(|child| add(shapes, child, keys));
                (key.code, key.number) = (Some(*code), numbers(fields).next());
                key.children = shape.children().count();
            }
            keys[at] = (key, keys.len());
        }
        let mut keys = Vec::new();
        add(self, shape, &mut keys);
        keys
    }

    /// The codes that what `shape` matches can have.
    pub fn codes(self, shape: &Shape) -> CodeSet {
        match shape {
            Shape::Node { code, .. } => CodeSet::of(&[*code]),
            Shape::Operand { predicate: Some(id), .. } => {
                self.0.predicates[id.index()].predicate.codes
            }
            _ => CodeSet::ALL,
        }
    }

    /// The mode that what `shape` matches must have; `VOID` if it need have none.
    fn mode(self, shape: &Shape) -> ModeId {
        match *shape {
            Shape::Node { mode, .. } => mode,
            Shape::Operand { mode, predicate: Some(id), .. }
                if !self.0.predicates[id.index()].is_special
                    && !self.codes(shape).contains(Code::ConstInt) =>
            {
                mode
            }
            _ => ModeId::VOID,
        }
    }

    /// Whether some RTL may match both.
    fn overlap(self, a: ShapeId, b: ShapeId) -> bool {
        let (a, b) = (self.get(a), self.get(b));
        let is_leaf = |shape: &Shape| {
            matches!(
                shape,
                Shape::Duplicate { .. } | Shape::Operand { form: Form::Plain | Form::Scratch, .. }
            )
        };
        let is_same_node = match (a, b) {
            (Shape::Node { fields: own, .. }, Shape::Node { fields: other, .. }) => {
                numbers(own).eq(numbers(other)) && a.children().count() == b.children().count()
            }
            _ => true,
        };
        is_same_node
            && modes_agree(self.mode(a), self.mode(b))
            && !(self.codes(a) & self.codes(b)).is_empty()
            && (is_leaf(a)
                || is_leaf(b)
                || a.children().zip(b.children()).all(|(a, b)| self.overlap(a, b)))
    }

    /// Whether `wide` surely matches all that `narrow` does. With `by_number`, only if its operands
    /// are the same too, as a duplicate or a condition needs.
    pub fn covers(self, wide: ShapeId, narrow: ShapeId, by_number: bool) -> bool {
        let (a, b) = (self.get(wide), self.get(narrow));
        let is_wider = match (a, b) {
            _ if wide == narrow => return true,
            (Shape::Node { code, mode, fields }, Shape::Node { code: c, mode: m, fields: f }) => {
                code == c && (mode == m || *mode == ModeId::VOID) && numbers(fields).eq(numbers(f))
            }
            (
                Shape::Operand { form, number, mode, predicate, .. },
                Shape::Operand { form: f, number: n, mode: m, predicate: p, .. },
            ) => {
                form == f
                    && mode == m
                    && (number == n || !by_number)
                    && self.includes(*predicate, *p)
            }
            _ => false,
        };
        is_wider
            && a.children().count() == b.children().count()
            && a.children().zip(b.children()).all(|(a, b)| self.covers(a, b, by_number))
    }

    /// Whether one predicate takes all that another does, as far as their names tell.
    fn includes(self, wide: Option<PredicateId>, narrow: Option<PredicateId>) -> bool {
        let standard = |id: Option<PredicateId>| {
            let definition = &self.0.predicates[id?.index()];
            let name = definition.predicate.name.strip_suffix("_operand");
            name.filter(|_| definition.span == machdesc_source::Span::NONE)
        };
        wide.is_none()
            || wide == narrow
            || matches!(
                standard(wide).zip(standard(narrow)),
                Some(
                    ("general", "nonimmediate" | "nonmemory" | "register" | "memory" | "immediate")
                        | ("nonimmediate", "register" | "memory")
                        | ("nonmemory", "register" | "immediate")
                )
            )
    }

    /// How many nodes it has.
    pub fn size(self, id: ShapeId) -> usize {
        1 + self.get(id).children().map(|it| self.size(it)).sum::<usize>()
    }

    pub fn has_duplicates(self, id: ShapeId) -> bool {
        let shape = self.get(id);
        matches!(shape, Shape::Duplicate { .. })
            || shape.children().any(|it| self.has_duplicates(it))
    }

    /// The part of `other` that stands where `shape` has the operand `number`, if `other` goes so deep.
    pub fn counterpart(self, shape: ShapeId, other: ShapeId, number: u8) -> Option<&'a Shape> {
        match (self.get(shape), self.get(other)) {
            (Shape::Operand { number: found, .. }, other) if *found == number => Some(other),
            (_, Shape::Duplicate { .. }) => None,
            (a, b) => {
                a.children().zip(b.children()).find_map(|(a, b)| self.counterpart(a, b, number))
            }
        }
    }
}

fn numbers(fields: &[ShapeField]) -> impl Iterator<Item = i64> {
    fields.iter().filter_map(|field| match field {
        ShapeField::Int { value } => Some(*value),
        _ => None,
    })
}
