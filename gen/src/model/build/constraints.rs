//! Constraints, and the strings of them that operands carry.

use machdesc_rt::tables::{
    Access, Choice, Choices, ChoicesId, Constraint, ConstraintKind, StandardTest, Step, Test,
};
use machdesc_rt::{Code, CodeSet, ConstraintId};
use machdesc_source::{Diagnostic, Span};

use super::Builder;
use super::predicates::anything;
use crate::expand::{Definition, Language, Node, Text};
use crate::model::{ConstraintDefinition, Role};

/// What `?` or `^` counts against an alternative, and what `!` or `$` does.
const SLIGHT_PENALTY: u32 = 6;
const SEVERE_PENALTY: u32 = 600;

/// GCC's `common.md` defines `m` under the name of this macro.
const MEMORY_MACRO: &str = "TARGET_MEM_CONSTRAINT";

impl Builder<'_> {
    pub(super) fn add_standard_constraints(&mut self) {
        use Code::*;
        use ConstraintKind::{Address, Memory, Other, Register};
        let standard = |test| Test::Standard { test };
        let codes = |codes| Test::Codes { path: Vec::new(), codes: CodeSet::of(codes) };
        let all = |tests: &[Test]| Test::All { tests: tests.to_vec() };
        let not = |test| Test::Not { test: Box::new(test) };
        let address_is = |changes| {
            let path = vec![Step::Field { index: 0 }];
            all(&[codes(&[Mem]), Test::Codes { path, codes: CodeSet::of(changes) }])
        };
        let general = Text { value: "GENERAL_REGS".into(), span: Span::NONE };
        let class = self.model.fragments.add(Role::RegisterClass, Language::C, &general);
        let memory = all(&[codes(&[Mem]), standard(StandardTest::Memory)]);
        let offsettable = standard(StandardTest::OffsettableMemory);
        let integer = codes(&[ConstInt, ConstWideInt]);
        let constant = Code::ALL.iter().copied().filter(|code| code.is_constant()).collect();
        let constant = Test::Codes { path: Vec::new(), codes: constant };

        for (name, documentation, kind) in [
            ("r", "A general register.", Register { class, filter: None }),
            ("m", "Memory.", Memory { test: memory.clone() }),
            (
                "o",
                "Memory whose address can take a small offset.",
                Memory { test: offsettable.clone() },
            ),
            ("V", "Memory whose address cannot.", Other { test: all(&[memory, not(offsettable)]) }),
            (
                "<",
                "Memory whose address counts down.",
                Other { test: address_is(&[PreDec, PostDec]) },
            ),
            (
                ">",
                "Memory whose address counts up.",
                Other { test: address_is(&[PreInc, PostInc]) },
            ),
            ("p", "An address.", Address { test: standard(StandardTest::Address) }),
            ("i", "A constant.", Other { test: constant.clone() }),
            ("n", "An integer.", Other { test: integer.clone() }),
            (
                "s",
                "A constant that is not an integer.",
                Other { test: all(&[constant, not(integer)]) },
            ),
            ("E", "A floating-point constant.", Other { test: codes(&[ConstDouble, ConstVector]) }),
            ("F", "A floating-point constant.", Other { test: codes(&[ConstDouble, ConstVector]) }),
            ("X", "Anything.", Other { test: anything() }),
        ] {
            self.insert_constraint(name, documentation, kind, Span::NONE);
        }
    }

    pub(super) fn add_if_constraint(&mut self, definition: &Definition) {
        let node = &definition.node;
        let mut test = || self.test_in(definition, node, 2, Role::ConstraintTest);
        let kind = match node.code {
            Code::DefineConstraint => ConstraintKind::Other { test: test() },
            Code::DefineAddressConstraint => ConstraintKind::Address { test: test() },
            Code::DefineSpecialMemoryConstraint => ConstraintKind::SpecialMemory { test: test() },
            Code::DefineMemoryConstraint | Code::DefineRelaxedMemoryConstraint => {
                ConstraintKind::Memory { test: test() }
            }
            Code::DefineRegisterConstraint => self.register_constraint(definition),
            _ => return,
        };
        let name = if node.str(0) == MEMORY_MACRO { "m" } else { node.str(0) };
        if let Err(error) = self.check_constraint_name(name, node.field_span(0)) {
            return self.report(definition, error);
        }
        self.has_memory_macro |= node.str(0) == MEMORY_MACRO;
        let documentation =
            node.str(if node.code == Code::DefineRegisterConstraint { 2 } else { 1 });
        self.insert_constraint(name, documentation, kind, node.field_span(0));
    }

    fn register_constraint(&mut self, definition: &Definition) -> ConstraintKind {
        let node = &definition.node;
        if !node.str(4).is_empty() {
            let message = "a filter that depends on another operand is not supported";
            self.report(definition, Diagnostic::error(node.field_span(4), message));
        }
        let filter = self.fragment(Role::RegisterFilter, definition, node.text(3));
        match self.fragment(Role::RegisterClass, definition, node.text(1)) {
            Some(class) => ConstraintKind::Register { class, filter },
            None => {
                self.report(
                    definition,
                    Diagnostic::error(node.field_span(1), "the register class is missing"),
                );
                ConstraintKind::Other { test: anything() }
            }
        }
    }

    fn check_constraint_name(&mut self, name: &str, span: Span) -> Result<(), Diagnostic> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_<>:".contains(c);
        if name.chars().next().is_none_or(|first| first.is_ascii_digit())
            || !name.chars().all(is_allowed)
        {
            return Err(Diagnostic::error(
                span,
                format!("`{name}` cannot be the name of a constraint"),
            )
            .with_help("use letters, digits after the first, `_`, `<`, `>` and `:`"));
        }
        let is_replaceable = name == "m" && std::mem::take(&mut self.has_memory_macro);
        if is_replaceable {
            self.displaced_memory =
                self.model.constraints.get(name).map(|it| it.constraint.kind.clone());
        }
        let mut defined = self.model.constraints.iter().filter(|(_, it)| it.span != Span::NONE);
        let clash =
            defined.find(|(other, _)| other.starts_with(name) || name.starts_with(other.as_str()));
        let Some((other, earlier)) = clash.filter(|_| !is_replaceable) else { return Ok(()) };
        let message = match other == name {
            true => format!("the constraint `{name}` is defined twice"),
            false => format!(
                "the constraints `{name}` and `{other}` cannot be told apart: one starts the other"
            ),
        };
        Err(Diagnostic::error(span, message)
            .with_label(earlier.span, format!("`{other}` is defined here")))
    }

    fn insert_constraint(
        &mut self,
        name: &str,
        documentation: &str,
        kind: ConstraintKind,
        span: Span,
    ) {
        let constraint = Constraint { name: name.into(), kind };
        let definition =
            ConstraintDefinition { constraint, documentation: documentation.into(), span };
        self.model.constraints.insert(name.into(), definition);
        self.longest_constraint = self.longest_constraint.max(name.len());
    }

    /// The constraint string in a field; an empty one after reporting a fault.
    pub(super) fn choices_in(
        &mut self,
        definition: &Definition,
        node: &Node,
        field: usize,
    ) -> ChoicesId {
        let Some(text) = node.text(field) else { return ChoicesId::default() };
        if let Some(&known) = self.parsed_choices.get(&text.value) {
            return known;
        }
        self.name_displaced_memory(&text.value);
        match self.parse_choices(text) {
            Ok(choices) => {
                let id = ChoicesId::new(self.model.choices.insert_full(choices).0);
                self.parsed_choices.insert(text.value.clone(), id);
                id
            }
            Err(error) => {
                self.report(definition, error);
                ChoicesId::default()
            }
        }
    }

    /// A port that takes `m` for itself gives plain memory another letter, in a macro of its header.
    /// That is the one letter that it uses and does not define.
    fn name_displaced_memory(&mut self, text: &str) {
        let mut rest = text;
        while self.displaced_memory.is_some() && !rest.is_empty() {
            rest = self.parse_item(rest, &mut Choice::default()).unwrap_or_else(|unknown| {
                let mut characters = unknown.chars();
                let letter = characters.next().filter(char::is_ascii_alphabetic);
                if let Some((letter, kind)) =
                    letter.and_then(|it| Some((it, self.displaced_memory.take()?)))
                {
                    self.insert_constraint(&letter.to_string(), "Memory.", kind, Span::NONE);
                }
                characters.as_str()
            });
        }
    }

    fn parse_choices(&self, text: &Text) -> Result<Choices, Diagnostic> {
        let written: String = text.value.split_whitespace().collect();
        let mut choices = Choices { commutes: written.contains('%'), ..Choices::default() };
        if written.contains('+') {
            choices.access = Access::ReadWrite;
        } else if written.contains('=') {
            choices.access = Access::Write;
        }
        for alternative in written.split(',').filter(|_| !written.is_empty()) {
            // What follows `#` is a hint for choosing registers, and no constraint.
            let mut rest = alternative.split('#').next().unwrap_or_default();
            let mut choice = Choice::default();
            while !rest.is_empty() {
                rest = self
                    .parse_item(rest, &mut choice)
                    .map_err(|unknown| self.unknown_constraint(unknown, text))?;
            }
            choices.alternatives.push(choice);
        }
        Ok(choices)
    }

    /// Adds the first item of `text` to `choice`, and gives the rest; or what is not a constraint.
    fn parse_item<'t>(&self, text: &'t str, choice: &mut Choice) -> Result<&'t str, &'t str> {
        let id = |name: &str| self.model.constraints.get_index_of(name).map(ConstraintId::new);
        let mut prefixes = (1..=self.longest_constraint.min(text.len()))
            .rev()
            .filter_map(|at| text.split_at_checked(at));
        if let Some((constraint, rest)) = prefixes.find_map(|(name, rest)| Some((id(name)?, rest)))
        {
            choice.constraints.push(constraint);
            return Ok(rest);
        }
        match text.as_bytes()[0] {
            b'=' | b'+' | b'%' | b'*' => {}
            b'&' => choice.early_clobber = true,
            b'?' | b'^' => choice.penalty = choice.penalty.saturating_add(SLIGHT_PENALTY),
            b'!' | b'$' => choice.penalty = choice.penalty.saturating_add(SEVERE_PENALTY),
            b'g' => choice.constraints.extend(["r", "m", "i"].into_iter().filter_map(id)),
            b'0'..=b'9' => {
                let (digits, rest) =
                    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
                choice.same_as = Some(digits.parse().map_err(|_| digits)?);
                return Ok(rest);
            }
            b'{' => {
                let (name, rest) =
                    text[1..].split_once('}').filter(|(name, _)| !name.is_empty()).ok_or(text)?;
                choice.register_name = Some(name.into());
                return Ok(rest);
            }
            _ => return Err(text),
        }
        Ok(&text[1..])
    }

    /// The error for the constraint at the start of `rest`, a part of `text`.
    fn unknown_constraint(&self, rest: &str, text: &Text) -> Diagnostic {
        let known = || self.model.constraints.keys().map(|name| name.as_str());
        let first = rest.chars().next().unwrap_or_default();
        // Names that start alike are as long as each other, in most ports.
        let siblings: Vec<&str> = known().filter(|name| name.starts_with(first)).collect();
        let length = siblings.iter().map(|name| name.len()).min().unwrap_or(1);
        let name: String = rest
            .chars()
            .take(if first.is_ascii_alphabetic() { length } else { rest.len() })
            .collect();
        let span = match self.sources.text(text.span).find(rest) {
            Some(at) => text.span.slice(at..at + name.len()),
            None => text.span,
        };
        let error = Diagnostic::error(span, format!("unknown constraint `{name}`"));
        match siblings.is_empty() {
            true => error
                .with_help("define it with `define_constraint` or `define_register_constraint`"),
            false => error.suggesting(&name, siblings),
        }
    }
}
