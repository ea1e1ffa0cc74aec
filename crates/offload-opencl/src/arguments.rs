//! Gives the driver a launch's arguments, one call for each, but for those that it has already.

use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::Arc;

use offload_core::abi::spirv::{self, Extra, Module};
use offload_core::image::{KernelInfo, ParamKind};
use offload_core::{Address, DeviceKind, Launch, Result, Submission};
use offload_sys::opencl as cl;

use crate::binary::Binary;
use crate::driver::{call, create};
use crate::memory::{Allocation, pointer};

/// Where one of the driver's parameters comes from. An offset is in the argument struct.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    /// These may hold padding, and so cannot be compared with the last launch's.
    Bytes {
        offset: usize,
        size: usize,
    },
    Address {
        offset: usize,
    },
    /// The address of a slice, whose length follows. An empty one may be in no allocation, which a driver may refuse.
    /// Rust allows no null there, so it is given the panic record's address.
    SliceStart {
        offset: usize,
    },
    SliceLength {
        offset: usize,
    },
    PanicRecord,
    Submission,
    Tag,
    Shape,
    Data,
    /// A driver refuses 0 bytes of it.
    DynamicShared {
        padding: usize,
    },
    /// A part of that, and one byte more if it is empty. The struct has a `u32` for each end that is not the whole's.
    SharedPart {
        start: Option<usize>,
        end: Option<usize>,
    },
}

/// How a kernel is called.
pub(crate) struct Signature {
    pub(crate) sources: Vec<Source>,
    /// Whether a work-group is one row of all the threads of a block.
    pub(crate) is_flat: bool,
    /// The only block that it may have, if the runtime does not know that.
    pub(crate) block: Option<[u32; 3]>,
    /// The size of the argument struct, without its tail padding.
    pub(crate) struct_bytes: usize,
    /// What counts against the device's limit.
    pub(crate) parameter_bytes: usize,
    pub(crate) data: Option<Arc<Allocation>>,
}

impl Signature {
    pub(crate) fn own(info: &KernelInfo, module: &Module, data: Option<Arc<Allocation>>) -> Self {
        let slices = info.params.iter().filter(|param| param.kind != ParamKind::Value);
        let slices = Vec::from_iter(slices.map(|param| param.offset));
        let own = info.fields().map(|field| match field.offset {
            offset if slices.contains(&offset) => Source::SliceStart { offset },
            offset if slices.contains(&offset.wrapping_sub(8)) => Source::SliceLength { offset },
            offset if spirv::is_address(info, field) => Source::Address { offset },
            offset => Source::Bytes { offset, size: field.size },
        });
        let shared = Source::DynamicShared { padding: module.dynamic_shared_padding };
        // These are in the order of `Extra::ALL`.
        let extra = [
            Source::PanicRecord,
            Source::Submission,
            Source::Tag,
            Source::Shape,
            Source::Data,
            shared,
        ];
        let extra = Extra::ALL.iter().zip(extra).filter(|(it, _)| !module.omits.contains(it));
        let struct_bytes = info.argument_bytes();
        let parameter_bytes = struct_bytes.next_multiple_of(8) + spirv::EXTRA_PARAMETER_BYTES;
        let sources = own.chain(extra.map(|(_, source)| source)).collect();
        Self { sources, is_flat: module.is_flat, block: None, struct_bytes, parameter_bytes, data }
    }

    /// The local memory that a launch takes beyond what it asks for.
    pub(crate) fn shared_padding(&self) -> usize {
        let padding = |source: &Source| match *source {
            Source::DynamicShared { padding } => padding,
            Source::SharedPart { .. } => 1,
            _ => 0,
        };
        self.sources.iter().map(padding).sum()
    }
}

/// A parameter's value that can be compared.
#[derive(Clone, Copy, PartialEq)]
enum Word {
    Number(u64),
    Address(u64),
    LocalBytes(usize),
}

/// The driver's kernel, which holds arguments and so serves one launch at a time.
pub(crate) struct Instance {
    pub(crate) handle: cl::Kernel,
    /// What each parameter was last set to, where that is known.
    words: Vec<Option<Word>>,
    /// The [version](crate::memory::Ledger::version) of the allocations in which its addresses were looked up.
    memory_version: Option<u64>,
    /// Whether it is told of every allocation. That cannot be undone.
    names_allocations: bool,
    binary: Arc<Binary>,
}

impl Instance {
    pub(crate) fn new(binary: &Arc<Binary>, symbol: &CStr, parameters: usize) -> Result<Self> {
        let (api, hardware) = (binary.context.api(), &binary.context.hardware);
        // SAFETY: the program is built, and the symbol is a C string.
        let handle = unsafe { create!(api.kernel_create(binary.handle, symbol.as_ptr())) }
            .map_err(|error| binary.with_log(error))?;
        let (words, binary) = (vec![None; parameters], binary.clone());
        let this = Self {
            handle,
            words,
            memory_version: None,
            names_allocations: hardware.usm.is_none(),
            binary,
        };

        // A kernel may follow addresses that are not its arguments. A CPU reaches all memory anyway.
        let kinds = [
            cl::KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
            cl::KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
            cl::KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL,
        ];
        if hardware.usm.is_some() && hardware.info.kind == DeviceKind::Gpu {
            for kind in kinds {
                // SAFETY: the kernel is live, and the value is a `cl_bool`.
                unsafe { call!(api.set_exec_info(handle, kind, 4, ptr::from_ref(&1u32).cast())) }?;
            }
        }
        Ok(this)
    }

    /// Whether its next launch names every allocation. With SVM, all do.
    #[inline]
    pub(crate) fn will_name_allocations(&mut self) -> bool {
        if !self.names_allocations && self.binary.context.ignores_indirect_access() {
            (self.names_allocations, self.memory_version) = (true, None);
        }
        self.names_allocations
    }

    /// # Safety
    ///
    /// `signature` must be the kernel's, and the launch's arguments valid for it.
    #[inline]
    pub(crate) unsafe fn bind(
        &mut self,
        signature: &Signature,
        launch: &Launch<'_>,
        (record, submission): (Address, Submission),
    ) -> Result<()> {
        // A driver finds an address's allocation when it is set.
        let version = Some(self.binary.context.ledger.version());
        if self.memory_version != version {
            self.forget_addresses(version)?;
        }
        let Self { handle, words, binary, .. } = self;
        let (api, transfers) = (binary.context.api(), &binary.context.hardware.transfers);
        // SAFETY: an address or a length has no padding.
        let read = |offset| unsafe { number_at::<u64>(launch.arguments, offset) };
        for ((index, source), last) in (0..).zip(&signature.sources).zip(words) {
            let word = match *source {
                Source::Bytes { offset, size } => {
                    let start = launch.arguments[offset..][..size].as_ptr().cast();
                    // SAFETY: the parameter is a value of that size, which the driver copies.
                    unsafe { call!(api.set_argument(*handle, index, size, start)) }?;
                    continue;
                }
                Source::SliceStart { offset } if read(offset + 8) == 0 => Word::Address(record.0),
                Source::SliceStart { offset } | Source::Address { offset } => {
                    Word::Address(read(offset))
                }
                Source::SliceLength { offset } => Word::Number(read(offset)),
                Source::PanicRecord => Word::Address(record.0),
                Source::Submission => Word::Number(submission.0),
                Source::Tag => Word::Number(launch.tag),
                Source::Shape => {
                    Word::Number(spirv::shape(launch.block, launch.dynamic_shared_bytes))
                }
                Source::Data => Word::Address(signature.data.as_ref().map_or(0, |it| it.address.0)),
                Source::DynamicShared { padding } => {
                    Word::LocalBytes(launch.dynamic_shared_bytes as usize + padding)
                }
                Source::SharedPart { start, end } => {
                    // SAFETY: an offset has no padding.
                    let bound = |offset| unsafe { number_at::<u32>(launch.arguments, offset) };
                    let whole = launch.dynamic_shared_bytes;
                    let bytes =
                        end.map_or(whole, bound).min(whole).saturating_sub(start.map_or(0, bound));
                    Word::LocalBytes(bytes.max(1) as usize)
                }
            };
            if *last == Some(word) {
                continue;
            }
            *last = None;
            // SAFETY: the parameter is of that sort.
            unsafe {
                match word {
                    Word::Number(it) => {
                        call!(api.set_argument(*handle, index, 8, (&raw const it).cast()))
                    }
                    Word::Address(it) => {
                        call!(transfers.set_address(*handle, index, pointer(Address(it))))
                    }
                    Word::LocalBytes(it) => {
                        call!(api.set_argument(*handle, index, it, ptr::null()))
                    }
                }
            }?;
            // Another library's allocation may be replaced unseen.
            let is_foreign = match word {
                Word::Address(address @ 1..) => !binary.context.ledger.holds(Address(address)),
                _ => false,
            };
            *last = (!is_foreign).then_some(word);
        }
        Ok(())
    }

    fn forget_addresses(&mut self, version: Option<u64>) -> Result<()> {
        for word in &mut self.words {
            word.take_if(|word| matches!(word, Word::Address(1..)));
        }
        let context = &self.binary.context;
        if self.names_allocations {
            let (api, name) = (context.api(), cl::KERNEL_EXEC_INFO_SVM_PTRS);
            // SAFETY: the kernel is live, and so is each allocation. The queue's panic record is always among them.
            context.ledger.with_starts(|all| unsafe {
                call!(api.set_exec_info(self.handle, name, size_of_val(all), all.as_ptr().cast()))
            })?;
        }
        self.memory_version = version;
        Ok(())
    }
}

/// # Safety
///
/// The bytes at `offset` must be an initialised `T`.
#[inline]
unsafe fn number_at<T>(arguments: &[MaybeUninit<u8>], offset: usize) -> T {
    // SAFETY: the caller's promise.
    unsafe { arguments[offset..][..size_of::<T>()].as_ptr().cast::<T>().read_unaligned() }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let api = self.binary.context.api();
        // SAFETY: this holds one reference.
        _ = unsafe { call!(api.kernel_release(self.handle)) };
    }
}
