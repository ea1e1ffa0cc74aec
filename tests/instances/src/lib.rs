//! A library of generic kernels, with host code that is generic too.
//!
//! ```
//! offload::kernels!();
//! let queue = offload::Device::best()?.queue()?;
//! assert_eq!(offload_instance_tests::mapped(&queue, &[1.0, 2.0], |x| x - 4.0)?, [-3.0, -2.0]);
//! # Ok::<(), offload::Error>(())
//! ```

use bytemuck::{Pod, Zeroable};
use offload::{Grid, Queue, Result};
use offload_kernel::prelude::*;

/// A force that depends on a distance.
pub trait Law: Pod {
    /// That force.
    fn force(self, distance: f32) -> f32;
}

/// A law that this library uses itself.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Spring(pub f32);

impl Law for Spring {
    fn force(self, distance: f32) -> f32 {
        -self.0 * distance
    }
}

/// Gives the force at each distance.
#[kernel]
pub fn pull<L: Law>(law: L, x: &[f32], out: &[Slot<f32>]) {
    let i = thread::global_index().x;
    if i < out.len() {
        out[i].set(law.force(x[i]));
    }
}

/// Launches [`pull`].
pub fn forces<L: Law>(queue: &Queue, law: L, x: &[f32]) -> Result<Vec<f32>> {
    let (x, mut out) = (queue.upload(x)?, queue.zeroed(x.len())?);
    let kernel = queue.device().kernel(pull::<L>)?;
    queue.launch(&kernel, Grid::cover(x.len()), (law, &x, &mut out))?;
    queue.download(&out)
}

/// Uses an instance in a function that is compiled with this library.
pub fn springs(queue: &Queue, x: &[f32]) -> Result<Vec<f32>> {
    forces(queue, Spring(2.0), x)
}

/// Uses one whose closure has a capture.
pub fn times(queue: &Queue, k: f32, x: &[f32]) -> Result<Vec<f32>> {
    mapped(queue, x, move |x| k * x)
}

/// Uses one in a function that rustc leaves to its callers.
#[inline]
pub fn halves(queue: &Queue, x: &[f32]) -> Result<Vec<f32>> {
    mapped(queue, x, |x| x / 2.0)
}

/// The same, in the body of an `async fn`.
pub async fn thirds(queue: &Queue, x: &[f32]) -> Result<Vec<f32>> {
    mapped(queue, x, |x| x / 3.0)
}

/// Replaces each value.
#[kernel]
pub fn map<T: Pod, F: Fn(T) -> T + Copy>(f: F, values: &[Slot<T>]) {
    grid::stride(values.len()).for_each(|i| values[i].set(f(values[i].get())));
}

/// Launches [`map`].
pub fn mapped<F: Fn(f32) -> f32 + Copy>(queue: &Queue, x: &[f32], f: F) -> Result<Vec<f32>> {
    let mut values = queue.upload(x)?;
    queue.launch(&queue.device().kernel(map::<f32, F>)?, Grid::cover(x.len()), (f, &mut values))?;
    queue.download(&values)
}

/// A closure whose type only this function names.
pub fn adder(more: f32) -> impl Fn(f32) -> f32 + Copy {
    move |x| x + more
}

/// What [`scaled`] multiplies by.
#[global]
pub static SCALE: Slot<f32> = Slot::new(1.0);

/// An instance that this library compiles shares its globals.
pub fn scaled(queue: &Queue, x: &[f32]) -> Result<Vec<f32>> {
    mapped(queue, x, |x| x * SCALE.get())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[kernel]
    fn only_in_tests(out: &[Slot<u32>]) {
        out[0].set(7 + u32::from(cfg!(test)));
    }

    #[test]
    fn a_test_module_has_kernels_and_instances_of_its_own() -> Result<()> {
        let (device, queue) = offload_test_support::start();
        let mut out = queue.zeroed(1)?;
        queue.launch(&device.kernel(only_in_tests)?, Grid::new(1, 1), (&mut out,))?;
        assert_eq!(queue.download(&out)?, [8]);
        assert_eq!(mapped(&queue, &[3.0], |x| x * x)?, [9.0]);
        assert_eq!(springs(&queue, &[3.0])?, [-6.0]);
        Ok(())
    }
}
