//! Completes the lane operations of one group.

use offload_core::abi::checked::{Action, Site, Thread};

use crate::detect::bug::{Absence, At, Bug, Cause};
use crate::detect::order::{Order, lanes_of};
use crate::run::paused::Paused;

/// A lane group in which every thread has paused or returned.
pub(crate) struct Group<'a> {
    pub(crate) threads: &'a mut [Paused],
    /// The place of its first thread in the block.
    pub(crate) rank: usize,
    pub(crate) sites: &'a [Site],
    pub(crate) order: &'a mut Order,
}

impl Group<'_> {
    fn lanes_where(&self, test: impl Fn(&Paused) -> bool) -> u64 {
        let mut mask = 0;
        for (lane, thread) in self.threads.iter().enumerate() {
            mask |= u64::from(test(thread)) << lane;
        }
        mask
    }

    fn action(&self, thread: &Paused) -> Option<Action> {
        self.sites.get(thread.state as usize).map(|site| site.action)
    }

    fn at(&self, lane: usize) -> At {
        At { thread: self.order.first + (self.rank + lane) as u64, site: self.threads[lane].state }
    }

    /// The lanes that wait at an operation with a mask.
    fn exchanging(&self) -> u64 {
        self.lanes_where(|thread| {
            matches!(
                self.action(thread),
                Some(Action::Ballot | Action::Shuffle | Action::SyncLanes)
            )
        })
    }

    /// Those that take part with `lane`, and those of them that are not at its operation.
    fn members(&self, lane: usize) -> (u64, u64) {
        let live = self.lanes_where(|thread| thread.state != Thread::RETURNED);
        let Paused { state, operands: [mask, ..], .. } = self.threads[lane];
        let here = self.lanes_where(|other| {
            !other.is_ready && other.state == state && (other.operands[0] ^ mask) & live == 0
        });
        let members = mask & live | 1 << lane;
        (members, members & !here)
    }

    /// Makes ready the lanes that can go on.
    pub(crate) fn resolve(&mut self) -> Result<(), Bug> {
        let mut waiting = self.exchanging();
        while let Some(lane) = lanes_of(waiting).next() {
            let (members, missing) = self.members(lane);
            waiting &= !(members & !missing);
            if missing == 0 {
                self.exchange(lane, members)?;
            }
        }
        self.converge();
        Ok(())
    }

    fn exchange(&mut self, leader: usize, members: u64) -> Result<(), Bug> {
        let action = self.action(&self.threads[leader]);
        let votes = members & self.lanes_where(|thread| thread.operands[1] != 0);
        for lane in lanes_of(members) {
            self.threads[lane].result = match action {
                Some(Action::Shuffle) => self.shuffled(lane, members)?,
                _ => votes,
            };
            self.threads[lane].is_ready = true;
        }
        if action == Some(Action::SyncLanes) {
            // Lanes that have returned count as arrived, as they do at a barrier.
            let all = self.lanes_where(|_| true);
            let arrived = members | self.threads[leader].operands[0] & all;
            self.order.sync_lanes(self.rank, arrived, arrived == all);
        }
        Ok(())
    }

    fn shuffled(&self, lane: usize, members: u64) -> Result<u64, Bug> {
        /// As a float it is a NaN, so that a use of it shows.
        const JUNK: u64 = 0x7fba_dbad;
        let operand = self.threads[lane].operands[1];
        let source = operand & !Thread::MAY_BE_ABSENT;
        let why = match self.threads.get(source as usize) {
            Some(thread) if members >> source & 1 != 0 => return Ok(thread.operands[2]),
            _ if source != operand => return Ok(JUNK),
            Some(thread) if thread.state == Thread::RETURNED => Absence::Returned,
            Some(_) => Absence::Excluded(members),
            None => Absence::Missing(self.threads.len()),
        };
        Err(Bug { at: self.at(lane), cause: Cause::Absent { lane: source, why } })
    }

    /// Lets go the lanes at the earliest site that asks who is there, unless more may yet arrive.
    fn converge(&mut self) {
        let gathers =
            |thread: &Paused| matches!(self.action(thread), Some(Action::LaneMask | Action::Turn));
        let can_move = self.threads.iter().filter(|thread| thread.is_ready || gathers(thread));
        let Some(earliest) = can_move.min_by_key(|thread| thread.state) else { return };
        if !earliest.is_ready {
            let site = earliest.state;
            let together = self.lanes_where(|thread| thread.state == site);
            for lane in lanes_of(together) {
                (self.threads[lane].result, self.threads[lane].is_ready) = (together, true);
            }
        }
    }

    /// Why the group cannot go on, once no thread of the block can.
    pub(crate) fn deadlock(&self) -> Option<Bug> {
        let lane = lanes_of(self.exchanging()).next()?;
        let missing = lanes_of(self.members(lane).1).next()?;
        Some(Bug { at: self.at(lane), cause: Cause::Lanes(self.at(missing)) })
    }
}
