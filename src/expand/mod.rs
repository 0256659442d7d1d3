//! From trees to RTL.
//!
//! A scalar's value is a constant or a register, and that of a struct or an array is its address.
//! Each operation becomes the simplest insn that does it: `combine` finds the better ones.

mod call;
mod control;
mod place;
mod value;

use machdesc_passes::ir::Frame;
use machdesc_passes::{Backend, Error, Expander};
use machdesc_rt::{ModeId, Rtl, Rtx};
use rustc_hash::FxHashMap;

use crate::i386::{self, Stack};
use crate::tree::{Function, Label, Program, SymbolId, Tree, Type, WORD};

type Emitted<T> = Result<T, Error>;

/// A function as RTL.
pub struct Expanded {
    pub insns: Vec<Rtx>,
    pub frame: Frame,
    pub stack: Stack,
    /// The symbols that it names.
    pub references: Vec<SymbolId>,
    /// A jump to a label that was dropped with the expression around it.
    pub stray_jump: Option<Tree>,
}

struct Expansion<'a> {
    program: Program<'a>,
    function: &'a Function,
    backend: Backend<'a>,
    emit: Expander<'a>,
    rtl: &'a Rtl,
    /// The mode of an `int` and of an address.
    word: ModeId,
    /// Where each local is, once it has been used.
    homes: Vec<Option<Home>>,
    /// Each with a jump to it, for as long as it is not placed.
    labels: FxHashMap<Label, (Rtx, Option<Tree>)>,
    exit: Rtx,
    /// Where a struct that is returned must go.
    result_address: Option<Rtx>,
    /// The bytes of the named arguments.
    incoming: i64,
    frame: Frame,
    stack: Stack,
    references: Vec<SymbolId>,
}

#[derive(Clone, Copy)]
enum Home {
    Register(Rtx),
    /// By its address.
    Memory(Rtx),
}

/// Expands `function`, in a context that has just started one.
pub fn function(
    backend: Backend<'_>,
    program: Program<'_>,
    function: &Function,
) -> Emitted<Expanded> {
    let context = backend.context();
    let mut expansion = Expansion {
        program,
        function,
        backend,
        emit: Expander(backend),
        rtl: backend.rtl(),
        word: context.layout.word_mode,
        homes: vec![None; function.locals.len()],
        labels: FxHashMap::default(),
        exit: context.new_label(),
        result_address: None,
        incoming: 0,
        frame: Frame::default(),
        stack: Stack::default(),
        references: Vec::new(),
    };
    expansion.enter()?;
    expansion.value(function.body)?;
    expansion.leave(None)?;
    context.emit(expansion.exit);
    if !program.types.is_void(function.result) {
        i386::keep_result(backend);
    }
    let Expansion { frame, stack, references, labels, .. } = expansion;
    let stray_jump =
        labels.into_values().filter_map(|it| it.1).min_by_key(|&it| program.trees.span(it));
    Ok(Expanded { insns: context.end_sequence(), frame, stack, references, stray_jump })
}

impl Expansion<'_> {
    fn ty(&self, tree: Tree) -> Type {
        self.program.trees.ty(tree)
    }

    fn size(&self, ty: Type) -> i64 {
        self.program.types.size(ty).unwrap_or(0).into()
    }

    /// The stack space of an argument.
    fn slot_size(&self, ty: Type) -> i64 {
        self.program.types.size(ty).unwrap_or(0).next_multiple_of(WORD).into()
    }

    fn is_aggregate(&self, ty: Type) -> bool {
        self.program.types.is_aggregate(ty)
    }

    /// The mode of a value of `ty`.
    fn mode(&self, ty: Type) -> ModeId {
        let scalar = self
            .program
            .types
            .scalar(ty)
            .and_then(|_| self.rtl.modes().int_of_bits(8 * self.size(ty)));
        scalar.unwrap_or(self.word)
    }

    fn integer(&self, mode: ModeId, value: i64) -> Rtx {
        self.rtl.const_int(self.rtl.modes().truncate(value, mode))
    }

    /// `x`, a value of `ty`, as a value of `mode`.
    fn resized(&self, mode: ModeId, ty: Type, x: Rtx) -> Emitted<Rtx> {
        self.emit.convert(mode, self.mode(ty), x, self.program.types.is_signed(ty))
    }
}
