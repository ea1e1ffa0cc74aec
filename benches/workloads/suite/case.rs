//! A launch as data, so that it can be repeated on another device or by an OpenCL program.

use std::path::Path;
use std::{env, fs};

use bytemuck::Pod;
use offload::{Buffer, Device, Queue};

use crate::workloads::data::check;
use crate::workloads::{Failure, Prepared};

/// Names a folder that gets a file for each case, in the form that `peers/replay.c` describes.
const EXPORT: &str = "BENCH_CASES";

/// How far a float may be from the host's, beside its own size and beside the largest one's.
const TOLERANCES: [f64; 2] = [1e-3, 1e-5];

/// [Prepares](Case::prepare) a kernel on a queue, with so many blocks and threads. Each argument is a
/// [`Value`] or an [`Input`]. The last, after the arrow, is the output's first contents.
macro_rules! case {
    ($queue:ident, $kernel:ident, $blocks:expr, $threads:expr; $($name:ident = $argument:expr),* => $output:expr) => {{
        let (blocks, threads, $($name),*) = ($blocks, $threads, $($argument),*);
        let case = $crate::workloads::suite::case::Case {
            name: stringify!($kernel),
            shape: [blocks, threads],
            arguments: &[$($name.as_argument()),*],
            output: &$output,
        };
        case.prepare($queue, |queue| {
            let (kernel, grid) = (queue.device().kernel(kernels::$kernel)?, offload::Grid::new(blocks, threads));
            $(let $name = $name.on(queue)?;)*
            Ok(Box::new(move |queue, output| queue.launch(&kernel, grid, ($($name.passed(),)* output))))
        })
    }};
}
pub(super) use case;

type Launch<T> = Box<dyn Fn(&Queue, &mut Buffer<T>) -> offload::Result<()>>;

pub(super) struct Case<'a, T> {
    pub(super) name: &'static str,
    /// The blocks, and the threads of each.
    pub(super) shape: [(usize, usize); 2],
    pub(super) arguments: &'a [Argument<'a>],
    pub(super) output: &'a [T],
}

impl<T: Element> Case<'_, T> {
    /// Launches on `queue` and on the host, and compares the two. `start` uploads the inputs.
    pub(super) fn prepare(
        &self,
        queue: &Queue,
        start: impl Fn(&Queue) -> offload::Result<Launch<T>>,
    ) -> Prepared {
        let run = |queue: &Queue| {
            let (launch, mut output) = (start(queue)?, queue.upload(self.output)?);
            launch(queue, &mut output)?;
            Ok::<_, Failure>((queue.download(&output)?, launch, output))
        };
        let (want, ..) = run(&Device::host()?.queue()?)?;
        let (got, launch, mut output) = run(queue)?;
        let [got_numbers, numbers] =
            [&got, &want].map(|all| bytemuck::cast_slice::<_, T::Number>(all));
        let largest = numbers.iter().fold(0.0, |largest, &number| number.into().abs().max(largest));
        let [own, shared] = if T::FLOAT_BYTES == 0 { [0.0; 2] } else { TOLERANCES };
        check(got_numbers, |i| {
            (numbers[i].into(), own * numbers[i].into().abs() + shared * largest)
        })?;
        if let Some(folder) = env::var_os(EXPORT) {
            self.export(&Path::new(&folder).join(self.name), &want, [own, shared * largest])?;
        }
        Ok(Box::new(move |queue| launch(queue, &mut output)))
    }

    fn export(&self, path: &Path, want: &[T], tolerances: [f64; 2]) -> Result<(), Failure> {
        let [(blocks_x, blocks_y), (threads_x, threads_y)] = self.shape;
        let head = [blocks_x, blocks_y, threads_x, threads_y, self.arguments.len(), T::FLOAT_BYTES];
        let mut file = [bytemuck::bytes_of(&head), bytemuck::bytes_of(&tolerances)].concat();
        let outputs = [Argument::slice(self.output), Argument::slice(want)];
        for Argument { len, bytes } in self.arguments.iter().chain(&outputs) {
            file.extend_from_slice(bytemuck::bytes_of(&[*len, bytes.len()]));
            file.extend_from_slice(bytes);
        }
        Ok(fs::write(path, file)?)
    }
}

/// What an output is made of.
pub(super) trait Element: Pod {
    type Number: Pod + Into<f64>;
    /// The size of a number if it is a float, and else 0.
    const FLOAT_BYTES: usize;
}

macro_rules! elements {
    ($($number:ty: $float_bytes:literal),*) => {$(
        impl Element for $number {
            type Number = Self;
            const FLOAT_BYTES: usize = $float_bytes;
        }
    )*};
}
elements!(u8: 0, i32: 0, u32: 0, f32: 4, f64: 8);

impl<T: Element, const N: usize> Element for [T; N] {
    type Number = T::Number;
    const FLOAT_BYTES: usize = T::FLOAT_BYTES;
}

pub(super) struct Argument<'a> {
    /// The elements of a slice, or 0 for a value.
    len: usize,
    bytes: &'a [u8],
}

impl<'a> Argument<'a> {
    fn slice<T: Pod>(elements: &'a [T]) -> Self {
        Self { len: elements.len(), bytes: bytemuck::cast_slice(elements) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Value<T>(pub(super) T);

impl<T: Pod> Value<T> {
    pub(super) fn as_argument(&self) -> Argument<'_> {
        Argument { len: 0, bytes: bytemuck::bytes_of(&self.0) }
    }

    pub(super) fn on(self, _: &Queue) -> offload::Result<Self> {
        Ok(self)
    }

    pub(super) fn passed(self) -> T {
        self.0
    }
}

/// A vector, and then its copy on a device.
pub(super) struct Input<T>(pub(super) T);

impl<T: Pod> Input<Vec<T>> {
    pub(super) fn as_argument(&self) -> Argument<'_> {
        Argument::slice(&self.0)
    }

    pub(super) fn on(&self, queue: &Queue) -> offload::Result<Input<Buffer<T>>> {
        queue.upload(&self.0).map(Input)
    }
}

impl<T: Pod> Input<Buffer<T>> {
    pub(super) fn passed(&self) -> &Buffer<T> {
        &self.0
    }
}
