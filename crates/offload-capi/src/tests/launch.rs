use std::ptr;

use super::HEAP;
use crate::functions::{self, device_properties};
use crate::generated::entry_points::{olLaunchKernel, olSyncQueue};
use crate::types::{
    DeviceHandle, DeviceProperties, DeviceType, Dimensions, KernelLaunchSizeArgs, QueueHandle,
    SymbolKind,
};

const IMAGE: &[u8] = include_bytes!("../../../../tests/runtime/tests/runtime/format-1.image");

#[repr(C)]
struct Saxpy(f32, *const f32, usize, *mut f32, usize);

#[test]
fn steady_launches_allocate_nothing() {
    functions::init().unwrap();
    let is_host = |it: &_| device_properties(*it).unwrap().r#type().unwrap() == DeviceType::Host;
    let host = (0..).map(|index| DeviceHandle::new(index, 0)).find(is_host).unwrap();
    let queue = functions::create_queue(host).unwrap();
    // SAFETY: the compiler wrote the image.
    let program = unsafe { functions::create_program(host, IMAGE.as_ptr().cast(), IMAGE.len()) };
    let kernel =
        functions::get_symbol(program.unwrap(), c"quickstart::saxpy", SymbolKind::Kernel).unwrap();

    let (x, mut y, one) = (1.0, 0.0, Dimensions { x: 1, y: 1, z: 1 });
    let arguments = Saxpy(1.0, &x, 1, &raw mut y, 1);
    let shape = KernelLaunchSizeArgs {
        dimensions: 1,
        num_groups: one,
        group_size: one,
        dyn_shared_memory: 0,
    };
    // SAFETY: these are the kernel's arguments, and each launch is waited for.
    let round = |on: QueueHandle| unsafe {
        let arguments = ptr::from_ref(&arguments).cast();
        assert!(olLaunchKernel(on, host, kernel, arguments, size_of::<Saxpy>(), &shape).is_null());
        assert!(olSyncQueue(queue).is_null());
    };
    // SAFETY: a handle is any word.
    let none: QueueHandle = unsafe { std::mem::zeroed() };
    let allocations = || {
        let before = HEAP.get().allocations;
        (0..500).for_each(|_| [queue, none].into_iter().for_each(round));
        HEAP.get().allocations - before
    };
    // This thread allocates the first time that it runs the kernel itself, which may be in any round.
    let counts = [(); 4].map(|()| allocations());
    assert!(counts.contains(&0), "{counts:?}");
    functions::shut_down().unwrap();
    assert_eq!(y, 4000.0);
}
