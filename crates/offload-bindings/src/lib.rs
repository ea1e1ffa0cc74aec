//! What Offload's bindings to other languages share. To run kernels from Rust, use the `offload` crate.
//!
//! [`offload::unmanaged`] has memory, copies and programs for a caller with bare addresses. This crate
//! keeps the books on top of that: [devices] by number, the [memory](Addresses) that an address is in,
//! and the caller's own memory that is [pinned](Pins). It words no error about an argument, since each
//! language has its own names and codes for those.
//!
//! ```
//! use offload::MemoryKind;
//! use offload_bindings::{Addresses, survey};
//!
//! static ADDRESSES: Addresses = Addresses::new();
//!
//! let device = &survey()?[0];
//! let start = ADDRESSES.allocate(device, MemoryKind::Device, 64)?.addr();
//! assert_eq!(ADDRESSES.region_at(start + 10).unwrap().range, start..start + 64);
//! assert!(ADDRESSES.free(start));
//! # Ok::<(), offload::Error>(())
//! ```

mod addresses;
mod device;
mod draining;
mod pins;
mod ranges;

pub use addresses::{Addresses, Region};
pub use device::{Device, devices, is_first_chosen, survey};
pub use draining::Draining;
pub use pins::Pins;
