//! Which code seldom runs, as far as branches say.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};

use crate::llvm::{Block, Function, Value};

/// Whether a branch is nearly always taken or nearly never, if it says so.
pub(crate) fn expected(branch: Value) -> Option<bool> {
    let (_, weights) = branch.condition().and_then(|_| branch.metadata("prof"))?;
    let [yes, no] = weights.last_chunk()?.map(Value::as_unsigned);
    (yes?.max(no?) / 100 >= yes?.min(no?)).then_some(yes > no)
}

/// The fewest unlikely branches on a way to each block.
pub(crate) fn rarities(function: Function) -> HashMap<Block, u32> {
    let (mut found, mut waiting) = (HashMap::new(), VecDeque::from([(function.entry(), 0)]));
    while let Some((block, rarity)) = waiting.pop_front() {
        if let Entry::Vacant(entry) = found.entry(block) {
            entry.insert(rarity);
            let unlikely = expected(block.terminator()).map(usize::from);
            for (side, next) in block.successors().into_iter().enumerate() {
                if unlikely == Some(side) {
                    waiting.push_back((next, rarity + 1))
                } else {
                    waiting.push_front((next, rarity))
                }
            }
        }
    }
    found
}
