//! Cuts up the pseudos that got no register.
//!
//! All parts of a value share one *home* in memory, so a copy between two that both end up there
//! vanishes. A constant needs none: it is loaded anew. The first of these that applies is done:
//!
//! - A pseudo that lives across calls that are rarer than its uses is saved around them.
//! - Each loop that uses it enough gets a pseudo of its own, which is loaded on the way in and, if
//!   it changes, stored on the way out.
//! - Elsewhere, mentions with no call and no join between them share a *local* pseudo, and each new
//!   value is stored at once. A store that nothing reads is erased later.
//! - What is left is the home itself, for [`constrain`](super::constrain) to deal with.

use machdesc_rt::{Code, Rtx};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::super::Cx;
use super::super::body::Body;
use super::super::frame::partition;
use super::super::insn::{Insn, Kind};
use super::super::registers::Class;
use super::costs::Costs;
use super::edits::{Edit, Edits};
use super::ranges::Ranges;
use super::{Allocator, Stage};
use crate::Error;
use crate::ir::{Block, Cfg, LoopId, Loops};
use crate::table::Table;

/// So many local pseudos are kept in mind at a time.
const MAX_OPEN_RUNS: usize = 12;

/// What one insn does with a pseudo that is being cut up.
#[derive(Clone, Copy)]
struct Mention {
    block: Block,
    index: usize,
    reads: bool,
    writes: bool,
    /// What it would lose in memory.
    weight: f32,
}

/// Mentions that could share a local pseudo.
struct Run {
    pseudo: u32,
    mentions: SmallVec<[Mention; 2]>,
}

/// Gives the part of the function that needs no frame pseudos of its own, so that it need not use a
/// register that must be saved. This gives how often the rest is entered.
pub fn at_prologue(cx: &Cx<'_>, body: &mut Body) -> Result<f32, Error> {
    let needs_frame = |insn: &Insn| {
        insn.mentions_frame || insn.refs.iter().any(|it| it.register == cx.registers.stack_pointer)
    };
    let Some(partition) =
        body.needs.makes_calls.then(|| partition(cx, body, needs_frame)).flatten()
    else {
        return Ok(1.0);
    };
    let cfg = body.cfg();
    let ranges = Ranges::new(cx, body, &cfg, |register| cx.registers.is_pseudo(register));
    let mut names: FxHashMap<u32, u32> = FxHashMap::default();
    for &block in cfg.order.iter().filter(|&&block| !partition.is_framed[block]) {
        for insn in &mut body.blocks[block].insns {
            for register in insn
                .refs
                .iter()
                .map(|mention| mention.register)
                .filter(|&it| cx.registers.is_pseudo(it))
            {
                names.entry(register).or_insert_with(|| cx.new_pseudo(cx.mode(register)));
            }
            insn.rename(cx, |register| names.get(&register).copied());
        }
    }
    for &gate in &partition.gates {
        for (register, &name) in
            ranges.live_in(gate).filter_map(|register| Some((register, names.get(&register)?)))
        {
            let (_, nodes) = cx.context.capture(|| {
                machdesc_rt::middle::emit_move_insn(cx.target, cx.pseudo(register), cx.pseudo(name))
            });
            body.blocks[gate].insns.extend(Insn::all(cx, &nodes)?);
        }
    }
    Ok(partition.gates.iter().map(|&gate| body.blocks[gate].frequency).sum())
}

impl Allocator<'_> {
    /// Makes the place in which a parameter came the home of its pseudo.
    pub(super) fn give_parameters_homes(&mut self, body: &mut Body) -> Result<(), Error> {
        let (cx, rtl) = (self.cx, self.cx.rtl);
        // A pseudo that is set earlier would overwrite the parameter.
        let mut seen = FxHashSet::default();
        for insn in &mut body.blocks[Block::ENTRY].insns {
            let (to, from) = (rtl.exp(insn.pattern, 0), rtl.exp(insn.pattern, 1));
            if insn.mentions_frame
                && rtl.is(insn.pattern, Code::Set)
                && body.parameter_slots.iter().any(|&slot| rtl.equal(slot, from))
                && let Some(pseudo) = cx.as_pseudo(to)
                && !seen.contains(&pseudo)
                && !self.is_in_memory(pseudo)
            {
                let home = self.home(pseudo);
                self.pseudos[home as usize].place = from;
                *insn = Insn::of(cx, rtl.set(to, cx.pseudo(home)))?;
            }
            seen.extend(insn.defs());
        }
        Ok(())
    }

    fn home(&mut self, pseudo: u32) -> u32 {
        let home = self.pseudos[pseudo as usize].home;
        let home = home
            .unwrap_or_else(|| self.new_pseudo(self.cx.mode(pseudo), Stage::Memory, Class::NONE));
        self.pseudos[pseudo as usize].home = Some(home);
        home
    }

    /// A new pseudo for a part of `pseudo`.
    pub(super) fn part_of(&mut self, pseudo: u32, stage: Stage, scope: Option<LoopId>) -> u32 {
        let whole = self.pseudos[pseudo as usize];
        let part = self.new_pseudo(self.cx.mode(pseudo), stage, whole.class);
        self.pseudos[part as usize] = super::Pseudo { stage, scope, register: None, ..whole };
        part
    }

    /// Where the value of `pseudo` can be had again.
    fn source(&mut self, pseudo: u32, costs: &Costs) -> Rtx {
        match costs.of[pseudo as usize].constant {
            Rtx::NIL => self.cx.pseudo(self.home(pseudo)),
            constant => {
                self.reloaded_homes.extend(self.pseudos[pseudo as usize].home);
                constant
            }
        }
    }

    pub(super) fn split(
        &mut self,
        body: &mut Body,
        graph: (&Cfg, &Loops),
        (ranges, costs): (&Ranges, &Costs),
        failed: &[u32],
    ) -> Result<(), Error> {
        let (cx, (cfg, _)) = (self.cx, graph);
        let mut places: Vec<Option<usize>> = vec![None; self.pseudos.len()];
        let mut is_saved = Vec::with_capacity(failed.len());
        for (index, &pseudo) in failed.iter().enumerate() {
            let (cost, state) = (&costs.of[pseudo as usize], &self.pseudos[pseudo as usize]);
            let has_clobbered =
                !(cx.registers.set(state.class) & cx.registers.call_clobbered).is_empty();
            let can_be_saved = state.stage == Stage::Whole
                && cost.crosses_calls
                && cost.constant.is_nil()
                && has_clobbered;
            is_saved.push(can_be_saved && cost.saving() < 0.8 * cost.spill);
            places[pseudo as usize] = Some(index);
        }

        // Find the mentions of each. One that is cut up loses its copies with its home, and a constant its load.
        let mut mentions: Vec<Vec<Mention>> = vec![Vec::new(); failed.len()];
        for &block in &cfg.order {
            let frequency = body.blocks[block].frequency;
            for (index, insn) in body.blocks[block].insns.iter_mut().enumerate() {
                let mut is_needless = false;
                for reference in &insn.refs {
                    let Some(place) = places[reference.register as usize] else { continue };
                    // A constant may be one part of a pseudo whose other parts read the home.
                    let is_constant = !costs.of[reference.register as usize].constant.is_nil();
                    let is_redone =
                        if is_constant { reference.is_def() } else { self.is_home_copy(insn) };
                    if is_redone {
                        is_needless = !is_saved[place];
                        continue;
                    }
                    let list = &mut mentions[place];
                    if list.last().is_none_or(|last| (last.block, last.index) != (block, index)) {
                        list.push(Mention {
                            block,
                            index,
                            reads: false,
                            writes: false,
                            weight: 0.0,
                        });
                    }
                    let mention = list.last_mut().expect("there is one now");
                    mention.reads |= !reference.is_def();
                    mention.writes |= reference.is_def();
                    mention.weight += if insn.kind == Kind::Marker { 0.0 } else { frequency };
                }
                if is_needless {
                    insn.erase();
                }
            }
        }

        let (mut edits, mut scattered) = (Edits::default(), Vec::new());
        for ((&pseudo, mut mentions), is_saved) in failed.iter().zip(mentions).zip(is_saved) {
            let source = self.source(pseudo, costs);
            if is_saved {
                self.save_around_calls(pseudo, &mentions, (ranges, costs), &mut edits);
            } else if self.pseudos[pseudo as usize].stage == Stage::Local {
                self.give_up(pseudo, source, &mentions, &mut edits);
            } else {
                self.cut_to_loops(pseudo, source, &mut mentions, (body, graph, ranges), &mut edits);
                scattered.extend(mentions.into_iter().map(|mention| (pseudo, mention)));
            }
        }
        let runs = runs(body, cfg, scattered);
        let mut counts: FxHashMap<u32, u32> = FxHashMap::default();
        for run in &runs {
            *counts.entry(run.pseudo).or_default() += 1;
        }
        for run in runs {
            // A run that is all of a pseudo would fail as that has.
            let (first, cost) = (run.mentions[0], &costs.of[run.pseudo as usize]);
            let is_same = counts[&run.pseudo] == 1
                && !first.reads
                && cost.size <= 2 * body.blocks[first.block].insns.len() as u32
                && !cost.crosses_calls;
            let source = self.source(run.pseudo, costs);
            self.cut_to_run(&run, source, is_same, body, &mut edits);
        }
        self.edit(body, edits)
    }

    fn save_around_calls(
        &mut self,
        pseudo: u32,
        mentions: &[Mention],
        (ranges, costs): (&Ranges, &Costs),
        edits: &mut Edits,
    ) {
        let (home, cost) = (self.home(pseudo), &costs.of[pseudo as usize]);
        let (register, stored) = (self.cx.pseudo(pseudo), self.cx.pseudo(home));
        self.pseudos[pseudo as usize].stage = Stage::Saved;
        let stores_at_once = cost.sets <= cost.calls;
        for mention in mentions.iter().filter(|mention| mention.writes && stores_at_once) {
            edits.add(mention.block, mention.index, Edit::After(home, register));
        }
        let mut previous: Option<super::ranges::Call> = None;
        for call in ranges
            .of(pseudo)
            .iter()
            .flat_map(|&segment| &ranges.calls[ranges.calls_within(segment)])
        {
            // The home is up to date if nothing has changed the pseudo since the last call.
            let is_stored = previous.replace(*call).is_some_and(|last| {
                last.block == call.block
                    && !mentions.iter().any(|it| {
                        it.writes
                            && it.block == call.block
                            && (last.index..call.index).contains(&it.index)
                    })
            });
            if !stores_at_once && !is_stored {
                edits.add(call.block, call.index, Edit::Before(home, register));
            }
            edits.add(call.block, call.index, Edit::After(pseudo, stored));
        }
    }

    /// Puts `source` itself in place of `pseudo`.
    fn give_up(&mut self, pseudo: u32, source: Rtx, mentions: &[Mention], edits: &mut Edits) {
        let edit = self
            .cx
            .as_pseudo(source)
            .map_or(Edit::Substitute(pseudo, source), |home| Edit::Rename(pseudo, home));
        for mention in mentions {
            edits.add(mention.block, mention.index, edit);
        }
    }

    /// Gives a pseudo to each outermost loop that gains by one, and takes its mentions from `mentions`.
    fn cut_to_loops(
        &mut self,
        pseudo: u32,
        source: Rtx,
        mentions: &mut Vec<Mention>,
        (body, (cfg, loops), ranges): (&Body, (&Cfg, &Loops), &Ranges),
        edits: &mut Edits,
    ) {
        // The outermost loop around `block` that is within the pseudo's scope, and that it does not live wholly in.
        let scope = self.pseudos[pseudo as usize].scope;
        let loop_of = |block: Block, mentions: &[Mention]| {
            let around =
                std::iter::successors(loops.innermost[block], |&id| loops.loops[id].parent);
            let is_left = |&id: &LoopId| {
                let is_inside = |mention: Option<&Mention>| {
                    mention.is_some_and(|it| loops.contains(id, it.block))
                };
                ranges.is_live_in(loops.loops[id].header, pseudo)
                    || !is_inside(mentions.first())
                    || !is_inside(mentions.last())
            };
            around.take_while(|&id| Some(id) != scope).filter(is_left).last()
        };
        let mut groups: SmallVec<[(LoopId, f32, bool); 4]> = SmallVec::new();
        let homes: Vec<Option<LoopId>> =
            mentions.iter().map(|mention| loop_of(mention.block, mentions)).collect();
        for (mention, id) in
            mentions.iter().zip(&homes).filter_map(|(mention, &id)| Some((mention, id?)))
        {
            match groups.iter_mut().rev().find(|group| group.0 == id) {
                Some((_, weight, writes)) => {
                    (*weight, *writes) = (*weight + mention.weight, *writes || mention.writes)
                }
                None => groups.push((id, mention.weight, mention.writes)),
            }
        }

        // Where a saved pseudo is dead its home may be live, and the loads from that are gone.
        let was_saved = self.pseudos[pseudo as usize].stage == Stage::Saved;
        // A constant's own load is gone too, and may have been within the loop.
        let is_constant = self.cx.as_pseudo(source).is_none();
        let is_live_in =
            |block: Block| was_saved || is_constant || ranges.is_live_in(block, pseudo);
        let mut parts: FxHashMap<LoopId, u32> = FxHashMap::default();
        for (id, weight, writes) in groups {
            let header = loops.loops[id].header;
            let entries =
                cfg.predecessors[header].iter().filter(|&&from| !loops.contains(id, from));
            let entered: f32 = entries.clone().map(|&from| body.blocks[from].frequency).sum();
            if weight < entered * if writes { 3.0 } else { 1.5 } {
                continue;
            }
            let part = *parts.entry(id).or_insert(self.part_of(pseudo, Stage::Whole, Some(id)));
            for &from in entries.filter(|_| is_live_in(header)) {
                edits.add(from, body.blocks[from].end(), Edit::Before(part, source));
            }
            if let Some(home) = self.cx.as_pseudo(source).filter(|_| writes) {
                let exits = self.loop_exits.entry(id).or_insert_with(|| exits(cfg, loops, id));
                for &exit in exits.iter().filter(|&&exit| is_live_in(exit)) {
                    // Before all else, since the exit may be the way into another loop.
                    edits.add(exit, 0, Edit::First(home, self.cx.pseudo(part)));
                }
            }
        }
        let mut homes = homes.into_iter();
        mentions.retain(|mention| {
            let part = homes.next().flatten().and_then(|id| parts.get(&id));
            part.inspect(|&&part| {
                edits.add(mention.block, mention.index, Edit::Rename(pseudo, part))
            })
            .is_none()
        });
    }

    fn cut_to_run(
        &mut self,
        Run { pseudo, mentions }: &Run,
        source: Rtx,
        is_hopeless: bool,
        body: &Body,
        edits: &mut Edits,
    ) {
        let frequency = |mention: &Mention| body.blocks[mention.block].frequency;
        let is_stored = |index: usize| {
            let mut later = mentions[index + 1..]
                .iter()
                .take_while(|later| later.block == mentions[index].block);
            mentions[index].writes && !later.any(|later| later.writes)
        };
        let moves: f32 = (mentions.iter().enumerate())
            .map(|(index, mention)| {
                frequency(mention)
                    * f32::from(u8::from(index == 0 && mention.reads) + u8::from(is_stored(index)))
            })
            .sum();
        if is_hopeless
            || mentions.len() == 1
            || mentions.iter().map(|mention| mention.weight).sum::<f32>() <= moves
        {
            return self.give_up(*pseudo, source, mentions, edits);
        }
        let part = self.part_of(*pseudo, Stage::Local, None);
        if mentions[0].reads {
            edits.add(mentions[0].block, mentions[0].index, Edit::Before(part, source));
        }
        for (index, mention) in mentions.iter().enumerate() {
            edits.add(mention.block, mention.index, Edit::Rename(*pseudo, part));
            if let Some(home) = self.cx.as_pseudo(source).filter(|_| is_stored(index)) {
                edits.add(mention.block, mention.index, Edit::After(home, self.cx.pseudo(part)));
            }
        }
    }
}

/// The blocks outside the loop `id` that it goes to.
fn exits(cfg: &Cfg, loops: &Loops, id: LoopId) -> Vec<Block> {
    let header = loops.loops[id].header;
    let (mut pending, mut seen, mut exits) =
        (vec![header], FxHashSet::from_iter([header]), Vec::new());
    while let Some(block) = pending.pop() {
        for &to in cfg.successors[block].iter().filter(|&&to| seen.insert(to)) {
            if loops.contains(id, to) { &mut pending } else { &mut exits }.push(to);
        }
    }
    exits
}

/// Groups `mentions` into runs. A run ends at a call, at a join, and where the pseudo gets a new value.
fn runs(body: &Body, cfg: &Cfg, mut mentions: Vec<(u32, Mention)>) -> Vec<Run> {
    mentions.sort_by_key(|(_, mention)| (cfg.position(mention.block), mention.index));
    let (mut runs, mut mentions): (Vec<Run>, _) = (Vec::new(), &mentions[..]);
    let mut open_at_end: Table<Block, Vec<usize>> = Table::filled(body.blocks.len(), Vec::new());
    for &block in &cfg.order {
        let mut open = match cfg.predecessors[block][..] {
            [only] => open_at_end[only].clone(),
            _ => Vec::new(),
        };
        for (index, insn) in body.blocks[block].insns.iter().enumerate() {
            while let Some(&(pseudo, mention)) =
                mentions.first().filter(|(_, it)| (it.block, it.index) == (block, index))
            {
                mentions = &mentions[1..];
                let known = open
                    .iter()
                    .position(|&run| runs[run].pseudo == pseudo)
                    .map(|at| open.remove(at));
                let run = known.filter(|_| mention.reads).unwrap_or_else(|| {
                    runs.push(Run { pseudo, mentions: SmallVec::new() });
                    runs.len() - 1
                });
                runs[run].mentions.push(mention);
                if open.len() == MAX_OPEN_RUNS {
                    open.remove(0);
                }
                open.push(run);
            }
            if insn.is_call {
                open.clear();
            }
        }
        open_at_end[block] = open;
    }
    runs
}
