//! Keeps errors for as long as the process lasts, since the caller never frees one.
//!
//! It is a hash table that only grows, up to a cap. It has no lock, so a forked child can use it.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::answer::c_text;
use crate::enumeration::{Enumeration, Raw};
use crate::types::{Errc, ErrorStruct};

pub(crate) const MAX_ERRORS: usize = 4096;
pub(crate) const MAX_DETAIL_BYTES: usize = 8 << 10;
const CUT: &str = " [cut short]";

pub(crate) static STORE: Store = Store::new();

pub(crate) struct Store {
    slots: [OnceLock<Entry>; 2 * MAX_ERRORS],
    count: AtomicUsize,
    /// What each code's errors become once the store is full.
    fixed: [OnceLock<Entry>; Errc::VALUES.len()],
}

struct Entry {
    /// It points to `details`.
    public: ErrorStruct,
    details: CString,
}

// SAFETY: the pointer is to text that the entry owns and never changes.
unsafe impl Send for Entry {}
// SAFETY: as above.
unsafe impl Sync for Entry {}

impl Entry {
    fn new(code: Errc, details: CString) -> Self {
        Self { public: ErrorStruct { code: Raw::new(code), details: details.as_ptr() }, details }
    }
}

impl Store {
    pub(crate) const fn new() -> Self {
        Self {
            slots: [const { OnceLock::new() }; _],
            count: AtomicUsize::new(0),
            fixed: [const { OnceLock::new() }; _],
        }
    }

    /// The one entry for this code and these details, or the code's fixed one if there is no room.
    pub(crate) fn keep(&self, code: Errc, details: &str) -> &ErrorStruct {
        let details = shorten(c_text(details));
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one((code, &details));
        let (before, after) = self.slots.split_at(hash as usize % self.slots.len());
        for slot in after.iter().chain(before) {
            let reserve = |count| (count < MAX_ERRORS).then_some(count + 1);
            if slot.get().is_none() {
                if self.count.fetch_update(Relaxed, Relaxed, reserve).is_err() {
                    break;
                }
                if slot.set(Entry::new(code, details.clone())).is_err() {
                    self.count.fetch_sub(1, Relaxed);
                }
            }
            let is_same = |it: &&Entry| it.public.code == Raw::new(code) && it.details == details;
            if let Some(entry) = slot.get().filter(is_same) {
                return &entry.public;
            }
        }
        self.fixed(code)
    }

    fn fixed(&self, code: Errc) -> &ErrorStruct {
        let at = Errc::VALUES.iter().position(|(value, _)| *value == code).unwrap_or_default();
        let entry = self.fixed[at].get_or_init(|| {
            let details = format!(
                "{}: the details of only {MAX_ERRORS} different errors are kept; \
                 OFFLOAD_TRACE=1 prints them all",
                Raw::new(code)
            );
            Entry::new(code, c_text(&details))
        });
        &entry.public
    }
}

fn shorten(details: CString) -> CString {
    if details.count_bytes() <= MAX_DETAIL_BYTES {
        return details;
    }
    let text = details.to_string_lossy();
    c_text(&[&text[..text.floor_char_boundary(MAX_DETAIL_BYTES - CUT.len())], CUT].concat())
}
