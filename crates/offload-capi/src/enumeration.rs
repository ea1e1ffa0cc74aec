//! Enums as C passes them, which may hold any number.

use std::fmt;
use std::marker::PhantomData;

use crate::error::{Error, Result};
use crate::types::Errc;

pub(crate) trait Enumeration: Copy + 'static {
    /// Its name in C.
    const NAME: &str;
    /// Its values, with their names in C.
    const VALUES: &[(Self, &str)];

    fn number(self) -> u32;
}

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Raw<E>(u32, PhantomData<E>);

impl<E: Enumeration> Raw<E> {
    pub(crate) fn new(value: E) -> Self {
        Self(value.number(), PhantomData)
    }

    pub(crate) fn get(self) -> Result<E> {
        self.find().map(|(value, _)| value).ok_or_else(|| {
            Error::new(Errc::InvalidEnumeration, format_args!("{} is not an {}", self.0, E::NAME))
        })
    }

    fn find(self) -> Option<(E, &'static str)> {
        E::VALUES.iter().copied().find(|(value, _)| value.number() == self.0)
    }
}

/// Shows its name in C, or else its number.
impl<E: Enumeration> fmt::Display for Raw<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.find() {
            Some((_, name)) => f.write_str(name),
            None => write!(f, "{}", self.0),
        }
    }
}

impl<E: Enumeration> fmt::Debug for Raw<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
