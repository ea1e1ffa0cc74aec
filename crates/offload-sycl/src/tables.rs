//! The tables of functions that the loader asks for, in its order. A function with no entry is unsupported.
#![allow(unsafe_code)]

use std::sync::LazyLock;

use crate::abi::entry::{self, Entry, command, listing, plain, query, release, retain};
use crate::abi::numbers::{error as code, version};
use crate::buffer::{self, Buffer};
use crate::device::{self, Context};
use crate::event::{self, Event};
use crate::kernel::{self, Kernel};
use crate::program::{self, Program};
use crate::queue::{self, Queue};
use crate::{adapter, copies, error, launch, properties, usm};

/// One place in a table.
pub(crate) struct Slot {
    pub(crate) table: &'static str,
    pub(crate) name: &'static str,
    pub(crate) entry: Entry,
}

impl Slot {
    /// The loader's function that calls it. DPC++'s loader has one slot that the public headers lack, and no function for that.
    pub(crate) fn function(&self) -> Option<String> {
        (self.name != "Private")
            .then(|| format!("ur{}{}", self.table.trim_end_matches("Exp"), self.name))
    }
}

/// All the tables, end to end. Each handle starts with their address.
pub(crate) static ADDRESSES: LazyLock<Vec<usize>> =
    LazyLock::new(|| slots().iter().map(|slot| slot.entry.address).collect());

/// # Safety
///
/// `to` must be null, or have room for the table as the loader in this process has it.
unsafe fn fill(table: &str, wanted: u32, to: *mut usize) -> u32 {
    error::guard(|| {
        if wanted != version::CURRENT || !crate::release::is_supported() {
            return Err(code::UNSUPPORTED_VERSION.into());
        } else if to.is_null() {
            return Err(code::INVALID_NULL_POINTER.into());
        }
        // The table with the private slot has nothing that is supported, so it can be filled as the headers have it.
        for (at, slot) in slots()
            .iter()
            .filter(|slot| slot.table == table && slot.function().is_some())
            .enumerate()
        {
            // SAFETY: the caller's promise, and that loader's tables are ours.
            unsafe { to.add(at).write(slot.entry.address) };
        }
        Ok(())
    })
}

macro_rules! tables {
    ($($table:ident { $($name:ident $(= $entry:expr)?),* $(,)? })*) => {
        pub(crate) fn slots() -> Vec<Slot> {
            let slot = |table, name, entry: Option<Entry>| Slot { table, name, entry: entry.unwrap_or_else(entry::unsupported) };
            vec![$($(slot(stringify!($table), stringify!($name), None$(.or(Some($entry)))?),)*)*]
        }

        $(const _: () = {
            // SAFETY: the loader's function of this name is in another library, which looks for ours by name.
            #[unsafe(export_name = concat!("urGet", stringify!($table), "ProcAddrTable"))]
            unsafe extern "C" fn get(version: u32, to: *mut usize) -> u32 {
                // SAFETY: the loader's promise.
                unsafe { fill(stringify!($table), version, to) }
            }
        };)*
    };
}

tables! {
    Adapter {
        Get = listing(adapter::get),
        Release = plain(adapter::accept),
        Retain = plain(adapter::accept),
        GetLastError = plain(error::last),
        GetInfo = query(adapter::info),
        SetLoggerCallback = plain(adapter::accept),
        SetLoggerCallbackLevel = plain(adapter::accept),
    }
    Platform {
        Get = listing(device::platforms),
        GetInfo = query(properties::of_platform),
        GetNativeHandle, CreateWithNativeHandle,
        GetApiVersion = plain(adapter::version),
        GetBackendOption = plain(adapter::backend_option),
    }
    Context {
        Create = plain(device::create_context),
        Retain = plain(retain::<Context>),
        Release = plain(release::<Context>),
        GetInfo = query(device::context_info),
        GetNativeHandle, CreateWithNativeHandle, SetExtendedDeleter,
    }
    Event {
        GetInfo = query(event::info),
        GetProfilingInfo = query(event::time),
        Wait = plain(event::wait),
        Retain = plain(retain::<Event>),
        Release = plain(release::<Event>),
        GetNativeHandle, CreateWithNativeHandle, SetCallback,
    }
    Program {
        CreateWithIL = plain(program::create),
        CreateWithBinary,
        Build = plain(program::build),
        Compile = plain(program::compile),
        Link = plain(program::link),
        Retain = plain(retain::<Program>),
        Release = plain(release::<Program>),
        GetFunctionPointer, GetGlobalVariablePointer,
        GetInfo = query(program::info),
        GetBuildInfo = query(program::build_info),
        SetSpecializationConstants = plain(program::specialise),
        GetNativeHandle, CreateWithNativeHandle,
    }
    ProgramExp {
        BuildExp, CompileExp, LinkExp,
    }
    Kernel {
        Create = plain(kernel::create),
        GetInfo = query(kernel::info),
        GetGroupInfo = query(kernel::group_info),
        GetSubGroupInfo = query(kernel::sub_group_info),
        Retain = plain(retain::<Kernel>),
        Release = plain(release::<Kernel>),
        GetNativeHandle, CreateWithNativeHandle, GetSuggestedLocalWorkSize,
        SetArgValue = plain(kernel::set_value),
        SetArgLocal = plain(kernel::set_local),
        SetArgPointer = plain(kernel::set_pointer),
        SetExecInfo = plain(adapter::accept),
        SetArgSampler,
        SetArgMemObj = plain(kernel::set_buffer),
        SetSpecializationConstants, SuggestMaxCooperativeGroupCount,
    }
    Queue {
        GetInfo = query(queue::info),
        Create = plain(queue::create),
        Retain = plain(retain::<Queue>),
        Release = plain(release::<Queue>),
        GetNativeHandle, CreateWithNativeHandle,
        Finish = plain(queue::finish),
        Flush = plain(adapter::accept),
    }
    Sampler {
        Create, Retain, Release, GetInfo, GetNativeHandle, CreateWithNativeHandle,
    }
    Mem {
        ImageCreate,
        BufferCreate = plain(buffer::create),
        Retain = plain(retain::<Buffer>),
        Release = plain(release::<Buffer>),
        BufferPartition = plain(buffer::partition),
        GetNativeHandle, BufferCreateWithNativeHandle, ImageCreateWithNativeHandle,
        GetInfo = query(buffer::info),
        ImageGetInfo,
    }
    PhysicalMem {
        Create, Retain, Release, GetInfo,
    }
    Enqueue {
        KernelLaunch = command(launch::launch),
        EventsWait = command(queue::mark),
        EventsWaitWithBarrier = command(queue::mark),
        MemBufferRead = command(copies::read),
        MemBufferWrite = command(copies::write),
        MemBufferReadRect = command(copies::exchange_box::<false>),
        MemBufferWriteRect = command(copies::exchange_box::<true>),
        MemBufferCopy = command(copies::copy),
        MemBufferCopyRect = command(copies::copy_box),
        MemBufferFill = command(copies::fill),
        MemImageRead, MemImageWrite, MemImageCopy,
        MemBufferMap = plain(buffer::map),
        MemUnmap = command(buffer::unmap),
        USMFill = command(usm::fill),
        USMMemcpy = command(usm::copy),
        USMPrefetch = command(usm::prefetch),
        USMAdvise = plain(usm::advise),
        USMFill2D,
        USMMemcpy2D = command(usm::copy_rows),
        DeviceGlobalVariableWrite, DeviceGlobalVariableRead, ReadHostPipe, WriteHostPipe,
        EventsWaitWithBarrierExt = command(queue::mark_with_hints),
    }
    EnqueueExp {
        USMDeviceAllocExp, USMSharedAllocExp, USMHostAllocExp, USMFreeExp, CommandBufferExp, TimestampRecordingExp,
        Private, NativeCommandExp,
    }
    USM {
        HostAlloc = plain(usm::allocate_host),
        DeviceAlloc = plain(usm::allocate_device),
        SharedAlloc = plain(usm::allocate_shared),
        Free = plain(usm::free),
        GetMemAllocInfo = query(usm::info),
        PoolCreate, PoolRetain, PoolRelease, PoolGetInfo,
    }
    USMExp {
        PoolCreateExp, PoolDestroyExp, PoolGetDefaultDevicePoolExp, PoolGetInfoExp, PoolSetInfoExp,
        PoolSetDevicePoolExp, PoolGetDevicePoolExp, PoolTrimToExp, PitchedAllocExp, ContextMemcpyExp, ImportExp,
        ReleaseExp,
    }
    BindlessImagesExp {
        UnsampledImageHandleDestroyExp, SampledImageHandleDestroyExp, ImageAllocateExp, ImageFreeExp,
        UnsampledImageCreateExp, SampledImageCreateExp, ImageCopyExp, ImageGetInfoExp,
        GetImageMemoryHandleTypeSupportExp, GetImageUnsampledHandleSupportExp, GetImageSampledHandleSupportExp,
        MipmapGetLevelExp, MipmapFreeExp, ImportExternalMemoryExp, MapExternalArrayExp, MapExternalLinearMemoryExp,
        ReleaseExternalMemoryExp, FreeMappedLinearMemoryExp, SupportsImportingHandleTypeExp, ImportExternalSemaphoreExp,
        ReleaseExternalSemaphoreExp, WaitExternalSemaphoreExp, SignalExternalSemaphoreExp,
    }
    CommandBufferExp {
        CreateExp, RetainExp, ReleaseExp, FinalizeExp, AppendKernelLaunchExp, AppendUSMMemcpyExp, AppendUSMFillExp,
        AppendMemBufferCopyExp, AppendMemBufferWriteExp, AppendMemBufferReadExp, AppendMemBufferCopyRectExp,
        AppendMemBufferWriteRectExp, AppendMemBufferReadRectExp, AppendMemBufferFillExp, AppendUSMPrefetchExp,
        AppendUSMAdviseExp, AppendNativeCommandExp, UpdateKernelLaunchExp, UpdateSignalEventExp, UpdateWaitEventsExp,
        GetInfoExp, GetNativeHandleExp,
    }
    MemoryExportExp {
        AllocExportableMemoryExp, FreeExportableMemoryExp, ExportMemoryHandleExp,
    }
    UsmP2PExp {
        EnablePeerAccessExp, DisablePeerAccessExp, PeerAccessGetInfoExp,
    }
    VirtualMem {
        GranularityGetInfo, Reserve, Free, Map, Unmap, SetAccess, GetInfo,
    }
    Device {
        Get = listing(device::of_platform),
        GetInfo = query(properties::of_device),
        Retain = plain(adapter::accept),
        Release = plain(adapter::accept),
        Partition,
        SelectBinary = plain(program::select),
        GetNativeHandle, CreateWithNativeHandle,
        GetGlobalTimestamps = plain(event::read_clocks),
    }
}
