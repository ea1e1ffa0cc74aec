use std::panic::{self, AssertUnwindSafe, catch_unwind};
use std::sync::Once;
use std::task::{Context, Waker};

use fastrand::Rng;
use offload::{Device, Grid};
use offload_kernel::Slot;
use offload_language_tests::random::{CASES, Case, Memory, Pair, Place, Twin, Word};
use offload_test_support::refuses_recursion;

const BLOCKS: usize = 7;

type Shape = (usize, usize, usize);

/// What a kernel that declares no block is launched with.
const SHAPES: [Shape; 5] = [(64, 1, 1), (50, 2, 1), (8, 8, 1), (3, 5, 3), (1, 1, 1)];

/// The contents of a kernel's [`Memory`].
#[derive(Clone)]
struct Contents {
    input: Vec<u32>,
    order: Vec<u32>,
    output: Vec<u32>,
    cells: Vec<u32>,
    smalls: Vec<u8>,
    longs: Vec<u64>,
    reals: Vec<f32>,
    pairs: Vec<Pair>,
    totals: Vec<u32>,
}

/// A thread's block, its place in that, and its message.
type Panic = (usize, [usize; 3], String);

/// What a launch leaves, or the panics that it may report.
type Outcome = Result<Contents, Vec<Panic>>;

impl Contents {
    fn draw(rng: &mut Rng, threads: usize) -> Self {
        fn some<T: Word>(rng: &mut Rng, count: usize) -> Vec<T> {
            (0..count).map(|_| T::from_word(rng.u32(..) >> rng.u32(..32))).collect()
        }
        let mut order = Vec::from_iter(0..threads as u32);
        rng.shuffle(&mut order);
        Self {
            input: some(rng, threads),
            order,
            output: vec![0; 4 * threads],
            cells: some(rng, 4 * threads),
            smalls: some(rng, 4 * threads),
            longs: some(rng, 4 * threads),
            reals: some(rng, 4 * threads),
            pairs: some(rng, 4 * threads),
            totals: some(rng, 16),
        }
    }

    /// The first element that differs, by name.
    fn difference(&self, other: &Self) -> Option<String> {
        fn find<T: Word>(name: &str, one: &[T], other: &[T]) -> Option<String> {
            let at = one.iter().zip(other).position(|(one, other)| one.word() != other.word())?;
            Some(format!("{name}[{at}] is {:#x}, not {:#x}", one[at].word(), other[at].word()))
        }
        find("output", &self.output, &other.output)
            .or_else(|| find("cells", &self.cells, &other.cells))
            .or_else(|| find("smalls", &self.smalls, &other.smalls))
            .or_else(|| find("longs", &self.longs, &other.longs))
            .or_else(|| find("reals", &self.reals, &other.reals))
            .or_else(|| find("pairs", &self.pairs, &other.pairs))
            .or_else(|| find("totals", &self.totals, &other.totals))
    }
}

/// Keeps the twins' own panics, of which there are thousands, out of a failed test's output.
fn silence_twins() {
    static SILENCED: Once = Once::new();
    SILENCED.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !panic.payload_as_str().is_some_and(|text| text.ends_with("with overflow")) {
                usual(panic);
            }
        }));
    });
}

/// Runs the threads of each block in turn, from barrier to barrier.
fn run_twin(twin: Twin, (x, y, z): Shape, mut contents: Contents) -> Outcome {
    silence_twins();
    let memory = Memory {
        input: &contents.input,
        order: &contents.order,
        output: Slot::from_mut_slice(&mut contents.output),
        cells: Slot::from_mut_slice(&mut contents.cells),
        smalls: Slot::from_mut_slice(&mut contents.smalls),
        longs: Slot::from_mut_slice(&mut contents.longs),
        reals: Slot::from_mut_slice(&mut contents.reals),
        pairs: Slot::from_mut_slice(&mut contents.pairs),
        totals: Slot::from_mut_slice(&mut contents.totals),
    };
    let mut panics = Vec::new();
    for block in 0..BLOCKS {
        let shared = std::array::from_fn(|_| std::array::from_fn(|_| Slot::new(0)));
        let indices = (0..x * y * z).map(|t| [t % x, t / x % y, t / x / y]);
        let start = |index| (index, twin(Place::new(index, [x, y, z], block), memory, &shared));
        let mut threads: Vec<_> = indices.map(start).collect();
        while !threads.is_empty() {
            threads.retain_mut(|(index, thread)| {
                let step = || thread.as_mut().poll(&mut Context::from_waker(Waker::noop()));
                catch_unwind(AssertUnwindSafe(step)).map_or_else(
                    |payload| {
                        let message = payload.downcast_ref::<&str>().expect("it is an overflow");
                        panics.push((block, *index, message.to_string()));
                        false
                    },
                    |poll| poll.is_pending(),
                )
            });
        }
    }
    if panics.is_empty() { Ok(contents) } else { Err(panics) }
}

fn run(device: &Device, case: &Case, shape: Shape, start: &Contents) -> offload::Result<Outcome> {
    let (queue, kernel) = (device.queue()?, device.kernel(case.kernel)?);
    let (input, order) = (queue.upload(&start.input)?, queue.upload(&start.order)?);
    let (mut output, mut cells) = (queue.upload(&start.output)?, queue.upload(&start.cells)?);
    let (mut smalls, mut longs) = (queue.upload(&start.smalls)?, queue.upload(&start.longs)?);
    let (mut reals, mut pairs) = (queue.upload(&start.reals)?, queue.upload(&start.pairs)?);
    let mut totals = queue.upload(&start.totals)?;
    let arguments = (
        &input,
        &order,
        &mut output,
        &mut cells,
        &mut smalls,
        &mut longs,
        &mut reals,
        &mut pairs,
        &mut totals,
    );
    queue.launch(&kernel, Grid::new(BLOCKS, shape), arguments)?;
    if let Err(error) = queue.sync() {
        let Some(panic) = error.kernel_panic() else { return Err(error) };
        return Ok(Err(vec![(panic.block()[0], panic.thread(), panic.message().into())]));
    }
    Ok(Ok(Contents {
        input: queue.download(&input)?,
        order: queue.download(&order)?,
        output: queue.download(&output)?,
        cells: queue.download(&cells)?,
        smalls: queue.download(&smalls)?,
        longs: queue.download(&longs)?,
        reals: queue.download(&reals)?,
        pairs: queue.download(&pairs)?,
        totals: queue.download(&totals)?,
    }))
}

/// Compares the best device with a `reference`, for each kernel that it has an answer for.
fn compare(reference: impl Fn(&Case, Shape, &Contents) -> Option<Outcome>) {
    let (device, mut faults) = (Device::best().unwrap(), Vec::new());
    let recurses = |case: &Case| {
        device.kernel(case.kernel).is_err_and(|error| refuses_recursion(&device, &error))
    };
    let cases = Vec::from_iter(CASES.iter().filter(|case| !recurses(case)));
    println!("{} of {} kernels can run on {}", cases.len(), CASES.len(), device.info());
    assert!(2 * cases.len() >= CASES.len());
    for case in cases {
        for &shape in if case.block.is_some() { case.block.as_slice() } else { &SHAPES } {
            // A kernel's data does not depend on which others were drawn.
            let mut rng = Rng::with_seed(case.seed);
            let start = Contents::draw(&mut rng, BLOCKS * shape.0 * shape.1 * shape.2);
            let Some(expected) = reference(case, shape, &start) else { continue };
            let fault = match (run(&device, case, shape, &start), expected) {
                (Ok(Ok(found)), Ok(expected)) => found.difference(&expected),
                (Ok(Err(found)), Err(possible)) if possible.contains(&found[0]) => None,
                (Ok(Err(found)), _) => Some(format!("it has the panic {:?}", found[0])),
                (Ok(Ok(_)), Err(possible)) => Some(format!("it lacks the panic {:?}", possible[0])),
                (Err(error), _) => Some(error.to_string()),
            };
            faults
                .extend(fault.map(|it| format!("seed {} in blocks of {shape:?}: {it}", case.seed)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn random_kernels_match_their_twins() {
    compare(|case, shape, start| Some(run_twin(case.twin?, shape, start.clone())));
}

/// The checked device tells of one panic, and not of all that may come first.
#[test]
fn random_kernels_match_the_checked_device() {
    let checked = Device::checked(Device::best().unwrap().info().lanes).unwrap();
    compare(|case, shape, start| {
        let outcome = run(&checked, case, shape, start);
        let outcome = outcome.unwrap_or_else(|error| panic!("seed {}: {error}", case.seed));
        match (outcome, case.twin) {
            (Err(found), Some(twin)) => {
                let possible = run_twin(twin, shape, start.clone()).err().unwrap_or_default();
                assert!(possible.contains(&found[0]), "seed {}: {found:?}", case.seed);
                None
            }
            (outcome, _) => Some(outcome),
        }
    });
}
