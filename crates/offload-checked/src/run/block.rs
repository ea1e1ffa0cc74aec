//! Runs the threads of one block, one at a time.
//!
//! In each round, every thread that is ready runs until it pauses. Then the lane operations that
//! have all their lanes are completed. When none is, the barrier opens.

use offload_core::abi::checked::{Action, Thread};

use crate::detect::bug::{At, Bug, Cause, Stop};
use crate::detect::monitor::Monitor;
use crate::run::code::Machine;
use crate::run::lanes::Group;
use crate::run::livelock::Watch;
use crate::run::paused::Paused;

pub(crate) struct Block<'a> {
    pub(crate) machine: Machine<'a>,
    pub(crate) monitor: Monitor<'a>,
    lanes: usize,
    collectives: &'a [u32],
    threads: Vec<Paused>,
}

impl<'a> Block<'a> {
    pub(crate) fn new(
        machine: Machine<'a>,
        monitor: Monitor<'a>,
        lanes: usize,
        collectives: &'a [u32],
    ) -> Self {
        let threads = vec![Paused::NEW; machine.threads()];
        Self { machine, monitor, lanes, collectives, threads }
    }

    /// Runs the block with this number in the grid.
    pub(crate) fn run(&mut self, number: u64) -> Result<(), Stop> {
        self.machine.start_block(number);
        self.monitor.order.start_block(number);
        self.monitor.journal = None;
        self.threads.fill(Paused::NEW);
        let outcome = self.rounds();
        let outcome =
            self.monitor.race.take().map_or(outcome, |race| Err(Stop::Bug(race.into_bug())));
        match (outcome, self.monitor.unwritten) {
            _ if self.monitor.order.is_exhausted() => Err(Stop::ClockExhausted),
            (Err(Stop::Bug(bug)), _)
                if matches!(
                    bug.cause,
                    Cause::Race { .. } | Cause::Barriers(_) | Cause::Collective(_)
                ) =>
            {
                Err(Stop::Bug(bug))
            }
            // Whatever else went wrong may have come of the value that was read.
            (Ok(()) | Err(Stop::Bug(_) | Stop::Panic), Some(bug)) => Err(Stop::Bug(bug)),
            (outcome, _) => outcome,
        }
    }

    fn rounds(&mut self) -> Result<(), Stop> {
        let mut watch = Watch::default();
        loop {
            let mut has_paused = false;
            for rank in (0..self.threads.len()).step_by(self.lanes) {
                has_paused |= self.run_group(rank)?;
            }
            if !has_paused || !self.threads.iter().any(|thread| thread.is_ready) {
                let is_over = !self.open_barrier().map_err(Stop::Bug)?;
                if is_over || self.monitor.unwritten.is_some() || self.monitor.race.is_some() {
                    return Ok(());
                }
            }
            if self.monitor.race.as_mut().is_some_and(|race| !race.end_round()) {
                return Ok(());
            }
            if watch.repeats(&self.threads, self.machine.frames(), &mut self.monitor.journal) {
                let rank = self.threads.iter().position(|thread| thread.is_ready).unwrap_or(0);
                return Err(Stop::Bug(Bug { at: self.at(rank), cause: Cause::Livelock }));
            }
        }
    }

    /// Runs the ready threads of the group that starts at `first`. Says whether any is left.
    fn run_group(&mut self, first: usize) -> Result<bool, Stop> {
        let (mut has_paused, mut has_lane_work) = (false, false);
        let (mut rank, end) = (first, self.threads.len().min(first + self.lanes));
        while rank < end {
            let thread = &mut self.threads[rank];
            if thread.is_ready {
                self.machine.resume(rank, rank - first, thread, &mut self.monitor);
            }
            rank += 1;
            let action = match thread.state {
                Thread::RETURNED => continue,
                Thread::FAILED => return Err(self.monitor.stop.take().unwrap_or(Stop::Panic)),
                site => self.monitor.sites[site as usize].action,
            };
            has_paused = true;
            match action {
                Action::Barrier => {}
                Action::Rest => thread.is_ready = true,
                _ => has_lane_work = true,
            }
        }
        if has_lane_work {
            self.group(first).resolve().map_err(Stop::Bug)?;
        }
        Ok(has_paused)
    }

    fn group(&mut self, rank: usize) -> Group<'_> {
        let end = self.threads.len().min(rank + self.lanes);
        let Monitor { sites, order, .. } = &mut self.monitor;
        Group { threads: &mut self.threads[rank..end], rank, sites, order }
    }

    fn at(&self, rank: usize) -> At {
        At { thread: self.monitor.order.first + rank as u64, site: self.threads[rank].state }
    }

    /// A thread that waits in a block-wide operation which another has not called, now that none is ready.
    fn partial_collective(&self) -> Option<Bug> {
        let is_inside = |thread: &Paused| self.collectives.binary_search(&thread.state).is_ok();
        let caller = self.threads.iter().position(is_inside)?;
        let site = self.threads[caller].state;
        // Those that have made the call may be at any of its pauses, which all have its place.
        let place = |site: u32| self.monitor.sites[site as usize].place;
        let has_called = |thread: &Paused| is_inside(thread) && place(thread.state) == place(site);
        let absent = self.threads.iter().position(|thread| !has_called(thread))?;
        Some(Bug { at: self.at(caller), cause: Cause::Collective(self.at(absent)) })
    }

    /// Lets all threads through their barrier, now that none is ready. Says whether there were any.
    fn open_barrier(&mut self) -> Result<bool, Bug> {
        let is_live = |thread: &Paused| thread.state != Thread::RETURNED;
        let Some(leader) = self.threads.iter().position(is_live) else { return Ok(false) };
        let site = self.threads[leader].state;
        let mut stray = self.threads.iter().position(|thread| thread.state != site);
        if stray.is_some() {
            self.partial_collective().map_or(Ok(()), Err)?;
            stray = self.threads.iter().position(|thread| thread.state != site && is_live(thread));
        }
        if stray.is_some() || self.monitor.sites[site as usize].action != Action::Barrier {
            let mut groups = (0..self.threads.len()).step_by(self.lanes);
            let cause = Cause::Barriers(self.at(leader));
            let barriers = Bug { at: self.at(stray.unwrap_or(leader)), cause };
            return Err(groups.find_map(|rank| self.group(rank).deadlock()).unwrap_or(barriers));
        }
        self.monitor.order.barrier();
        for thread in &mut self.threads {
            thread.is_ready = thread.state == site;
        }
        Ok(true)
    }
}
