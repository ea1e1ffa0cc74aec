use std::sync::mpsc;

use offload::{ErrorKind, Grid};

use super::{launch, load};

#[test]
#[ignore = "needs clang"]
fn constructors_and_destructors_run_in_order() {
    let (program, queue) = load("objects.cpp");
    let story = unsafe { program.global::<u64>("story") }.unwrap();
    assert_eq!(queue.download(&story).unwrap(), [1234]);

    // The kernel keeps the program whole.
    let kernel = unsafe { program.bind::<(*mut u64,)>("report_to") }.unwrap();
    drop((story, program));
    let mut report = queue.zeroed::<u64>(1).unwrap();
    queue.launch(&kernel, Grid::new(1, 1), (&mut report,)).unwrap();
    assert_eq!(queue.download(&report).unwrap(), [12345]);

    // Other work does not put the destructors off.
    let (other, (release, released)) = (queue.device().queue().unwrap(), mpsc::channel::<()>());
    other.call(move || _ = released.recv()).unwrap();
    drop(kernel);
    let told = queue.download(&report);
    drop(release);
    assert_eq!(told.unwrap(), [123_456_789]);
}

#[test]
#[ignore = "needs clang"]
fn virtual_functions_and_lambdas_work_in_a_namespace() {
    let (program, queue) = load("objects.cpp");
    queue.fill(&mut unsafe { program.global::<i32>("shapes::offset") }.unwrap(), 100).unwrap();
    let mut out = queue.zeroed::<i32>(4).unwrap();
    launch!(program queue "shapes::areas" (*mut i32), Grid::new(1, 4), &mut out);
    assert_eq!(queue.download(&out).unwrap(), [99, 101, 99, 109]);
}

#[test]
#[ignore = "needs clang"]
fn a_template_is_found_by_its_name_or_its_symbol() {
    let (program, queue) = load("objects.cpp");
    let mut floats = queue.upload(&[1f32, 2.0, 3.0, 4.0]).unwrap();
    launch!(program queue "reverse<float, 4>" (*mut f32), Grid::new(1, 4), &mut floats);
    assert_eq!(queue.download(&floats).unwrap(), [4.0, 3.0, 2.0, 1.0]);
    let mut shorts = queue.upload(&[1i16, 2, 3]).unwrap();
    launch!(program queue "_Z7reverseIsLi3EEvPT_" (*mut i16), Grid::new(1, 3), &mut shorts);
    assert_eq!(queue.download(&shorts).unwrap(), [3, 2, 1]);
}

#[test]
#[ignore = "needs clang"]
fn overloads_are_found_only_by_their_symbols() {
    let (program, queue) = load("objects.cpp");
    assert_eq!(program.kernel("set").unwrap_err().kind(), ErrorKind::NotFound);
    let mut out = queue.zeroed::<i32>(1).unwrap();
    launch!(program queue "_Z3set5Empty6Holder" (u8, *mut i32), Grid::new(1, 1), 0, &mut out);
    assert_eq!(queue.download(&out).unwrap(), [1]);
    launch!(program queue "_Z3setPi" (*mut i32), Grid::new(1, 1), &mut out);
    assert_eq!(queue.download(&out).unwrap(), [2]);
}
