//! The library's C functions.

mod constructs;
mod routines;
