//! Lane operations through shared memory, for a kernel that runs in [`turns`](super::turns).

use offload_core::abi::MAX_BLOCK_THREADS;
use offload_core::abi::spirv::LANES;
use offload_core::image::KernelInfo;

use super::votes::shared_words;
use crate::ir::edit;
use crate::llvm::{Builder, Op, Predicate, Value};
use crate::targets::spirv::builtins;

/// The number of the stop of a thread that has ended, which is later than any other.
pub(super) const ENDED: u32 = u32::MAX >> 1;

/// The variables in which a thread says where it has stopped, and finds the result.
pub(super) struct Stop {
    pub(super) number: Value,
    /// Whether it is at a lane operation or polls, and so has yet to reach its next barrier.
    pub(super) is_on_its_way: Value,
    pub(super) is_polling: Value,
    pub(super) condition: Value,
    pub(super) lane_or_mask: Value,
    pub(super) value: Value,
    pub(super) ballot: Value,
    pub(super) shuffled: Value,
}

/// Its steps are [`show`](Self::show), [`compare`](Self::compare) and [`take_result`](Self::take_result),
/// with barriers between them.
pub(super) struct Exchange {
    /// For each thread, twice the number of its stop, and 1 for a ballot's condition.
    places: Value,
    /// For each thread, what it gives to a shuffle.
    values: Value,
    /// For each lane group, its earliest stop and the ballot there.
    results: Value,
    thread: Value,
    threads: Value,
}

impl Exchange {
    pub(super) fn new(b: &Builder<'_>, kernel: &KernelInfo) -> Self {
        let declared = kernel.block.map(|[x, y, z]| x * y * z).or(kernel.max_block_threads);
        let groups = declared.unwrap_or(MAX_BLOCK_THREADS).div_ceil(LANES);
        let [places, values, results] =
            [LANES, LANES, 2].map(|each| shared_words(b.module, each * groups));
        let (thread, threads) = builtins::thread_and_count(b);
        Self { places, values, results, thread, threads }
    }

    fn first_lane(&self, b: &Builder<'_>) -> Value {
        b.and(self.thread, b.cx.i64(!u64::from(LANES - 1)))
    }

    /// The addresses of the group's earliest stop and of its ballot.
    fn own_results(&self, b: &Builder<'_>) -> [Value; 2] {
        let group = b.binary(Op::UDiv, self.thread, b.cx.i64(LANES.into()));
        let first = word_at(b, self.results, b.mul(group, b.cx.i64(2)));
        [first, b.field(first, 4)]
    }

    pub(super) fn show(&self, b: &Builder<'_>, stop: &Stop) {
        let (cx, word) = (b.cx, b.cx.int(32));
        let number = b.select(
            b.load(cx.int(1), stop.is_on_its_way),
            b.load(word, stop.number),
            cx.i32(ENDED),
        );
        let condition = b.resize(b.load(cx.int(1), stop.condition), word, false);
        b.store(b.add(b.mul(number, cx.i32(2)), condition), word_at(b, self.places, self.thread));
        b.store(b.load(word, stop.value), word_at(b, self.values, self.thread));
    }

    /// Each lane reads the value that it would shuffle, and the first finds the group's results.
    pub(super) fn compare(&self, b: &Builder<'_>, stop: &Stop) {
        let (cx, word, first) = (b.cx, b.cx.int(32), self.first_lane(b));
        let source = b.and(b.load(word, stop.lane_or_mask), cx.i32(LANES - 1));
        let source = b.add(first, b.resize(source, first.ty(), false));
        b.store(b.load(word, word_at(b, self.values, source)), stop.shuffled);
        edit::when(b, b.compare(Predicate::Eq, self.thread, first), || {
            let [earliest, ballot] = self.own_results(b);
            b.store(cx.i32(u32::MAX), earliest);
            let (left, whole) = (b.binary(Op::Sub, self.threads, first), cx.i64(LANES.into()));
            edit::repeat(
                b,
                b.select(b.compare(Predicate::Ult, left, whole), left, whole),
                |lane| {
                    let place = b.load(word, word_at(b, self.places, b.add(first, lane)));
                    let (number, so_far) =
                        (b.binary(Op::LShr, place, cx.i32(1)), b.load(word, earliest));
                    let [is_earlier, is_later] =
                        [Predicate::Ult, Predicate::Ugt].map(|it| b.compare(it, number, so_far));
                    let bit =
                        b.binary(Op::Shl, b.and(place, cx.i32(1)), b.resize(lane, word, false));
                    let others = b.select(is_earlier, word.zero(), b.load(word, ballot));
                    b.store(b.binary(Op::Or, others, b.select(is_later, word.zero(), bit)), ballot);
                    b.store(b.select(is_earlier, number, so_far), earliest);
                },
            );
        });
    }

    /// Gives whether the thread is at its group's earliest stop.
    pub(super) fn take_result(&self, b: &Builder<'_>, stop: &Stop) -> Value {
        let (word, [earliest, ballot]) = (b.cx.int(32), self.own_results(b));
        b.store(b.load(word, ballot), stop.ballot);
        b.compare(Predicate::Eq, b.load(word, earliest), b.load(word, stop.number))
    }
}

fn word_at(b: &Builder<'_>, words: Value, index: Value) -> Value {
    b.offset(words, b.mul(index, b.cx.i64(4)))
}
