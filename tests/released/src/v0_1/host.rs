//! `offload-host` 0.1.0.

use offload_core::{Platform, Result};
use offload_host::Host;
use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

const _: &str = Host::NAME;
fn host_new() -> Result<Host> { Host::new() }
fn host_from_env() -> Result<Host> { Host::from_env() }
fn host_with_threads(this: Host, threads: usize) -> Result<Host> { Host::with_threads(this, threads) }
fn host_with_isa(this: Host, name: &str) -> Result<Host> { Host::with_isa(this, name) }
fn host_traits(this: Host) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Platform { this }
