//! The value of a property, as the bytes of its type in C.

use bytemuck::NoUninit;

use crate::abi::numbers::error::UNSUPPORTED_ENUMERATION;
use crate::error::Result;

pub(crate) struct Answer(Vec<u8>);

impl Answer {
    /// A number, a `bool` or an array.
    pub(crate) fn of(value: impl NoUninit) -> Result<Self> {
        Self::list(&[value])
    }

    pub(crate) fn list(values: &[impl NoUninit]) -> Result<Self> {
        Ok(Self(bytemuck::cast_slice(values).into()))
    }

    pub(crate) fn text(text: &str) -> Result<Self> {
        Ok(Self([text.as_bytes(), b"\0"].concat()))
    }

    pub(crate) fn unsupported() -> Result<Self> {
        Err(UNSUPPORTED_ENUMERATION.into())
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }
}
