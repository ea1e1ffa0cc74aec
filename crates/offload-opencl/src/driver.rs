//! Calls the loader, and turns its statuses into errors.

use std::ffi::{CString, c_void};
use std::ptr::{self, NonNull};

use offload_core::{DriverError, Error, ErrorKind, Result};
use offload_sys::opencl::{self as cl, Addressing, Status};
use offload_sys::{Function, LoadError, Symbols};

/// Calls a function that returns its status, and checks that. It must stand in an `unsafe` block.
macro_rules! call {
    ($table:ident$(.$field:ident)+($($argument:expr),* $(,)?)) => {{
        let function = &$table$(.$field)+;
        $crate::driver::check(function.name, (function.call)($($argument),*))
    }};
}

/// Like [`call`], for a function that returns what it makes. The place for its status is added to the arguments.
macro_rules! create {
    ($table:ident$(.$field:ident)+($($argument:expr),* $(,)?)) => {{
        let (function, mut status) = (&$table$(.$field)+, offload_sys::opencl::SUCCESS);
        let made = (function.call)($($argument,)* &mut status);
        $crate::driver::check(function.name, status).map(|()| made)
    }};
}

pub(crate) use {call, create};

pub(crate) struct Driver {
    pub(crate) api: cl::Functions,
    pub(crate) svm: cl::Transfers,
}

impl Driver {
    /// # Safety
    ///
    /// The functions must be a loader's, and stay valid until the process ends.
    pub(crate) unsafe fn load(symbols: Symbols<'_>) -> Result<Self, LoadError> {
        // SAFETY: the caller's promise.
        unsafe {
            let api = cl::Functions::load(symbols)?;
            Ok(Self { api, svm: cl::Transfers::load(Addressing::Svm, symbols)? })
        }
    }

    /// The functions of one platform's extensions, for a table to be filled from.
    pub(crate) fn extensions(&self, of: cl::Platform) -> impl Fn(&str) -> Option<NonNull<c_void>> {
        let find = self.api.extension_function.call;
        // SAFETY: the name is a C string, and the loader checks the platform.
        move |name| NonNull::new(unsafe { find(of, CString::new(name).ok()?.as_ptr()) })
    }
}

/// Makes an error of any status but success.
#[inline]
pub(crate) fn check(call: &'static str, status: Status) -> Result<()> {
    if status == cl::SUCCESS { Ok(()) } else { Err(error(kind(status), call, status)) }
}

#[cold]
fn kind(status: Status) -> ErrorKind {
    match status {
        cl::OUT_OF_HOST_MEMORY | cl::MEM_OBJECT_ALLOCATION_FAILURE => ErrorKind::OutOfMemory,
        cl::DEVICE_NOT_FOUND | cl::DEVICE_NOT_AVAILABLE => ErrorKind::Unavailable,
        cl::INVALID_BINARY | cl::BUILD_PROGRAM_FAILURE => ErrorKind::InvalidImage,
        cl::INVALID_WORK_GROUP_SIZE | cl::INVALID_WORK_ITEM_SIZE | cl::INVALID_GLOBAL_WORK_SIZE => {
            ErrorKind::InvalidLaunch
        }
        _ => ErrorKind::Backend,
    }
}

#[cold]
pub(crate) fn error(kind: ErrorKind, call: &'static str, status: Status) -> Error {
    let name = cl::STATUSES.iter().find(|(_, known)| *known == status);
    Error::from_driver(kind, DriverError::new(call, status.0, name.map(|&(name, _)| name.into())))
}

/// The same failure as one of another kind.
#[cold]
pub(crate) fn reclassify(error: Error, kind: ErrorKind) -> Error {
    match error.driver() {
        Some(details) => Error::from_driver(kind, details.clone()),
        None => Error::new(kind, error.to_string()),
    }
}

/// A type of which any bytes are a value.
pub(crate) trait Plain: Copy + Default {}

impl Plain for u8 {}
impl Plain for i32 {}
impl Plain for u32 {}
impl Plain for u64 {}
impl Plain for usize {}

/// The properties of one object, which one of the `clGet*Info` calls gives.
pub(crate) struct Properties<F> {
    call: &'static str,
    ask: F,
}

type InfoCall<H> = unsafe extern "C" fn(H, u32, usize, *mut c_void, *mut usize) -> Status;
type DeviceInfoCall<H> =
    unsafe extern "C" fn(H, cl::Device, u32, usize, *mut c_void, *mut usize) -> Status;

/// Takes a property's name, the room for its value, and the places for that and for its size.
pub(crate) trait Ask: Fn(u32, usize, *mut c_void, *mut usize) -> Status {}

impl<F: Fn(u32, usize, *mut c_void, *mut usize) -> Status> Ask for F {}

/// # Safety
///
/// The object must outlive the result, which must not be asked for a property that is written through pointers.
pub(crate) unsafe fn properties<H: Copy>(
    function: Function<InfoCall<H>>,
    object: H,
) -> Properties<impl Ask> {
    // SAFETY: the object is live, and `Properties` gives places with the room that it states.
    let ask = move |name, room, to, size| unsafe { (function.call)(object, name, room, to, size) };
    Properties { call: function.name, ask }
}

/// # Safety
///
/// As for [`properties`].
pub(crate) unsafe fn properties_on<H: Copy>(
    function: Function<DeviceInfoCall<H>>,
    object: H,
    device: cl::Device,
) -> Properties<impl Ask> {
    // SAFETY: as in `properties`.
    let ask = move |name, room, to, size| unsafe {
        (function.call)(object, device, name, room, to, size)
    };
    Properties { call: function.name, ask }
}

impl<F: Ask> Properties<F> {
    #[inline]
    pub(crate) fn get<T: Plain>(&self, name: u32) -> Result<T> {
        let mut value = T::default();
        let status = (self.ask)(name, size_of::<T>(), (&raw mut value).cast(), ptr::null_mut());
        check(self.call, status).map(|()| value)
    }

    pub(crate) fn list<T: Plain>(&self, name: u32) -> Result<Vec<T>> {
        let mut bytes = 0;
        check(self.call, (self.ask)(name, 0, ptr::null_mut(), &mut bytes))?;
        let mut values = vec![T::default(); bytes / size_of::<T>()];
        if !values.is_empty() {
            let (room, to) = (size_of_val(&*values), values.as_mut_ptr().cast());
            check(self.call, (self.ask)(name, room, to, ptr::null_mut()))?;
        }
        Ok(values)
    }

    pub(crate) fn text(&self, name: u32) -> Result<String> {
        let bytes = self.list::<u8>(name)?;
        let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
        Ok(String::from_utf8_lossy(text).trim().into())
    }
}
