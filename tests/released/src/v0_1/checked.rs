//! `offload-checked` 0.1.0.

use offload_checked::Checked;
use offload_core::{Platform, Result};
use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

const _: &str = Checked::NAME;
fn checked_new() -> Result<Checked> { Checked::new() }
fn checked_from_env() -> Result<Checked> { Checked::from_env() }
fn checked_traits(this: Checked) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Platform { this }
