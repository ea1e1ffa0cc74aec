//! The host backend, through the backend traits. These tests need a C compiler.
#![allow(unsafe_code)]

mod programs;
mod queues;
mod rig;
