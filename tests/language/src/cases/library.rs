//! Statics that point at each other, and the parts of `core` that need a system's routines.
#![allow(unsafe_code)]

use core::ffi::{CStr, c_int, c_void};

use super::mix;

cases!(linked_statics, c_strings, routines_by_name, searches);

struct State {
    value: u64,
    next: [&'static State; 2],
}

static EVEN: State = State { value: 2, next: [&EVEN, &ODD] };
static ODD: State = State { value: 1, next: [&LAST, &EVEN] };
static LAST: State = State { value: 9, next: [&ODD, &LAST] };

fn linked_statics(number: u64, _table: &[u32]) -> u64 {
    let step = |(state, digest): (&'static State, u64), bit: u64| {
        (state.next[(number >> bit) as usize % 2], mix(digest, state.value))
    };
    (0..12).fold((&EVEN, 0), step).1
}

/// Eight bytes of the number, and a NUL.
fn text_of(number: u64) -> [u8; 9] {
    core::array::from_fn(|at| number.checked_shr(8 * at as u32).unwrap_or(0) as u8)
}

fn c_strings(number: u64, _table: &[u32]) -> u64 {
    let bytes = text_of(number);
    // SAFETY: the bytes end in a NUL.
    let text = unsafe { CStr::from_ptr(bytes.as_ptr().cast()) };
    let is_same = CStr::from_bytes_until_nul(&bytes) == Ok(text);
    mix(text.count_bytes() as u64, u64::from(is_same) + 2 * u64::from(text < c"middle"))
}

unsafe extern "C" {
    fn memcpy(to: *mut c_void, from: *const c_void, count: usize) -> *mut c_void;
    fn memmove(to: *mut c_void, from: *const c_void, count: usize) -> *mut c_void;
    fn memset(to: *mut c_void, byte: c_int, count: usize) -> *mut c_void;
    fn memcmp(left: *const c_void, right: *const c_void, count: usize) -> c_int;
}

fn routines_by_name(number: u64, _table: &[u32]) -> u64 {
    let (from, mut bytes, count) = (text_of(number), [0u8; 16], number as usize % 8);
    let start = bytes.as_mut_ptr().cast::<c_void>();
    // SAFETY: fewer than 8 bytes are used, from less than 8 into either array.
    let order = unsafe {
        memset(start.byte_add(7), 0x1a5, count);
        memmove(memcpy(start, from.as_ptr().cast(), count).byte_add(2), start, count);
        memcmp(start, from.as_ptr().cast(), count).signum()
    };
    bytes.iter().fold(order as u64, |digest, &byte| mix(digest, byte.into()))
}

fn searches(number: u64, table: &[u32]) -> u64 {
    const TEXT: &str = "the quick brown fox jumps over the lazy dog, and naps in the café";
    let (bytes, letter) = (text_of(number), char::from(b'a' + (number % 26) as u8));
    let part = &TEXT[number as usize % 40..];
    let found = [
        part.find(letter),
        part.rfind(letter),
        Some(usize::from(part.as_bytes().contains(&bytes[0]))),
        Some(usize::from(part.starts_with("the") || part.ends_with(letter))),
        Some(usize::from(part.is_ascii()) + usize::from(bytes.is_ascii())),
        str::from_utf8(&bytes).ok().map(|text| text.chars().count()),
        Some(usize::from(table[..4] == table[bytes[0] as usize % 9..][..4])),
    ];
    found.iter().fold(0, |digest, at| mix(digest, at.map_or(99, |at| at as u64)))
}
