//! Finding the hot loop in a kernel's machine code, and counting one turn of it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

pub(super) struct Instruction {
    pub(super) address: u64,
    /// With its modifiers.
    pub(super) opcode: String,
    /// Where it may branch to.
    pub(super) target: Option<u64>,
    /// Whether the next instruction may follow it.
    pub(super) goes_on: bool,
    /// Whether the thread always ends here.
    pub(super) ends: bool,
    /// Whether it seldom runs: it reports a panic, or calls the slow path of a division or the like.
    pub(super) is_rare: bool,
    pub(super) is_float: bool,
    /// What it loads from or stores to global or shared memory.
    pub(super) bytes: u32,
}

/// A way through some code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Way {
    pub(super) work: u32,
    floats: u32,
    pub(super) instructions: u32,
}

/// A kernel's control flow, with a node for each instruction.
pub(super) struct Listing {
    work: Vec<u32>,
    floats: Vec<u32>,
    ends: Vec<bool>,
    closes_loop: Vec<bool>,
    /// The edges that close no loop.
    forward: Vec<Vec<usize>>,
    /// Each node after all that it leads forward to.
    postorder: Vec<usize>,
    /// The start of each loop, with the nodes that go back to it.
    latches: BTreeMap<usize, BTreeSet<usize>>,
}

impl Listing {
    pub(super) fn new(
        code: &[Instruction],
        work: impl Fn(&Instruction) -> u32,
        moves_rare_code: bool,
    ) -> Self {
        let edges = |node: usize| {
            let target = code[node]
                .target
                .and_then(|to| code.binary_search_by_key(&to, |it| it.address).ok());
            let next = Some(node + 1).filter(|&next| code[node].goes_on && next < code.len());
            Vec::from_iter(target.into_iter().chain(next).filter(|&to| !code[to].is_rare))
        };
        let mut this = Self {
            work: code.iter().map(work).collect(),
            floats: code.iter().map(|instruction| instruction.is_float.into()).collect(),
            ends: code.iter().map(|instruction| instruction.ends).collect(),
            closes_loop: code
                .iter()
                .map(|it| moves_rare_code && it.target.is_some_and(|to| to <= it.address))
                .collect(),
            forward: vec![Vec::new(); code.len()],
            postorder: Vec::new(),
            latches: BTreeMap::new(),
        };
        let (mut stack, mut open, mut seen) =
            (vec![(0, edges(0))], BTreeSet::from([0]), BTreeSet::from([0]));
        while let Some((node, rest)) = stack.last_mut() {
            let (node, Some(next)) = (*node, rest.pop()) else {
                open.remove(node);
                this.postorder.push(*node);
                stack.pop();
                continue;
            };
            if open.contains(&next) {
                this.latches.entry(next).or_default().insert(node);
                continue;
            }
            this.forward[node].push(next);
            if seen.insert(next) {
                open.insert(next);
                stack.push((next, edges(next)));
            }
        }
        this
    }

    /// Of all loops' turns, that with most work, then most float arithmetic, and then the shortest. So it
    /// is of the unrolled loop, and not of its remainder, a special case or its checked copy.
    ///
    /// A loop's turn is the longest way round it. That enters no other loop, and nothing that was put
    /// after the loop's end as unlikely.
    pub(super) fn hot_loop(&self) -> Option<Way> {
        let turn = |(&start, latches): (&usize, &BTreeSet<usize>)| {
            // A loop may be entered in its middle.
            let end = start.max(*latches.last()?);
            let end =
                (end..self.work.len()).find(|&node| self.closes_loop[node]).unwrap_or(usize::MAX);
            self.longest(start, end, |node| latches.contains(&node))
        };
        let turns = self.latches.iter().filter_map(turn).filter(|turn| turn.work > 0);
        turns.max_by_key(|turn| (turn.work, turn.floats, Reverse(turn.instructions)))
    }

    /// The longest way that enters no loop, to the first end that is not behind rare code.
    pub(super) fn straight(&self) -> Option<Way> {
        let end = self.postorder.iter().copied().filter(|&node| self.ends[node]).min()?;
        self.longest(0, end, |node| node == end)
    }

    fn longest(&self, start: usize, end: usize, is_last: impl Fn(usize) -> bool) -> Option<Way> {
        let mut from = vec![None; self.work.len()];
        let is_open =
            |node: &&usize| **node == start || **node <= end && !self.latches.contains_key(node);
        for &node in self.postorder.iter().filter(is_open) {
            let stop = is_last(node).then(Way::default);
            let rest = self.forward[node].iter().map(|&next| from[next]).fold(stop, Ord::max);
            from[node] = rest.map(|rest| Way {
                work: rest.work + self.work[node],
                floats: rest.floats + self.floats[node],
                instructions: rest.instructions + 1,
            });
        }
        from[start]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each instruction is its bytes and where it may branch to. The thread ends at `end`.
    fn instructions(code: &[(u32, Option<u64>)], end: u64) -> Vec<Instruction> {
        let instruction = |(address, &(bytes, target))| Instruction {
            address,
            opcode: String::new(),
            target,
            goes_on: address != end,
            ends: address == end,
            is_rare: false,
            is_float: false,
            bytes,
        };
        (0..).zip(code).map(instruction).collect()
    }

    fn listing(code: &[(u32, Option<u64>)], end: u64) -> Listing {
        Listing::new(&instructions(code, end), |it| it.bytes, true)
    }

    #[test]
    fn the_unrolled_loop_is_hot_and_its_rare_path_is_left_out() {
        let unrolled = [(4, None), (0, Some(7)), (4, None), (0, Some(0))];
        let (remainder, rare) = ([(4, None), (0, Some(4)), (0, None)], [(4, None), (0, Some(2))]);
        let turn = listing(&[&unrolled[..], &remainder, &rare].concat(), 6).hot_loop();
        assert_eq!(turn, Some(Way { work: 8, floats: 0, instructions: 4 }));
    }

    #[test]
    fn a_guard_does_not_hide_the_work() {
        let guarded = listing(&[(0, Some(3)), (4, None), (0, None), (0, None)], 3);
        assert_eq!(guarded.hot_loop(), None);
        assert_eq!(guarded.straight().unwrap().instructions, 4);
    }

    #[test]
    fn the_end_of_a_panic_is_not_the_kernels() {
        let mut code = instructions(&[(0, Some(3)), (0, None), (0, None), (4, None), (0, None)], 4);
        (code[1].is_rare, code[2].ends, code[2].goes_on) = (true, true, false);
        let way = Listing::new(&code, |it| it.bytes, true).straight();
        assert_eq!(way, Some(Way { work: 4, floats: 0, instructions: 3 }));
    }
}
