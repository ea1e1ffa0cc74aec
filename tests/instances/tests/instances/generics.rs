//! Types and constants.
#![allow(unsafe_code)]

use bytemuck::{Pod, Zeroable};
use offload::{Grid, Result};
use offload_core::image::Image;
use offload_instance_tests::{Law, Spring, forces, pull, springs};
use offload_kernel::prelude::*;

use crate::start;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Gravity(f32);

impl Law for Gravity {
    fn force(self, distance: f32) -> f32 {
        self.0 / (distance * distance)
    }
}

#[test]
fn the_librarys_kernel_takes_this_crates_law() -> Result<()> {
    let (device, queue) = start();
    assert_eq!(forces(&queue, Gravity(8.0), &[1.0, 2.0])?, [8.0, 2.0]);
    assert_eq!(
        device.kernel(pull::<Gravity>)?.name(),
        "offload_instance_tests::pull<instances::generics::Gravity>"
    );
    assert_eq!(device.kernel(pull::<Gravity>)?, device.kernel(pull::<Gravity>)?);
    Ok(())
}

#[test]
fn both_crates_use_one_instance() -> Result<()> {
    let (_, queue) = start();
    assert_eq!(
        (forces(&queue, Spring(3.0), &[1.0])?, springs(&queue, &[1.0])?),
        (vec![-3.0], vec![-2.0])
    );
    Ok(())
}

#[test]
fn two_types_of_one_name_keep_their_own_code() -> Result<()> {
    macro_rules! force_of {
        ($force:literal) => {{
            #[derive(Clone, Copy, Pod, Zeroable)]
            #[repr(C)]
            struct Local;
            impl Law for Local {
                fn force(self, _: f32) -> f32 {
                    $force
                }
            }
            Local
        }};
    }
    let (_, queue) = start();
    assert_eq!(forces(&queue, force_of!(1.0), &[0.0])?, [1.0]);
    assert_eq!(forces(&queue, force_of!(2.0), &[0.0])?, [2.0]);
    Ok(())
}

trait Combine {
    fn of(left: u32, right: u32) -> u32;
}

enum Sum {}

impl Combine for Sum {
    fn of(left: u32, right: u32) -> u32 {
        left + right
    }
}

#[derive(Clone, Copy, ByValue)]
struct Start<T> {
    value: Option<T>,
    unused: *const u8,
}

#[kernel(block = N)]
fn fold<C, T, const N: usize>(start: Start<T>, values: &[T], out: &[Slot<u32>])
where
    C: Combine,
    T: Copy + Into<u32>,
{
    let tile: &[Slot<u32>; N] = block::shared();
    tile[thread::index().x].set(values[thread::index().x].into());
    block::sync();
    if thread::index().x == 0 && start.unused.is_null() {
        out[0].set(tile.iter().map(Slot::get).fold(start.value.map_or(0, T::into), C::of));
    }
}

#[test]
fn a_constant_gives_the_block_and_its_shared_memory() -> Result<()> {
    let (device, queue) = start();
    let (four, two) = (device.kernel(fold::<Sum, u8, 4>)?, device.kernel(fold::<Sum, u16, 2>)?);
    assert_eq!((four.block(), two.block()), (Some([4, 1, 1]), Some([2, 1, 1])));
    let (mut out, unused) = (queue.zeroed(1)?, std::ptr::null());
    queue.launch(
        &four,
        Grid::cover(4),
        (Start { value: Some(100), unused }, &queue.upload(&[1, 2, 3, 4])?, &mut out),
    )?;
    assert_eq!(queue.download(&out)?, [110]);
    queue.launch(
        &two,
        Grid::cover(2),
        (Start { value: None, unused }, &queue.upload(&[300, 400])?, &mut out),
    )?;
    assert_eq!(queue.download(&out)?, [700]);
    Ok(())
}

#[test]
fn only_instances_that_are_used_are_compiled() {
    let image = Image::parse(fold::<Sum, u8, 4>().image()).unwrap();
    let mut names = Vec::from_iter(image.table().kernels.iter().map(|kernel| &*kernel.name));
    names.retain(|name| name.contains("::fold"));
    let of = |rest| format!("instances::generics::fold<instances::generics::Sum, {rest}>");
    assert_eq!(names, [of("u16, 2"), of("u8, 4")]);
}

#[kernel]
unsafe fn poke<T: Pod>(at: *mut T, value: T) {
    // SAFETY: the caller's promise.
    unsafe {
        at.write(value);
    }
}

#[test]
fn an_unsafe_one_takes_a_pointer() -> Result<()> {
    let (device, queue) = start();
    let mut out = queue.zeroed::<u64>(1)?;
    // SAFETY: the pointer is to the buffer.
    queue.launch(&device.kernel(|| unsafe { poke::<u64>() })?, Grid::new(1, 1), (&mut out, 9))?;
    assert_eq!(queue.download(&out)?, [9]);
    Ok(())
}
