use offload::{Access, ErrorKind, Grid};

use super::{launch, load};

#[test]
#[ignore = "needs clang"]
fn saxpy_is_not_contracted() {
    let (program, queue) = load("basics.c");
    let values: Vec<_> = (0..1000).map(|i| i as f32 / 7.0).collect();
    let (x, mut y) = (queue.upload(&values).unwrap(), queue.upload(&values).unwrap());
    launch!(program queue "saxpy" (f32, *const f32, *mut f32, u32), Grid::cover(1000), 0.3, &x, &mut y, 1000);
    assert_eq!(queue.download(&y).unwrap(), Vec::from_iter(values.iter().map(|x| 0.3 * x + x)));
}

#[test]
#[ignore = "needs clang"]
fn threads_know_their_places() {
    let (program, queue) = load("basics.c");
    let mut out = queue.zeroed::<u32>(24 * 30).unwrap();
    launch!(program queue "write" (*mut u32), Grid::new((2, 3, 4), (5, 3, 2)), &mut out);
    let expected = (0..24).flat_map(|block| (0..30).map(move |thread| block << 16 | thread));
    assert_eq!(queue.download(&out).unwrap(), Vec::from_iter(expected));
}

#[test]
#[ignore = "needs clang"]
fn arguments_are_one_c_struct() {
    #[repr(C)]
    struct Mixed(i8, f64, [i16; 3]);
    #[repr(C, align(64))]
    struct Wide(i32);
    #[repr(C, align(16))]
    struct Aligned<T>(T);
    #[repr(C)]
    struct Arguments(i8, Mixed, bool, u16, Aligned<i32>, Wide, i128, Aligned<[f32; 4]>, u64, u8);

    let (program, queue) = load("basics.c");
    let (kernel, mut out) = (program.kernel("layout").unwrap(), queue.zeroed::<f64>(13).unwrap());
    let (mixed, four) = (Mixed(-2, 1.25, [3, 4, 5]), Aligned([0.0, 0.0, 0.0, 9.5]));
    let address = out.as_ptr() as u64;
    let arguments =
        Arguments(-1, mixed, true, 65535, Aligned(6), Wide(7), -8 << 64, four, address, 255);
    let unpadded = std::mem::offset_of!(Arguments, 9) + 1;
    let mut launch = |size| unsafe {
        let (start, buffers) = ((&raw const arguments).cast(), [Access::write(&mut out)]);
        queue.launch_raw(&kernel, Grid::new(1, 8), start, size, buffers)
    };
    assert_eq!(launch(unpadded - 1).unwrap_err().kind(), ErrorKind::SignatureMismatch);
    launch(size_of::<Arguments>()).unwrap();
    launch(unpadded).unwrap();
    let expected = [-1.0, -2.0, 2.5, 1.25, 3.0, 104.0, 1.0, 65535.0, 6.0, 7.0, -8.0, 9.5, 255.0];
    assert_eq!(queue.download(&out).unwrap(), expected);
}

#[test]
#[ignore = "needs clang"]
fn globals_are_found_by_name_and_statics_last() {
    let (program, queue) = load("basics.c");
    let (global, primes) =
        unsafe { (program.global::<u32>("global"), program.global::<i32>("primes")) };
    assert_eq!(queue.download(&primes.unwrap()).unwrap(), [2, 3, 5, 7]);
    queue.fill(&mut unsafe { program.global::<f32>("factor") }.unwrap(), 10.0).unwrap();
    launch!(program queue "use_globals" (), Grid::new(1, 64),);
    assert_eq!(queue.download(&global.unwrap()).unwrap(), [25, 35, 55, 75].repeat(16));

    assert_eq!(unsafe { program.global::<i32>("calls") }.unwrap_err().kind(), ErrorKind::NotFound);
    let mut out = queue.zeroed::<i32>(1).unwrap();
    (0..3).for_each(|_| launch!(program queue "count_calls" (*mut i32), Grid::new(1, 1), &mut out));
    assert_eq!(queue.download(&out).unwrap(), [3]);
}

#[test]
#[ignore = "needs clang"]
fn string_functions_work() {
    let (program, queue) = load("basics.c");
    let (text, mut out) = (queue.upload(b"abcde\0").unwrap(), queue.zeroed::<u8>(32).unwrap());
    launch!(program queue "strings" (*const u8, *mut u8, u32), Grid::new(1, 2), &text, &mut out, 3);
    assert_eq!(queue.download(&out).unwrap(), b"aabc........5n<.bbcd........4y>.");
}

#[test]
#[ignore = "needs clang"]
fn functions_recurse_and_are_called_through_pointers() {
    let (program, queue) = load("basics.c");
    if queue.device().info().platform == "opencl" {
        let refusal = program.kernel("calls_through_pointers").unwrap_err();
        return assert!(refusal.to_string().contains("it recurses"), "{refusal}");
    }
    let mut out = queue.zeroed::<i32>(9).unwrap();
    launch!(program queue "calls_through_pointers" (*mut i32), Grid::new(1, 9), &mut out);
    assert_eq!(queue.download(&out).unwrap(), [0, -1, 1, -3, 3, -5, 8, -7, 21]);
}

#[test]
#[ignore = "needs clang"]
fn variables_point_at_each_other() {
    let (program, queue) = load("basics.c");
    let mut out = queue.zeroed::<i32>(5).unwrap();
    launch!(program queue "walk_ring" (*mut i32), Grid::new(1, 5), &mut out);
    assert_eq!(queue.download(&out).unwrap(), [1, 2, 3, 1, 2]);
}

#[test]
#[ignore = "needs clang"]
fn exit_ends_only_its_thread() {
    let (program, queue) = load("basics.c");
    let mut out = queue.zeroed::<u32>(99).unwrap();
    launch!(program queue "leave" (*mut u32), Grid::new(1, 99), &mut out);
    assert_eq!(queue.download(&out).unwrap(), [1, 2, 2].repeat(33));
}

#[test]
#[ignore = "needs clang"]
fn a_failure_comes_back_with_its_line() {
    let (program, queue) = load("basics.c");
    let mut out = queue.zeroed::<i32>(1).unwrap();
    for (how, divisor, comment, message) in [
        (0, 1, "asserts", "assertion failed: how != 0"),
        (1, 1, "traps", "trapped"),
        (2, 0, "divides", "division by zero"),
        (2, -1, "divides", "division overflows"),
    ] {
        launch!(program queue "fail" (i32, i32, *mut i32), Grid::new(2, 64), how, divisor, &mut out);
        let error = queue.sync().unwrap_err();
        let panic = error.kernel_panic().unwrap();
        assert_eq!(
            (panic.file(), panic.line()),
            ("kernels/basics.c", crate::line_of("basics.c", comment))
        );
        assert_eq!(
            (panic.message(), panic.block(), panic.thread()),
            (message, [1, 0, 0], [6, 0, 0])
        );
    }
    launch!(program queue "fail" (i32, i32, *mut i32), Grid::new(2, 64), 2, 2, &mut out);
    assert_eq!(queue.download(&out).unwrap(), [i32::MIN / 2]);
}
