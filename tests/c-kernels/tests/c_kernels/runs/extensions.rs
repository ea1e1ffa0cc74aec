use offload::Grid;

use super::{launch, load};

#[test]
#[ignore = "needs clang"]
fn builtins_give_what_the_functions_give() {
    let (program, queue) = load("extensions.cpp");
    let mut out = queue.upload(&[f64::NAN; 14 * 2 * 40]).unwrap();
    launch!(program queue "builtins" (*mut f64), Grid::new(1, 40), &mut out);
    for (at, pair) in queue.download(&out).unwrap().chunks(2 * 40).enumerate() {
        assert_eq!(pair[..40], pair[40..], "pair {at}");
    }
}

#[test]
#[ignore = "needs clang"]
fn a_vector_that_is_divided_by_zero_is_an_error() {
    let (program, queue) = load("extensions.cpp");
    let mut out = queue.zeroed::<i32>(1).unwrap();
    launch!(program queue "divide" (*mut i32, i32), Grid::new(1, 1), &mut out, 3);
    assert_eq!(queue.download(&out).unwrap(), [2]);
    launch!(program queue "divide" (*mut i32, i32), Grid::new(1, 1), &mut out, 0);
    assert_eq!(queue.sync().unwrap_err().kernel_panic().unwrap().message(), "division by zero");
}

#[test]
#[ignore = "needs clang"]
fn a_bfloat_is_rounded_once_to_the_nearest() {
    let (tie, tiny) = (1.0 / 256.0, 1e-12);
    let (xs, wanted): (Vec<f64>, Vec<[u16; 2]>) = [
        (1.0 + tie, [0x3f80; 2]),
        (1.0 + 3.0 * tie, [0x3f82; 2]),
        (1.0 + tie + tiny, [0x3f81, 0x3f80]),
        (-1.0 - 3.0 * tie + tiny, [0xbf81, 0xbf82]),
        (1e300, [0x7f80; 2]),
        (-1e-300, [0x8000; 2]),
        (f64::NAN, [0x7fc0; 2]),
    ]
    .into_iter()
    .unzip();
    let (program, queue) = load("extensions.cpp");
    let (x, mut out) = (queue.upload(&xs).unwrap(), queue.zeroed::<[u16; 2]>(xs.len()).unwrap());
    launch!(program queue "to_bfloat" (*const f64, *mut [u16; 2]), Grid::new(1, xs.len()), &x, &mut out);
    assert_eq!(queue.download(&out).unwrap(), wanted);
}

#[test]
#[ignore = "needs clang"]
fn an_alias_stands_for_its_variable() {
    let (program, queue) = load("extensions.cpp");
    let mut out = queue.zeroed::<i32>(1).unwrap();
    launch!(program queue "aliased" (*mut i32), Grid::new(1, 1), &mut out);
    assert_eq!(queue.download(&out).unwrap(), [242]);
}

#[test]
#[ignore = "needs clang"]
fn a_function_with_a_barrier_is_called_by_name_and_through_a_pointer() {
    let (program, queue) = load("extensions.cpp");
    let mut out = queue.zeroed::<i32>(2).unwrap();
    for (which, wanted) in [(0, [20, 2]), (1, [1, 10])] {
        launch!(program queue "swap_twice" (*mut i32, i32), Grid::new(1, 2), &mut out, which);
        assert_eq!(queue.download(&out).unwrap(), wanted);
    }
}
