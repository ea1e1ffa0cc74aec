use std::{ptr, thread};

use super::{HEAP, details};
use crate::store::{MAX_DETAIL_BYTES, MAX_ERRORS, Store};
use crate::types::Errc;

#[test]
fn a_million_different_errors_hold_memory_flat() {
    static STORE: Store = Store::new();
    let keep = |number: usize| STORE.keep(Errc::NotFound, &number.to_string());
    let kept = Vec::from_iter((0..MAX_ERRORS).map(keep));
    let fixed = keep(MAX_ERRORS);
    let before = HEAP.get().live_bytes;
    assert!((MAX_ERRORS..1_000_000).all(|number| ptr::eq(keep(number), fixed)));
    assert_eq!(HEAP.get().live_bytes, before);

    assert!(
        fixed.code.get().unwrap() == Errc::NotFound && details(fixed).contains("OFFLOAD_TRACE")
    );
    assert!(STORE.keep(Errc::SymbolKind, "new").code.get().unwrap() == Errc::SymbolKind);
    for (number, error) in kept.into_iter().enumerate() {
        assert!(ptr::eq(keep(number), error));
        assert_eq!(details(error), number.to_string());
    }
}

#[test]
fn threads_that_race_share_one_entry_for_each_error() {
    static STORE: Store = Store::new();
    let address =
        |number: usize| ptr::from_ref(STORE.keep(Errc::Unknown, &number.to_string())).addr();
    let threads = [(); 4].map(|()| thread::spawn(move || Vec::from_iter((0..2000).map(address))));
    let [mut first, others @ ..] = threads.map(|thread| thread.join().unwrap());
    assert!(others.iter().all(|other| *other == first));
    first.sort_unstable();
    first.dedup();
    assert_eq!(first.len(), 2000);
}

#[test]
fn codes_tell_errors_apart_and_any_text_is_kept() {
    static STORE: Store = Store::new();
    assert!(!ptr::eq(STORE.keep(Errc::Unknown, "same"), STORE.keep(Errc::NotFound, "same")));
    assert_eq!(details(STORE.keep(Errc::Unknown, "a\0b")), "a\u{fffd}b");
    for piece in ["€", "\0"] {
        let long = details(STORE.keep(Errc::Unknown, &piece.repeat(MAX_DETAIL_BYTES - 1)));
        assert!(long.len() <= MAX_DETAIL_BYTES && long.ends_with("[cut short]"));
    }
}
