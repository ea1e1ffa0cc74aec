//! Kernels that between them use the whole language, and their native twins.

pub mod blocks;
pub mod cases;
pub mod cells;
pub mod low_bits;
pub mod random;
