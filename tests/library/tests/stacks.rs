//! Recursion on the stand-in drivers, which end the process if a guard allows more than the stack has.

use offload::{Device, Grid, Result};
use offload_library_tests::panics::{bottomless, heavy};
use offload_stand_in::{Api, Driver, controls};

const NO_ROOM: &str = "recursion takes more stack than this device gives a thread";

fn device(driver: Driver, ordinal: usize) -> Device {
    Device::by_id(&format!("{}:{ordinal}", driver.platform())).unwrap()
}

fn descend(device: &Device, depth: usize) -> Result<()> {
    let queue = device.queue()?;
    queue.launch(&device.kernel(heavy)?, Grid::new(1, 1), (depth, &mut queue.zeroed(1)?))?;
    queue.sync()
}

fn message(outcome: Result<()>) -> String {
    outcome.unwrap_err().kernel_panic().unwrap().message().into()
}

#[test]
#[ignore = "slow, and needs OFFLOAD_TEST_MORE_TARGETS=1; run by `cargo xtask vendor-checks`"]
fn a_load_raises_the_limit_and_the_guard_keeps_within_it() {
    Driver::each(&Driver::LATEST, |driver| {
        let device = device(driver, 1);
        let (queue, kernel) = (device.queue().unwrap(), device.kernel(bottomless).unwrap());
        let limit = (controls().stack_bytes)(1).unwrap();
        assert!(if driver.api == Api::Cuda { limit > 16 << 10 } else { limit == 16 << 10 });

        queue.launch(&kernel, Grid::new(1, 1), (&mut queue.zeroed(2).unwrap(),)).unwrap();
        assert_eq!(message(queue.sync()), NO_ROOM);
        assert_eq!(message(descend(&device, 100)), NO_ROOM);
    });
}

#[test]
#[ignore = "slow, and needs OFFLOAD_TEST_MORE_TARGETS=1; run by `cargo xtask vendor-checks`"]
fn a_device_that_is_short_of_memory_gets_less() {
    Driver::each(&[Driver::CUDA_13], |driver| {
        let device = device(driver, 0);
        assert_eq!(message(descend(&device, 100)), NO_ROOM);
        assert!((4 << 10..16 << 10).contains(&(controls().stack_bytes)(0).unwrap()));
    });
}

#[test]
#[ignore = "slow, and needs OFFLOAD_TEST_MORE_TARGETS=1; run by `cargo xtask vendor-checks`"]
fn a_driver_without_limits_keeps_the_stack_that_it_starts_with() {
    let driver = Driver { lacks: Some("cuCtxSetLimit"), ..Driver::CUDA_13 };
    Driver::each(&[driver], |driver| assert_eq!(message(descend(&device(driver, 1), 1)), NO_ROOM));
}
