use std::mem::transmute_copy;
use std::sync::Arc;
use std::thread;

use crate::table::Table;
use crate::types::{Errc, EventHandle, QueueHandle, QueueHandleKind};

#[test]
fn a_handle_dies_with_its_object_though_its_slot_is_used_again() {
    let table = Table::<QueueHandleKind, _>::new();
    let old = table.insert("old").unwrap();
    assert_eq!(table.remove(old).unwrap(), "old");
    let new = table.insert("new").unwrap();
    assert_eq!(new.index(), old.index());

    let in_use = table.get(new).unwrap();
    for error in [table.get(old).err(), table.remove(old).err()].map(Option::unwrap) {
        assert!(error.code() == Errc::InvalidQueue && error.to_string().ends_with("destroyed"));
    }
    assert_eq!(*in_use, "new");
}

#[test]
fn no_other_number_is_a_handle() {
    let table = Table::<QueueHandleKind, _>::new();
    let live = table.insert(()).unwrap();
    // SAFETY: a handle is any word.
    let forge = |bits: usize| -> QueueHandle { unsafe { transmute_copy(&bits) } };
    // SAFETY: as above.
    let [live, event]: [usize; 2] =
        unsafe { [transmute_copy(&live), transmute_copy(&EventHandle::new(0, 0))] };
    let others = [event, usize::MAX, (&raw const table).addr()];
    for bits in (0..usize::BITS).map(|bit| live ^ (1 << bit)).chain(others) {
        assert!(table.get(forge(bits)).is_err(), "{bits:#x}");
    }
    assert!(table.get(forge(live)).is_ok());
}

#[test]
fn threads_keep_their_own_objects_and_clearing_drops_the_rest() {
    let (table, token) = (Table::<QueueHandleKind, _>::new(), Arc::new(()));
    let work = |thread: usize| {
        let insert = |at| table.insert((thread, at, token.clone())).unwrap();
        for (at, handle) in Vec::from_iter((0..1000).map(insert)).into_iter().enumerate() {
            let (owner, number, _) = *table.get(handle).unwrap();
            assert_eq!((owner, number), (thread, at));
            if at % 2 == 0 {
                table.remove(handle).unwrap();
            }
        }
    };
    thread::scope(|scope| (0..4).for_each(|thread| _ = scope.spawn(move || work(thread))));
    assert_eq!(Arc::strong_count(&token), 1 + 4 * 500);
    table.clear();
    assert_eq!(Arc::strong_count(&token), 1);
}
