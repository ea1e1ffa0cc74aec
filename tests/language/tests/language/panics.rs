use offload::{Device, Grid};
use offload_language_tests::panics::{WAYS, bottomless, one_fails};

const SOURCE: &str = include_str!("../../src/panics.rs");

/// For each way to fail, some text of the line that is blamed, and the message.
const EXPECTED: [(&str, &str); WAYS as usize] = [
    ("table[7 +", "index out of bounds: the len is 3 but the index is 7"),
    ("way / zero", "attempt to divide by zero"),
    ("copied().unwrap()", "called `Option::unwrap()` on a `None` value"),
    (".expect(", "a tenth entry"),
    ("plain", "plain \"text\", with a ünicode letter"),
    ("unreachable!", "internal error: entered unreachable code"),
    ("assert!(zero > 0", "it is zero"),
    ("checked(zero)", "assertion failed: value != 0"),
    ("table[thread::index()", "index out of bounds: the len is 3 but the index is 8"),
    ("assert_eq!", "assertion `left == right` failed"),
    ("table[2..", "range out of bounds for slice"),
    ("try_from", "called `Result::unwrap()` on an `Err` value"),
    ("got {zero}", "got {} at {}"),
];

#[test]
fn each_kind_of_panic_has_its_line_and_message() {
    let (device, queue) = crate::start();
    let kernel = device.kernel(one_fails).unwrap();
    let (table, mut output) = (queue.upload(&[0, 1, 2]).unwrap(), queue.zeroed(32).unwrap());
    for (way, (blamed, message)) in (1..).zip(EXPECTED) {
        queue.launch(&kernel, Grid::new(6, (8, 4)), (way, &table, &mut output)).unwrap();
        let error = queue.sync().unwrap_err();
        let panic = error.kernel_panic().unwrap();
        assert!(panic.file().ends_with("src/panics.rs"), "{error}");
        assert!(SOURCE.lines().nth(panic.line() as usize - 1).unwrap().contains(blamed), "{error}");
        assert_eq!(
            (panic.message(), panic.block(), panic.thread()),
            (message, [3, 0, 0], [5, 2, 0])
        );
    }
    queue.launch(&kernel, Grid::new(6, (8, 4)), (99, &table, &mut output)).unwrap();
    queue.sync().unwrap();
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
