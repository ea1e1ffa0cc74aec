//! The contents of large variables, which an image holds once for all its targets.
#![allow(unsafe_code)]

use super::{Image, ImageError};
use crate::{Device, Program, Result};

/// What one variable starts with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Data<'a> {
    /// Its name in every entry's code.
    pub symbol: &'a str,
    /// Its first bytes. The rest are zeros.
    pub bytes: &'a [u8],
}

impl<'a> Data<'a> {
    /// Describes a variable's contents.
    pub fn new(symbol: &'a str, bytes: &'a [u8]) -> Self {
        Self { symbol, bytes }
    }
}

impl Image<'_> {
    /// Gives a program's variables their [`Data`], and waits. Whoever calls [`Device::load`] does this next.
    ///
    /// # Safety
    ///
    /// `device` must have loaded `program` from this image, and no work may use it yet.
    pub unsafe fn fill_variables(&self, device: &dyn Device, program: &dyn Program) -> Result<()> {
        if self.table.filled.is_empty() {
            return Ok(());
        }
        let queue = device.queue()?;
        for symbol in &self.table.filled {
            let (address, size) = program.global(symbol)?;
            let data =
                self.data.iter().find(|data| data.symbol == symbol && data.bytes.len() <= size);
            let lack = || ImageError::Damaged(format!("it has no contents that fit `{symbol}`"));
            let bytes = data.ok_or_else(lack)?.bytes;
            // SAFETY: the variable has room and is idle, and the copy is waited for.
            queue.wait(unsafe { queue.upload(address, bytes.as_ptr(), bytes.len()) }?)?;
        }
        Ok(())
    }
}
