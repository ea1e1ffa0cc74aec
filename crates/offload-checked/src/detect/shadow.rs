//! Shadow memory: the recent accesses of each address.
//!
//! A cell stands for a word, or for a byte in a page that has had a smaller access. It holds the last
//! plain write, and two each of the plain reads, the atomic reads and the atomic writes. Pages, and
//! the planes of a page that hold each of those, are made when they are first needed.
//!
//! Of accesses that are in no order with each other, a pair keeps the oldest and the newest. That
//! misses no race in a kernel that synchronises only with barriers.

use std::collections::HashMap;

use crate::detect::order::{Access, Order};

const WORD: u64 = 4;
const PAGE: u64 = 512;
/// The bytes that one table of pages covers.
const CHUNK: u64 = 512 * PAGE;
const CACHED_CHUNKS: usize = 256;

/// A kind of access, as the first of its planes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Write = 0,
    AtomicWrite = 1,
    Read = 3,
    AtomicRead = 5,
}

const PLANES: usize = 7;

/// The planes that hold writes, and those that each kind conflicts with, as bits.
const WRITES: u8 = 0b000_0111;
const CONFLICTS: [u8; 6] = [0b111_1111, 0b001_1001, 0, WRITES, 0, 0b000_0001];

#[derive(Default)]
struct Page {
    is_in_bytes: bool,
    /// The planes that have been made, as bits.
    present: u8,
    planes: [Box<[Access]>; PLANES],
}

/// What is wrong with an access, and at which address.
pub(crate) enum Problem {
    Race(u64, Access),
    /// The first such byte, and whether some other has been written.
    Unwritten(u64, bool),
    OutOfMemory,
}

pub(crate) struct Shadow {
    pages: Vec<Page>,
    /// The tables of all chunks, end to end. An entry is one more than an index into `pages`, or 0.
    tables: Vec<usize>,
    /// Where each chunk's table starts.
    chunks: HashMap<u64, usize>,
    cache: [(u64, usize); CACHED_CHUNKS],
}

impl Shadow {
    pub(crate) fn new() -> Self {
        let cache = [(u64::MAX, 0); CACHED_CHUNKS];
        Self { pages: Vec::new(), tables: Vec::new(), chunks: HashMap::new(), cache }
    }

    /// `None` if memory has run out, here and for the parts of a page.
    fn page(&mut self, address: u64) -> Option<&mut Page> {
        let chunk = address / CHUNK;
        let cached = &mut self.cache[chunk as usize % CACHED_CHUNKS];
        if cached.0 != chunk {
            self.chunks.try_reserve(1).ok()?;
            self.tables.try_reserve((CHUNK / PAGE) as usize).ok()?;
            let end = self.tables.len();
            *cached = (chunk, *self.chunks.entry(chunk).or_insert(end));
            self.tables.resize(end.max(cached.1 + (CHUNK / PAGE) as usize), 0);
        }
        let entry = &mut self.tables[cached.1 + (address % CHUNK / PAGE) as usize];
        if *entry == 0 {
            self.pages.try_reserve(1).ok()?;
            self.pages.push(Page::default());
            *entry = self.pages.len();
        }
        Some(&mut self.pages[*entry - 1])
    }

    /// Checks an access by the running thread against the earlier ones, and records it.
    ///
    /// Shared memory has forgotten all that other blocks did, and must be written if `reads`.
    pub(crate) fn access(
        &mut self,
        order: &Order,
        site: u32,
        kind: Kind,
        (mut address, end): (u64, u64),
        is_shared: bool,
        reads: bool,
    ) -> Result<(), Problem> {
        let now = Access { thread: order.thread, time: order.clock, site };
        let oldest = if is_shared { order.first } else { 1 };
        let is_whole_words = (address | end) & (WORD - 1) == 0;
        let (mut unwritten, mut has_written) = (None, false);
        while address < end {
            let Some(page) = self.page(address) else { return Err(Problem::OutOfMemory) };
            if !is_whole_words && !page.is_in_bytes {
                page.refine().ok_or(Problem::OutOfMemory)?;
            }
            let step = if page.is_in_bytes { 1 } else { WORD };
            let cell = (address % PAGE / step) as usize;
            let rivals = page.present & CONFLICTS[kind as usize];
            if let Some(earlier) = page.find(cell, rivals, oldest, Some(order)) {
                return Err(Problem::Race(address, earlier));
            }
            if is_shared && reads {
                match page.find(cell, page.present & WRITES, oldest, None) {
                    Some(_) => has_written = true,
                    None => unwritten = unwritten.or(Some(address)),
                }
            }
            let mut slot = page.cell(kind as usize, cell);
            if kind as usize != Kind::Write as usize
                && let Some(first) = &slot
                && first.thread >= oldest
                && !order.follows(first)
            {
                slot = page.cell(kind as usize + 1, cell);
            }
            let Some(slot) = slot else { return Err(Problem::OutOfMemory) };
            *slot = now;
            address += step;
        }
        unwritten.map_or(Ok(()), |first| Err(Problem::Unwritten(first, has_written)))
    }
}

impl Page {
    /// An access in one of `planes` by a thread from `oldest` on, which is not in `order`.
    fn find(
        &self,
        cell: usize,
        mut planes: u8,
        oldest: u64,
        order: Option<&Order>,
    ) -> Option<Access> {
        while planes != 0 {
            let access = &self.planes[planes.trailing_zeros() as usize][cell];
            if access.thread >= oldest && !matches!(order, Some(order) if order.follows(access)) {
                return Some(*access);
            }
            planes &= planes - 1;
        }
        None
    }

    fn cell(&mut self, plane: usize, cell: usize) -> Option<&mut Access> {
        if self.present & 1 << plane == 0 {
            let cells = if self.is_in_bytes { PAGE } else { PAGE / WORD };
            self.planes[plane] = empty_plane(cells as usize)?;
            self.present |= 1 << plane;
        }
        Some(&mut self.planes[plane][cell])
    }

    fn refine(&mut self) -> Option<()> {
        self.is_in_bytes = true;
        for plane in self.planes.iter_mut().filter(|plane| !plane.is_empty()) {
            let words = std::mem::replace(plane, empty_plane(PAGE as usize)?);
            plane.chunks_mut(WORD as usize).zip(words).for_each(|(bytes, word)| bytes.fill(word));
        }
        Some(())
    }
}

fn empty_plane(cells: usize) -> Option<Box<[Access]>> {
    const EMPTY: &[Access] = &[Access { thread: 0, time: 0, site: 0 }; PAGE as usize];
    let mut plane = Vec::new();
    plane.try_reserve_exact(cells).ok()?;
    plane.extend_from_slice(&EMPTY[..cells]);
    Some(plane.into())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const KINDS: [Kind; 4] = [Kind::Read, Kind::AtomicRead, Kind::AtomicWrite, Kind::Write];

    #[derive(Clone, Copy)]
    struct Done {
        block: u64,
        barriers: u32,
        thread: u64,
        kind: Kind,
        range: (u64, u64),
    }

    fn races(a: &Done, b: &Done) -> bool {
        let either = |kinds: [Kind; 2]| kinds.contains(&a.kind) || kinds.contains(&b.kind);
        let overlap = a.range.0 < b.range.1 && b.range.0 < a.range.1;
        let in_order = a.thread == b.thread || a.block == b.block && a.barriers != b.barriers;
        let conflict =
            either([Kind::Write, Kind::AtomicWrite]) && either([Kind::Write, Kind::Read]);
        overlap && conflict && !in_order
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::with_cases(500) })]

        /// Each step may start a block or pass a barrier, and then accesses bytes near a page's end.
        #[test]
        fn with_barriers_alone_it_agrees_with_a_search_of_all_pairs(
            steps in prop::collection::vec(
                (0..16u32, 0..3u64, prop_oneof![4 => 0..2usize, 1 => 2..4usize], 0..4u64, 0..4u32),
                1..40,
            ),
        ) {
            let (mut order, mut shadow) = (Order::new(3, 32, false), Shadow::new());
            let (mut block, mut barriers, mut all) = (0, 0, Vec::new());
            order.start_block(0);
            for (event, rank, kind, element, power) in steps {
                if event == 0 {
                    block += 1;
                    order.start_block(block);
                } else if event < 6 {
                    barriers += 1;
                    order.barrier();
                }
                order.thread = order.first + rank;
                let (start, kind) = (PAGE - 4 + (element << power), KINDS[kind]);
                let range = (start, start + (1 << power));
                let now = Done { block, barriers, thread: order.thread, kind, range };
                let is_found = shadow.access(&order, 0, kind, range, false, false).is_err();
                prop_assert_eq!(is_found, all.iter().any(|earlier| races(earlier, &now)));
                if is_found {
                    break;
                }
                all.push(now);
            }
        }
    }
}
