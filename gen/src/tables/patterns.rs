//! genemit, genextract, genoutput and the rules of genrecog: the patterns whose condition can
//! hold, with equal shapes, operands and templates stored once.

use machdesc_rt::tables::{
    Body, Form, Insn, Rewrite, Rule, Shape, ShapeField, ShapeId, Signature, SignatureId, Tables,
    Template, TemplateId,
};
use machdesc_rt::{Code, InsnId, Truth};

use crate::Part;
use crate::description::Description;
use crate::model::{Pattern, PatternId, PatternKind, Pool};

/// Adds the patterns that `parts` use to `tables`, but for their matchers. Gives the rules of
/// insns, of splits and of peepholes.
pub(super) fn fill(
    tables: &mut Tables,
    description: &Description,
    parts: &[Part],
) -> [Vec<Rule>; 3] {
    let numbering = &description.numbering;
    let mut builder = PatternTables {
        description,
        parts,
        copies: vec![None; description.model.shapes.len()],
        shapes: Pool::default(),
        signatures: Pool::from_iter([Signature::default()]),
        templates: Pool::default(),
    };

    let mut insn_rules = Vec::new();
    tables.insns.push(Insn::default());
    for (number, pattern) in numbering.insns().map(|(number, id)| (number, &description.model[id]))
    {
        let insn = builder.insn(pattern);
        if pattern.kind == PatternKind::Insn && parts.contains(&Part::Recognition) {
            insn_rules.extend(builder.insn_rules(number, pattern, insn.shapes[0]));
        }
        tables.insns_by_name.extend(pattern.public_name().map(|_| number));
        tables.insns.push(insn);
    }
    tables.insns_by_name.sort_by_key(|id| tables.insns[id.index()].name.as_str());
    let (splits, split_rules) = builder.rewrites(&numbering.splits);
    let (peepholes, peephole_rules) = builder.rewrites(&numbering.peepholes);

    (tables.splits, tables.peepholes) = (splits, peepholes);
    tables.shapes = builder.shapes.into_iter().collect();
    tables.signatures = builder.signatures.into_iter().collect();
    tables.templates = builder.templates.into_iter().collect();
    [insn_rules, split_rules, peephole_rules]
}

struct PatternTables<'a> {
    description: &'a Description,
    parts: &'a [Part],
    /// By the model's `ShapeId`: its id in `shapes`, once it is used.
    copies: Vec<Option<ShapeId>>,
    shapes: Pool<Shape>,
    signatures: Pool<Signature>,
    templates: Pool<Template>,
}

impl PatternTables<'_> {
    fn insn(&mut self, pattern: &Pattern) -> Insn {
        let signature = Signature {
            operands: pattern
                .operands
                .iter()
                .map(|it| it.as_ref().map(|it| it.data).unwrap_or_default())
                .collect(),
            arguments: pattern.argument_count(),
            alternatives: pattern.alternatives,
        };
        let body = match pattern.kind {
            PatternKind::Expand if self.parts.contains(&Part::Expansion) => {
                Body::Expand { preparation: pattern.preparation }
            }
            PatternKind::Expand => Body::Nothing,
            _ => {
                let printed =
                    pattern.templates.iter().filter(|_| self.parts.contains(&Part::Output));
                let ids = printed.map(|template| {
                    TemplateId::new(self.templates.insert_full(template.clone()).0)
                });
                Body::Print { templates: ids.collect() }
            }
        };
        Insn {
            name: pattern.label.to_string(),
            shapes: if matches!(body, Body::Nothing) {
                Vec::new()
            } else {
                self.copy_all(&pattern.shapes)
            },
            condition: self.condition(pattern),
            signature: SignatureId::new(self.signatures.insert_full(signature).0),
            body,
        }
    }

    fn rewrites(&mut self, patterns: &[PatternId]) -> (Vec<Rewrite>, Vec<Rule>) {
        let (description, is_wanted) = (self.description, self.parts.contains(&Part::Rewriting));
        let both = patterns.iter().filter(|_| is_wanted).zip(0..).map(|(&id, index)| {
            let pattern = &description.model[id];
            let rewrite = Rewrite {
                place: pattern.label.trim_start_matches('*').into(),
                from: self.copy_all(&pattern.shapes),
                scratches: pattern.scratches.clone(),
                condition: self.condition(pattern),
                preparation: pattern.preparation,
                to: self.copy_all(&pattern.replacement),
            };
            let rule = rewrite.from.first().map(|&shape| self.rule(index, pattern, shape));
            (rewrite, rule)
        });
        let (rewrites, rules): (_, Vec<_>) = both.unzip();
        (rewrites, rules.into_iter().flatten().collect())
    }

    /// The condition, unless it is always true.
    fn condition(&self, pattern: &Pattern) -> Option<machdesc_rt::FragmentId> {
        pattern.condition.filter(|&test| self.description.fragments.verdict(test) != Truth::Yes)
    }

    fn rule(&self, index: u32, pattern: &Pattern, shape: ShapeId) -> Rule {
        let condition = self.condition(pattern);
        Rule {
            pattern: index,
            shape,
            condition,
            has_duplicates: self.has_duplicates(shape),
            missing_clobbers: 0,
        }
    }

    /// The rule for an insn and, if it ends in clobbers that can be added, the one without them.
    fn insn_rules(&mut self, number: InsnId, pattern: &Pattern, shape: ShapeId) -> Vec<Rule> {
        let mut rules = vec![self.rule(number.0, pattern, shape)];
        let whole @ &Shape::Node { code: Code::Parallel, mode, .. } = &self.shapes[shape.index()]
        else {
            return rules;
        };
        let mut parts: Vec<ShapeId> = whole.children().collect();
        let missing = parts
            .iter()
            .rev()
            .take(u8::MAX.into())
            .take_while(|&&part| self.is_addable_clobber(part))
            .count();
        parts.truncate(parts.len() - missing);
        let rest = match parts[..] {
            _ if missing == 0 || parts.is_empty() => return rules,
            [only] => only,
            _ => self.intern(Shape::Node {
                code: Code::Parallel,
                mode,
                fields: vec![ShapeField::Vector { shapes: parts }],
            }),
        };
        rules.push(Rule { missing_clobbers: missing as u8, ..self.rule(number.0, pattern, rest) });
        rules
    }

    fn is_addable_clobber(&self, shape: ShapeId) -> bool {
        let clobber @ Shape::Node { code: Code::Clobber, .. } = &self.shapes[shape.index()] else {
            return false;
        };
        clobber.children().all(|what| {
            matches!(
                self.shapes[what.index()],
                Shape::Node { code: Code::Reg, .. } | Shape::Operand { form: Form::Scratch, .. }
            )
        })
    }

    fn has_duplicates(&self, shape: ShapeId) -> bool {
        let shape = &self.shapes[shape.index()];
        matches!(shape, Shape::Duplicate { .. })
            || shape.children().any(|child| self.has_duplicates(child))
    }

    fn copy_all(&mut self, shapes: &[ShapeId]) -> Vec<ShapeId> {
        shapes.iter().map(|&shape| self.copy(shape)).collect()
    }

    /// Takes a shape over from the model, which also has those of the patterns that folded away.
    fn copy(&mut self, original: ShapeId) -> ShapeId {
        if let Some(copy) = self.copies[original.index()] {
            return copy;
        }
        let mut shape = self.description.model.shapes[original.index()].clone();
        match &mut shape {
            Shape::Operand { parts, .. } | Shape::Duplicate { parts, .. } => {
                *parts = self.copy_all(parts)
            }
            Shape::Node { fields, .. } => fields.iter_mut().for_each(|field| match field {
                ShapeField::Exp { shape } => *shape = self.copy(*shape),
                ShapeField::Vector { shapes } => *shapes = self.copy_all(shapes),
                ShapeField::Int { .. } | ShapeField::Text { .. } => {}
            }),
        }
        let copy = self.intern(shape);
        *self.copies[original.index()].insert(copy)
    }

    fn intern(&mut self, shape: Shape) -> ShapeId {
        ShapeId::new(self.shapes.insert_full(shape).0)
    }
}
