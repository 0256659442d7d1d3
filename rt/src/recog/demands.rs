//! What a rule demands of an expression, part by part.

use alloc::vec::Vec;

use crate::rtl::{Expected, Link};
use crate::tables::{Form, Shape, ShapeField, ShapeId, Step, Tables};
use crate::{Code, ModeId, PredicateId};

/// A way down from the root, by its index in [`Paths`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Path(u32);

impl Path {
    pub const ROOT: Path = Path(0);
}

struct PathNode {
    parent: Path,
    link: Link,
    children: Vec<(Link, Path)>,
}

/// Each way down that some rule or fork takes, once.
pub(super) struct Paths(Vec<PathNode>);

impl Paths {
    pub fn new() -> Paths {
        Paths([PathNode { parent: Path::ROOT, link: Link::ITSELF, children: Vec::new() }].into())
    }

    /// All of `path` but its last step, and that step.
    pub fn split(&self, path: Path) -> (Path, Link) {
        let node = &self.0[path.0 as usize];
        (node.parent, node.link)
    }

    pub fn child(&mut self, parent: Path, link: Link) -> Path {
        let new = Path(self.0.len() as u32);
        let children = &mut self.0[parent.0 as usize].children;
        if let Some(&(_, known)) = children.iter().find(|child| child.0 == link) {
            return known;
        }
        children.push((link, new));
        self.0.push(PathNode { parent, link, children: Vec::new() });
        new
    }

    /// The path of a decision, if links can say it.
    pub fn of_steps(&mut self, steps: &[Step]) -> Option<Path> {
        steps.iter().try_fold(Path::ROOT, |path, step| match *step {
            Step::Field { index } => Some(self.child(path, Link::field(index.into())?)),
            Step::Element { index } => {
                let vector = self.child(path, Link::vector(0)?);
                Some(self.child(vector, Link::element(index.into())?))
            }
        })
    }
}

/// Some bits of one word of what is at a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Bits {
    pub path: Path,
    pub offset: u8,
    pub expected: Expected,
}

/// One demand on the structure.
pub(super) enum Structure {
    /// The flag says whether further demands lie below its path.
    Bits(Bits, bool),
    HasElements(Path, u32),
}

pub(super) struct Operand {
    pub path: Path,
    pub number: u8,
    pub mode: ModeId,
    pub predicate: Option<PredicateId>,
}

/// The demands of one shape.
#[derive(Default)]
pub(super) struct Demands {
    /// In pre-order.
    pub structure: Vec<Structure>,
    /// Each after those within it, since an operator's predicate takes them for granted.
    pub operands: Vec<Operand>,
    /// Each with the number of its operand.
    pub duplicates: Vec<(u8, Path)>,
}

impl Demands {
    /// `None` if a field or an element lies beyond what a link can reach.
    pub fn of(shape: ShapeId, tables: &Tables, paths: &mut Paths) -> Option<Demands> {
        let mut demands = Demands::default();
        demands.add(shape, Path::ROOT, tables, paths)?;
        Some(demands)
    }

    fn expect(&mut self, path: Path, offset: u8, expected: Expected, has_parts: bool) {
        self.structure.push(Structure::Bits(Bits { path, offset, expected }, has_parts));
    }

    fn add(&mut self, id: ShapeId, path: Path, tables: &Tables, paths: &mut Paths) -> Option<()> {
        match &tables[id] {
            Shape::Node { code, mode, fields } => {
                self.expect(path, 0, Expected::node(*code, *mode), !fields.is_empty());
                for (index, field) in fields.iter().enumerate() {
                    match field {
                        ShapeField::Exp { shape } => {
                            self.add(*shape, paths.child(path, Link::field(index)?), tables, paths)?
                        }
                        ShapeField::Int { value } => {
                            let offset = u8::try_from(1 + index).ok()?;
                            self.expect(path, offset, Expected::exactly(*value as u64), false);
                        }
                        ShapeField::Vector { shapes } => {
                            let vector = paths.child(path, Link::vector(index)?);
                            self.expect(vector, 0, Expected::length(shapes.len()), true);
                            self.add_all(shapes, vector, Link::element, tables, paths)?;
                        }
                        ShapeField::Text { .. } => {}
                    }
                }
            }
            &Shape::Operand { form, number, mode, predicate, ref parts } => {
                if form == Form::Parallel {
                    self.expect(path, 0, Expected::node(Code::Parallel, ModeId::VOID), true);
                    let vector = paths.child(path, Link::vector(0)?);
                    self.structure.push(Structure::HasElements(vector, parts.len() as u32));
                    self.add_all(parts, vector, Link::element, tables, paths)?;
                } else {
                    self.add_all(parts, path, Link::field, tables, paths)?;
                }
                self.operands.push(Operand { path, number, mode, predicate });
            }
            Shape::Duplicate { number, .. } => self.duplicates.push((*number, path)),
        }
        Some(())
    }

    fn add_all(
        &mut self,
        shapes: &[ShapeId],
        parent: Path,
        link: fn(usize) -> Option<Link>,
        tables: &Tables,
        paths: &mut Paths,
    ) -> Option<()> {
        for (index, &shape) in shapes.iter().enumerate() {
            self.add(shape, paths.child(parent, link(index)?), tables, paths)?;
        }
        Some(())
    }
}
