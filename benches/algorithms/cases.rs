//! Each algorithm as Offload, the standard library and rayon would have it. Results are compared before any is timed.
//!
//! Offload's time includes its wait. The others write to memory that they used before, as Offload's pool does.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt::Debug;

use anyhow::{Result, ensure};
use fastrand::Rng;
use offload::{Buffer, Pod, Queue, View};
use offload_algorithms::prelude::*;
use rayon::prelude::*;

use crate::race::{natively, race, timed};

/// Gives the seconds of the three.
pub(crate) type Case = fn(&Queue, usize) -> Result<[f64; 3]>;

pub(crate) const CASES: [(&str, Case); 10] = [
    ("dot", dot),
    ("max", max),
    ("filter", filter),
    ("scan", scan),
    ("histogram", histogram),
    ("sort_u32", sort_u32),
    ("sort_f32", sort_f32),
    ("sort_u64", sort_u64),
    ("sort_pairs", sort_pairs),
    ("sort_by", sort_by),
];

/// Random inputs of one length. Short ones come in several versions, or the processor would learn their branches.
struct Inputs<T> {
    len: usize,
    host: Vec<T>,
    device: Buffer<T>,
}

impl<T: Pod> Inputs<T> {
    fn new(queue: &Queue, len: usize, seed: u64, draw: impl Fn(&mut Rng) -> T) -> Result<Self> {
        let mut rng = Rng::with_seed(seed);
        let host = Vec::from_iter((0..len * (100_000 / len).max(1)).map(|_| draw(&mut rng)));
        Ok(Self { len, device: queue.upload(&host)?, host })
    }

    fn start(&self, sample: usize) -> usize {
        sample * self.len % self.host.len()
    }

    fn slice(&self, sample: usize) -> &[T] {
        &self.host[self.start(sample)..][..self.len]
    }

    fn view(&self, sample: usize) -> offload::Result<View<'_, T>> {
        self.device.slice(self.start(sample)..self.start(sample) + self.len)
    }
}

fn signed(rng: &mut Rng) -> f32 {
    2.0 * rng.f32() - 1.0
}

/// Pieces for rayon's hand-written cases, which are long enough to be worth a task.
fn piece(len: usize) -> usize {
    len.div_ceil(4 * rayon::current_num_threads()).max(4096)
}

fn dot(queue: &Queue, len: usize) -> Result<[f64; 3]> {
    let (x, y) = (Inputs::new(queue, len, 1, Rng::f32)?, Inputs::new(queue, len, 2, Rng::f32)?);
    let ours = |at| queue.iter(x.view(at)?).zip(y.view(at)?).map(|(a, b)| a * b).sum();
    let exact: f64 = x.slice(0).iter().zip(y.slice(0)).map(|(a, b)| f64::from(a * b)).sum();
    ensure!((f64::from(ours(0)?) / exact - 1.0).abs() < 1e-5, "the sum is wrong");
    race([
        &mut |at| timed(|| ours(at)),
        &mut |at| natively(|| x.slice(at).iter().zip(y.slice(at)).map(|(a, b)| a * b).sum::<f32>()),
        &mut |at| {
            natively(|| x.slice(at).par_iter().zip(y.slice(at)).map(|(a, b)| a * b).sum::<f32>())
        },
    ])
}

fn max(queue: &Queue, len: usize) -> Result<[f64; 3]> {
    let x = Inputs::new(queue, len, 1, signed)?;
    let ours = |at| queue.iter(x.view(at)?).max();
    let std = |at| x.slice(at).iter().copied().fold(f32::MIN, f32::max);
    ensure!(ours(0)? == Some(std(0)), "the maximum is wrong");
    race([&mut |at| timed(|| ours(at)), &mut |at| natively(|| std(at)), &mut |at| {
        natively(|| x.slice(at).par_iter().copied().reduce(|| f32::MIN, f32::max))
    }])
}

fn filter(queue: &Queue, len: usize) -> Result<[f64; 3]> {
    let (x, out) = (Inputs::new(queue, len, 1, signed)?, RefCell::new(Vec::new()));
    let ours = |at| queue.iter(x.view(at)?).filter(|v| *v > 0.0).collect();
    let std = |at| out.borrow_mut().extend(x.slice(at).iter().copied().filter(|v| *v > 0.0));
    let rayon =
        |at| out.borrow_mut().par_extend(x.slice(at).par_iter().copied().filter(|v| *v > 0.0));
    std(0);
    ensure!(queue.download(&ours(0)?)? == *out.borrow(), "the filter is wrong");
    let afresh = |fill: &dyn Fn(usize), at| {
        out.borrow_mut().clear();
        natively(|| fill(at))
    };
    race([&mut |at| timed(|| ours(at)), &mut |at| afresh(&std, at), &mut |at| afresh(&rayon, at)])
}

fn scan(queue: &Queue, len: usize) -> Result<[f64; 3]> {
    fn scan_from(mut sum: u32, from: &[u32], to: &mut [u32]) {
        for (to, from) in to.iter_mut().zip(from) {
            sum = sum.wrapping_add(*from);
            *to = sum;
        }
    }
    let (x, out) = (Inputs::new(queue, len, 1, |rng| rng.u32(..))?, RefCell::new(vec![0; len]));
    let ours = |at| queue.iter(x.view(at)?).scan(u32::wrapping_add);
    let std = |at| scan_from(0, x.slice(at), &mut out.borrow_mut());
    // rayon has no scan. This is the usual one of two passes.
    let rayon = |at| {
        let pieces = || x.slice(at).par_chunks(piece(len));
        let mut starts: Vec<u32> =
            pieces().map(|it| it.iter().copied().fold(0, u32::wrapping_add)).collect();
        starts.iter_mut().fold(0u32, |sum, own| sum.wrapping_add(std::mem::replace(own, sum)));
        let mut out = out.borrow_mut();
        let all = pieces().zip(out.par_chunks_mut(piece(len))).zip(starts);
        all.for_each(|((from, to), start)| scan_from(start, from, to));
    };
    rayon(0);
    ensure!(queue.download(&ours(0)?)? == *out.borrow(), "the scan is wrong");
    race([
        &mut |at| timed(|| ours(at).and_then(|_| queue.sync())),
        &mut |at| natively(|| std(at)),
        &mut |at| natively(|| rayon(at)),
    ])
}

pub(crate) const BINS: usize = 256;

pub(crate) fn bin(value: f32) -> u32 {
    (value * BINS as f32) as u32
}

fn histogram(queue: &Queue, len: usize) -> Result<[f64; 3]> {
    fn count(values: &[f32]) -> Vec<usize> {
        let mut counts = vec![0; BINS];
        values.iter().for_each(|&value| counts[bin(value) as usize] += 1);
        counts
    }
    let x = Inputs::new(queue, len, 1, Rng::f32)?;
    let ours = |at| queue.iter(x.view(at)?).map(bin).histogram(BINS);
    let add = |one: Vec<usize>, other: Vec<usize>| {
        Vec::from_iter(one.iter().zip(other).map(|(a, b)| a + b))
    };
    ensure!(queue.download(&ours(0)?)? == count(x.slice(0)), "the histogram is wrong");
    race([
        &mut |at| timed(|| ours(at).and_then(|_| queue.sync())),
        &mut |at| natively(|| count(x.slice(at))),
        &mut |at| natively(|| x.slice(at).par_chunks(piece(len)).map(count).reduce_with(add)),
    ])
}

type Sort<'a, T> = &'a dyn Fn(&mut [T]);

/// Each sample sorts a fresh copy, whose making is not timed.
fn sorts<T: Pod + PartialEq + Debug>(
    queue: &Queue,
    x: Inputs<T>,
    ours: impl Fn(&mut Buffer<T>) -> offload::Result<()>,
    [std, rayon]: [Sort<'_, T>; 2],
) -> Result<[f64; 3]> {
    let (mut buffer, copy) = (queue.copied(x.view(0)?)?, RefCell::new(x.slice(0).to_vec()));
    ours(&mut buffer)?;
    rayon(&mut copy.borrow_mut());
    ensure!(queue.download(&buffer)? == *copy.borrow(), "the sort is wrong");
    let theirs = |sort: Sort<'_, T>, at| {
        copy.borrow_mut().copy_from_slice(x.slice(at));
        natively(|| sort(&mut copy.borrow_mut()))
    };
    let mut ours = |at| {
        queue.copy(&mut buffer, x.view(at)?).and_then(|()| queue.sync())?;
        timed(|| ours(&mut buffer).and_then(|()| queue.sync()))
    };
    race([&mut ours, &mut |at| theirs(std, at), &mut |at| theirs(rayon, at)])
}

fn sort_u32(queue: &Queue, len: usize) -> Result<[f64; 3]> {
    let x = Inputs::new(queue, len, 1, |rng| rng.u32(..))?;
    sorts(queue, x, |x| queue.sort(x), [&|x| x.sort_unstable(), &|x| x.par_sort_unstable()])
}

fn sort_u64(queue: &Queue, len: usize) -> Result<[f64; 3]> {
    let x = Inputs::new(queue, len, 1, |rng| rng.u64(..))?;
    sorts(queue, x, |x| queue.sort(x), [&|x| x.sort_unstable(), &|x| x.par_sort_unstable()])
}

fn sort_f32(queue: &Queue, len: usize) -> Result<[f64; 3]> {
    let (x, ours) = (Inputs::new(queue, len, 1, signed)?, |x: &mut Buffer<f32>| queue.sort(x));
    sorts(
        queue,
        x,
        ours,
        [&|x| x.sort_unstable_by(f32::total_cmp), &|x| x.par_sort_unstable_by(f32::total_cmp)],
    )
}

pub(crate) fn by_first_descending(one: &[u32; 2], other: &[u32; 2]) -> Ordering {
    other[0].cmp(&one[0])
}

fn sort_by(queue: &Queue, len: usize) -> Result<[f64; 3]> {
    let order = by_first_descending;
    let x = Inputs::new(queue, len, 1, |rng| [rng.u32(..), rng.u32(..)])?;
    sorts(queue, x, |x| queue.sort_by(x, order), [&|x| x.sort_by(order), &|x| x.par_sort_by(order)])
}

/// The others get their pairs side by side, which is what they sort best.
fn sort_pairs(queue: &Queue, len: usize) -> Result<[f64; 3]> {
    let (keys, values) = (
        Inputs::new(queue, len, 1, |rng| rng.u32(..))?,
        Inputs::new(queue, len, 2, |rng| rng.u32(..))?,
    );
    let (mut own_keys, mut own_values) =
        (queue.copied(keys.view(0)?)?, queue.copied(values.view(0)?)?);
    let pairs = RefCell::new(Vec::new());
    let theirs = |sort: fn(&mut [(u32, u32)]), at| {
        let mut pairs = pairs.borrow_mut();
        pairs.clear();
        pairs.extend(keys.slice(at).iter().copied().zip(values.slice(at).iter().copied()));
        natively(|| sort(&mut pairs))
    };
    let rayon = |at| theirs(|pairs| pairs.par_sort_by_key(|pair| pair.0), at);
    rayon(0)?;
    queue.sort_pairs(&mut own_keys, &mut own_values)?;
    let sorted = queue.download(&own_keys)?.into_iter().zip(queue.download(&own_values)?);
    ensure!(sorted.eq(pairs.borrow().iter().copied()), "the sort is wrong");
    let mut ours = |at| {
        queue.copy(&mut own_keys, keys.view(at)?)?;
        queue.copy(&mut own_values, values.view(at)?).and_then(|()| queue.sync())?;
        timed(|| queue.sort_pairs(&mut own_keys, &mut own_values).and_then(|()| queue.sync()))
    };
    race([&mut ours, &mut |at| theirs(|pairs| pairs.sort_by_key(|pair| pair.0), at), &mut |at| {
        rayon(at)
    }])
}
