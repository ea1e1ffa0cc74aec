//! AMD's quick atomics on the stand-in driver, which ends the process if a kernel is wrongly told to use them.

use offload::{Device, Grid, MemoryKind};
use offload_library_tests::cooperation::atomics::totals_f32;
use offload_stand_in::{Api, Driver, controls};

#[test]
#[ignore = "slow, and needs OFFLOAD_TEST_MORE_TARGETS=1; run by `cargo xtask vendor-checks`"]
fn a_kernel_is_told_when_it_updates_only_the_cards_memory() {
    Driver::each(&Driver::LATEST, |driver| {
        let queue = Device::by_id(&format!("{}:1", driver.platform())).unwrap().queue().unwrap();
        let kernel = queue.device().kernel(totals_f32).unwrap();
        let values = queue.upload_in(MemoryKind::Pinned, &[1.0; 64]).unwrap();
        for kind in [MemoryKind::Device, MemoryKind::Pinned, MemoryKind::Managed] {
            let (mut slots, before) =
                (queue.zeroed_in(kind, 12).unwrap(), (controls().told_of_own_memory)());
            queue
                .launch(&kernel, Grid::cover(64), (&values, slots.slice_mut(4..).unwrap()))
                .unwrap();
            queue.sync().unwrap();
            let is_told = (controls().told_of_own_memory)() > before;
            assert_eq!(is_told, driver.api == Api::Hip && kind == MemoryKind::Device, "{kind:?}");
        }
    });
}
