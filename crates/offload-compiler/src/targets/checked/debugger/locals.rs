//! Copies of a function's variables, in one block of its private memory.
//!
//! Each debug record becomes a store to that. A variable that is in memory anyway gets a copy of its address. One of which any
//! part is unknown at any point is left out, so a debugger says "optimized out" and never shows a stale value. To describe
//! only the other parts would not do: gdb 13 then misreads an enum, or ends.

use std::collections::{HashMap, HashSet};
use std::iter;
use std::ops::Range;

use super::hold;
use super::lines::Lines;
use crate::ir::edit;
use crate::ir::graph::Graph;
use crate::llvm::{
    Builder, Content, DebugInfo, Function, Kind, Location, Module, Op, Record, Step, Value,
    Variable,
};
use crate::portable::marks;

/// The name of the block's address, which is an `alloca` or a place in a thread's frame.
const NAME: &str = "offload.locals";

/// One inlined copy of a variable.
struct Local {
    variable: Variable,
    location: Location,
    /// Where the copy is in the block.
    offset: u64,
    /// If that is of an address, the steps from there to the variable.
    steps: Option<Vec<Step>>,
}

#[derive(Default)]
pub(super) struct Locals(Vec<Local>);

/// A record, the instruction that it comes before, and its bytes.
struct Change {
    record: Record,
    before: Value,
    bytes: Range<u64>,
}

impl Locals {
    /// Replaces a function's records with stores.
    pub(super) fn keep(module: &Module, function: Function, lines: &mut Lines<'_>) -> Self {
        let (mut numbers, mut changes) = (HashMap::new(), Vec::<Vec<Change>>::new());
        for mut change in changes_in(module, function, lines) {
            change.record.location = lines.shown(change.record.location);
            let key = (change.record.variable, change.record.location.caller());
            let number = *numbers.entry(key).or_insert(changes.len());
            changes.resize_with(numbers.len(), Vec::new);
            changes[number].push(change);
        }
        edit::drop_records(module, function);

        let mut bytes = 0;
        let new = |changes| Some((Local::new(module, changes, &mut bytes)?, changes));
        let locals = Vec::from_iter(changes.iter().map(Vec::as_slice).filter_map(new));
        let block = Builder::at_start(module, function.entry()).alloca(module.cx.bytes(bytes));
        block.aligned(8).set_name(NAME);
        for (local, changes) in &locals {
            changes.iter().for_each(|change| local.store(module, block, change));
        }
        Self(locals.into_iter().map(|(local, _)| local).collect())
    }

    /// Tells a debugger where they are, once the function has its last form.
    pub(super) fn declare(&self, debug: &DebugInfo<'_>, function: Function) {
        let block = function.entry().instructions().into_iter().find(|it| it.is_named(NAME));
        let Some(block) = block else { return };
        let holder = hold(debug.module, function, block);
        for &Local { variable, location, offset, ref steps } in &self.0 {
            let mut all = vec![Step::Follow, Step::Add(offset)];
            all.extend(steps.iter().flat_map(|rest| [&Step::Follow].into_iter().chain(rest)));
            let record =
                Record { variable, location, part: None, content: Content::Memory(holder, all) };
            debug.insert(&record, function.entry().terminator());
        }
    }
}

/// The records of the user's variables, in the order that they run. Each that is not lost can be stored where it stands.
fn changes_in(module: &Module, function: Function, lines: &mut Lines<'_>) -> Vec<Change> {
    let graph = Graph::of(function);
    let (dominators, mut passed, mut changes) = (graph.dominators(), HashSet::new(), Vec::new());
    for (node, block) in graph.nodes.iter().enumerate() {
        let mut is_at_join = graph.predecessors[node].len() > 1;
        for before in block.instructions() {
            let above = || iter::successors(Some(node), |&it| (it > 0).then(|| dominators[it]));
            let is_known = |value: Value| match value.is_instruction() {
                true => {
                    passed.contains(&value) && above().any(|it| graph.nodes[it] == value.block())
                }
                false => value.as_function().is_none(),
            };
            for mut record in before.records(|variable| lines.is_users(variable.scope())) {
                let all = record.variable.bytes();
                let bytes =
                    record.part.clone().map_or(0..all, |part| part.start..part.end.min(all));
                let is_usable = match record.content {
                    Content::Value(value, _) => is_known(value) && fits(module, value, &bytes),
                    Content::Memory(address, _) => is_known(address),
                    Content::Lost => false,
                };
                if !is_usable {
                    record.content = Content::Lost;
                }
                // That is for a phi, which LLVM may have rewritten. Each way here has stored its own value.
                let is_merged = is_at_join && !matches!(record.content, Content::Memory(..));
                if !bytes.is_empty() && !is_merged {
                    changes.push(Change { record, before, bytes });
                }
            }
            is_at_join &= before.op() == Op::Phi;
            passed.insert(before);
        }
    }
    changes
}

/// LLVM may have widened an integer.
fn fits(module: &Module, value: Value, bytes: &Range<u64>) -> bool {
    let (own, wanted) = (module.stored_size_of(value.ty()), bytes.end - bytes.start);
    own == wanted || own > wanted && value.ty().kind() == Kind::Int
}

impl Local {
    /// Takes its room from the end of a block of so many bytes, unless it cannot be shown.
    fn new(module: &Module, changes: &[Change], block_bytes: &mut u64) -> Option<Self> {
        let Record { variable, location, ref content, .. } = changes[0].record;
        let steps =
            if let Content::Memory(_, steps) = content { Some(steps.clone()) } else { None };
        let scalars = marks::scalars_of(module, variable);
        let is_padding = |bytes: &Range<u64>| {
            let is_outside =
                |&(at, ty): &(u64, _)| bytes.end <= at || at + module.size_of(ty) <= bytes.start;
            !scalars.is_empty() && scalars.iter().all(is_outside)
        };
        let agrees = |Change { record, bytes, .. }: &Change| match &record.content {
            Content::Value(..) => steps.is_none(),
            Content::Memory(_, own) => {
                steps.as_ref() == Some(own) && *bytes == (0..variable.bytes())
            }
            Content::Lost => is_padding(bytes),
        };
        changes.iter().all(agrees).then_some(())?;
        let offset = *block_bytes;
        *block_bytes += if steps.is_some() { 8 } else { variable.bytes() };
        Some(Self { variable, location, offset, steps })
    }

    fn store(&self, module: &Module, block: Value, Change { record, before, bytes }: &Change) {
        let b = Builder::before(module, *before);
        let value = match record.content {
            Content::Memory(address, _) => address,
            Content::Value(value, added) if value.ty().kind() == Kind::Int => {
                let value = b.resize(value, b.cx.int(8 * (bytes.end - bytes.start) as u32), false);
                if added == 0 { value } else { b.add(value, value.ty().constant(added as i64)) }
            }
            Content::Value(value, 0) => value,
            Content::Value(pointer, added) => b.field(pointer, added as usize),
            Content::Lost => return,
        };
        let offset = self.offset + bytes.start;
        b.store(value, b.field(block, offset as usize)).aligned(1).set_volatile(true);
    }
}
