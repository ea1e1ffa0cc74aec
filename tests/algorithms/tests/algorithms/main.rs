//! The algorithms beside the standard library's, at random lengths and at the edges of turns, runs and tiles.

mod chains;
mod delivery;
mod failures;
mod groups;
mod lookups;
mod random;
mod sorts;

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;
use offload::{DeviceKind, Queue};

offload::kernels!();
offload_test_support::again_on_other_devices!();

/// Blocks then overtake each other, so that they wait and look far back.
#[test]
fn again_with_more_threads_than_cores() {
    offload_test_support::run_again(&[("OFFLOAD_DEVICE", "host"), ("OFFLOAD_HOST_THREADS", "48")]);
}

fn queue() -> Queue {
    offload_test_support::start().1
}

/// Whether a CPU runs the methods that are meant for a GPU.
fn is_slow(queue: &Queue) -> bool {
    let info = queue.device().info();
    info.platform == "checked" || (info.platform == "opencl" && info.kind == DeviceKind::Cpu)
}

/// A length of several tiles, for every algorithm.
fn long(queue: &Queue) -> usize {
    if is_slow(queue) { 17_001 } else { 300_001 }
}

/// Each length has its own generator.
fn lengths(queue: &Queue) -> impl Iterator<Item = (usize, Rng)> + use<> {
    let mut all = vec![0, 1, 67, 1025, long(queue)];
    if !is_slow(queue) {
        let (edges, mut rng) =
            ([4, 32, 64, 128, 1024, 2304, 4096, 8192, 32_768], Rng::with_seed(1));
        all.extend(edges.into_iter().flat_map(|edge| edge - 1..=edge + 1));
        all.extend((1..17).map(|bits| rng.usize(..1 << bits)));
    }
    all.into_iter().map(|len| (len, Rng::with_seed(len as u64)))
}

fn draw<T>(len: usize, rng: &mut Rng, mut one: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    (0..len).map(|_| one(rng)).collect()
}

/// `x * factor + offset`. Their composition is associative, and does not commute.
type Affine = [u32; 2];
const SAME: Affine = [1, 0];

fn affine(rng: &mut Rng) -> Affine {
    [rng.u32(..) | 1, rng.u32(..)]
}

fn compose([a, b]: Affine, [c, d]: Affine) -> Affine {
    [a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d)]
}

/// An element that is too large, and too aligned, to pass through shared memory.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
struct Wide {
    map: Affine,
    rest: [u64; 3],
}

fn wide(rng: &mut Rng) -> Wide {
    Wide { map: affine(rng), rest: [rng.u64(..50), rng.u64(..), rng.u64(..)] }
}

/// Like `assert_eq!`, but shows only the first difference.
#[track_caller]
fn assert_same<T: Pod + std::fmt::Debug>(
    queue: &Queue,
    found: &offload::Buffer<T>,
    expected: &[T],
) {
    let (found, len) = (queue.download(found).unwrap(), expected.len());
    assert_eq!(found.len(), len);
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            bytemuck::bytes_of(found) == bytemuck::bytes_of(expected),
            "{found:?} for {expected:?} at {at} of {len}"
        );
    }
}
