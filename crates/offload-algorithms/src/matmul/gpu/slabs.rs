//! A factor's way from its buffer, through registers, into shared memory.
//!
//! Elements move as wide integers. Those are aligned, so each is one access.

use offload::Pod;
use offload_kernel::prelude::*;
use offload_kernel::unroll;

use super::super::factors::Lines;
use super::{PADDED, SIDE, THREADS};

/// Elements that are adjacent in memory, and the most that a thread moves at once.
type Chunk = u128;
const CHUNK_BYTES: usize = size_of::<Chunk>();

/// What a slab has of each line, and how much of that a matrix unit takes in one step.
const SLAB_BYTES: usize = 64;
const STEP_BYTES: usize = 32;

/// How many chunks of one factor's slab each thread moves.
const CHUNKS: usize = SIDE * SLAB_BYTES / CHUNK_BYTES / THREADS;

/// Where in shared memory one factor's slab is.
#[derive(Clone, Copy)]
pub(super) struct Stage(usize);

impl Stage {
    pub(super) const BYTES: usize = SLAB_BYTES * PADDED;

    /// Those of both factors for a slab.
    #[inline]
    pub(super) fn pair(slab: usize) -> [Self; 2] {
        [Self(slab % 2 * 2), Self(slab % 2 * 2 + 1)]
    }

    #[inline]
    fn slots<W: Pod>(self) -> &'static [Slot<W>] {
        let len = Self::BYTES / size_of::<W>();
        &block::dynamic_shared::<W>()[..4 * len][self.0 * len..][..len]
    }

    /// Whether elements are adjacent along the depth, as matrix units read them. Plain arithmetic on whole words reads
    /// neighbouring lines instead.
    const fn is_along_depth<T>() -> bool {
        size_of::<T>() < 4
    }

    /// The index of the `W` that holds an element, and the element's place in that.
    #[inline]
    fn place<T, W>(line: usize, k: usize) -> (usize, usize) {
        let (step, each) = (STEP_BYTES / size_of::<T>(), size_of::<W>() / size_of::<T>());
        match Self::is_along_depth::<T>() {
            true => ((k / step * SIDE + line) * (step / each) + k % step / each, k % each),
            false => (k * (PADDED / each) + line / each, line % each),
        }
    }

    /// It reads as much as a lane of a tile needs side by side, so that the compiler makes one load of those calls.
    #[inline]
    pub(super) fn get<T: Pod>(self, line: usize, k: usize) -> T {
        if Self::is_along_depth::<T>() {
            let (index, at) = Self::place::<T, u64>(line, k);
            element(self.slots::<u64>()[index].get().into(), at)
        } else if lane::count() == 32 {
            let (index, at) = Self::place::<T, Chunk>(line, k);
            element(self.slots::<Chunk>()[index].get(), at)
        } else {
            self.slots::<T>()[Self::place::<T, T>(line, k).0].get()
        }
    }
}

/// The lines of one factor that a block needs.
#[derive(Clone, Copy)]
pub(super) struct Slabs<'a, T> {
    pub(super) lines: Lines<'a, T>,
    pub(super) first_line: usize,
}

impl<T: Pod> Slabs<'_, T> {
    pub(super) const DEPTH: usize = SLAB_BYTES / size_of::<T>();
    const CHUNK: usize = CHUNK_BYTES / size_of::<T>();

    /// The line and the `k` in a slab at which one of this thread's chunks starts. Neighbouring threads read whole
    /// sectors of memory, and mostly write to different banks.
    #[inline]
    fn start_of(chunk: usize, along_depth: bool) -> (usize, usize) {
        let number = chunk * THREADS + thread::index().x;
        let (pair, half, across) = (number / 2, number % 2, SIDE / Self::CHUNK);
        match (along_depth, Stage::is_along_depth::<T>()) {
            (true, _) => (pair % SIDE, (pair / SIDE * 2 + half) * Self::CHUNK),
            (false, true) => ((pair / Self::DEPTH * 2 + half) * Self::CHUNK, pair % Self::DEPTH),
            (false, false) => (number % across * Self::CHUNK, number / across),
        }
    }

    /// This thread's chunks of a slab, with zeros beyond the factor's edges.
    #[inline]
    pub(super) fn fetch(self, slab: usize) -> [Chunk; CHUNKS] {
        let (Lines { rows, along_depth }, mut chunks) = (self.lines, [0; CHUNKS]);
        for (index, chunk) in chunks.iter_mut().enumerate() {
            unroll::fully();
            let (line, k) = Self::start_of(index, along_depth);
            let (line, k) = (self.first_line + line, slab * Self::DEPTH + k);
            let (y, x) = if along_depth { (line, k) } else { (k, line) };
            if y < rows.height() && x < rows.width() {
                *chunk = first_chunk(&rows.row(y)[x..]);
            }
        }
        chunks
    }

    #[inline]
    pub(super) fn put(self, chunks: [Chunk; CHUNKS], to: Stage) {
        let along_depth = Stage::is_along_depth::<T>();
        for (index, &chunk) in chunks.iter().enumerate() {
            unroll::fully();
            if self.lines.along_depth == along_depth {
                let (line, k) = Self::start_of(index, along_depth);
                to.slots()[Stage::place::<T, Chunk>(line, k).0].set(chunk);
                continue;
            }
            let (line, k) = Self::start_of(index, !along_depth);
            for at in 0..Self::CHUNK {
                unroll::fully();
                let (line, k) = if along_depth { (line + at, k) } else { (line, k + at) };
                to.slots()[Stage::place::<T, T>(line, k).0].set(element::<T>(chunk, at));
            }
        }
    }
}

/// One load if the elements are aligned for it, as they are in a buffer whose rows are whole chunks.
#[inline]
fn first_chunk<T: Pod>(elements: &[T]) -> Chunk {
    let bytes: &[u8] = bytemuck::cast_slice(elements);
    if let Some(Ok(&whole)) = bytes.get(..CHUNK_BYTES).map(bytemuck::try_from_bytes) {
        return whole;
    }
    let mut chunk = 0;
    for at in 0..CHUNK_BYTES / size_of::<T>() {
        unroll::fully();
        chunk |=
            Chunk::from(elements.get(at).map_or(0, |&it| bits_of(it))) << (8 * size_of::<T>() * at);
    }
    chunk
}

#[inline]
fn bits_of<T: Pod>(element: T) -> u32 {
    match size_of::<T>() {
        1 => bytemuck::cast::<T, u8>(element).into(),
        2 => bytemuck::cast::<T, u16>(element).into(),
        _ => bytemuck::cast(element),
    }
}

#[inline]
fn element<T: Pod>(chunk: Chunk, at: usize) -> T {
    let bits = chunk >> (8 * size_of::<T>() * at);
    match size_of::<T>() {
        1 => bytemuck::cast(bits as u8),
        2 => bytemuck::cast(bits as u16),
        _ => bytemuck::cast(bits as u32),
    }
}
