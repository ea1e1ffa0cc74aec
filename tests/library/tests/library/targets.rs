use offload::Grid;
use offload_core::image::Image;
use offload_kernel::target::{self, Kind};
use offload_library_tests::targets::{answers, recurse_off_the_host, reverse_two_ways};
use offload_test_support::refuses_recursion;

#[test]
fn each_device_gives_its_own_answers() {
    let (device, queue) = crate::start();
    let mut out = queue.zeroed(4).unwrap();
    queue.launch(&device.kernel(answers).unwrap(), Grid::new(1, 1), (&mut out,)).unwrap();
    let bytes = match &*device.info().arch {
        "x86-64-v4" => 64,
        "x86-64-v3" => 32,
        _ => 16,
    };
    let expected = match &*device.info().platform {
        "host" => [Kind::Host as u32, 0, 0, bytes],
        "checked" => [Kind::Checked as u32, 0, 0, 0],
        "opencl" => [Kind::Spirv as u32, 0, 0, 0],
        _ => [Kind::Nvidia as u32, 1, 0, 0],
    };
    assert_eq!(queue.download(&out).unwrap(), expected);
    assert_eq!((target::kind(), target::nvidia_sm(), target::amd_gfx()), (Kind::Host, None, None));
}

#[test]
fn a_question_that_later_chips_answer_alike_adds_no_entry() {
    let image = Image::parse(answers().image()).unwrap();
    assert!(image.entries().iter().all(|entry| entry.arch != "sm_80"));
}

#[test]
fn a_target_has_only_its_own_shared_memory() {
    let (device, queue) = crate::start();
    let kernel = device.kernel(reverse_two_ways).unwrap();
    let mut values = queue.upload(&Vec::from_iter(0..128)).unwrap();
    queue.launch(&kernel, Grid::new(2, 64), (&mut values,)).unwrap();
    assert_eq!(queue.download(&values).unwrap(), Vec::from_iter((0..128).map(|i| i ^ 63)));
}

#[test]
fn recursion_is_guarded_where_it_is_left() {
    let (device, queue) = crate::start();
    let (kernel, mut out) = (device.kernel(recurse_off_the_host), queue.zeroed(1).unwrap());
    if device.info().platform == "opencl" {
        return assert!(refuses_recursion(&device, &kernel.unwrap_err()));
    }
    let kernel = kernel.unwrap();
    queue.launch(&kernel, Grid::new(1, 1), (0, &mut out)).unwrap();
    let error = queue.sync().unwrap_err();
    let panic = error.kernel_panic().unwrap();
    let start = if device.info().platform == "host" { "not on the host" } else { "recursion " };
    assert!(panic.message().starts_with(start) && panic.file().ends_with("targets.rs"), "{error}");
}
