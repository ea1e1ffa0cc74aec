//! The host library of OpenMP's target regions, `liboffload_omp.so`. It has the interface of LLVM's libomptarget.
//!
//! It has no Rust API. The manual is `docs/openmp.md`.

// A call enters in `exports`, which reads its `items` and chooses a `target`. `mapping` moves the data, and `region`
// launches a kernel from one of the `libraries`.
mod abi;
mod ending;
mod exports;
mod failure;
mod items;
mod libomp;
mod libraries;
mod mapping;
mod region;
mod shape;
mod strides;
mod target;
