//! Declares a table of functions, and fills it by name.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::mem;
use std::ptr::NonNull;

use crate::LoadError;

/// Gives the address of an exported function, if the driver has it.
pub type Symbols<'a> = &'a dyn Fn(&str) -> Option<NonNull<c_void>>;

/// A driver function, with its name for error messages.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Function<F> {
    /// The exported name.
    pub name: &'static str,
    /// The function.
    pub call: F,
}

impl<F> Function<F> {
    /// # Safety
    ///
    /// `F` must be the type of a pointer to the function that `symbols` has under `name`.
    pub(crate) unsafe fn find(symbols: Symbols<'_>, name: &'static str) -> Result<Self, LoadError> {
        const { assert!(size_of::<F>() == size_of::<NonNull<c_void>>()) };
        let address = symbols(name).ok_or(LoadError::MissingSymbol(name))?;
        // SAFETY: the caller's promise.
        Ok(Self { name, call: unsafe { mem::transmute_copy(&address) } })
    }
}

/// Declares a table. Each function has one name, or one for each value of a selector.
macro_rules! table {
    (
        $(#[$meta:meta])*
        $table:ident $(($selector:ident: $Selector:ty))? {
            $($field:ident = $($name:literal)|+: fn($($arg:ident: $ty:ty),* $(,)?) -> $result:ty;)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        #[allow(clippy::type_complexity, reason = "the types are the driver's")]
        pub struct $table {
            $(
                $(#[doc = concat!("`", $name, "`")] #[doc(alias = $name)])+
                pub $field: $crate::Function<unsafe extern "C" fn($($arg: $ty),*) -> $result>,
            )*
        }

        #[allow(unsafe_code)]
        impl $table {
            /// Each function's names, and its parameter and result types as text, for the ABI tests.
            #[doc(hidden)]
            pub const SIGNATURES: &[(&[&str], &[&str], &str)] =
                &[$((&[$($name),+], &[$(stringify!($ty)),*], stringify!($result))),*];

            /// Looks up every function.
            ///
            /// # Safety
            ///
            /// Each address must be that of a function with the driver's signature for its name,
            /// and stay valid for as long as the table is used.
            pub unsafe fn load(
                $($selector: $Selector,)?
                symbols: $crate::Symbols<'_>,
            ) -> Result<Self, $crate::LoadError> {
                let column = 0 $(+ $selector as usize)?;
                // SAFETY: the caller's promise.
                unsafe {
                    Ok(Self { $($field: $crate::Function::find(symbols, [$($name),+][column])?,)* })
                }
            }
        }
    };
}

pub(crate) use table;
