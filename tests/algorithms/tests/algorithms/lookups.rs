//! Gathers, scatters and searches.

use offload::Result;
use offload_algorithms::prelude::*;

use crate::{assert_same, draw, lengths, queue};

#[test]
fn a_scatter_undoes_a_gather() -> Result<()> {
    let queue = queue();
    for (len, mut rng) in lengths(&queue) {
        let (values, mut indices) =
            (draw(len, &mut rng, |it| it.f64()), Vec::from_iter(0..len as u32));
        rng.shuffle(&mut indices);
        let (there, mut back) = (queue.upload(&indices)?, queue.zeroed(len)?);
        let gathered = queue.gather(&queue.upload(&values)?, &there)?;
        assert_same(
            &queue,
            &gathered,
            &Vec::from_iter(indices.iter().map(|&at| values[at as usize])),
        );
        queue.scatter(&mut back, &gathered, &there)?;
        assert_same(&queue, &back, &values);
    }
    Ok(())
}

#[test]
fn searches_find_both_ends_of_a_run() -> Result<()> {
    let queue = queue();
    for (len, mut rng) in lengths(&queue) {
        let [mut sorted, wanted] =
            [len, 300].map(|len| draw(len, &mut rng, |it| it.i8(..) as f32 / it.i8(-2..3) as f32));
        sorted.sort_by(f32::total_cmp);
        let bounds = |is_before: fn(_) -> bool| {
            Vec::from_iter(
                wanted.iter().map(|key| sorted.partition_point(|it| is_before(it.total_cmp(key)))),
            )
        };
        let (sorted_there, wanted_there) = (queue.upload(&sorted)?, queue.upload(&wanted)?);
        assert_same(
            &queue,
            &queue.lower_bounds(&sorted_there, &wanted_there)?,
            &bounds(std::cmp::Ordering::is_lt),
        );
        assert_same(
            &queue,
            &queue.upper_bounds(&sorted_there, &wanted_there)?,
            &bounds(std::cmp::Ordering::is_le),
        );
    }
    Ok(())
}
