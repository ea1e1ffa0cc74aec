//! Optional slices, and structs of slices.

use std::sync::mpsc;

use offload::{
    Arguments, Buffer, Grid, In, Kernel, KernelDescriptor, Named, Out, Queue, Result, Signature,
};
use offload_kernel::signature::RawSlice;
use offload_runtime_tests::parameters::{
    self as kernels, Csr, CsrArguments, Side, SystemArguments,
};

use crate::refusal;

/// A wrapper that is generic over kernels needs only `offload`.
fn run<S: Signature>(
    queue: &Queue,
    kernel: fn() -> KernelDescriptor<S>,
    arguments: impl Arguments<S>,
) -> Result<()> {
    queue.launch(&queue.device().kernel(kernel)?, Grid::new(2, 2), arguments)
}

type Matrix<T> = CsrArguments<Buffer<u32>, Buffer<u16>, T, Buffer<T>>;

/// `[[1, 0, 2], [0, 0, 0], [0, 3, 0]]`.
fn matrix<T: offload::Pod + From<i8>>(queue: &Queue) -> Result<Matrix<T>> {
    Ok(CsrArguments {
        starts: queue.upload(&[0, 2, 2, 3])?,
        columns: queue.upload(&[0, 2, 1])?,
        scale: 1.into(),
        values: queue.upload(&[1, 2, 3].map(T::from))?,
        is_negated: false,
    })
}

#[test]
fn an_optional_slice_is_absent_empty_or_full() -> Result<()> {
    let (_, queue) = crate::start();
    let (x, bias) = (queue.upload(&[1, 2, 3])?, queue.upload(&[10, 20, 30, 40])?);
    let (mut out, mut len) = (queue.zeroed(3)?, queue.zeroed(1)?);
    run(&queue, kernels::biased, (&x, None, &mut out, Some(&mut len)))?;
    assert_eq!(
        (queue.download(&out)?, queue.download(&len)?),
        (vec![-1, -2, -3], vec![usize::MAX])
    );
    run(&queue, kernels::biased, (&x, Some(&bias), &mut out, None))?;
    assert_eq!(queue.download(&out)?, [11, 22, 33]);
    run(
        &queue,
        kernels::biased,
        (&x, &Some(bias.slice(1..)?), &mut out, &mut Some(len.view_mut())),
    )?;
    assert_eq!((queue.download(&out)?, queue.download(&len)?), (vec![21, 32, 43], vec![3]));
    run(
        &queue,
        kernels::biased,
        (&x, &Some(bias.slice(..0)?), out.slice_mut(..0)?, Some(&mut len)),
    )?;
    assert_eq!(queue.download(&len)?, [0]);
    Ok(())
}

#[test]
fn a_struct_owns_or_borrows_its_buffers() -> Result<()> {
    let (device, queue) = crate::start();
    type Multiply = (In<i64>, Out<i64>, Named<Csr<'static, i8>>);
    let kernel: Kernel<Multiply> = device.kernel(kernels::multiply_i8)?;
    let (owned, x, mut y) = (matrix(&queue)?, queue.upload(&[1, 10, 100])?, queue.zeroed(3)?);
    queue.launch(&kernel, Grid::cover(3), (&x, &mut y, &owned))?;
    assert_eq!(queue.download(&y)?, [201, 0, 30]);

    let (starts, columns, values) = (owned.starts.slice(1..)?, &owned.columns, &owned.values);
    let lower = CsrArguments { starts, columns, scale: 2, values, is_negated: true };
    queue.launch(&kernel, Grid::cover(2), (&x, y.slice_mut(..2)?, &lower))?;
    assert_eq!(queue.download(&y)?, [0, -60, 30]);
    Ok(())
}

#[test]
fn structs_nest_and_each_of_their_buffers_is_ordered() -> Result<()> {
    let (device, queue) = crate::start();
    let (mut matrix, other) = (matrix(&queue)?, device.queue()?);
    let (kernel, x) = (device.kernel(kernels::solve)?, queue.upload(&[1, 10, 100])?);
    let (y, mut offsets) = (queue.zeroed(6)?.into_shaped([3, 2])?, queue.zeroed(3)?);

    let (release, released) = mpsc::channel::<()>();
    other.call(move || _ = released.recv())?;
    other.fill(&mut matrix.values, 1)?;
    other.fill(&mut offsets, 5000)?;
    let mut system =
        SystemArguments { matrix: &matrix, x, offsets: Some(offsets), y, side: Side::Low };
    queue.launch(&kernel, Grid::cover(3), (2, &mut system, 3))?;
    drop(release);
    assert_eq!(other.download_shaped(&system.y)?, [5107, 0, 5006, 0, 5016, 0]);

    system.offsets = None;
    queue.launch(&kernel, Grid::cover(3), (0, &mut system, 0))?;
    assert_eq!(other.download_shaped(&system.y)?, [98, 0, -3, 0, 7, 0]);
    Ok(())
}

#[test]
fn a_graph_changes_the_values_of_a_struct_and_not_its_buffers() -> Result<()> {
    let (device, queue) = crate::start();
    let (x, mut y, mut recorder) = (queue.upload(&[1, 10, 100])?, queue.zeroed(3)?, queue.record());
    let kernel = device.kernel(kernels::multiply_i8)?;
    let mut node = recorder.launch(&kernel, Grid::cover(3), (&x, &mut y, &matrix(&queue)?))?;
    let mut graph = recorder.finish()?;
    graph.update(&mut node, |(_, _, matrix)| matrix.scale = 3)?;
    let forged = graph.update(&mut node, |(_, _, matrix)| matrix.values = RawSlice::new(256, 3));
    assert_eq!(refusal(forged), "argument 2 is a buffer, which cannot be changed");
    graph.replay()?;
    assert_eq!(queue.download(&y)?, [603, 0, 90]);
    Ok(())
}

#[test]
fn fields_that_the_two_builds_order_differently_are_refused() {
    let error = crate::start().0.kernel(kernels::swapped).unwrap_err();
    assert!(
        error.to_string().contains("`range.high` on the host and `range.low` on the device"),
        "{error}"
    );
}
