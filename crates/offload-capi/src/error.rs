//! An error on its way to the boundary, where the [store](crate::store) takes it.

use std::fmt;

use crate::types::Errc;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// It is one word, so that a result is returned in registers.
pub(crate) struct Error(Box<(Errc, String)>);

impl Error {
    #[cold]
    pub(crate) fn new(code: Errc, message: impl fmt::Display) -> Self {
        Self(Box::new((code, message.to_string())))
    }

    pub(crate) fn code(&self) -> Errc {
        self.0.0
    }
}

#[inline]
pub(crate) fn refuse_if(fault: bool, code: Errc, message: &str) -> Result<()> {
    if fault { Err(Error::new(code, message)) } else { Ok(()) }
}

impl From<offload::Error> for Error {
    #[cold]
    fn from(error: offload::Error) -> Self {
        Self::new(error.kind().into(), error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", crate::enumeration::Raw::new(self.code()), self.0.1)
    }
}
