//! Reads little-endian fields, and says so when one is out of bounds.

use offload_core::{Error, ErrorKind, Result};

use crate::{MAX_BYTES, MAX_MODULES};

/// The most of an input's own text that a name or a message repeats.
const MAX_LABEL_BYTES: usize = 200;

pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidImage, message)
}

pub(crate) fn check_size(bytes: u64) -> Result<usize> {
    let size = usize::try_from(bytes).ok().filter(|&size| size <= MAX_BYTES);
    size.ok_or_else(|| invalid(format!("the code has {bytes} bytes, and the limit is {MAX_BYTES}")))
}

pub(crate) fn check_count(count: u64) -> Result<()> {
    if count > MAX_MODULES as u64 {
        return Err(invalid(format!(
            "the code has {count} entries, and the limit is {MAX_MODULES}"
        )));
    }
    Ok(())
}

/// The start of some text, up to any NUL, in a form that is safe to print.
pub(crate) fn label(text: &[u8]) -> String {
    let start = text.iter().take(MAX_LABEL_BYTES).take_while(|&&byte| byte != 0);
    start.flat_map(|byte| byte.escape_ascii()).map(char::from).collect()
}

/// Some bytes, and what to call them in an error.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub(crate) what: &'static str,
    pub(crate) bytes: &'a [u8],
}

impl<'a> Reader<'a> {
    pub(crate) fn len(self) -> u64 {
        self.bytes.len() as u64
    }

    pub(crate) fn damaged(self, reason: impl std::fmt::Display) -> Error {
        invalid(format!("the {} is damaged: {reason}", self.what))
    }

    pub(crate) fn range(self, start: u64, len: u64) -> Result<Self> {
        match start.checked_add(len).filter(|&end| end <= self.len()) {
            Some(end) => Ok(Self { bytes: &self.bytes[start as usize..end as usize], ..self }),
            None => Err(self.damaged(format_args!(
                "it needs {len} bytes at offset {start}, and ends at {}",
                self.len()
            ))),
        }
    }

    pub(crate) fn rest(self, start: u64) -> Result<Self> {
        self.range(start, self.len().saturating_sub(start))
    }

    /// An unsigned number of up to 8 bytes.
    pub(crate) fn number(self, start: u64, len: u64) -> Result<u64> {
        let bytes = self.range(start, len)?.bytes;
        Ok(bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }
}
