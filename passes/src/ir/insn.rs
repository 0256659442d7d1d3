//! One insn, with what it reads and writes.

use machdesc_rt::recog::{recognize_insn, recognize_with_clobbers};
use machdesc_rt::{Code, CodeClass, Field, Flag, InsnId, Rtl, Rtx, insn_field};

use super::RegisterSet;
use crate::{Backend, Error};

/// An instruction or a label. It is never changed in place, so its summary stays true.
#[derive(Clone, Debug, Default)]
pub struct Insn {
    /// The `insn`, `jump_insn`, `call_insn` or `code_label`.
    pub rtx: Rtx,
    /// Its pattern; nil for a label.
    pub pattern: Rtx,
    /// The registers that it reads, each once.
    pub uses: Vec<u32>,
    /// The registers to which it gives a value.
    pub sets: Vec<u32>,
    /// The registers that it leaves with no useful value.
    pub clobbers: Vec<u32>,
    /// Whether it reads memory.
    pub reads_memory: bool,
    /// Whether it writes memory.
    pub writes_memory: bool,
    /// Whether it does more than its sets say, and so is neither moved nor deleted.
    pub is_pinned: bool,
}

impl Insn {
    /// Summarises `rtx`, without recognizing it.
    pub fn new(backend: Backend<'_>, rtx: Rtx) -> Insn {
        let rtl = backend.rtl();
        let mut insn = Insn { rtx, pattern: rtl.pattern(rtx), ..Insn::default() };
        insn.scan(rtl, insn.pattern);
        if rtl.is(rtx, Code::CallInsn) {
            // As in GCC, this field lists the registers that hold arguments.
            insn.scan(rtl, rtl.exp(rtx, insn_field::EXTRA));
            let unset = |register: &u32| !insn.sets.contains(register);
            let clobbered: Vec<_> = backend.registers.call_clobbered.iter().filter(unset).collect();
            insn.clobbers.extend(clobbered);
            (insn.reads_memory, insn.writes_memory) = (true, true);
        }
        let sets_live = insn.defs().any(|it| backend.registers.always_live.contains(it));
        insn.is_pinned |= sets_live || !rtl.is(rtx, Code::Insn) || insn.is_marker(rtl);
        insn
    }

    /// Summarises and recognizes what a sequence holds. Barriers are dropped: a jump's pattern
    /// tells whether control passes it.
    pub fn all(backend: Backend<'_>, emitted: &[Rtx]) -> Result<Vec<Insn>, Error> {
        let rtl = backend.rtl();
        let checked = |&rtx| {
            let insn = Insn::new(backend, rtx);
            let needs_pattern = !insn.is_label() && !insn.is_marker(rtl);
            if needs_pattern && recognize_insn(backend.target, rtx).is_none() {
                return Err(backend.unrecognized(rtx));
            }
            Ok(insn)
        };
        emitted.iter().filter(|&&rtx| !rtl.is(rtx, Code::Barrier)).map(checked).collect()
    }

    /// This insn with another pattern, which is known to match `id`.
    pub fn with_pattern(&self, backend: Backend<'_>, pattern: Rtx, id: InsnId) -> Insn {
        let (rtl, rtx) = (backend.rtl(), backend.rtl().shallow_copy(self.rtx));
        rtl.set_field(rtx, insn_field::PATTERN, Field::Exp(pattern));
        rtl.set_field(rtx, insn_field::NUMBER, Field::Int(id.0.into()));
        Insn::new(backend, rtx)
    }

    /// This insn with `pattern`, if that matches once the description's clobbers are added, and
    /// none of those is in `live`.
    pub fn try_pattern(
        &self,
        backend: Backend<'_>,
        pattern: Rtx,
        live: RegisterSet,
    ) -> Option<Insn> {
        let (found, whole) = recognize_with_clobbers(backend.target, pattern, self.rtx)?;
        let new = self.with_pattern(backend, whole, found.insn);
        let is_harmless = |it: &u32| self.clobbers.contains(it) || !live.contains(*it);
        new.clobbers.iter().all(is_harmless).then_some(new)
    }

    /// The pattern that it was recognized as.
    pub fn id(&self, rtl: &Rtl) -> Option<InsnId> {
        let number = usize::try_from(rtl.int_field(self.rtx, insn_field::NUMBER)).ok();
        number.filter(|_| !self.is_label()).map(InsnId::new)
    }

    /// Whether it is a label.
    pub fn is_label(&self) -> bool {
        self.pattern.is_nil()
    }

    /// Whether it is a lone `use` or `clobber`, which informs the passes and prints nothing.
    pub fn is_marker(&self, rtl: &Rtl) -> bool {
        matches!(rtl.code(self.pattern), Code::Use | Code::Clobber)
    }

    /// The registers that it sets or clobbers.
    pub fn defs(&self) -> impl Iterator<Item = u32> {
        self.sets.iter().chain(&self.clobbers).copied()
    }

    /// Its pattern without the clobbers at the end.
    pub fn without_clobbers(&self, rtl: &Rtl) -> Rtx {
        if !rtl.is(self.pattern, Code::Parallel) {
            return self.pattern;
        }
        let mut parts: Vec<Rtx> = rtl.elements(self.pattern, 0).collect();
        let is_added = |part: &mut Rtx| {
            rtl.is(*part, Code::Clobber) && {
                let place = rtl.exp(*part, 0);
                rtl.is(place, Code::Scratch) || rtl.is(place, Code::Reg)
            }
        };
        while parts.pop_if(is_added).is_some() {}
        if let [only] = parts[..] { only } else { rtl.parallel(&parts) }
    }

    /// The destination and source, if all that it does is one `set` and clobbers.
    pub fn single_set(&self, rtl: &Rtl) -> Option<(Rtx, Rtx)> {
        let set = self.without_clobbers(rtl);
        rtl.is(set, Code::Set).then(|| (rtl.exp(set, 0), rtl.exp(set, 1)))
    }

    /// The destination and source, if it only copies one register, or its low part, to another.
    pub fn as_copy(&self, rtl: &Rtl) -> Option<(u32, u32)> {
        let (to, from) = (rtl.exp(self.pattern, 0), rtl.exp(self.pattern, 1));
        let from = if rtl.is(from, Code::Subreg) { rtl.exp(from, 0) } else { from };
        rtl.as_reg(to).zip(rtl.as_reg(from)).filter(|_| rtl.is(self.pattern, Code::Set))
    }

    /// The labels to which it can jump.
    pub fn targets(&self, rtl: &Rtl) -> Vec<Rtx> {
        let mut labels = Vec::new();
        if rtl.is(self.rtx, Code::JumpInsn) {
            rtl.any_within(self.pattern, &mut |x| {
                labels.extend(rtl.is(x, Code::LabelRef).then(|| rtl.exp(x, 0)));
                false
            });
        }
        labels
    }

    /// Whether control can go on to the next insn.
    pub fn falls_through(&self, rtl: &Rtl) -> bool {
        !rtl.is(self.rtx, Code::JumpInsn)
            || rtl.any_within(self.pattern, &mut |x| rtl.is(x, Code::IfThenElse))
    }

    /// Turns the hard registers that are live after it into those that are live before.
    pub fn live_before(&self, backend: Backend<'_>, after: RegisterSet) -> RegisterSet {
        let uses = self.uses.iter().copied().filter(|&it| !backend.is_pseudo(it));
        (after - self.defs().collect()) | uses.collect() | backend.registers.always_live
    }

    fn scan(&mut self, rtl: &Rtl, x: Rtx) {
        match rtl.code(x) {
            Code::Reg => add(&mut self.uses, rtl.int_field(x, 0) as u32),
            Code::ConstInt | Code::SymbolRef | Code::LabelRef | Code::Unknown => {}
            Code::Set => {
                self.scan_destination(rtl, rtl.exp(x, 0));
                self.scan(rtl, rtl.exp(x, 1));
            }
            Code::Clobber => match rtl.as_reg(rtl.exp(x, 0)) {
                Some(register) => add(&mut self.clobbers, register),
                None => self.scan_destination(rtl, rtl.exp(x, 0)),
            },
            code => {
                self.reads_memory |= code == Code::Mem;
                self.is_pinned |= matches!(code, Code::UnspecVolatile | Code::TrapIf)
                    || code == Code::Mem && rtl.flag(x, Flag::Volatile);
                if code.class() == CodeClass::AutoIncrement {
                    self.is_pinned = true;
                    self.scan_destination(rtl, rtl.exp(x, 0));
                }
                rtl.children(x).for_each(|child| self.scan(rtl, child));
            }
        }
    }

    fn scan_destination(&mut self, rtl: &Rtl, x: Rtx) {
        match rtl.code(x) {
            Code::Reg => add(&mut self.sets, rtl.int_field(x, 0) as u32),
            Code::Mem => {
                self.writes_memory = true;
                self.is_pinned |= rtl.flag(x, Flag::Volatile);
                self.scan(rtl, rtl.exp(x, 0));
            }
            // The rest of the place keeps its value, so it is read too.
            Code::Subreg | Code::StrictLowPart | Code::ZeroExtract => {
                self.scan_destination(rtl, rtl.exp(x, 0));
                self.scan(rtl, x);
            }
            _ => {}
        }
    }
}

fn add(registers: &mut Vec<u32>, register: u32) {
    if !registers.contains(&register) {
        registers.push(register);
    }
}
