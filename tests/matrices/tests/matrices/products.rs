use half::{bf16, f16};
use offload::{Buffer, ErrorKind, Queue, Result, Shaped};
use offload_algorithms::prelude::*;

use crate::numbers::{Exact, drawn};

/// Rows, columns and depth.
type Size = [usize; 3];

/// Sizes that leave a part of every tile, strip, panel, chunk and slab.
const SIZES: [Size; 4] = [[2, 37, 41], [29, 35, 19], [40, 3, 64], [130, 16, 70]];

/// A batch of matrices, kept with a margin at the start of each row, so that only some rows are aligned.
struct Stored<T> {
    values: Vec<T>,
    buffer: Shaped<Buffer<T>, 3>,
    is_transposed: bool,
}

impl<T: Exact> Stored<T> {
    fn new(
        queue: &Queue,
        [batch, rows, columns]: Size,
        is_transposed: bool,
        seed: u64,
    ) -> Result<Self> {
        let shape =
            if is_transposed { [batch, columns, rows + 1] } else { [batch, rows, columns + 1] };
        let values = drawn::<T>(shape.iter().product(), seed);
        Ok(Self { buffer: queue.upload(&values)?.into_shaped(shape)?, values, is_transposed })
    }

    fn view(&self) -> Result<Shaped<offload::View<'_, T>, 3>> {
        let [batch, height, width] = self.buffer.shape();
        self.buffer.region([0..batch, 0..height, 1..width])
    }

    fn at(&self, batch: usize, row: usize, column: usize) -> T {
        let [batches, height, width] = self.buffer.shape();
        let (y, x) = if self.is_transposed { (column, row) } else { (row, column) };
        self.values[(batch % batches * height + y) * width + 1 + x]
    }
}

fn check<T: Exact>(
    queue: &Queue,
    size: Size,
    batches: [usize; 2],
    transposes: [bool; 2],
) -> Result<()> {
    let [rows, columns, depth] = size;
    let a = Stored::<T>::new(queue, [batches[0], rows, depth], transposes[0], 1)?;
    let b = Stored::<T>::new(queue, [batches[1], depth, columns], transposes[1], 2)?;
    let batch = if batches[0] == 1 { batches[1] } else { batches[0] };

    // A last column is outside the destination, and must stay as it is.
    let shape = [batch, rows, columns + 1];
    let mut expected =
        Vec::from_iter(drawn::<T>(shape.iter().product(), 3).into_iter().map(T::widen));
    let mut c = queue.upload(&expected)?.into_shaped(shape)?;
    for (line, sums) in expected.chunks_mut(columns + 1).enumerate() {
        let (batch, row) = (line / rows, line % rows);
        for (column, sum) in sums[..columns].iter_mut().enumerate() {
            let term = |sum, k| a.at(batch, row, k).multiply_add(b.at(batch, k, column), sum);
            *sum = (0..depth).fold(bytemuck::Zeroable::zeroed(), term);
        }
    }

    let mut product = queue.matmul(a.view()?, b.view()?);
    if transposes[0] {
        product = product.transpose_left();
    }
    if transposes[1] {
        product = product.transpose_right();
    }
    product.write(c.region_mut([0..batch, 0..rows, 0..columns])?)?;
    let case = format!("{size:?} with batches {batches:?} and transposes {transposes:?}");
    assert!(queue.download_shaped(&c)? == expected, "{case}");
    Ok(())
}

fn check_each_way<T: Exact>(sizes: &[Size]) -> Result<()> {
    let (_, queue) = crate::start();
    let ways = [[false, false], [false, true], [true, false], [true, true]];
    // The checked device takes long for a block, so there each size has one way.
    let step = if queue.device().info().platform == "host" { 1 } else { ways.len() };
    for (index, &size) in sizes.iter().enumerate() {
        for way in (index..index + ways.len()).step_by(step) {
            check::<T>(&queue, size, [1, 1], ways[way % ways.len()])?;
        }
    }
    Ok(())
}

#[test]
fn products_of_singles() -> Result<()> {
    check_each_way::<f32>(&SIZES)
}

#[test]
fn products_of_halves() -> Result<()> {
    check_each_way::<f16>(&SIZES)
}

#[test]
fn an_epilogue_narrows_a_product_of_brain_floats() -> Result<()> {
    let (_, queue) = crate::start();
    let (a, b) = (
        Stored::<bf16>::new(&queue, [1, 20, 40], false, 1)?,
        Stored::new(&queue, [1, 40, 33], false, 2)?,
    );
    let mut c = queue.zeroed(20 * 33)?.into_shaped([20, 33])?;
    queue.matmul(a.view()?, b.view()?).map(|sum, _| bf16::from_f32(sum)).write(&mut c)?;
    let sum = |at: usize| {
        (0..40).map(|k| a.at(0, at / 33, k).to_f32() * b.at(0, k, at % 33).to_f32()).sum()
    };
    assert_eq!(
        queue.download_shaped(&c)?,
        Vec::from_iter((0..20 * 33).map(sum).map(bf16::from_f32))
    );
    Ok(())
}

#[test]
fn products_of_bytes() -> Result<()> {
    check_each_way::<i8>(&SIZES)
}

#[test]
fn products_of_several_patches_and_slabs() -> Result<()> {
    let (device, queue) = crate::start();
    if device.info().platform == "host" {
        check_each_way::<f32>(&[
            [1070, 33, 3],
            [5, 1100, 9],
            [29, 300, 530],
            [77, 290, 530],
            [1, 70, 1100],
            [70, 1, 1100],
            [3, 2, 2100],
            [2, 2100, 5],
            [1, 1, 1],
        ])
    } else {
        check::<f32>(&queue, [129, 131, 5], [1, 1], [false, false])
    }
}

#[test]
fn a_batch_meets_another_or_one_matrix() -> Result<()> {
    let (_, queue) = crate::start();
    [[2, 2], [1, 2], [2, 1]]
        .into_iter()
        .try_for_each(|batches| check::<f32>(&queue, [5, 7, 3], batches, [false, true]))
}

#[test]
fn any_size_may_be_zero() -> Result<()> {
    let (_, queue) = crate::start();
    for (size, batches) in
        [([0, 4, 4], [1, 1]), ([4, 0, 4], [1, 1]), ([4, 4, 0], [1, 1]), ([4, 4, 4], [0, 1])]
    {
        check::<f32>(&queue, size, batches, [false, false])?;
    }
    Ok(())
}

/// TF32 would lose the last bit of each factor.
#[test]
fn singles_keep_all_their_bits() -> Result<()> {
    let (_, queue) = crate::start();
    let nearly_one = 1.0 + f32::EPSILON;
    let a = queue.upload(&[nearly_one, -1.0].repeat(16))?.into_shaped([16, 2])?;
    let b = queue.upload(&[[2.0f32; 32], [2.0; 32]].concat())?.into_shaped([2, 32])?;
    let mut c = queue.zeroed(16 * 32)?.into_shaped([16, 32])?;
    queue.matmul(&a, &b).write(&mut c)?;
    assert_eq!(queue.download_shaped(&c)?, [2.0 * f32::EPSILON; 16 * 32]);
    Ok(())
}

/// One instance serves all that is asked of an epilogue.
#[test]
fn an_epilogue_reads_its_buffers_in_a_graph_and_may_panic() -> Result<()> {
    let (_, queue) = crate::start();
    let a = queue.upload(&[1i8, 2, 3, 4, 5, 6, -1, -2, -3, -4, -5, -6])?.into_shaped([2, 3, 2])?;
    let b = queue.upload(&[1i8, 10, 100, -1])?.into_shaped([2, 2])?;
    let (bias, scale) = (queue.upload(&[0.5f32, 0.25])?, 2.0);
    let mut c = queue.zeroed::<f32>(12)?.into_shaped([2, 3, 2])?;
    let mut record = |bias: offload::View<'_, f32>| {
        let mut recorder = queue.record();
        let product = recorder.matmul(&a, &b).map_with(bias, move |sum, at, bias| {
            scale * sum as f32 + bias[at.column] + (10_000 * at.batch + 1000 * at.row) as f32
        });
        product.add_to(&mut c)?;
        recorder.finish()
    };
    let (graph, too_short) = (record(bias.view())?, record(bias.slice(..1)?)?);
    graph.replay().and(graph.replay())?;
    let once = [
        402.5, 16.25, 1806.5, 1052.25, 3210.5, 2088.25, 9598.5, 9984.25, 10194.5, 10948.25,
        10790.5, 11912.25,
    ];
    assert_eq!(queue.download_shaped(&c)?, once.map(|it| 2.0 * it));

    too_short.replay()?;
    let error = queue.sync().unwrap_err();
    assert!(error.kernel_panic().is_some_and(|it| it.file().ends_with("products.rs")), "{error}");
    Ok(())
}

#[test]
fn shapes_that_do_not_fit_are_errors() -> Result<()> {
    let (_, queue) = crate::start();
    let zeros = |shape: Size| -> Result<_> {
        Ok(queue.zeroed::<f32>(shape.iter().product())?.into_shaped(shape)?)
    };
    for ([a, b, c], start) in [
        (
            [[1, 2, 3], [1, 4, 5], [1, 2, 5]],
            "a 2 by 3 matrix cannot be multiplied by a 4 by 5 matrix",
        ),
        (
            [[2, 2, 3], [3, 3, 5], [3, 2, 5]],
            "a batch of 2 matrices of 2 by 3 cannot be multiplied by a batch of 3",
        ),
        (
            [[1, 2, 3], [1, 3, 5], [1, 5, 2]],
            "the product is a 2 by 5 matrix, and its destination is a 5 by 2",
        ),
        (
            [[1, 2, 3], [1, 3, 5], [0, 2, 5]],
            "the product is a 2 by 5 matrix, and its destination is a batch of 0",
        ),
    ] {
        let error = queue.matmul(&zeros(a)?, &zeros(b)?).write(&mut zeros(c)?).unwrap_err();
        assert!(
            error.kind() == ErrorKind::InvalidArgument && error.to_string().contains(start),
            "{error}"
        );
    }
    Ok(())
}
