//! Forces of a short range, by a cell list: each particle meets only those in the 27 cells around it.

use glam::{IVec3, Vec3};
use offload::{Buffer, Queue, Result};
use offload_algorithms::prelude::*;

/// A cube whose opposite faces are joined. It is cut into cells of side 1, which is also the range of a force.
#[derive(Clone, Copy)]
pub(crate) struct Space {
    /// At least 3, so that a cell's neighbours all differ.
    pub(crate) side: i32,
}

impl Space {
    fn number_of(self, cell: IVec3) -> u32 {
        let IVec3 { x, y, z } = cell.rem_euclid(IVec3::splat(self.side));
        ((z * self.side + y) * self.side + x) as u32
    }

    /// The force on a particle from the nearest copy of another. `law` gives the repulsion at a distance.
    pub(crate) fn force(self, on: Vec3, from: Vec3, law: impl Fn(f32) -> f32) -> Vec3 {
        let apart = on - from - self.side as f32 * ((on - from) / self.side as f32).round();
        let distance = apart.length();
        if distance > 0.0 && distance < 1.0 {
            apart * (law(distance) / distance)
        } else {
            Vec3::ZERO
        }
    }

    /// The whole force on each particle.
    pub(crate) fn forces(
        self,
        queue: &Queue,
        positions: &Buffer<Vec3>,
        law: impl Fn(f32) -> f32 + Copy,
    ) -> Result<Buffer<Vec3>> {
        let mut cells =
            queue.iter(positions).map(move |at| self.number_of(at.floor().as_ivec3())).collect()?;
        let mut sorted = queue.copied(positions)?;
        queue.sort_pairs(&mut cells, &mut sorted)?;
        // The particles of cell `c` are now `sorted[starts[c]..starts[c + 1]]`.
        let numbers =
            queue.range(0..self.side.pow(3) as usize + 1).map(|cell| cell as u32).collect()?;
        let starts = queue.lower_bounds(&cells, &numbers)?;

        let gather =
            queue.iter(positions).map_with((&sorted, &starts), move |own, (sorted, starts)| {
                let around = (0..27)
                    .map(|at| own.floor().as_ivec3() + IVec3::new(at % 3, at / 3 % 3, at / 9) - 1);
                let cells = around.map(|cell| self.number_of(cell) as usize);
                let near = cells.flat_map(|cell| &sorted[starts[cell]..starts[cell + 1]]);
                near.map(|&other| self.force(own, other, law)).sum()
            });
        gather.collect()
    }
}
