//! The host backend, through the backend traits. These tests need a C compiler.
#![allow(unsafe_code)]

mod floats;
mod programs;
mod queues;
mod rig;
mod stacks;
