//! The tests that every Offload backend must pass. They use only the traits of `offload-core`.
//!
//! One line in a test file adds them all, given a function that connects to the platform:
//!
//! ```
//! # mod my_backend {
//! #     use offload_core::{Error, ErrorKind, Platform, Result};
//! #     pub fn platform() -> Result<Box<dyn Platform>> {
//! #         Err(Error::new(ErrorKind::Unsupported, "this example has no driver"))
//! #     }
//! # }
//! offload_conformance::suite!(my_backend::platform);
//! # fn main() {}
//! ```
//!
//! Each test runs on every device, and fails if there is none. Where a device lacks an optional
//! [feature](offload_core::Features), what is tested is that it says so. A backend that runs none of
//! the targets of a [kernel image](offload_core::image) writes `suite!(platform, without_kernels)`. One whose
//! driver not every machine has writes `suite!(platform, ignore = "needs a driver")`, for `cargo test -- --ignored`.

#[cfg(not(offload_device))]
#[doc(hidden)]
pub mod checks;
#[doc(hidden)]
pub mod kernels;
#[cfg(not(offload_device))]
mod rig;

#[cfg(not(offload_device))]
#[doc(hidden)]
pub use rig::{Rig, run};

/// Adds the suite's tests, in a module named `conformance`. See the [crate's documentation](crate).
#[macro_export]
macro_rules! suite {
    ($connect:expr) => {
        $crate::suite! { @all cfg(test), $connect }
    };
    ($connect:expr, ignore = $reason:literal) => {
        $crate::suite! { @all ignore = $reason, $connect }
    };
    (@all $attribute:meta, $connect:expr) => {
        $crate::suite! { @with $attribute, $connect;
            a_kernel_sees_its_grid,
            arguments_of_any_alignment_arrive_and_are_copied,
            shared_memory_reaches_the_devices_limit,
            each_program_has_its_own_variables,
            the_first_panic_is_taken_once,
            a_graph_replays_and_updates_or_is_declined,
            threads_share_a_queue,
            handles_are_dropped_in_any_order_on_any_thread,
            everything_works_together,
        }
    };
    ($connect:expr, without_kernels) => {
        $crate::suite! { @with cfg(test), $connect; }
    };
    (@with $attribute:meta, $connect:expr; $($more:ident,)*) => {
        $crate::suite! { @tests $attribute, $connect;
            the_description_is_consistent,
            allocations_are_aligned_and_apart,
            copies_keep_every_byte_at_any_offset,
            rows_are_copied_and_what_lies_between_is_kept,
            patterns_of_any_length_fill_at_any_offset,
            empty_work_takes_its_place,
            the_host_addresses_pinned_and_managed_memory,
            the_callers_memory_is_pinned_or_declined,
            memory_crosses_to_a_peer,
            work_progresses_with_nobody_waiting,
            a_function_holds_back_only_later_work_of_its_queue,
            a_queue_follows_another,
            dropping_a_queue_waits,
            timestamps_enclose_work_or_are_declined,
            a_lent_queue_keeps_its_order,
            code_for_no_device_is_refused,
            $($more,)*
        }
    };
    (@tests $attribute:meta, $connect:expr; $($name:ident,)*) => {
        #[cfg(test)]
        mod conformance {
            #[allow(unused_imports)]
            use super::*;
            $(
                #[test]
                #[$attribute]
                fn $name() {
                    $crate::run($connect, $crate::checks::$name);
                }
            )*
        }
    };
}
