//! The value of a property, of any type.
#![allow(unsafe_code)]

use std::ffi::{CString, c_void};
use std::{fmt, ptr};

use crate::error::{Error, Result};
use crate::types::Errc;

pub(crate) enum Answer {
    /// Its type has the layout of the key's C type.
    Value(Box<dyn fmt::Debug>),
    Text(CString),
}

impl Answer {
    pub(crate) fn new(value: impl Copy + fmt::Debug + 'static) -> Self {
        Self::Value(Box::new(value))
    }

    pub(crate) fn text(text: String) -> Self {
        Self::Text(c_text(&text))
    }

    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Value(value) => size_of_val(&**value),
            Self::Text(text) => text.count_bytes() + 1,
        }
    }

    /// # Safety
    ///
    /// `to` must be writable for `room` bytes.
    pub(crate) unsafe fn write(&self, to: *mut c_void, room: usize) -> Result<()> {
        let size = self.size();
        if room < size {
            let message = format_args!("the value has {size} bytes, and there is room for {room}");
            return Err(Error::new(Errc::InvalidSize, message));
        }
        let from: *const u8 = match self {
            Self::Value(value) => ptr::from_ref(&**value).cast(),
            Self::Text(text) => text.as_ptr().cast(),
        };
        // SAFETY: both have that many bytes.
        unsafe { ptr::copy_nonoverlapping(from, to.cast(), size) };
        Ok(())
    }
}

/// A NUL inside the text becomes the replacement character.
pub(crate) fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value) => value.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}
