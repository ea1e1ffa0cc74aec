//! Copies of a function's variables, in one block of its private memory.
//!
//! Each debug record becomes a store to that. A variable that is in memory anyway gets a copy of its address. Bytes whose
//! value is unknown at any point are left out for good, so a debugger says "optimized out" and never shows a stale value.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::hold;
use super::lines::Lines;
use crate::ir::edit;
use crate::ir::graph::Graph;
use crate::llvm::{
    Builder, Content, DebugInfo, Function, Kind, Location, Module, Op, Record, Step,
};
use crate::llvm::{Value, Variable};

/// The name of the block's address, which is an `alloca` or a place in a thread's frame.
const NAME: &str = "offload.locals";

/// Where some bytes of a variable are found.
#[derive(Clone, PartialEq)]
enum Source {
    Copy,
    /// At the end of these steps from an address, of which there is a copy.
    Memory(Vec<Step>),
    Nowhere,
}

struct Piece {
    bytes: Range<u64>,
    source: Source,
    /// Where that copy is in the block.
    offset: u64,
}

/// One inlined copy of a variable.
struct Local {
    variable: Variable,
    location: Location,
    /// They do not overlap.
    pieces: Vec<Piece>,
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
        let locals = Vec::from_iter(changes.iter().map(|changes| Local::new(changes, &mut bytes)));
        let block = Builder::at_start(module, function.entry()).alloca(module.cx.bytes(bytes));
        block.aligned(8).set_name(NAME);
        for (local, changes) in locals.iter().zip(&changes) {
            changes.iter().for_each(|change| local.store(module, block, change));
        }
        Self(locals)
    }

    /// Tells a debugger where they are, once the function has its last form.
    pub(super) fn declare(&self, debug: &DebugInfo<'_>, function: Function) {
        let block = function.entry().instructions().into_iter().find(|it| it.is_named(NAME));
        let Some(block) = block else { return };
        let holder = hold(debug.module, function, block);
        for &Local { variable, location, ref pieces } in &self.0 {
            for Piece { bytes, source, offset } in pieces {
                let mut steps = vec![Step::Follow, Step::Add(*offset)];
                match source {
                    Source::Copy => {}
                    Source::Memory(rest) => steps.extend([&[Step::Follow], &rest[..]].concat()),
                    Source::Nowhere => continue,
                }
                let part = (*bytes != (0..variable.bytes())).then(|| bytes.clone());
                let record =
                    Record { variable, location, part, content: Content::Memory(holder, steps) };
                debug.insert(&record, function.entry().terminator());
            }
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
            let is_known = |value: Value| {
                let mut above =
                    std::iter::successors(Some(node), |&it| (it > 0).then(|| dominators[it]));
                let is_made =
                    || passed.contains(&value) && above.any(|it| graph.nodes[it] == value.block());
                value.as_function().is_none() && (!value.is_instruction() || { is_made }())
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
                // That stood for a phi, and each way here has stored its own value.
                if !bytes.is_empty() && (is_usable || !is_at_join) {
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
    /// Takes its room from the end of a block of so many bytes.
    fn new(changes: &[Change], block_bytes: &mut u64) -> Self {
        let mut ends = Vec::from_iter(changes.iter().flat_map(|it| [it.bytes.start, it.bytes.end]));
        ends.sort_unstable();
        ends.dedup();
        let mut pieces = Vec::<Piece>::new();
        for bytes in ends.windows(2).map(|ends| ends[0]..ends[1]) {
            let covering = changes.iter().filter(|it| it.bytes.contains(&bytes.start));
            let mut sources = covering.map(|change| match &change.record.content {
                Content::Value(..) => Source::Copy,
                Content::Memory(_, steps) if change.bytes == bytes => Source::Memory(steps.clone()),
                Content::Memory(..) | Content::Lost => Source::Nowhere,
            });
            let source = sources.next().filter(|first| sources.all(|other| other == *first));
            match (pieces.last_mut(), source.unwrap_or(Source::Nowhere)) {
                (Some(last), Source::Copy) if last.source == Source::Copy => {
                    last.bytes.end = bytes.end
                }
                (_, source) => pieces.push(Piece { bytes, source, offset: 0 }),
            }
        }
        for Piece { bytes, source, offset } in &mut pieces {
            *offset = *block_bytes;
            *block_bytes += match source {
                Source::Copy => bytes.end - bytes.start,
                Source::Memory(_) => 8,
                Source::Nowhere => 0,
            };
        }
        let Record { variable, location, .. } = changes[0].record;
        Self { variable, location, pieces }
    }

    fn store(&self, module: &Module, block: Value, Change { record, before, bytes }: &Change) {
        // With no line of its own, it is the end of the line before.
        let b = Builder::before(module, *before);
        b.locate_nowhere();
        let is_around =
            |piece: &&Piece| piece.bytes.start <= bytes.start && bytes.end <= piece.bytes.end;
        let Some(piece) =
            self.pieces.iter().find(is_around).filter(|it| it.source != Source::Nowhere)
        else {
            return;
        };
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
        let offset = piece.offset + bytes.start - piece.bytes.start;
        b.store(value, b.field(block, offset as usize)).aligned(1).set_volatile(true);
    }
}
