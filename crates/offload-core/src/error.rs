//! The one error type of the runtime and its backends.

use std::fmt;

use crate::abi::PanicRecord;
use crate::image::{Caller, Image, ImageError, KernelTable};
use crate::{DeviceInfo, Finding};

/// The result of a runtime call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
///
/// `Debug` prints the same text as `Display`, so returning one from `main` reads well.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    driver: Option<DriverError>,
    panic: Option<KernelPanic>,
    finding: Option<Finding>,
}

/// The class of an [`Error`], for callers that handle some failures themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The device, its driver or its platform is not there.
    Unavailable,
    /// An environment variable or a device's name cannot be understood.
    InvalidSetting,
    /// The memory asked for is more than is free, or than can be addressed.
    OutOfMemory,
    /// The launch breaks a limit of the device or of the kernel.
    InvalidLaunch,
    /// A range is out of bounds, two lengths differ, or some other value makes no sense.
    InvalidArgument,
    /// The host has a buffer mapped that the work would use.
    Mapped,
    /// The runtime was called from a host function, or from a child that was forked after its use.
    Forbidden,
    /// A handle belongs to another device.
    WrongDevice,
    /// The image is damaged, or the device refuses its code.
    InvalidImage,
    /// The image has no code that the device can run.
    IncompatibleImage,
    /// The image has no such kernel or variable.
    NotFound,
    /// The caller and the image disagree about a kernel's parameters or block.
    SignatureMismatch,
    /// A kernel panicked, and the device is still usable. See [`Error::kernel_panic`].
    KernelPanic,
    /// The checked device found a bug in a kernel, and is still usable. See [`Error::finding`].
    Finding,
    /// A host function panicked, and the queue is still usable.
    HostFunctionPanic,
    /// A fault has ended all work on the device, which cannot be used again.
    DeviceLost,
    /// The device cannot do what was asked.
    Unsupported,
    /// The driver or the operating system failed in some other way.
    Backend,
}

impl Error {
    /// An error whose `message` names the operation and the offending values.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            driver: None,
            panic: None,
            finding: None,
        }))
    }

    /// A failed driver call.
    #[cold]
    pub fn from_driver(kind: ErrorKind, driver: DriverError) -> Self {
        let mut error = Self::new(kind, driver.to_string());
        error.0.driver = Some(driver);
        error
    }

    /// The error for an image with no entry that `device` can run.
    #[cold]
    pub fn incompatible_image(image: &Image<'_>, device: &DeviceInfo) -> Self {
        let targets: Vec<_> = image.entries().iter().map(|entry| entry.arch).collect();
        let message = format!(
            "the kernel image has code for {}, and {} needs {}; \
             set OFFLOAD_TARGETS when building to choose the targets, or OFFLOAD_DEVICE to choose a device",
            targets.join(", "),
            device.id(),
            device.arch,
        );
        Self::new(ErrorKind::IncompatibleImage, message)
    }

    /// Puts what was being done in front of the message.
    #[cold]
    #[must_use]
    pub fn context(mut self, operation: impl fmt::Display) -> Self {
        self.0.message = format!("{operation}: {}", self.0.message);
        self
    }

    /// The error's class.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The driver call that failed, if one did.
    pub fn driver(&self) -> Option<&DriverError> {
        self.0.driver.as_ref()
    }

    /// The kernel's panic, if that is what this is.
    pub fn kernel_panic(&self) -> Option<&KernelPanic> {
        self.0.panic.as_ref()
    }

    /// The checked device's finding, if that is what this is.
    pub fn finding(&self) -> Option<&Finding> {
        self.0.finding.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

impl From<ImageError> for Error {
    fn from(error: ImageError) -> Self {
        Self::new(ErrorKind::InvalidImage, error.to_string())
    }
}

impl From<KernelPanic> for Error {
    fn from(panic: KernelPanic) -> Self {
        let mut error = Self::new(ErrorKind::KernelPanic, panic.to_string());
        error.0.panic = Some(panic);
        error
    }
}

impl From<Finding> for Error {
    fn from(finding: Finding) -> Self {
        let mut error = Self::new(ErrorKind::Finding, finding.to_string());
        error.0.finding = Some(finding);
        error
    }
}

/// A driver call that failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DriverError {
    /// The function, such as `cuMemAlloc_v2`.
    pub call: &'static str,
    /// What it returned.
    pub code: i32,
    /// The driver's name for that code, if it has one.
    pub name: Option<String>,
    /// What the driver's compiler or loader wrote. It may be empty.
    pub log: String,
}

impl DriverError {
    /// A failure with no log.
    pub fn new(call: &'static str, code: i32, name: Option<String>) -> Self {
        Self { call, code, name, log: String::new() }
    }
}

impl fmt::Display for DriverError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} failed with error {}", self.call, self.code)?;
        if let Some(name) = &self.name {
            write!(f, " ({name})")?;
        }
        if !self.log.is_empty() {
            write!(f, "\n{}", self.log)?;
        }
        Ok(())
    }
}

/// Where and why a kernel panicked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelPanic {
    kernel: String,
    file: String,
    line: u32,
    column: u32,
    message: String,
    callers: Vec<Caller>,
    block: [usize; 3],
    thread: [usize; 3],
}

impl KernelPanic {
    /// Reads the record that `kernel` left. `table` is that of the kernel's image.
    pub fn new(kernel: &str, table: &KernelTable, record: &PanicRecord) -> Self {
        let site = table.panic_sites.get(record.site as usize);
        Self {
            kernel: kernel.into(),
            file: site.map_or("<unknown>", |site| &site.file).into(),
            line: site.map_or(0, |site| site.line),
            column: site.map_or(0, |site| site.column),
            message: match site {
                Some(site) => site.format(&record.values),
                None => format!("the image has no panic site {}", record.site),
            },
            callers: site.map(|site| site.callers.clone()).unwrap_or_default(),
            block: record.block.map(|index| index as usize),
            thread: record.thread.map(|index| index as usize),
        }
    }

    /// The kernel's path, such as `quickstart::saxpy`.
    pub fn kernel(&self) -> &str {
        &self.kernel
    }

    /// The source file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, counted from 1.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The column, counted from 1.
    pub fn column(&self) -> u32 {
        self.column
    }

    /// The panic's message.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The calls that led to it, from the innermost. They end at a recursive function.
    pub fn callers(&self) -> &[Caller] {
        &self.callers
    }

    /// The block's index in the grid, as x, y and z.
    pub fn block(&self) -> [usize; 3] {
        self.block
    }

    /// The thread's index in its block, as x, y and z.
    pub fn thread(&self) -> [usize; 3] {
        self.thread
    }
}

impl fmt::Display for KernelPanic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kernel, file, line, column, message, callers, block, thread } = self;
        let [block, thread] = [block, thread].map(|&[x, y, z]| (x, y, z));
        write!(
            f,
            "kernel `{kernel}` panicked at {file}:{line}:{column} \
             in block {block:?}, thread {thread:?}: {message}"
        )?;
        callers.iter().try_for_each(|it| {
            write!(f, "\n  = note: called from {}:{}:{}", it.file, it.line, it.column)
        })
    }
}
