//! `offload-tblgen` 0.1.0.

use offload_tblgen::{Error, File};
use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};

const _: &str = offload_tblgen::DESCRIPTION;

fn file_shape(File { path, text, .. }: File) {
    let _: &'static str = path;
    let _: String = text;
}
fn file_traits(this: File) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq { this }

fn error_traits(this: Error) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + std::error::Error + Display { this }
fn call_generate(description: &str) -> std::result::Result<Vec<File>, Error> { offload_tblgen::generate(description) }
