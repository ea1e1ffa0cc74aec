//! The kernel image: one program's code for every target.
//!
//! An image is a run of LLVM `OffloadBinary` entries, one per target, so
//! `llvm-objdump --offloading` lists it. Each entry's string table holds:
//!
//! | Key | Value |
//! |---|---|
//! | `triple`, `arch` | The target, such as `nvptx64-nvidia-cuda` and `sm_70` |
//! | `offload.version` | The [format](FORMAT_VERSION), in decimal |
//! | `offload.kernels` | The [`KernelTable`], as JSON |
//! | `offload.entries` | How many entries the image has, so that a cut between two is noticed |
//! | `offload.crc32` | The CRC-32, in hexadecimal, of those five values and then the code |
//!
//! Format 2 adds entries of [`Data`], whose `triple` is `offload-data` and whose `arch` is the variable's
//! symbol. An image that has none is written in format 1, which every release reads.
//!
//! [`abi`](crate::abi) says how the code is called.

mod code_object;
mod container;
mod data;
mod log;
mod message;
mod printf;
mod steps;
mod table;
mod vectorisation;

#[doc(hidden)]
pub use code_object::omit_dynamic_lds_size;
pub use data::Data;
pub use log::Log;
pub use message::{Format, Piece, ValueType};
#[doc(hidden)]
pub use printf::{Conversion, ConversionKind};
#[doc(hidden)]
pub use steps::DebugStep;
pub use table::{
    Caller, Field, GlobalInfo, KernelInfo, KernelTable, PanicSite, Param, ParamKind, TypeInfo,
};
pub use vectorisation::{Remark, RemarkKind, Vectorisation};

use container::{Container, MAGIC};

/// The latest version of the format.
pub const FORMAT_VERSION: u32 = 2;

/// The triple of entries that hold PTX text, with no final NUL.
pub const NVPTX_TRIPLE: &str = "nvptx64-nvidia-cuda";

/// The triple of entries that hold AMDGPU code objects.
pub const AMDGPU_TRIPLE: &str = "amdgcn-amd-amdhsa";

/// The triple of entries that hold [SPIR-V modules](crate::abi::spirv).
pub const SPIRV_TRIPLE: &str = "spirv64-unknown-unknown";

const DATA_TRIPLE: &str = "offload-data";

const CHECKED_KEYS: [&str; 5] =
    ["triple", "arch", "offload.version", "offload.kernels", "offload.entries"];
const CHECKSUM_KEY: &str = "offload.crc32";

/// Why bytes are not an image.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImageError {
    /// The bytes are something else.
    #[error("not a kernel image: it does not start with an OffloadBinary that has a kernel table")]
    NotAnImage,
    /// The image is cut short or has been changed.
    #[error("the kernel image is damaged: {0}")]
    Damaged(String),
    /// A later release wrote the image.
    #[error(
        "the kernel image has format version {0}, and this release reads up to {FORMAT_VERSION}"
    )]
    TooNew(u32),
}

/// One program's code for every target that it was built for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image<'a> {
    table: KernelTable,
    entries: Vec<Entry<'a>>,
    data: Vec<Data<'a>>,
}

/// The code for one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry<'a> {
    /// [`NVPTX_TRIPLE`], [`AMDGPU_TRIPLE`], [`SPIRV_TRIPLE`], or a host's such as `x86_64-unknown-linux-gnu`.
    pub triple: &'a str,
    /// `sm_70` and so on; `gfx942` or `gfx11-generic` and so on; `spirv64`; `checked`; or a host instruction set:
    /// `x86-64`, `x86-64-v3`, `x86-64-v4` or `armv8-a`.
    pub arch: &'a str,
    /// PTX text, an ELF shared object, or [SPIR-V modules](crate::abi::spirv).
    pub code: &'a [u8],
}

impl<'a> Entry<'a> {
    /// Describes an entry.
    pub fn new(triple: &'a str, arch: &'a str, code: &'a [u8]) -> Self {
        Self { triple, arch, code }
    }
}

impl<'a> Image<'a> {
    /// An image whose entries all hold the kernels of `table`.
    pub fn new(table: KernelTable, entries: Vec<Entry<'a>>) -> Self {
        Self { table, entries, data: Vec::new() }
    }

    /// Gives it the contents of the variables that its table says are [filled](KernelTable::filled).
    #[must_use]
    pub fn with_data(self, data: Vec<Data<'a>>) -> Self {
        Self { data, ..self }
    }

    /// Reads an image and checks its bounds and checksums. The code itself is not examined.
    pub fn parse(mut bytes: &'a [u8]) -> Result<Self, ImageError> {
        let image = Self::take(&mut bytes)?;
        let is_whole = bytes.is_empty().then_some(image);
        is_whole.ok_or_else(|| ImageError::Damaged("bytes follow its last entry".into()))
    }

    /// The sound images among other bytes, such as a program's.
    #[doc(hidden)]
    pub fn all_within(mut bytes: &'a [u8]) -> Vec<Self> {
        let mut images = Vec::new();
        while let Some(start) = bytes.windows(MAGIC.len()).position(|it| it == MAGIC) {
            let mut rest = &bytes[start..];
            let image = Self::take(&mut rest).ok();
            bytes = if image.is_some() { rest } else { &bytes[start + 1..] };
            images.extend(image);
        }
        images
    }

    /// Reads the image at the front of `bytes`, and leaves the rest.
    fn take(bytes: &mut &'a [u8]) -> Result<Self, ImageError> {
        let mut entries = Vec::new();
        loop {
            let container = match Container::read(bytes).and_then(ours) {
                Err(ImageError::NotAnImage) if !entries.is_empty() => {
                    Err(ImageError::Damaged("other bytes stand among its entries".into()))
                }
                other => other,
            }?;
            let version = number(container.string("offload.version")?)?;
            if version > FORMAT_VERSION {
                return Err(ImageError::TooNew(version));
            }
            let mut values = [""; CHECKED_KEYS.len()];
            for (value, key) in values.iter_mut().zip(CHECKED_KEYS) {
                *value = container.string(key)?;
            }
            let [triple, arch, _, kernels, count] = values;
            if container.string(CHECKSUM_KEY)? != checksum(&values, container.code) {
                return Err(ImageError::Damaged(format!("the checksum of `{arch}` is wrong")));
            }
            entries.push(Entry::new(triple, arch, container.code));

            let count = number(count)? as usize;
            match (entries.len() >= count, bytes.is_empty()) {
                (false, false) => {}
                (true, _) => {
                    let table = serde_json::from_str(kernels).map_err(|error| {
                        ImageError::Damaged(format!("its kernel table is unreadable: {error}"))
                    })?;
                    let data = entries.extract_if(.., |entry| entry.triple == DATA_TRIPLE);
                    let data = data.map(|entry| Data::new(entry.arch, entry.code)).collect();
                    return Ok(Self { table, entries, data });
                }
                (false, true) => {
                    let found = entries.len();
                    return Err(ImageError::Damaged(format!("it has {found} of {count} entries")));
                }
            }
        }
    }

    /// Writes the image.
    pub fn to_bytes(&self) -> Vec<u8> {
        let kernels = serde_json::to_string(&self.table).expect("the table is plain data");
        let version = if self.table.filled.is_empty() && self.data.is_empty() { "1" } else { "2" };
        let count = (self.entries.len() + self.data.len()).to_string();
        let data = self.data.iter().map(|data| Entry::new(DATA_TRIPLE, data.symbol, data.bytes));
        let mut bytes = Vec::new();
        for entry in self.entries.iter().copied().chain(data) {
            let values = [entry.triple, entry.arch, version, &kernels, &count];
            let checksum = checksum(&values, entry.code);
            let mut strings: Vec<_> = CHECKED_KEYS.into_iter().zip(values).collect();
            strings.push((CHECKSUM_KEY, &checksum));
            Container { strings, code: entry.code }.write(entry.triple, &mut bytes);
        }
        bytes
    }

    /// The kernels that every entry holds.
    pub fn table(&self) -> &KernelTable {
        &self.table
    }

    /// The code, one entry per target.
    pub fn entries(&self) -> &[Entry<'a>] {
        &self.entries
    }

    /// The contents of its large variables.
    pub fn data(&self) -> &[Data<'a>] {
        &self.data
    }
}

/// Refuses the container of another producer.
fn ours(container: Container<'_>) -> Result<Container<'_>, ImageError> {
    let is_ours = container.strings.iter().any(|(key, _)| key.starts_with("offload."));
    is_ours.then_some(container).ok_or(ImageError::NotAnImage)
}

fn number(text: &str) -> Result<u32, ImageError> {
    text.parse().map_err(|_| ImageError::Damaged(format!("{text:?} stands where a number should")))
}

fn checksum(values: &[&str], code: &[u8]) -> String {
    let mut crc = crc32fast::Hasher::new();
    for value in values {
        crc.update(value.as_bytes());
    }
    crc.update(code);
    format!("{:08x}", crc.finalize())
}
