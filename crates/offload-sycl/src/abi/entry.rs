//! Makes a C function of a Rust one. Calls of one sort all end in the same parameters, which are dealt with here.
#![allow(unsafe_code)]

use std::mem;

use super::numbers::error::{INVALID_SIZE, UNSUPPORTED_FEATURE};
use super::{Handle, In, Out};
use crate::answer::Answer;
use crate::error::{Result, guard};
use crate::event::Event;
use crate::queue::{self, Queue};

/// A C function.
pub(crate) struct Entry {
    pub(crate) address: usize,
    /// The sizes of its parameters. C may pass more, which it ignores.
    #[cfg_attr(not(test), expect(dead_code, reason = "it is for the check against the headers"))]
    pub(crate) parameters: Vec<usize>,
}

pub(crate) fn unsupported() -> Entry {
    extern "C" fn call() -> u32 {
        UNSUPPORTED_FEATURE
    }
    Entry { address: call as *const () as usize, parameters: Vec::new() }
}

/// A function that takes C's parameters as they are.
pub(crate) fn plain<A>(function: impl Plain<A>) -> Entry {
    function.entry()
}

/// One that gives a property. C adds the room for that, its place, and a place for its size.
pub(crate) fn query<A>(function: impl Query<A>) -> Entry {
    function.entry()
}

/// One that lists objects which last for ever. C adds the room for them, their place, and a place for their number.
pub(crate) fn listing<A>(function: impl Listing<A>) -> Entry {
    function.entry()
}

/// One that submits work to a queue. C adds the events to wait for, and a place for the work's own.
pub(crate) fn command<A>(function: impl Command<A>) -> Entry {
    function.entry()
}

pub(crate) fn retain<T>(handle: Handle<T>) -> Result {
    handle.share().map(mem::forget)
}

pub(crate) fn release<T>(handle: Handle<T>) -> Result {
    // SAFETY: this is only ever the entry of a call that gives one up.
    unsafe { handle.release() }
}

/// The one value of a function's type.
fn conjure<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: it has no bytes, and an entry was made from such a value, which can be copied.
    unsafe { mem::zeroed() }
}

macro_rules! sorts {
    ($($sort:ident)*) => {$(
        pub(crate) trait $sort<A> {
            fn entry(self) -> Entry;
        }
    )*};
}

sorts!(Plain Query Listing Command);

macro_rules! entries {
    () => { entries!(@with); };
    ($first:ident $First:ident $($a:ident $A:ident)*) => {
        entries!(@with $first $First $($a $A)*);
        entries!($($a $A)*);
    };
    (@with $($a:ident $A:ident)*) => {
        impl<F: Fn($($A),*) -> Result + Copy, $($A),*> Plain<($($A,)*)> for F {
            fn entry(self) -> Entry {
                extern "C" fn call<F: Fn($($A),*) -> Result + Copy, $($A),*>($($a: $A),*) -> u32 {
                    guard(|| conjure::<F>()($($a),*))
                }
                Entry { address: call::<F, $($A),*> as *const () as usize, parameters: vec![$(size_of::<$A>()),*] }
            }
        }

        impl<F: Fn($($A),*) -> Result<Answer> + Copy, $($A),*> Query<($($A,)*)> for F {
            fn entry(self) -> Entry {
                extern "C" fn call<F: Fn($($A),*) -> Result<Answer> + Copy, $($A),*>(
                    $($a: $A,)* room: usize, to: Out<u8>, size: Out<usize>,
                ) -> u32 {
                    // SAFETY: the room came with the place.
                    guard(|| unsafe { give_answer(&conjure::<F>()($($a),*)?, room, to, size) })
                }
                Entry { address: call::<F, $($A),*> as *const () as usize, parameters: vec![$(size_of::<$A>(),)* 8, 8, 8] }
            }
        }

        impl<F: Fn($($A),*) -> Result<Vec<usize>> + Copy, $($A),*> Listing<($($A,)*)> for F {
            fn entry(self) -> Entry {
                extern "C" fn call<F: Fn($($A),*) -> Result<Vec<usize>> + Copy, $($A),*>(
                    $($a: $A,)* room: u32, to: Out<usize>, count: Out<u32>,
                ) -> u32 {
                    // SAFETY: the room came with the place.
                    guard(|| conjure::<F>()($($a),*).map(|all| unsafe { give_list(&all, room, to, count) }))
                }
                Entry { address: call::<F, $($A),*> as *const () as usize, parameters: vec![$(size_of::<$A>(),)* 4, 8, 8] }
            }
        }

        impl<F: Fn(&Queue, $($A),*) -> Result + Copy, $($A),*> Command<($($A,)*)> for F {
            fn entry(self) -> Entry {
                extern "C" fn call<F: Fn(&Queue, $($A),*) -> Result + Copy, $($A),*>(
                    queue: Handle<Queue>, $($a: $A,)* count: u32, waits: In<Handle<Event>>, event: Out<Handle<Event>>,
                ) -> u32 {
                    guard(|| {
                        // SAFETY: the count came with the list.
                        let waits = unsafe { waits.slice(count as usize) }?;
                        queue::submit(queue, waits, event, |queue| conjure::<F>()(queue, $($a),*))
                    })
                }
                Entry { address: call::<F, $($A),*> as *const () as usize, parameters: vec![8, $(size_of::<$A>(),)* 4, 8, 8] }
            }
        }
    };
}

entries!(a A b B c C d D e E g G h H i I j J k K);

/// # Safety
///
/// `room` must be the length that came with `to`.
unsafe fn give_answer(answer: &Answer, room: usize, to: Out<u8>, size: Out<usize>) -> Result {
    size.offer(answer.bytes().len());
    if to.is_wanted() && room < answer.bytes().len() {
        return Err(INVALID_SIZE.into());
    }
    // SAFETY: the caller's promise.
    unsafe { to.offer_all(room, answer.bytes()) };
    Ok(())
}

/// # Safety
///
/// As for [`give_answer`].
unsafe fn give_list(all: &[usize], room: u32, to: Out<usize>, count: Out<u32>) {
    count.offer(all.len() as u32);
    // SAFETY: the caller's promise.
    unsafe { to.offer_all(room as usize, all) };
}
