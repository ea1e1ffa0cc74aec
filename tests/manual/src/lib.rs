//! The manual's kernels.
#![allow(dead_code, missing_docs, unused_imports, reason = "the manual explains them")]

use offload_kernel::prelude::*;

include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
