//! Commands in a row, with their arguments.

use std::collections::TryReserveError;
use std::iter;
use std::mem::MaybeUninit;
use std::ops::Range;

use crate::command::Command;
use crate::primitive::BATCH_COMMANDS;

/// A batch has room for 32 commands, then 512, then all. So a queue that is little used is small,
/// and a busy one soon stops allocating.
const FIRST_ROOM: usize = 32;
const GROWTH: usize = 16;

/// The room for each command's arguments that a batch starts with.
const USUAL_ARGUMENT_BYTES: usize = 64;

/// It keeps its memory once all of its commands have run.
#[derive(Default)]
pub(crate) struct Batch {
    commands: Vec<(Command, Range<usize>)>,
    arguments: Vec<MaybeUninit<u8>>,
    /// How many of the commands have run.
    done: usize,
}

impl Batch {
    pub(crate) fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    pub(crate) fn is_full(&self) -> bool {
        self.commands.len() == BATCH_COMMANDS
    }

    /// Makes sure that [`push`](Self::push) has no need to allocate.
    #[inline]
    pub(crate) fn reserve(&mut self, argument_bytes: usize) -> Result<(), TryReserveError> {
        if self.commands.len() == self.commands.capacity() {
            self.grow()?;
        }
        self.arguments.try_reserve(argument_bytes)
    }

    #[cold]
    fn grow(&mut self) -> Result<(), TryReserveError> {
        let len = self.commands.len();
        let more = (len * GROWTH).clamp(FIRST_ROOM.min(BATCH_COMMANDS), BATCH_COMMANDS) - len;
        self.commands.try_reserve_exact(more)?;
        self.arguments.try_reserve_exact(more * USUAL_ARGUMENT_BYTES)
    }

    /// The command is made in its place. Copying it there would stall on the stores that made it.
    #[inline]
    pub(crate) fn push(
        &mut self,
        command: impl FnOnce() -> Command,
        arguments: &[MaybeUninit<u8>],
    ) {
        let start = self.arguments.len();
        self.commands.extend(iter::once_with(|| (command(), start..start + arguments.len())));
        if !arguments.is_empty() {
            self.arguments.extend_from_slice(arguments);
        }
    }

    /// The first command that has not run, and its arguments.
    #[inline]
    pub(crate) fn first(&mut self) -> (&mut Command, &[MaybeUninit<u8>]) {
        let (command, place) = &mut self.commands[self.done];
        (command, &self.arguments[place.clone()])
    }

    #[inline]
    pub(crate) fn pop_first(&mut self) {
        self.done += 1;
        if self.done == self.commands.len() {
            self.commands.clear();
            self.arguments.clear();
            self.done = 0;
        }
    }
}
