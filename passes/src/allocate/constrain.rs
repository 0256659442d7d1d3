//! Makes one insn meet one of its alternatives, with moves before and after it.
//!
//! A pseudo counts as a register until it is spilled, and as its stack slot from then on. Every
//! enabled alternative is costed, also with commutative operands swapped, and the one that needs
//! the fewest moves wins. The new moves are insns like any other, and are constrained in turn.

use machdesc_rt::attributes::is_enabled;
use machdesc_rt::operand::{register_class, satisfies_constraint};
use machdesc_rt::recog::{extract, rebuild};
use machdesc_rt::tables::{Access, Choice};
use machdesc_rt::{Code, ConstraintId, Frame, InsnId, ModeId, Operands, RegisterClass, Rtx};

use super::Allocator;
use crate::ir::{Insn, RegisterSet};
use crate::{Backend, Error, Expander, simplify};

/// A constraint may narrow a pseudo to this many registers. Fewer would starve its other uses.
const MIN_CHOICES: u32 = 3;
/// What a move counts against an alternative; a `?` counts as much.
const MOVE_COST: u32 = 6;
/// How deep the moves for an insn can need moves of their own.
const MAX_DEPTH: usize = 4;

/// For each constraint, the allocatable registers that meet it.
pub(super) struct Classes(Vec<RegisterSet>);

impl Classes {
    pub fn new(backend: Backend<'_>) -> Classes {
        let (target, word) = (backend.target, backend.context().layout.word_mode);
        let members = |id| {
            let class = register_class(target, id).filter(|&it| it != RegisterClass::NONE);
            let is_member = |&register: &u32| {
                class.is_some_and(|class| target.is_in_class(class, register, word).is_sure())
            };
            backend.registers.allocatable().iter().filter(is_member).collect()
        };
        Classes(
            (0..target.tables().constraints.len()).map(ConstraintId::new).map(members).collect(),
        )
    }

    fn of(&self, choice: &Choice) -> RegisterSet {
        choice.constraints.iter().fold(RegisterSet::default(), |all, it| all | self.0[it.index()])
    }
}

/// One operand under one alternative.
#[derive(Clone, Copy)]
struct Demand<'a> {
    number: usize,
    mode: ModeId,
    access: Access,
    choice: &'a Choice,
}

/// What must be done for an operand, and for the input that is tied to it.
#[derive(Clone, Copy)]
enum Fix {
    /// Nothing.
    Keep,
    /// The tied input is first copied into the operand.
    CopyInput,
    /// The operand passes through a reload.
    Reload,
}

struct Step<'a> {
    demand: Demand<'a>,
    tied_input: Option<usize>,
    fix: Fix,
}

/// A way to meet an alternative.
struct Plan<'a> {
    cost: u32,
    operands: Operands,
    steps: Vec<Step<'a>>,
}

/// Moves, each a destination and a source.
type Moves = Vec<(Rtx, Rtx)>;

impl<'a> Allocator<'a> {
    /// Appends `insn` to `out`, with the moves that it needs.
    pub(super) fn constrain(
        &mut self,
        insn: Insn,
        out: &mut Vec<Insn>,
        depth: usize,
    ) -> Result<(), Error> {
        let backend = self.backend;
        let Some(id) = insn.id(backend.rtl()) else {
            // A marker of a pseudo has done its work by now.
            let pseudos = insn.uses.iter().copied().chain(insn.defs());
            let is_obsolete = pseudos.into_iter().any(|it| backend.is_pseudo(it));
            out.extend((!is_obsolete).then_some(insn));
            return Ok(());
        };
        let (mut before, mut after) = (Moves::new(), Moves::new());
        let given = extract(backend.target, id, insn.pattern);
        let mut operands = given;
        for (number, operand) in backend.target.tables().operands(id).iter().enumerate() {
            if !operand.is_operator {
                operands[number] = self.in_place(operands[number], &mut before);
            }
        }
        let plan = self.best_plan(id, &insn, operands).filter(|_| depth < MAX_DEPTH);
        let mut plan = plan.ok_or_else(|| Error::NoAlternative(backend.show(insn.pattern)))?;
        for step in &plan.steps {
            self.apply(step, &mut plan.operands, &mut before, &mut after);
        }
        self.add_moves(&before, out, depth)?;
        out.push(if plan.operands == given {
            insn
        } else {
            let pattern = rebuild(backend.target, id, insn.pattern, &plan.operands);
            insn.with_pattern(backend, pattern, id)
        });
        self.add_moves(&after, out, depth)
    }

    fn add_moves(&mut self, moves: &Moves, out: &mut Vec<Insn>, depth: usize) -> Result<(), Error> {
        for &(to, from) in moves {
            let (result, emitted) =
                self.backend.context().capture(|| Expander(self.backend).copy(to, from));
            result?;
            self.notice_new_pseudos();
            for insn in Insn::all(self.backend, &emitted)? {
                self.constrain(insn, out, depth + 1)?;
            }
        }
        Ok(())
    }

    fn new_reload(&mut self, mode: ModeId, allowed: RegisterSet) -> Rtx {
        let reload = self.backend.context().new_pseudo(mode);
        self.notice_new_pseudos();
        if let Some(pseudo) = self.pseudos.last_mut() {
            (pseudo.allowed, pseudo.is_reload) = (allowed, true);
        }
        reload
    }

    /// The register that `x` is, or is a part of.
    fn register_of(&self, x: Rtx) -> Option<u32> {
        let rtl = self.backend.rtl();
        rtl.as_reg(if rtl.is(x, Code::Subreg) { rtl.exp(x, 0) } else { x })
    }

    /// The stack slot that stands for `x`, if that is a spilled pseudo or a part of one.
    fn slot_of(&self, x: Rtx) -> Option<Rtx> {
        let rtl = self.backend.rtl();
        let slot = self.pseudos[self.register_of(x)? as usize].slot?;
        let offset = if rtl.is(x, Code::Subreg) { rtl.subreg_offset(x).constant } else { 0 };
        let address =
            simplify::binary(rtl, Code::Plus, rtl.mode(slot), slot, rtl.const_int(offset));
        Some(rtl.mem(rtl.mode(x), address))
    }

    /// `operand` without spilled pseudos. Those in an address are loaded by `loads`, each once, so
    /// that two operands that were the same memory stay so.
    fn in_place(&mut self, operand: Rtx, loads: &mut Moves) -> Rtx {
        let (rtl, registers) = (self.backend.rtl(), self.backend.registers);
        match self.register_of(operand) {
            Some(hard) if !self.backend.is_pseudo(hard) && rtl.is(operand, Code::Subreg) => {
                return rtl.reg(rtl.mode(operand), hard);
            }
            Some(_) => return self.slot_of(operand).unwrap_or(operand),
            None => {}
        }
        let class = registers.for_addresses & registers.allocatable();
        rtl.substitute(operand, &mut |x| {
            let number = self.register_of(x)?;
            let source = match self.slot_of(x) {
                Some(slot) => slot,
                None if !self.backend.is_pseudo(number) => return Some(x),
                None if self.can_be_in(number, class) => {
                    self.narrow(number, class);
                    return Some(x);
                }
                None => x,
            };
            let loaded = loads.iter().find(|load| rtl.equal(load.1, source)).map(|load| load.0);
            loaded.or_else(|| {
                loads.push((self.new_reload(rtl.mode(x), class), source));
                loads.last().map(|load| load.0)
            })
        })
    }

    fn can_be_in(&self, pseudo: u32, class: RegisterSet) -> bool {
        let allowed = self.pseudos[pseudo as usize].allowed;
        allowed & class == allowed || (allowed & class).len() >= MIN_CHOICES
    }

    fn narrow(&mut self, pseudo: u32, class: RegisterSet) {
        let allowed = &mut self.pseudos[pseudo as usize].allowed;
        *allowed = *allowed & class;
    }

    fn meets(&self, x: Rtx, choice: &Choice) -> bool {
        let satisfies =
            |&it: &ConstraintId| satisfies_constraint(self.backend.target, it, x).is_sure();
        match self.register_of(x).filter(|&it| self.backend.is_pseudo(it)) {
            _ if choice.constraints.is_empty() => true,
            Some(pseudo) if !self.constraints.of(choice).is_empty() => {
                self.can_be_in(pseudo, self.constraints.of(choice))
            }
            _ => choice.constraints.iter().any(satisfies),
        }
    }

    fn best_plan(&self, id: InsnId, insn: &Insn, operands: Operands) -> Option<Plan<'a>> {
        let (target, tables) = (self.backend.target, self.backend.target.tables());
        let commutes = tables.operands(id).iter().position(|it| tables[it.choices].commutes);
        let swapped = commutes.map(|first| {
            let mut swapped = operands;
            swapped.swap(first, first + 1);
            swapped
        });
        let mut best: Option<Plan<'a>> = None;
        for alternative in 0..tables.alternative_count(id).max(1) {
            for operands in [operands].into_iter().chain(swapped) {
                let (insn, which) = (insn.rtx, Some(alternative));
                let frame = Frame { operands: &operands, insn, alternative: which, ..Frame::EMPTY };
                let is_possible = is_enabled(target, id, &frame).is_sure();
                match is_possible.then(|| self.plan(id, alternative, operands)).flatten() {
                    Some(plan) if plan.cost == 0 => return Some(plan),
                    Some(plan) if best.as_ref().is_none_or(|it| plan.cost < it.cost) => {
                        best = Some(plan);
                    }
                    _ => {}
                }
            }
        }
        best
    }

    fn plan(&self, id: InsnId, alternative: usize, operands: Operands) -> Option<Plan<'a>> {
        let (rtl, tables) = (self.backend.rtl(), self.backend.target.tables());
        let demands = tables.operands(id).iter().enumerate().filter_map(|(number, operand)| {
            let choices = &tables[operand.choices];
            let own = rtl.mode(operands[number]);
            let mode = if own == ModeId::VOID { operand.mode } else { own };
            let choice = choices.alternatives.get(alternative)?;
            Some(Demand { number, mode, access: choices.access, choice })
        });
        let mut plan = Plan { cost: 0, operands, steps: Vec::new() };
        for demand in demands.clone().filter(|it| it.choice.same_as.is_none()) {
            let (x, choice) = (operands[demand.number], demand.choice);
            let is_tied = |it: &Demand<'_>| it.choice.same_as == Some(demand.number as u8);
            let tied_input = demands.clone().find(is_tied).map(|it| it.number);
            let needs_input = tied_input.is_some_and(|input| !rtl.equal(x, operands[input]));
            // Writing it early must not change what another operand reads.
            let is_read_elsewhere = || {
                let register = self.register_of(x);
                let mut others =
                    demands.clone().filter(|it| it.number != demand.number && !is_tied(it));
                others.any(|it| {
                    rtl.any_within(operands[it.number], &mut |y| rtl.as_reg(y) == register)
                })
            };
            let (fix, moves) = match self.meets(x, choice) {
                true if !needs_input && !choice.early_clobber => (Fix::Keep, 0),
                true if rtl.is(x, Code::Reg) && !is_read_elsewhere() => {
                    if needs_input {
                        (Fix::CopyInput, 1)
                    } else {
                        (Fix::Keep, 0)
                    }
                }
                _ if self.constraints.of(choice).is_empty() => return None,
                _ => {
                    let is_both = tied_input.is_some() || demand.access == Access::ReadWrite;
                    (Fix::Reload, 1 + u32::from(is_both))
                }
            };
            plan.cost += moves * MOVE_COST + choice.penalty;
            plan.steps.push(Step { demand, tied_input, fix });
        }
        // An input is loaded before any output is overwritten with its tied input.
        plan.steps.sort_by_key(|step| matches!(step.fix, Fix::CopyInput));
        Some(plan)
    }

    fn apply(
        &mut self,
        step: &Step<'_>,
        operands: &mut Operands,
        before: &mut Moves,
        after: &mut Moves,
    ) {
        let Demand { number, mode, access, choice } = step.demand;
        let (old, class) = (operands[number], self.constraints.of(choice));
        let input = step.tied_input.map(|input| operands[input]);
        match step.fix {
            Fix::Keep => {}
            Fix::CopyInput => before.extend(input.map(|input| (old, input))),
            Fix::Reload => {
                let reload = self.new_reload(mode, class);
                let input = input.or((access != Access::Write).then_some(old));
                before.extend(input.map(|input| (reload, input)));
                if access != Access::Read && !self.backend.rtl().is(old, Code::Scratch) {
                    after.push((old, reload));
                }
                operands[number] = reload;
            }
        }
        if let Some(input) = step.tied_input {
            operands[input] = operands[number];
        }
        let pseudo = self.register_of(operands[number]).filter(|&it| self.backend.is_pseudo(it));
        if let Some(pseudo) = pseudo.filter(|_| !class.is_empty()) {
            self.narrow(pseudo, class);
            self.pseudos[pseudo as usize].is_early_clobber |= choice.early_clobber;
        }
    }
}
