//! The manual's kernels.
#![allow(missing_docs, unused_imports, reason = "the manual explains them")]

use offload_kernel::prelude::*;

include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
