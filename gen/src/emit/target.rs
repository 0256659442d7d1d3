//! The `Machine` type: the tables, and the traits through which the runtime runs them.

use machdesc_rt::tables::Tables;

use super::hooks::{Method, Origin};
use super::{RustFile, Subject};
use crate::Part;
use crate::description::Description;
use crate::model::PatternKind;

/// Emits the tables, as bytes.
pub(super) fn tables(subject: &Subject, file: &mut RustFile) {
    let fragments = subject.description.model.fragments.iter().len();
    file.verbatim(&format!("\nconst FRAGMENTS: usize = {fragments};\n\nstatic TABLES: &[u8] = "));
    file.bytes("tables", machdesc_rt::codec::to_bytes(&subject.tables));
    file.verbatim(";\n");
}

/// Emits `Machine`.
pub(super) fn emit(subject: &Subject, methods: &[Method], file: &mut RustFile) {
    let (generics, machine) = subject.machine_type();
    let (hooks, format) = (if generics.is_empty() { "MachineHooks" } else { "H" }, Tables::FORMAT);
    let hook = |name: &str, arguments: &str| {
        let method = methods.iter().find(|method| match method.origin {
            Origin::Runtime(_) => method.name == name,
            Origin::Optional(usual_name) => usual_name == name,
            _ => false,
        });
        method.map(|method| format!("Hooks::{}(&self.hooks, self, {arguments})", method.name))
    };
    let test = |name, arguments| {
        hook(name, arguments).map_or("rt::Truth::Unknown".into(), |call| call + ".into()")
    };
    let print = |name, arguments| {
        hook(name, arguments).unwrap_or("Err(String::from(\"output was not generated\"))".into())
    };
    let (address, constant) =
        (test("is_legitimate_address", "mode, address"), test("is_legitimate_constant", "mode, x"));
    let address_in = test("is_legitimate_address_in", "space, mode, address");
    let adjust_facts = hook("adjust_facts", "&mut facts").unwrap_or_default();
    // A whole port answers with its own code.
    let target_hooks = hook("target_hooks", "").unwrap_or("self".into());
    let print_opcode = hook("print_opcode", "template").unwrap_or("None".into());
    let peepholes = printed_peepholes(subject);
    let start = super::port::start(subject);
    let (made, layout, find_facts, read_facts, arena) = match subject.is_whole() {
        true => (
            "Ok(machine)",
            "rt::port::NO_LAYOUT",
            super::port::READ_TARGET,
            "let mut facts = self.context.rtl.facts().clone();",
            "context",
        ),
        false => ("machine", "layout", "", FACTS_OF_HEADERS, "context.rtl"),
    };
    let constructor = match subject.is_whole() {
        true => super::options::constructor(hooks),
        false => format!(
            "/// Decodes the tables, and evaluates once all that depends on `options` alone.
    pub fn new(hooks: {hooks}, options: Options, layout: rt::Layout) -> Self {{"
        ),
    };
    let call_entry = if subject.is_whole() { CALL_ENTRY } else { "" };
    let register = test("is_operand_register", "number, self.context.rtl.mode(reg)");
    let (class, named) =
        (test("is_in_class", "class, number, mode"), test("is_register_named", "number, name"));
    let (print_operand, print_address) =
        (print("print_operand", "out, x, letter"), print("print_address", "out, address"));
    let first_match = if subject.api.compiles_matcher { COMPILED_MATCH } else { "" };
    let model = &subject.description.model;
    let adjustments = model
        .modes
        .adjustments
        .iter()
        .zip(&model.mode_adjustments)
        .filter(|it| subject.needs.fragments.contains(it.1));
    let adjustments: String = adjustments
        .map(|(it, fragment)| {
            format!(
                "({}, mode::{}, rt::Adjusted::{:?}), ",
                fragment.0,
                subject.api.modes[it.mode.index()],
                it.property
            )
        })
        .collect();
    file.verbatim(&format!(
        r#"
const _: () = assert!(rt::tables::Tables::FORMAT == {format}, "these tables are for another version of machdesc-rt: generate them again");

/// The sizes that depend on options: the fragment that gives each, its mode, and what it sets.
const ADJUSTMENTS: &[(u32, rt::ModeId, rt::Adjusted)] = &[{adjustments}];

/// The description, ready to run for one target. It is an `rt::Evaluator` and an `rt::Target`.
/// It holds the RTL of one function at a time; [`SharedTarget`] makes more of them, for other threads.
pub struct Machine<H> {{
    /// What the description needs from outside.
    pub hooks: H,
    options: Options,
    tables: alloc::sync::Arc<rt::tables::Tables>,
    context: rt::Context,
    /// By fragment: the tests that the options decide.
    settled: alloc::sync::Arc<[rt::Truth]>,
}}

impl<H> Machine<H> {{
    /// The options that it was made with.
    #[inline]
    pub fn options(&self) -> &Options {{ &self.options }}

    /// The arena of the function being compiled.
    #[inline]
    pub fn rtl(&self) -> &rt::Rtl {{ &self.context.rtl }}

    /// The state of the function being compiled.
    #[inline]
    pub fn context(&self) -> &rt::Context {{ &self.context }}

    /// The description, compiled.
    #[inline]
    pub fn tables(&self) -> &rt::tables::Tables {{ &self.tables }}

    /// The name of a pattern.
    pub fn insn_name(&self, insn: rt::InsnId) -> &str {{ &self.tables[insn].name }}

    /// Reads an expression or an insn in GCC's notation.
    pub fn read(&self, text: &str) -> Result<rt::Rtx, rt::notation::Error> {{ rt::notation::read(&self.tables, self.rtl(), text) }}

    /// `x` in GCC's notation.
    pub fn display(&self, x: rt::Rtx) -> impl core::fmt::Display + '_ {{ rt::notation::display(&self.tables, self.rtl(), x) }}
}}

impl{generics} {machine} {{
    {constructor}
        let tables = rt::tables::Tables::from_bytes(TABLES);
        let context = rt::Context::new(tables.modes.clone(), {layout});
        let mut settled = alloc::vec![rt::Truth::Unknown; FRAGMENTS];
        let mut machine = Machine {{ hooks, options, tables: tables.into(), context, settled: settled.clone().into() }};{start}
        for &(fragment, mode, property) in ADJUSTMENTS {{
            let value = fragments::adjustment(&machine, fragment, &rt::Frame::EMPTY);
            machine.context.rtl.modes_mut().adjust(mode, property, value);
        }}
        {find_facts}
        *machine.context.rtl.facts_mut() = machine.facts_of_target();
        for index in 0..DISPATCH.option_tests() {{
            let (fragment, entry) = DISPATCH.option_test(index);
            let (test, if_true) = fragments::OPTION_TESTS[entry.function as usize];
            settled[fragment] = if test(&machine.options, &machine.{arena}, entry.row) {{ if_true }} else {{ rt::Truth::No }};
        }}
        alloc::sync::Arc::make_mut(&mut machine.tables).settle(|fragment| settled[fragment.index()]);
        machine.settled = settled.into();
        {made}
    }}

    fn facts_of_target(&self) -> rt::Facts {{
        {read_facts}
        {adjust_facts};
        facts
    }}

    /// Whether `predicate` accepts `op` as a value of `mode`.
    #[inline(never)]
    pub fn passes(&self, predicate: rt::PredicateId, op: rt::Rtx, mode: impl Into<rt::ModeId>) -> bool {{
        rt::operand::satisfies_predicate(self, predicate, op, mode.into()).is_sure()
    }}

    /// Whether `op` meets `constraint` as it stands.
    #[inline(never)]
    pub fn satisfies(&self, constraint: rt::ConstraintId, op: rt::Rtx) -> bool {{
        rt::operand::satisfies_constraint(self, constraint, op).is_sure()
    }}

    /// `get_attr_…`, for translated C.
    #[inline(never)]
    fn attribute(&self, attribute: u32, insn: rt::Rtx) -> i32 {{
        let value = rt::attributes::value(self, rt::attributes::AttributeId(attribute as _), insn);
        value.expect("an attribute is asked of an insn that matches no pattern") as i32
    }}
"#
    ));
    PART_METHODS
        .iter()
        .filter(|it| subject.needs.parts.contains(&it.0))
        .for_each(|it| file.verbatim(it.1));
    file.verbatim(&format!(
        r#"}}

impl{generics} rt::Evaluator for {machine} {{
    #[inline]
    fn tables(&self) -> &rt::tables::Tables {{ &self.tables }}

    #[inline]
    fn rtl(&self) -> &rt::Rtl {{ &self.context.rtl }}

    #[inline]
    fn test(&self, fragment: rt::FragmentId, frame: &rt::Frame<'_>) -> rt::Truth {{
        match self.settled[fragment.index()] {{
            rt::Truth::Unknown => fragments::test(self, fragment.0, frame).into(),
            known => known,
        }}
    }}

    fn value(&self, fragment: rt::FragmentId, frame: &rt::Frame<'_>) -> Option<i64> {{ Some(fragments::value(self, fragment.0, frame)) }}

    #[inline]
    fn is_legitimate_address(&self, mode: rt::ModeId, address: rt::Rtx) -> rt::Truth {{ {address} }}

    #[inline]
    fn is_legitimate_address_in(&self, space: u8, mode: rt::ModeId, address: rt::Rtx) -> rt::Truth {{ {address_in} }}

    #[inline(always)]
    fn is_legitimate_constant(&self, mode: rt::ModeId, x: rt::Rtx) -> rt::Truth {{ {constant} }}

    #[inline(always)]
    fn is_operand_register(&self, reg: rt::Rtx) -> rt::Truth {{
        match gcc::REGNO(&self.context.rtl, reg) {{
            number if number < self.context.layout.first_pseudo_register => {register},
            _ => rt::Truth::Yes,
        }}
    }}

    #[inline]
    fn is_pseudo(&self, reg: rt::Rtx) -> rt::Truth {{ (self.context.rtl.as_reg(reg) >= Some(self.context.layout.first_pseudo_register)).into() }}

    fn is_stack_pointer(&self, reg: rt::Rtx) -> rt::Truth {{ (self.context.rtl.as_reg(reg) == Some(self.context.layout.stack_pointer)).into() }}

    fn is_pointer_mode(&self, mode: rt::ModeId) -> rt::Truth {{ (mode == self.context.layout.pointer_mode).into() }}

    #[inline]
    fn is_after_allocation(&self) -> rt::Truth {{ (self.context.phase() == rt::Phase::AfterAllocation).into() }}

    #[inline]
    fn is_allocating(&self) -> bool {{ self.context.is_allocating() }}

    fn target_hooks(&self) -> &dyn rt::middle::TargetHooks {{ {target_hooks} }}

    fn printed_peepholes(&self) -> &[rt::InsnId] {{ &[{peepholes}] }}

    fn is_in_class(&self, class: rt::RegisterClass, number: u32, mode: rt::ModeId) -> rt::Truth {{ {class} }}

    fn is_register_named(&self, number: u32, name: &str) -> rt::Truth {{ {named} }}
{first_match}{call_entry}}}

impl{generics} rt::Target for {machine} {{
    #[inline]
    fn context(&self) -> &rt::Context {{ &self.context }}

    fn prepare(&self, fragment: rt::FragmentId, operands: &mut rt::Operands, insn: rt::Rtx) -> rt::Flow {{
        fragments::prepare(self, fragment.0, operands, insn)
    }}

    fn template(&self, fragment: rt::FragmentId, operands: &mut rt::Operands, insn: rt::Rtx, alternative: usize) -> gcc::Text {{
        fragments::template(self, fragment.0, operands, insn, alternative)
    }}

    fn print_operand(&self, out: &mut String, x: rt::Rtx, letter: Option<char>) -> Result<(), String> {{ {print_operand} }}

    fn print_address(&self, out: &mut String, address: rt::Rtx) -> Result<(), String> {{ {print_address} }}

    fn print_opcode(&self, template: &str) -> Option<String> {{ {print_opcode} }}
}}
"#
    ));
}

/// The numbers of the `define_peephole`s, as the elements of an array.
fn printed_peepholes(subject: &Subject) -> String {
    let Description { model, numbering, .. } = subject.description;
    let peepholes =
        numbering.insns().filter(|&(_, id)| model[id].kind == PatternKind::TextPeephole);
    peepholes.map(|(number, _)| format!("rt::InsnId({}), ", number.0)).collect()
}

const FACTS_OF_HEADERS: &str =
    "let mut facts = rt::Facts::new(self.context.rtl.modes(), &self.context.layout);
        read_facts(&self.options, &self.context.rtl, &mut facts);";

const CALL_ENTRY: &str = "
    fn call_entry(&self, name: &str, arguments: &[u128]) -> Option<u128> { functions::entry(self, name, arguments) }
";

const COMPILED_MATCH: &str = "
    #[inline]
    fn first_match(&self, pattern: rt::Rtx, insn: rt::Rtx, found: &mut rt::Match) -> bool {
        fragments::matcher::recognize(self, pattern, insn, found)
    }
";

/// The short ways into the runtime that each part has.
const PART_METHODS: &[(Part, &str)] = &[
    (
        Part::Recognition,
        "
    /// The first `define_insn` that matches `x`, which is an insn or the pattern of one.
    #[inline]
    pub fn recognize(&self, x: rt::Rtx) -> Option<rt::Match> {
        let (pattern, insn) = if self.rtl().is_instruction(x) { (self.rtl().pattern(x), x) } else { (x, rt::Rtx::NIL) };
        rt::recog::recognize(self, pattern, insn)
    }
",
    ),
    (
        Part::Constraints,
        "
    /// The first enabled alternative that the operands of `insn` meet.
    pub fn alternative(&self, insn: rt::Rtx, found: &rt::Match) -> Option<usize> {
        rt::operand::choose_alternative(self, found, insn)
    }
",
    ),
    (
        Part::Output,
        "
    /// The assembly for `insn`, each line with a tab before it and a newline after.
    pub fn assembly(&self, insn: rt::Rtx, found: &rt::Match, alternative: usize) -> Result<String, rt::output::OutputError> {
        rt::output::insn_text(self, insn, found, alternative)
    }
",
    ),
    (
        Part::Expansion,
        r#"
    /// Whether the condition of a named pattern holds.
    pub fn have(&self, insn: rt::InsnId) -> bool { rt::emit::is_available(self, insn) }

    /// The available pattern for a standard operation, as in `optab("add", &[mode::SI])`.
    pub fn optab(&self, operation: &str, modes: &[rt::ModeId]) -> Option<rt::InsnId> { rt::emit::optab(self, operation, modes) }

    /// What the `gen_…` function of `insn` gives.
    pub fn generate(&self, insn: rt::InsnId, operands: &[rt::Rtx]) -> Option<rt::Rtx> { rt::emit::generate(self, insn, operands) }
"#,
    ),
    (
        Part::Rewriting,
        "
    /// The insns into which the first `define_split` that matches turns `insn`.
    pub fn split(&self, insn: rt::Rtx) -> Option<Vec<rt::Rtx>> { rt::emit::split(self, insn) }
",
    ),
];
