//! Making RTL from patterns: `gen_…` functions, standard names, splits and peepholes.

use alloc::vec::Vec;

use crate::recog::{bind, duplicates_agree, holds};
use crate::tables::{Body, Form, ScratchRequest, Shape, ShapeField, ShapeId, Tables};
use crate::{
    Code, Evaluator, Field, Flow, FragmentId, InsnId, MAX_OPERANDS, ModeId, Operands, Rtl, Rtx,
    Target, Truth,
};

/// What the `gen_…` function of `insn` makes of `arguments`: the pattern of a `define_insn`, or a
/// `sequence` of the insns of a `define_expand`. [`Context::emit`](crate::Context::emit) takes either.
/// As in GCC, an expander with one pattern and nothing to prepare gives that pattern.
///
/// `None` if an expander says `FAIL`, or for [`InsnId::NOTHING`]. As in GCC, neither the condition
/// nor the predicates are tested.
pub fn generate(cx: &(impl Target + ?Sized), insn: InsnId, arguments: &[Rtx]) -> Option<Rtx> {
    let mut operands = [Rtx::NIL; MAX_OPERANDS];
    let count = cx.tables()[cx.tables()[insn].signature].arguments;
    operands.iter_mut().zip(arguments).take(count).for_each(|(operand, &given)| *operand = given);
    let pattern = &cx.tables()[insn];
    match pattern.body {
        Body::Nothing => None,
        Body::Print { .. } => {
            Some(instantiate(cx.tables(), cx.rtl(), *pattern.shapes.first()?, &operands))
        }
        Body::Expand { preparation: None } if let [shape] = pattern.shapes[..] => {
            Some(instantiate(cx.tables(), cx.rtl(), shape, &operands))
        }
        Body::Expand { preparation } => {
            let insns = expand(cx, preparation, &pattern.shapes, &mut operands, Rtx::NIL)?;
            Some(cx.rtl().sequence(&insns))
        }
    }
}

/// Whether the condition of the named pattern `insn` holds: GCC's `HAVE_…`.
pub fn is_available(cx: &(impl Evaluator + ?Sized), insn: InsnId) -> bool {
    let condition = cx.tables()[insn].condition;
    insn != InsnId::NOTHING && holds(cx, condition, &[Rtx::NIL; MAX_OPERANDS], Rtx::NIL).is_sure()
}

/// The copy of an `@` pattern that has the iterator values in `key`, or [`InsnId::NOTHING`].
#[doc(hidden)]
pub fn overload<const N: usize>(key: &[i64; N], copies: &[([i64; N], u32)]) -> InsnId {
    InsnId(copies.iter().find(|copy| copy.0 == *key).map_or(0, |copy| copy.1))
}

/// Code of format 1 calls this. It stays so that the only error in such code says to generate it again.
#[doc(hidden)]
#[inline]
pub fn copy<T>(copies: &[(u32, T)], fragment: u32) -> &T {
    &copies[copies.partition_point(|copy| copy.0 < fragment)].1
}

/// The available pattern for a standard `operation`, such as `"add"`, with `modes` in the order
/// in which its name has them: `optab(cx, "zero_extend", &[qi, si])` finds `zero_extendqisi2`.
pub fn optab(cx: &(impl Evaluator + ?Sized), operation: &str, modes: &[ModeId]) -> Option<InsnId> {
    let optabs = &cx.tables().optabs;
    let at = optabs.binary_search_by(|entry| {
        (entry.operation.as_str(), &entry.modes[..]).cmp(&(operation, modes))
    });
    at.ok().map(|at| optabs[at].insn).filter(|&insn| is_available(cx, insn))
}

/// The insns into which the first `define_split` that matches turns `insn`. As in GCC, no other
/// is tried if that one says `FAIL`.
pub fn split(cx: &(impl Target + ?Sized), insn: Rtx) -> Option<Vec<Rtx>> {
    let (tables, pattern) = (cx.tables(), cx.rtl().pattern(insn));
    let mut operands = [Rtx::NIL; MAX_OPERANDS];
    let program = &tables.split_matcher.program;
    let rule = program.find(cx, (pattern, insn), false, &mut operands, |_| {})?;
    let split = &tables.splits[rule.pattern as usize];
    expand(cx, split.preparation, &split.to, &mut operands, insn)
}

/// Whether some `define_peephole2` could start at `insn`. If not, [`peephole`] finds none there.
pub fn may_start_peephole(cx: &(impl Evaluator + ?Sized), insn: Rtx) -> bool {
    let (tables, pattern) = (cx.tables(), cx.rtl().pattern(insn));
    let mut rules = tables.peephole_matcher.program.rules_for(&cx.rtl().words(), pattern);
    rules.any(|rule| {
        let first = tables.peepholes[rule.pattern as usize].from[0];
        bind(cx, first, pattern, &mut [Rtx::NIL; MAX_OPERANDS]).is_possible()
    })
}

/// Tries each `define_peephole2` on the start of `insns`, and gives how many of them the first
/// that applies replaces, and with what.
///
/// `find_scratch` gives a hard register that meets a request, and is none of the operands so far.
pub fn peephole(
    cx: &(impl Target + ?Sized),
    insns: &[Rtx],
    mut find_scratch: impl FnMut(&ScratchRequest, &Operands) -> Option<Rtx>,
) -> Option<(usize, Vec<Rtx>)> {
    let tables = cx.tables();
    let first = cx.rtl().pattern(*insns.first()?);
    let mut rules = tables.peephole_matcher.program.rules_for(&cx.rtl().words(), first);
    rules.find_map(|rule| {
        let peephole = &tables.peepholes[rule.pattern as usize];
        let window = insns.get(..peephole.from.len())?;
        let mut operands = match_window(cx, &peephole.from, peephole.condition, window, window[0])?;
        for request in &peephole.scratches {
            operands[usize::from(request.number)] = find_scratch(request, &operands)?;
        }
        let replacement = expand(cx, peephole.preparation, &peephole.to, &mut operands, window[0])?;
        Some((window.len(), replacement))
    })
}

/// The operands with which the insns of `window` match `shapes`, if `condition` holds for `insn` too.
pub(crate) fn match_window(
    cx: &(impl Target + ?Sized),
    shapes: &[ShapeId],
    condition: Option<FragmentId>,
    window: &[Rtx],
    insn: Rtx,
) -> Option<Operands> {
    let mut operands = [Rtx::NIL; MAX_OPERANDS];
    let pairs = || shapes.iter().zip(window).map(|(&shape, &insn)| (shape, cx.rtl().pattern(insn)));
    let matches = Truth::all(pairs().map(|(shape, x)| bind(cx, shape, x, &mut operands))).is_sure()
        && pairs().all(|(shape, x)| duplicates_agree(cx, shape, x, &operands));
    if !matches {
        return None;
    }
    cx.context().window.replace(window.to_vec());
    holds(cx, condition, &operands, insn).is_sure().then_some(operands)
}

/// Runs `preparation`, then emits `shapes` unless it has done all.
pub(crate) fn expand(
    cx: &(impl Target + ?Sized),
    preparation: Option<FragmentId>,
    shapes: &[ShapeId],
    operands: &mut Operands,
    insn: Rtx,
) -> Option<Vec<Rtx>> {
    let (context, rtl) = (cx.context(), cx.rtl());
    let (flow, insns) = context.capture(|| {
        let flow = preparation.map_or(Flow::Continue, |block| cx.prepare(block, operands, insn));
        for &shape in shapes.iter().filter(|_| flow == Flow::Continue) {
            let x = instantiate(cx.tables(), rtl, shape, operands);
            context.emit(x);
            let always_jumps =
                rtl.is(rtl.exp(x, 0), Code::Pc) && rtl.is(rtl.exp(x, 1), Code::LabelRef);
            if rtl.is(x, Code::Set) && always_jumps {
                context.emit_barrier();
            }
        }
        flow
    });
    (flow != Flow::Fail).then_some(insns)
}

/// The RTL that `shape` stands for.
pub(crate) fn instantiate(tables: &Tables, rtl: &Rtl, shape: ShapeId, operands: &Operands) -> Rtx {
    let part = |&shape: &ShapeId| instantiate(tables, rtl, shape, operands);
    let operator = |number: u8, mode: ModeId, parts: &[ShapeId]| {
        let original = operands[usize::from(number)];
        let or_original =
            |(index, x): (usize, Rtx)| if x.is_nil() { rtl.exp(original, index) } else { x };
        let fields: Vec<Field> =
            parts.iter().map(part).enumerate().map(or_original).map(Field::Exp).collect();
        rtl.make(rtl.code(original), mode, &fields)
    };
    match tables[shape] {
        Shape::Node { code: Code::Pc, .. } => Rtx::PC,
        Shape::Node { code: Code::Unknown, .. } => Rtx::NIL,
        Shape::Node { code, mode, ref fields } => {
            let field = |field: &ShapeField| match field {
                ShapeField::Exp { shape } => Field::Exp(part(shape)),
                ShapeField::Vector { shapes } => {
                    Field::Vector(rtl.make_vector(&shapes.iter().map(part).collect::<Vec<_>>()))
                }
                ShapeField::Int { value } => Field::Int(*value),
                ShapeField::Text { text } => Field::Text(text.as_str().into()),
            };
            match (code, &fields.iter().map(field).collect::<Vec<_>>()[..]) {
                (Code::ConstInt, &[Field::Int(value)]) => rtl.const_int(value),
                (Code::Mem, &[Field::Exp(address)]) => rtl.mem(mode, address),
                (_, fields) => rtl.make(code, mode, fields),
            }
        }
        Shape::Operand { form: Form::Scratch, mode, .. } => rtl.scratch(mode),
        Shape::Operand { form: Form::Operator, number, mode, ref parts, .. } => {
            operator(number, mode, parts)
        }
        Shape::Operand { number, .. } => operands[usize::from(number)],
        Shape::Duplicate { form: Form::Operator, number, mode, ref parts } => {
            let original = rtl.mode(operands[usize::from(number)]);
            operator(number, if mode == ModeId::VOID { original } else { mode }, parts)
        }
        // A copy, so that a pass can change one use in place.
        Shape::Duplicate { number, .. } => rtl.copy(operands[usize::from(number)]),
    }
}
