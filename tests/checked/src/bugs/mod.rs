//! Kernels with one planted bug each. The report must point at the line marked `here`, and at the
//! line marked `other` for the second thread.

pub mod collectives;
pub mod lanes;
pub mod pointers;
pub mod races;
pub mod updates;
pub mod waiting;
