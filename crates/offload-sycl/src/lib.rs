//! An adapter for Unified Runtime, through which DPC++'s SYCL programs run on Offload. The manual is `docs/sycl.md`.
//!
//! `tables.rs` names the function behind each call. Those are safe Rust, on the pointers and handles of `abi/`.
//!
//! Each device is a platform of its own, so a context has one device, and SYCL's runtime moves buffers between devices.

mod abi;
mod adapter;
mod answer;
mod blocks;
mod buffer;
mod compiler;
mod copies;
mod device;
mod error;
mod event;
mod kernel;
mod launch;
mod program;
mod properties;
mod queue;
mod release;
mod tables;
mod usm;
