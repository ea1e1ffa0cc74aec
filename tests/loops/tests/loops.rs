//! Each random kernel gives what native Rust does, with slices that are just long enough. With one that is
//! just too short, it has the panic that its thread has natively.

use std::panic::{self, AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use offload::{Device, Grid, Queue};
use offload_kernel::Slot;
use offload_loop_tests::native::{FUEL, HIGHEST};
use offload_loop_tests::{CASES, Case, Memory, Numbers, ROW};
use offload_stand_in::Driver;

offload_test_support::again_on_other_devices!();

#[test]
#[ignore = "slow; run by `cargo xtask vendor-checks`"]
fn again_as_ptx() {
    Driver::run_again_on(&[Driver::CUDA_13, Driver::CUDA_CHECKED]);
}

const BLOCKS: usize = 2;
const THREADS: usize = 64;
const LONGEST: usize = 1 << 13;
const DRAWS: usize = 12;

/// Numbers to add to a loop's bounds, which take it near the end of each type.
const BASES: [i64; 8] = [0, -3, 240, 0x7ff0, 0x7fff_fff0, 0xffff_fff0, 1 << 40, i64::MAX - 15];

struct Inputs {
    words: Vec<u32>,
    bytes: Vec<u8>,
    fours: Vec<[u32; 4]>,
}

/// The output and each thread's panic. It is `None` if a loop goes on for too long.
fn run_natively(
    case: &Case,
    numbers: Numbers,
    inputs: &Inputs,
    lens: [usize; 3],
) -> Option<(Vec<u32>, Vec<Option<String>>)> {
    let mut out = vec![0; ROW * BLOCKS * THREADS];
    let (words, bytes, fours) =
        (&inputs.words[..lens[0]], &inputs.bytes[..lens[1]], &inputs.fours[..lens[2]]);
    let memory = Memory { words, bytes, fours, out: Slot::from_mut_slice(&mut out) };
    let run = |i: usize| {
        FUEL.set(1000);
        let payload = catch_unwind(AssertUnwindSafe(|| {
            (case.body)(i / THREADS, i % THREADS, numbers, memory)
        }))
        .err();
        let message = payload.map(|payload| {
            payload.downcast::<String>().map_or_else(|_| String::new(), |text| *text)
        });
        message
            .as_ref()
            .is_none_or(|text| text.starts_with("index out of bounds"))
            .then_some(message)
    };
    let panics = (0..BLOCKS * THREADS).map(run).collect::<Option<_>>()?;
    Some((out, panics))
}

/// The output, or the thread that panicked and its message.
fn run(
    queue: &Queue,
    case: &Case,
    numbers: Numbers,
    inputs: &Inputs,
    lens: [usize; 3],
) -> offload::Result<Result<Vec<u32>, (usize, String)>> {
    let kernel = queue.device().kernel(case.kernel)?;
    let (words, bytes) = (queue.upload(&inputs.words)?, queue.upload(&inputs.bytes)?);
    let (fours, mut out) =
        (queue.upload(&inputs.fours)?, queue.zeroed(1 + ROW * BLOCKS * THREADS)?);
    // The output is aligned only as its type must be, in every other launch.
    let skipped = lens[0] % 2;
    let (width, grid) = match (case.kernel)().block() {
        Some([8, ..]) => (8, Grid::new(BLOCKS, (8, 8))),
        _ => (THREADS, Grid::new(BLOCKS, THREADS)),
    };
    let arguments = (
        numbers,
        words.slice(..lens[0])?,
        bytes.slice(..lens[1])?,
        fours.slice(..lens[2])?,
        out.slice_mut(skipped..)?,
    );
    queue.launch(&kernel, grid, arguments)?;
    if let Err(error) = queue.sync() {
        let Some(panic) = error.kernel_panic() else { return Err(error) };
        let [x, y, _] = panic.thread();
        assert!(x < width && y * width < THREADS, "there is no thread {:?}", panic.thread());
        return Ok(Err((panic.block()[0] * THREADS + y * width + x, panic.message().into())));
    }
    Ok(Ok(queue.download(&out)?[skipped..][..ROW * BLOCKS * THREADS].into()))
}

#[test]
fn loops_match_native_rust() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let text = panic.payload_as_str().unwrap_or_default();
        if !text.starts_with("index out of bounds") && text != "out of fuel" {
            usual(panic);
        }
    }));
    let (queue, mut rng) = (Device::best().unwrap().queue().unwrap(), Rng::with_seed(0));
    let inputs = Inputs {
        words: (0..LONGEST).map(|_| rng.u32(..)).collect(),
        bytes: (0..LONGEST).map(|_| rng.u8(..)).collect(),
        fours: (0..LONGEST).map(|_| [(); 4].map(|()| rng.u32(..))).collect(),
    };
    let (mut faults, mut ended, mut panicked) = (Vec::new(), 0, 0);
    for case in CASES {
        let mut rng = Rng::with_seed(case.seed);
        for _ in 0..DRAWS {
            let mut numbers =
                [(); 6].map(|()| if rng.u32(..12) == 0 { rng.i64(-3..0) } else { rng.i64(0..20) });
            (numbers[4], numbers[5]) = (BASES[rng.usize(..BASES.len())], rng.i64(1..6));
            HIGHEST.set([0; 3]);
            if run_natively(case, numbers, &inputs, [LONGEST; 3]).is_none() {
                continue;
            }
            let enough = HIGHEST.get().map(|highest| highest.saturating_add(1).min(LONGEST));
            let mut short = enough;
            short[[0, 0, 0, 1, 2][rng.usize(..5)]] -= 1;
            for lens in [enough, short] {
                let Some((want, panics)) = run_natively(case, numbers, &inputs, lens) else {
                    continue;
                };
                let fault = match (
                    run(&queue, case, numbers, &inputs, lens).unwrap(),
                    panics.iter().flatten().next(),
                ) {
                    (Ok(out), None) => {
                        ended += 1;
                        out.iter()
                            .zip(&want)
                            .position(|(got, want)| got != want)
                            .map(|at| format!("out[{at}] is wrong"))
                    }
                    (Ok(_), Some(message)) => Some(format!("it lacks the panic `{message}`")),
                    (Err((i, message)), _) => {
                        panicked += 1;
                        (panics[i].as_ref() != Some(&message))
                            .then(|| format!("thread {i} has `{message}`, not {:?}", panics[i]))
                    }
                };
                faults.extend(
                    fault.map(|it| {
                        format!("seed {} with {numbers:?} and {lens:?}: {it}", case.seed)
                    }),
                );
            }
        }
    }
    println!("{ended} launches ended, and {panicked} panicked");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(ended > 0 && panicked > 0, "no seed tries both sides of an edge");
}
