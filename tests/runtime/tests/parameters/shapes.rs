//! Two and three dimensions, against `ndarray`.

use std::ops::Range;

use fastrand::Rng;
use ndarray::{Array, Array3, Axis, Slice, s};
use offload::{Grid, Result};
use offload_runtime_tests::parameters::{self as kernels, PICKING_LINE};

use crate::refusal;

fn counting(shape: [usize; 3]) -> Array3<u32> {
    Array::from_iter(1..=shape.iter().product::<usize>() as u32)
        .into_shape_with_order(shape)
        .unwrap()
}

#[test]
fn a_kernel_sees_only_its_region() -> Result<()> {
    let (device, queue) = crate::start();
    let image = Array::from_shape_fn((11, 23), |(y, x)| (100 * y + x) as u16);
    let mut expected = Array::from_elem((25, 12), 7);
    let (from, mut to) = (queue.upload_array(&image)?, queue.upload_array(&expected)?);
    let arguments = (from.region([1..10, 2..21])?, to.region_mut([3..22, 1..10])?);
    queue.launch(&device.kernel(kernels::transpose)?, Grid::cover((19, 9)), arguments)?;
    expected.slice_mut(s![3..22, 1..10]).assign(&image.slice(s![1..10, 2..21]).t());
    assert_eq!(queue.download_array(&to)?, expected);
    Ok(())
}

#[test]
fn a_volume_is_indexed_by_plane_row_and_column() -> Result<()> {
    let (device, queue) = crate::start();
    let (kernel, volume) = (device.kernel(kernels::pair_planes)?, counting([5, 6, 41]));
    let (from, mut to) =
        (queue.upload_array(&volume)?, queue.zeroed(4 * 3 * 37)?.into_shaped([4, 3, 37])?);
    queue.launch(&kernel, Grid::cover((37, 3, 4)), (from.region([0..5, 2..5, 3..40])?, &mut to))?;
    let part = volume.slice(s![.., 2..5, 3..40]);
    assert_eq!(
        queue.download_array(&to)?,
        &part.slice(s![..4, .., ..]) + &part.slice(s![1.., .., ..])
    );
    Ok(())
}

#[test]
fn each_index_is_checked_against_its_own_dimension() -> Result<()> {
    let (device, queue) = crate::start();
    let (kernel, volume) =
        (device.kernel(kernels::pick)?, queue.upload_array(&counting([4, 5, 6]))?);
    let mut picked = queue.zeroed(1)?;
    let (whole, flat) = ([0..2, 0..3, 0..4], [0..2, 0..3, 4..4]);
    for (region, at, len, index) in [
        (&whole, [2, 0, 0], 2, 2),
        (&whole, [0, 3, 0], 3, 3),
        (&whole, [0, 0, 4], 4, 4),
        (&whole, [1, usize::MAX, 9], 3, usize::MAX),
        (&flat, [1, 2, 0], 0, 0),
    ] {
        queue.launch(
            &kernel,
            Grid::new(1, 1),
            (volume.region(region.clone())?, at, &mut picked),
        )?;
        let error = queue.sync().unwrap_err();
        let panic = error.kernel_panic().expect("a panic");
        assert_eq!(
            panic.message(),
            format!("index out of bounds: the len is {len} but the index is {index}")
        );
        assert!(
            panic.file().ends_with("src/parameters.rs") && panic.line() == PICKING_LINE,
            "{error}"
        );
    }
    queue.launch(&kernel, Grid::new(1, 1), (&volume, [3, 4, 5], &mut picked))?;
    assert_eq!(queue.download(&picked)?, [120]);
    Ok(())
}

#[test]
fn copies_of_any_regions_match_ndarray() -> Result<()> {
    let ((_, queue), mut rng) = (crate::start(), Rng::with_seed(1));
    for _ in 0..300 {
        let shape = [(); 3].map(|()| rng.usize(0..12).div_ceil(3));
        // Half of the dimensions are whole, so that rows and planes often follow on.
        let [(to_shape, to_ranges), (from_shape, from_ranges)] = [(); 2].map(|()| {
            let ranges = shape.map(|size| {
                let start = rng.usize(0..2) * rng.usize(1..3);
                start..start + size
            });
            (ranges.each_ref().map(|range| range.end + range.start % 2), ranges)
        });
        let (source, mut expected) = (counting(from_shape), counting(to_shape) * 1000);
        let (from, mut to) = (queue.upload_array(&source)?, queue.upload_array(&expected)?);
        let part = source.slice_each_axis(|it| Slice::from(from_ranges[it.axis.0].clone()));
        expected.slice_each_axis_mut(|it| Slice::from(to_ranges[it.axis.0].clone())).assign(&part);

        let (region, place) =
            (from.region(from_ranges.clone())?, to.region_mut(to_ranges.clone())?);
        assert_eq!(queue.download_array(region)?, part);
        if rng.bool() {
            queue.copy_shaped(place, region)?;
        } else {
            queue.upload_into_shaped(place, &Vec::from_iter(part.iter().copied()))?;
        }
        assert_eq!(
            queue.download_array(&to)?,
            expected,
            "{from_ranges:?} of {from_shape:?} to {to_ranges:?}"
        );
    }
    Ok(())
}

#[test]
fn the_faces_of_a_volume_are_copied_within_it_and_filled() -> Result<()> {
    let ((_, queue), mut expected) = (crate::start(), counting([4, 5, 6]));
    let mut volume = queue.upload_array(&expected)?;
    for (axis, size) in [4, 5, 6].into_iter().enumerate() {
        let face = |at: usize| {
            let mut ranges = [0..4, 0..5, 0..6];
            ranges[axis] = at..at + 1;
            ranges
        };
        queue.copy_within_shaped(&mut volume, face(size - 2), [0; 3])?;
        queue.fill_shaped(volume.region_mut(face(size - 1))?, 1000 + axis as u32)?;
        let inner = expected.index_axis(Axis(axis), size - 2).to_owned();
        expected.index_axis_mut(Axis(axis), 0).assign(&inner);
        expected.index_axis_mut(Axis(axis), size - 1).fill(1000 + axis as u32);
    }
    let overlap = refusal(queue.copy_within_shaped(&mut volume, [0..2, 0..2, 0..2], [1; 3]));
    assert_eq!(overlap, "the regions [0..2, 0..2, 0..2] and [1..3, 1..3, 1..3] overlap");
    refusal(queue.copy_within_shaped(&mut volume, [0..1, 0..1, 0..2], [3, 4, usize::MAX]));
    assert_eq!(queue.download_array(&volume)?, expected);
    Ok(())
}

#[test]
fn an_array_may_have_any_strides() -> Result<()> {
    let ((_, queue), volume) = (crate::start(), counting([3, 4, 5]));
    let view = volume.slice(s![..;-1, 1, ..;2]).reversed_axes();
    assert_eq!(queue.download_array(&queue.upload_array(view)?)?, view);
    Ok(())
}

#[test]
fn a_wrong_shape_is_an_error_and_the_buffer_is_kept() -> Result<()> {
    let (_, queue) = crate::start();
    let refused = queue.upload(&[1u8, 2, 3, 4])?.into_shaped([3, 2]).unwrap_err();
    assert_eq!(refused.to_string(), "4 elements cannot have the shape [3, 2]");
    let buffer = refused.into_buffer();
    // The product of these is 4, if it wraps.
    refusal(buffer.view().shaped([(1 << 62) + 1, 4]));
    assert_eq!(buffer.slice(..0)?.shaped([usize::MAX, usize::MAX, 0])?.len(), 0);

    let (mut square, mut row) =
        (buffer.into_shaped([2, 2])?, queue.zeroed(4)?.into_shaped([1, 4])?);
    assert_eq!(
        refusal(square.region([0..2, 1..3])),
        "the region [0..2, 1..3] is not within the shape [2, 2]"
    );
    refusal(square.region([Range { start: 2, end: 1 }, 0..1]));
    assert_eq!(
        refusal(queue.copy_shaped(&mut row, &square)),
        "cannot copy the shape [2, 2] to a place for [1, 4]"
    );
    refusal(queue.upload_into_shaped(square.region_mut([0..2, 0..1])?, &[9]));
    assert_eq!(queue.download(square.flat())?, [1, 2, 3, 4]);
    Ok(())
}

#[test]
fn a_graph_cannot_change_a_shape() -> Result<()> {
    let (device, queue) = crate::start();
    let (volume, mut picked) = (queue.upload_array(&counting([2, 2, 2]))?, queue.zeroed(1)?);
    let (kernel, mut recorder) = (device.kernel(kernels::pick)?, queue.record());
    let mut node = recorder.launch(&kernel, Grid::new(1, 1), (&volume, [0; 3], &mut picked))?;
    let mut graph = recorder.finish()?;
    refusal(graph.update(&mut node, |(volume, ..)| volume.layout.shape[0] = 9));
    graph.update(&mut node, |(_, at, _)| *at = [1, 0, 1])?;
    graph.replay()?;
    assert_eq!(queue.download(&picked)?, [6]);
    Ok(())
}
