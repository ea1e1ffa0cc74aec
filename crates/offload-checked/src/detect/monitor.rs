//! Judges each access and fence of the running thread.

use std::ops::Range;

use offload_core::abi::checked::{Action, Site};

use crate::detect::bug::{At, Bug, Cause, Stop, Target};
use crate::detect::journal::Journal;
use crate::detect::memory::{Memory, Space};
use crate::detect::order::{Access, Order};
use crate::detect::race::OpenRace;
use crate::detect::shadow::{Kind, Problem, Shadow};

pub(crate) struct Monitor<'a> {
    pub(crate) sites: &'a [Site],
    /// The sites whose reads need only one written byte.
    padded: &'a [u32],
    pub(crate) memory: Memory<'a>,
    pub(crate) order: Order,
    /// Present while a livelock is suspected.
    pub(crate) journal: Option<Journal>,
    /// Why a hook ended the thread.
    pub(crate) stop: Option<Stop>,
    /// The first race, if it is within the block. Nothing is compared with the shadow after it.
    pub(crate) race: Option<OpenRace>,
    /// The first read of unwritten shared memory. The block goes on to its next barrier, since the
    /// write may yet come, and a race names both lines.
    pub(crate) unwritten: Option<Bug>,
    shadow: Shadow,
}

impl<'a> Monitor<'a> {
    pub(crate) fn new(
        sites: &'a [Site],
        padded: &'a [u32],
        memory: Memory<'a>,
        order: Order,
    ) -> Self {
        let shadow = Shadow::new();
        Self {
            sites,
            padded,
            memory,
            order,
            shadow,
            journal: None,
            stop: None,
            race: None,
            unwritten: None,
        }
    }

    fn blame(&self, site: u32, cause: Cause) -> Option<Bug> {
        Some(Bug { at: At { thread: self.order.thread, site }, cause })
    }

    fn refuse(&mut self, site: u32, cause: Cause) -> bool {
        self.stop = self.blame(site, cause).map(Stop::Bug);
        false
    }

    /// Says whether the access may go ahead.
    pub(crate) fn access(&mut self, number: u32, address: u64, bytes: u64, base: u64) -> bool {
        if bytes == 0 {
            return true;
        }
        let site = &self.sites[number as usize];
        let target = |region, address| Target { region, address, bytes };
        let region = match self.memory.find(site, (address, bytes), base) {
            Ok(region) => region,
            Err(near) => {
                let inside = near.filter(|near| (near.start..near.end).contains(&address));
                let first = inside.map_or(address, |near| near.end);
                let outside =
                    Target { region: near, address: first, bytes: bytes - (first - address) };
                return self.refuse(number, Cause::OutOfBounds(outside));
            }
        };
        let target = |address| target(Some(region), address);
        if address & (site.align - 1) != 0 {
            return self.refuse(number, Cause::Misaligned(target(address)));
        }
        let (kind, reads, writes) = match site.action {
            Action::Read => (Kind::Read, true, false),
            Action::Write => (Kind::Write, false, true),
            Action::Load => (Kind::AtomicRead, true, false),
            Action::Store => (Kind::AtomicWrite, false, true),
            _ => (Kind::AtomicWrite, true, true),
        };
        let is_shared = match region.space {
            Space::ReadOnly if writes => {
                return self.refuse(number, Cause::ReadOnly(target(address)));
            }
            Space::Private | Space::ReadOnly => return true,
            Space::Shared | Space::LibraryScratch => true,
            Space::Global => false,
        };
        if let Some(race) = &mut self.race {
            let at = At { thread: self.order.thread, site: number };
            return race.observe(at, site.action, address..address + bytes);
        }
        // A compare-exchange has written by the time that it says so, but its load comes first.
        if let Some(journal) = &mut self.journal
            && kind != Kind::Read
        {
            journal.keep(&region, address, bytes);
        }

        if self.order.has_releases {
            match site.action {
                Action::Read => {}
                Action::Write | Action::Store => self.order.overwrite(address, is_shared),
                _ => self.order.read(address, is_shared, site.acquires),
            }
        }
        let range = (address, address + bytes);
        let outcome = match region.space {
            Space::LibraryScratch => Ok(()),
            _ => self.shadow.access(&self.order, number, kind, range, is_shared, reads),
        };
        match outcome {
            Ok(()) => {}
            Err(Problem::Unwritten(_, true)) if self.padded.binary_search(&number).is_ok() => {}
            Err(Problem::Unwritten(first, _)) => {
                let bug = self.blame(
                    number,
                    Cause::Unwritten(Target { bytes: range.1 - first, ..target(first) }),
                );
                self.unwritten = self.unwritten.or(bug);
            }
            Err(Problem::Race(raced, earlier)) => {
                return self.start_race(number, range.0..range.1, target(raced), earlier);
            }
            Err(Problem::OutOfMemory) => {
                self.stop = Some(Stop::OutOfMemory);
                return false;
            }
        }
        if let Kind::AtomicWrite = kind {
            self.order.write(address, is_shared, site.releases);
        }
        true
    }

    /// Says whether the thread may go on with its access of `bytes`, to show what would cure the race.
    fn start_race(
        &mut self,
        site: u32,
        bytes: Range<u64>,
        target: Target,
        earlier: Access,
    ) -> bool {
        let (at, other) = (
            At { thread: self.order.thread, site },
            At { thread: earlier.thread, site: earlier.site },
        );
        let is_same_site = other.site == site;
        if is_same_site || other.thread < self.order.first {
            return self.refuse(site, Cause::Race { target, other, is_contended: is_same_site });
        }
        let action = |at: At| self.sites[at.site as usize].action;
        let race = OpenRace::new(at, target, other, action(other));
        self.race.insert(race).observe(at, action(at), bytes)
    }

    /// Says whether the thread may go on.
    pub(crate) fn event(&mut self, number: u32) -> bool {
        let Site { action, acquires, releases, .. } = self.sites[number as usize];
        if action == Action::Unreachable {
            return self.refuse(number, Cause::Unreachable);
        }
        self.order.fence(action == Action::Fence, acquires, releases);
        true
    }
}
