//! The objects behind one kind of handle.
//!
//! Slots never move, and each has its own lock, so a lookup shares nothing with those of other
//! objects. A call holds its objects' locks for reading, and so destroying one waits for the calls
//! that use it. A call that holds two takes a queue or a program first.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::{OnceLock, RwLockReadGuard};

use crossbeam_utils::CachePadded;
use offload_core::sync::{Mutex, RwLock};

use crate::error::{Error, Result};
use crate::handle::{Handle, HandleKind, INDEX_BITS};
use crate::types::Errc;

/// Chunk `n` has `2^n` slots.
const CHUNKS: usize = INDEX_BITS as usize;
const MAX_SLOTS: usize = (1 << CHUNKS) - 1;

pub(crate) struct Table<K, T> {
    chunks: [OnceLock<Box<[Slot<T>]>>; CHUNKS],
    vacancies: Mutex<Vacancies>,
    kind: PhantomData<fn() -> K>,
}

struct Vacancies {
    /// The slots from here on have never been used.
    end: usize,
    freed: Vec<usize>,
}

/// Threads that use neighbouring objects share no cache line.
type Slot<T> = CachePadded<RwLock<Occupant<T>>>;

struct Occupant<T> {
    generation: u32,
    object: Option<T>,
}

/// A live object, which cannot be destroyed meanwhile.
pub(crate) struct Ref<'a, T>(RwLockReadGuard<'a, Occupant<T>>);

impl<T> Deref for Ref<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0.object.as_ref().expect("a slot is borrowed only while it is full")
    }
}

impl<T> Occupant<T> {
    #[inline]
    fn answers_to<K: HandleKind>(&self, handle: Handle<K>) -> bool {
        self.object.is_some() && handle == Handle::new(handle.index(), self.generation)
    }
}

/// The chunk of a slot, and its place there.
#[inline]
fn locate(index: usize) -> (usize, usize) {
    let chunk = (index + 1).ilog2() as usize;
    (chunk, index + 1 - (1 << chunk))
}

impl<K: HandleKind, T> Table<K, T> {
    pub(crate) const fn new() -> Self {
        let vacancies = Mutex::new(Vacancies { end: 0, freed: Vec::new() });
        Self { chunks: [const { OnceLock::new() }; _], vacancies, kind: PhantomData }
    }

    pub(crate) fn insert(&self, object: T) -> Result<Handle<K>> {
        let index = self.vacancy()?;
        let (chunk, at) = locate(index);
        let empty = |_| Slot::new(RwLock::new(Occupant { generation: 0, object: None }));
        let slots = self.chunks[chunk].get_or_init(|| (0..1 << chunk).map(empty).collect());
        let mut occupant = slots[at].write();
        occupant.object = Some(object);
        Ok(Handle::new(index, occupant.generation))
    }

    #[inline]
    pub(crate) fn get(&self, handle: Handle<K>) -> Result<Ref<'_, T>> {
        let occupant =
            self.slot(handle.index()).map(RwLock::read).filter(|it| it.answers_to(handle));
        occupant.map(Ref).ok_or_else(|| handle.not_live())
    }

    pub(crate) fn remove(&self, handle: Handle<K>) -> Result<T> {
        // A stale handle must not wait for the calls that use its slot's new occupant.
        drop(self.get(handle)?);
        self.take(handle.index(), |it| it.answers_to(handle)).ok_or_else(|| handle.not_live())
    }

    /// Drops every object, with no lock held.
    pub(crate) fn clear(&self) {
        let end = self.vacancies.lock().end;
        (0..end).for_each(|index| drop(self.take(index, |_| true)));
    }

    fn take(&self, index: usize, wanted: impl FnOnce(&Occupant<T>) -> bool) -> Option<T> {
        let mut occupant = Some(self.slot(index)?.write()).filter(|it| wanted(it))?;
        let object = occupant.object.take()?;
        occupant.generation = occupant.generation.wrapping_add(1);
        drop(occupant);
        self.vacancies.lock().freed.push(index);
        Some(object)
    }

    #[inline]
    fn slot(&self, index: usize) -> Option<&RwLock<Occupant<T>>> {
        let (chunk, at) = locate(index);
        Some(&self.chunks.get(chunk)?.get()?[at])
    }

    fn vacancy(&self) -> Result<usize> {
        let Vacancies { end, freed } = &mut *self.vacancies.lock();
        if let Some(index) = freed.pop() {
            return Ok(index);
        }
        if *end == MAX_SLOTS {
            let message = format_args!("at most {MAX_SLOTS} of {} can be live", K::NAME);
            return Err(Error::new(Errc::OutOfResources, message));
        }
        *end += 1;
        Ok(*end - 1)
    }
}
