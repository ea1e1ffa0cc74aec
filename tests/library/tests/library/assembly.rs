use offload::Grid;
use offload_kernel::ptx_asm;
use offload_library_tests::assembly::{first_rows, of_registers, registers, through_memory};

#[test]
fn operands_of_each_kind_reach_their_registers() {
    let (device, queue) = crate::start();
    let mut out = queue.zeroed(70).unwrap();
    queue.launch(&device.kernel(registers).unwrap(), Grid::new(2, 35), (&mut out,)).unwrap();
    assert_eq!(queue.download(&out).unwrap(), Vec::from_iter((0..70).map(of_registers)));
}

#[test]
fn a_statement_is_ordered_with_the_accesses_around_it() {
    let (device, queue) = crate::start();
    let words = |added| Vec::from_iter((0..40).map(|t| [t + added, 2 * t, 3 * t, 4 * t]));
    let (mut from, mut to) = (queue.upload(&words(0)).unwrap(), queue.zeroed(40).unwrap());
    let kernel = device.kernel(through_memory).unwrap();
    queue.launch(&kernel, Grid::new(1, 40), (&mut from, &mut to)).unwrap();
    assert_eq!(queue.download(&to).unwrap(), words(7));
}

#[test]
fn lanes_stay_together_at_a_statement_in_a_loop() {
    const WIDTH: u32 = 7;
    let (device, queue) = crate::start();
    let (rows, mut out) =
        (queue.upload(&Vec::from_iter(0..64 * WIDTH)).unwrap(), queue.zeroed(64).unwrap());
    let kernel = device.kernel(first_rows).unwrap();
    queue.launch(&kernel, Grid::new(1, 64), (WIDTH as usize, &rows, &mut out)).unwrap();
    for (t, [sum, lanes]) in (0..).zip(queue.download(&out).unwrap()) {
        let start = t / lanes * lanes * WIDTH;
        assert_eq!(sum, (start..start + WIDTH).sum::<u32>(), "thread {t}");
    }
}

#[test]
#[should_panic = "assembly cannot run on the host"]
#[allow(unsafe_code)]
fn outside_a_launch_a_statement_panics() {
    // SAFETY: it does nothing.
    unsafe { ptx_asm!("") };
}
