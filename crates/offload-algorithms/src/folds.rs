//! What each reduction makes of its items.

use std::marker::PhantomData;
use std::ops::{Add, Range};

use bytemuck::{Pod, Zeroable};
use offload_kernel::lane::{self, Lanes};

use crate::tiling::{for_each_in, in_a_row, join_lanes, on_host, turns};

/// An associative way to reduce items to a total.
pub(crate) trait Fold<Item>: Copy {
    type Total: Pod;
    /// Whether [`is_final`](Self::is_final) can be true.
    const CAN_STOP: bool = false;

    /// The total of no items.
    fn empty(&self) -> Self::Total;
    fn join(&self, earlier: Self::Total, later: Self::Total) -> Self::Total;

    /// Has a lane group go through a run, and gives each lane a total. Those join to the run's.
    fn run(
        &self,
        lanes: Lanes,
        run: Range<usize>,
        item: impl Fn(usize) -> Option<Item>,
    ) -> Self::Total;

    /// Whether no other item can change a total.
    fn is_final(&self, _total: Self::Total) -> bool {
        false
    }
}

/// For a join that commutes: each lane joins every item that is at its place in a turn.
fn in_any_order<Item, F: Fold<Item>>(
    fold: &F,
    run: Range<usize>,
    one: impl Fn(usize) -> Option<F::Total>,
) -> F::Total {
    let mut own = fold.empty();
    for_each_in(run, |at| own = fold.join(own, one(at).unwrap_or(fold.empty())));
    own
}

#[derive(Clone, Copy)]
pub(crate) struct Sum;

impl<T: Pod + Add<Output = T>> Fold<T> for Sum {
    type Total = T;

    fn empty(&self) -> T {
        T::zeroed()
    }

    fn join(&self, earlier: T, later: T) -> T {
        earlier + later
    }

    fn run(&self, _: Lanes, run: Range<usize>, item: impl Fn(usize) -> Option<T>) -> T {
        in_any_order(self, run, item)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Count;

impl<T> Fold<T> for Count {
    type Total = usize;

    fn empty(&self) -> usize {
        0
    }

    fn run(&self, _: Lanes, run: Range<usize>, item: impl Fn(usize) -> Option<T>) -> usize {
        in_any_order::<T, _>(self, run, |at| item(at).map(|_| 1))
    }

    fn join(&self, earlier: usize, later: usize) -> usize {
        earlier.wrapping_add(later)
    }
}

/// A user's function.
#[derive(Clone, Copy)]
pub(crate) struct InOrder<T, F> {
    pub(crate) identity: T,
    pub(crate) combine: F,
}

impl<T: Pod, F: Fn(T, T) -> T + Copy> Fold<T> for InOrder<T, F> {
    type Total = T;

    fn empty(&self) -> T {
        self.identity
    }

    /// The first lane has the run's total.
    fn run(&self, lanes: Lanes, run: Range<usize>, item: impl Fn(usize) -> Option<T>) -> T {
        let (join, row) = (self.combine, in_a_row::<T>());
        let one = |at| item(at).unwrap_or(self.identity);
        let (whole, rest) = turns(run, row * lane::count());
        let mut total = self.identity;
        if on_host() {
            let turn = |start: usize, turn: usize| {
                one(start.wrapping_add(turn * lane::count() + lane::index()))
            };
            let halve = |earlier, later| join_pairs(lanes, [earlier, later], join);
            let four = |start| {
                halve(halve(turn(start, 0), turn(start, 1)), halve(turn(start, 2), turn(start, 3)))
            };
            let own = whole.fold(total, |own, start| {
                halve(own, if row == 4 { four(start) } else { turn(start, 0) })
            });
            total = join_lanes(lanes, own, join);
        } else {
            for start in whole {
                let first = start.wrapping_add(row * lane::index());
                let own =
                    (1..row).fold(one(first), |own, next| join(own, one(first.wrapping_add(next))));
                total = join(total, join_lanes(lanes, own, join));
            }
        }
        for start in rest.clone().step_by(lane::count()) {
            let own = if lane::index() < rest.end - start {
                one(start + lane::index())
            } else {
                self.identity
            };
            total = join(total, join_lanes(lanes, own, join));
        }
        if lane::index() == 0 { total } else { self.identity }
    }

    fn join(&self, earlier: T, later: T) -> T {
        (self.combine)(earlier, later)
    }
}

/// Takes two values from each lane as one sequence, and gives each lane the join of two neighbours in that.
///
/// On the host it is a shuffle for each vector, and so the cheapest way to keep the order.
fn join_pairs<T: Pod>(lanes: Lanes, halves: [T; 2], join: impl Fn(T, T) -> T) -> T {
    let at = |place: usize| {
        let [earlier, later] = halves.map(|half| lanes.shuffle(half, place % lane::count()));
        if place < lane::count() { earlier } else { later }
    };
    join(at(2 * lane::index()), at(2 * lane::index() + 1))
}

/// Gives `ANSWER` if the closure gives that for some item, and otherwise the opposite.
#[derive(Clone, Copy)]
pub(crate) struct Any<F, const ANSWER: u32>(pub(crate) F);

impl<T, F: Fn(T) -> bool + Copy, const ANSWER: u32> Fold<T> for Any<F, ANSWER> {
    type Total = u32;
    const CAN_STOP: bool = true;

    fn empty(&self) -> u32 {
        ANSWER ^ 1
    }

    fn run(&self, _: Lanes, run: Range<usize>, item: impl Fn(usize) -> Option<T>) -> u32 {
        in_any_order(self, run, |at| item(at).map(|item| self.0(item).into()))
    }

    fn join(&self, earlier: u32, later: u32) -> u32 {
        if ANSWER == 1 { earlier | later } else { earlier & later }
    }

    fn is_final(&self, total: u32) -> bool {
        total == ANSWER
    }
}

/// Where the best item so far is, or only that there is one.
pub(crate) trait Place: Pod + Ord {
    /// It is after every other.
    const NONE: Self;
    /// Whether items have different ones.
    const COUNTS: bool;
    fn of(at: usize) -> Self;
}

impl Place for usize {
    const NONE: Self = Self::MAX;
    const COUNTS: bool = true;

    fn of(at: usize) -> Self {
        at
    }
}

impl Place for u32 {
    const NONE: Self = 1;
    const COUNTS: bool = false;

    fn of(_: usize) -> Self {
        0
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub(crate) struct Best<T, P> {
    item: T,
    place: P,
}

impl<T: Pod, P: Place> Best<T, P> {
    fn read(bytes: &[u8]) -> Option<(P, T)> {
        let Self { item, place } = bytemuck::pod_read_unaligned(bytes);
        (place != P::NONE).then_some((place, item))
    }

    pub(crate) fn item_in(bytes: &[u8]) -> Option<T> {
        Some(Self::read(bytes)?.1)
    }
}

impl<T: Pod> Best<T, usize> {
    pub(crate) fn placed_in(bytes: &[u8]) -> Option<(usize, T)> {
        Self::read(bytes)
    }
}

/// The least or the greatest item. Of equal ones it has the first [`Place`].
#[derive(Clone, Copy)]
pub(crate) struct Extreme<const GREATEST: bool, P>(PhantomData<P>);

impl<const GREATEST: bool, P> Extreme<GREATEST, P> {
    pub(crate) const NEW: Self = Self(PhantomData);

    fn is_better<T: PartialOrd>(one: &T, other: &T) -> bool {
        if GREATEST { one > other } else { one < other }
    }

    /// `|` and `&` do not short-circuit, which would take branches.
    fn beats<T: PartialOrd>(one: &T, other: &T) -> bool {
        Self::is_better(one, other) | is_number(one) & !is_number(other)
    }
}

#[allow(clippy::eq_op, reason = "only a NaN differs from itself")]
fn is_number<T: PartialEq>(item: &T) -> bool {
    item == item
}

impl<T: Pod + PartialOrd, const GREATEST: bool, P: Place> Fold<T> for Extreme<GREATEST, P> {
    type Total = Best<T, P>;

    fn empty(&self) -> Best<T, P> {
        Best { item: T::zeroed(), place: P::NONE }
    }

    /// A lane meets its items in their order, so it has no ties to break. Once all hold numbers, a turn is one comparison.
    fn run(
        &self,
        lanes: Lanes,
        run: Range<usize>,
        item: impl Fn(usize) -> Option<T>,
    ) -> Best<T, P> {
        let meet = |best @ (held, place): (T, P), at: usize| match item(at) {
            Some(item) if place == P::NONE || Self::beats(&item, &held) => (item, P::of(at)),
            _ => best,
        };
        let (whole, rest) = turns(run, lane::count());
        let (mut whole, mut best) =
            (whole.map(|start| start.wrapping_add(lane::index())), (T::zeroed(), P::NONE));
        while !lanes.all(best.1 != P::NONE && is_number(&best.0))
            && let Some(at) = whole.next()
        {
            best = meet(best, at);
        }
        let (mut held, mut place) = best;
        for at in whole {
            let item = item(at).unwrap_or(held);
            let wins = Self::is_better(&item, &held);
            held = if wins { item } else { held };
            place = if wins && P::COUNTS { P::of(at) } else { place };
        }
        if lane::index() < rest.len() {
            (held, place) = meet((held, place), rest.start + lane::index());
        }
        Best { item: held, place }
    }

    fn join(&self, earlier: Best<T, P>, later: Best<T, P>) -> Best<T, P> {
        let (Best { item: held, place: held_at }, Best { item, place }) = (earlier, later);
        let wins = held_at == P::NONE
            || place != P::NONE
                && Self::beats(&item, &held) | (place < held_at) & !Self::beats(&held, &item);
        Best { item: if wins { item } else { held }, place: if wins { place } else { held_at } }
    }
}
