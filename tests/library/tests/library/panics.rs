use std::panic;
use std::sync::Mutex;

use offload::{Device, Grid};
use offload_library_tests::panics::{WAYS, bottomless, fail, heavy, one_fails, unusual};

/// The message of [`fail`] on the host, and its line if that is in the same file.
fn natively(way: u32) -> (String, Option<u32>) {
    static LINE: Mutex<Option<u32>> = Mutex::new(None);
    let usual = panic::take_hook();
    panic::set_hook(Box::new(|panic| {
        let own = panic.location().filter(|place| place.file().ends_with("src/panics.rs"));
        *LINE.lock().unwrap() = own.map(|place| place.line());
    }));
    let payload = panic::catch_unwind(|| fail(way, &[0, 1, 2])).unwrap_err();
    panic::set_hook(usual);
    let fixed = payload.downcast_ref::<&str>().map(ToString::to_string);
    (fixed.or(payload.downcast_ref().cloned()).unwrap(), *LINE.lock().unwrap())
}

#[test]
fn each_kind_of_panic_has_its_line_and_message() {
    let (device, queue) = crate::start();
    let kernel = device.kernel(one_fails).unwrap();
    let (table, mut output) = (queue.upload(&[0, 1, 2]).unwrap(), queue.zeroed(6 * 32).unwrap());
    // The ninth recurses.
    for way in (1..=WAYS).filter(|&way| way != 9 || device.info().platform != "opencl") {
        queue.launch(&kernel, Grid::new(6, (8, 4)), (way, &table, &mut output)).unwrap();
        let (error, (message, line)) = (queue.sync().unwrap_err(), natively(way));
        let panic = error.kernel_panic().unwrap();
        assert!(panic.file().ends_with("src/panics.rs"), "{error}");
        assert!(line.is_none_or(|line| line == panic.line()), "{error}");
        assert_eq!(
            (panic.message(), panic.block(), panic.thread()),
            (&*message, [3, 0, 0], [5, 2, 0])
        );
    }
    queue.launch(&kernel, Grid::new(6, (8, 4)), (99, &table, &mut output)).unwrap();
    queue.sync().unwrap();
}

#[test]
fn what_cannot_be_formatted_keeps_its_text() {
    let (device, queue) = crate::start();
    let (kernel, table) = (device.kernel(unusual).unwrap(), queue.upload(&[0, 1, 2]).unwrap());
    let expected = [
        "Own at Dim3 { x: 0, y: 0, z: 0 }",
        "a string's index is out of bounds, or not at a char boundary",
        "RefCell already borrowed",
        &format!(
            "called `Result::unwrap()` on an `Err` value: {:?}",
            u8::try_from(303).unwrap_err()
        ),
        &format!("{:?} [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, _, _]", [4; 16]),
    ];
    for (way, expected) in (0..).zip(expected) {
        queue.launch(&kernel, Grid::new(1, 1), (way, &table)).unwrap();
        assert_eq!(queue.sync().unwrap_err().kernel_panic().unwrap().message(), expected);
    }
}

#[test]
fn endless_recursion_is_a_panic_on_the_host() {
    let device = Device::host().unwrap();
    let queue = device.queue().unwrap();
    let mut output = queue.zeroed(2).unwrap();
    queue.launch(&device.kernel(bottomless).unwrap(), Grid::new(1, 1), (&mut output,)).unwrap();
    let error = queue.sync().unwrap_err().to_string();
    assert!(error.contains("recursion is more than 1024 calls deep"), "{error}");
}

#[test]
fn recursion_never_overflows_the_stack_of_a_thread_that_waits() {
    let device = Device::host().unwrap();
    let (queue, kernel) = (device.queue().unwrap(), device.kernel(heavy).unwrap());
    let mut output = queue.zeroed(1).unwrap();
    queue.launch(&kernel, Grid::new(1, 1), (100, &mut output)).unwrap();
    queue.sync().unwrap();
    queue.launch(&kernel, Grid::new(1, 1), (1000, &mut output)).unwrap();
    assert!(queue.sync().unwrap_err().to_string().contains("1 MiB of stack"));
}
