//! The routines of `omp.h` that libomp leaves to this library. Each is safe to call as OpenMP describes it.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::ptr::{self, null_mut};

use anyhow::{Context, Result, ensure};
use offload::MemoryKind;
use offload::unmanaged::{self, Place};
use offload_bindings::Addresses;

use crate::abi::{Source, array};
use crate::failure::{or_else, or_exit};
use crate::libomp::{self, Dependence};
use crate::target::{self, Target};

static ALLOCATIONS: Addresses = Addresses::new();

const FAILED: c_int = -1;

/// libomp's `omp_get_num_devices` calls this.
#[unsafe(no_mangle)]
extern "C" fn __tgt_get_num_devices() -> c_int {
    or_exit(Source::NONE, || Ok(target::all()?.len() as c_int))
}

#[unsafe(no_mangle)]
extern "C" fn omp_get_num_devices() -> c_int {
    __tgt_get_num_devices()
}

#[unsafe(no_mangle)]
extern "C" fn omp_get_initial_device() -> c_int {
    __tgt_get_num_devices()
}

#[unsafe(no_mangle)]
extern "C" fn omp_get_device_num() -> c_int {
    __tgt_get_num_devices()
}

fn allocate(routine: &str, bytes: usize, device: c_int, kind: MemoryKind) -> *mut c_void {
    or_else(routine, null_mut(), || match target::numbered(device.into())? {
        _ if bytes == 0 => Ok(null_mut()),
        Some(target) => Ok(ALLOCATIONS.allocate(target.device, kind, bytes)?.cast()),
        // SAFETY: it has no preconditions.
        None => Ok(unsafe { libc::malloc(bytes) }),
    })
}

/// # Safety
///
/// With the host's number, `start` must be null or from [`allocate`].
unsafe fn free(routine: &str, start: *mut c_void, device: c_int) {
    or_exit(Source::NONE, || {
        if !start.is_null() && !ALLOCATIONS.free(start.addr()) {
            let target = target::numbered(device.into())?;
            ensure!(
                target.is_none(),
                "{routine} was given {start:?}, which is no allocation of device {device}"
            );
            // SAFETY: the caller's promise.
            unsafe { libc::free(start) };
        }
        Ok(())
    });
}

/// libomp's allocators for device memory call the `llvm_` ones.
macro_rules! allocators {
    ($($allocate:ident $free:ident $kind:ident,)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $allocate(bytes: usize, device: c_int) -> *mut c_void {
            allocate(stringify!($allocate), bytes, device, MemoryKind::$kind)
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $free(start: *mut c_void, device: c_int) {
            // SAFETY: the routine's own rule.
            unsafe { free(stringify!($free), start, device) }
        }
    )*};
}

allocators! {
    omp_target_alloc omp_target_free Device,
    llvm_omp_target_alloc_device llvm_omp_target_free_device Device,
    llvm_omp_target_alloc_host llvm_omp_target_free_host Pinned,
    llvm_omp_target_alloc_shared llvm_omp_target_free_shared Managed,
}

fn mapped(address: usize, device: c_int) -> Result<Option<usize>> {
    let Some(target) = target::with_code(device.into())? else { return Ok(Some(address)) };
    let mut mappings = target.mappings();
    Ok(mappings.address_on_device(address).or(mappings.shares_memory().then_some(address)))
}

#[unsafe(no_mangle)]
extern "C" fn omp_target_is_present(address: usize, device: c_int) -> c_int {
    or_else("omp_target_is_present", 0, || {
        Ok((address != 0 && mapped(address, device)?.is_some()).into())
    })
}

#[unsafe(no_mangle)]
extern "C" fn omp_get_mapped_ptr(address: usize, device: c_int) -> usize {
    or_else("omp_get_mapped_ptr", 0, || Ok(mapped(address, device)?.unwrap_or(0)))
}

#[unsafe(no_mangle)]
extern "C" fn omp_target_is_accessible(address: usize, bytes: usize, device: c_int) -> c_int {
    or_else("omp_target_is_accessible", 0, || {
        let Some(Target { device, .. }) = target::numbered(device.into())? else { return Ok(1) };
        let region =
            ALLOCATIONS.allocation_at(address).filter(|it| bytes <= it.range.end - address);
        Ok((device.is_host() || region.is_some_and(|it| it.is_reached_by(device))).into())
    })
}

/// Gives 0 if `body` succeeds.
fn status(routine: &str, body: impl FnOnce() -> Result<()>) -> c_int {
    or_else(routine, FAILED, || body().map(|()| 0))
}

fn not_host(device: c_int) -> Result<&'static Target> {
    target::with_code(device.into())?.context("the host has no mappings")
}

#[unsafe(no_mangle)]
extern "C" fn omp_target_associate_ptr(
    host: usize,
    on_device: usize,
    bytes: usize,
    offset: usize,
    device: c_int,
) -> c_int {
    status("omp_target_associate_ptr", || {
        let end = host.checked_add(bytes).filter(|_| host != 0 && on_device != 0 && bytes > 0);
        let end = end.context("a pointer is null, or the size is 0 or too large")?;
        not_host(device)?.mappings().associate(host..end, on_device.wrapping_add(offset))
    })
}

#[unsafe(no_mangle)]
extern "C" fn omp_target_disassociate_ptr(host: usize, device: c_int) -> c_int {
    status("omp_target_disassociate_ptr", || not_host(device)?.mappings().disassociate(host))
}

/// One side of a copy.
#[derive(Clone, Copy)]
struct Side {
    start: usize,
    target: Option<&'static Target>,
}

impl Side {
    fn new(start: usize, device: c_int) -> Result<Self> {
        ensure!(start != 0, "a pointer is null");
        Ok(Self { start, target: target::numbered(device.into())? })
    }

    /// The address of some bytes, which must not leave the allocation that the side starts in.
    fn at(self, offset: usize, bytes: usize) -> Result<*mut u8> {
        let most = ALLOCATIONS.allocation_at(self.start).map_or(usize::MAX, |it| it.range.end)
            - self.start;
        let fits = offset.checked_add(bytes).is_some_and(|end| end <= most);
        ensure!(
            fits,
            "{bytes} bytes at offset {offset} go beyond the {most} that are allocated at {:#x}",
            self.start
        );
        Ok(ptr::with_exposed_provenance_mut(self.start + offset))
    }
}

/// Copies runs of `bytes`, each given by its offsets on the two sides.
///
/// # Safety
///
/// Each side must have them.
unsafe fn copy(to: Side, from: Side, bytes: usize, offsets: &[(usize, usize)]) -> Result<()> {
    let runs =
        offsets.iter().map(|&(there, here)| Ok((to.at(there, bytes)?, from.at(here, bytes)?)));
    let runs = runs.collect::<Result<Vec<_>>>()?;
    // Where both are devices, that which is not the host's processor can reach the other.
    let sides = [to, from].into_iter().filter_map(|side| side.target);
    let Some(target) = sides.min_by_key(|target| target.device.is_host()) else {
        // SAFETY: the caller's promise.
        runs.into_iter().for_each(|(to, from)| unsafe { ptr::copy(from, to, bytes) });
        return Ok(());
    };
    let host = offload::Device::host()?;
    let place =
        |side: Side, start| Place::new(side.target.map_or(&host, |it| it.device.runtime()), start);
    Ok(target.device.run_now(|queue| {
        // SAFETY: the caller's promise.
        let each = |(there, here)| unsafe {
            unmanaged::copy_before_wait(queue, place(to, there), place(from, here), bytes)
        };
        runs.into_iter().map(|(to, from)| (to.cast_const(), from.cast_const())).try_for_each(each)
    })?)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn omp_target_memcpy(
    to: usize,
    from: usize,
    bytes: usize,
    to_offset: usize,
    from_offset: usize,
    to_device: c_int,
    from_device: c_int,
) -> c_int {
    status("omp_target_memcpy", || {
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: the routine's own rule.
        unsafe {
            copy(
                Side::new(to, to_device)?,
                Side::new(from, from_device)?,
                bytes,
                &[(to_offset, from_offset)],
            )
        }
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn omp_target_memcpy_rect(
    to: usize,
    from: usize,
    element_bytes: usize,
    axes: c_int,
    volume: *const usize,
    to_offsets: *const usize,
    from_offsets: *const usize,
    to_lengths: *const usize,
    from_lengths: *const usize,
    to_device: c_int,
    from_device: c_int,
) -> c_int {
    if to == 0 && from == 0 {
        return c_int::MAX;
    }
    status("omp_target_memcpy_rect", || {
        let lists = [volume, to_offsets, from_offsets, to_lengths, from_lengths];
        // SAFETY: the routine's own rule.
        let lists = lists.map(|list| unsafe { array(list, axes.max(0) as usize) });
        ensure!(
            !lists.iter().any(|list| list.is_empty()),
            "it has no dimensions, or a list is null"
        );
        let [volume, to_offsets, from_offsets, to_lengths, from_lengths] = lists;
        let rows = rows(volume, to_offsets, to_lengths, element_bytes)?.into_iter();
        let rows = Vec::from_iter(rows.zip(self::rows(
            volume,
            from_offsets,
            from_lengths,
            element_bytes,
        )?));
        let bytes = volume[volume.len() - 1] * element_bytes;
        // SAFETY: as above.
        unsafe { copy(Side::new(to, to_device)?, Side::new(from, from_device)?, bytes, &rows) }
    })
}

/// The offset in bytes of each row of a box within an array.
fn rows(
    volume: &[usize],
    offsets: &[usize],
    lengths: &[usize],
    element_bytes: usize,
) -> Result<Vec<usize>> {
    let bytes = lengths.iter().try_fold(element_bytes, |bytes, &length| bytes.checked_mul(length));
    ensure!(bytes.is_some(), "an array is larger than memory");
    let mut starts = vec![0];
    for (axis, ((&count, &offset), &length)) in volume.iter().zip(offsets).zip(lengths).enumerate()
    {
        let fits = offset.checked_add(count).is_some_and(|end| end <= length);
        ensure!(fits, "{count} elements from {offset} go beyond the {length} of dimension {axis}");
        let steps = if axis + 1 == volume.len() { count.min(1) } else { count };
        starts = starts
            .iter()
            .flat_map(|start| (0..steps).map(move |it| start * length + offset + it))
            .collect();
    }
    Ok(starts.into_iter().map(|start| start * element_bytes).collect())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn omp_target_memset(
    start: usize,
    byte: c_int,
    bytes: usize,
    device: c_int,
) -> usize {
    or_exit(Source::NONE, || {
        if bytes > 0 {
            let side = Side::new(start, device).context("omp_target_memset")?;
            let (to, byte) = (side.at(0, bytes).context("omp_target_memset")?, byte as u8);
            // SAFETY: the routine's own rule.
            unsafe {
                match side.target {
                    Some(target) => {
                        target.device.run_now(|queue| unmanaged::fill(queue, to, &[byte], bytes))?
                    }
                    None => to.write_bytes(byte, bytes),
                }
            }
        }
        Ok(start)
    })
}

/// Each of these is a task that is run at once, after its dependences.
macro_rules! asynchronous {
    ($($name:ident = $plain:ident($($parameter:ident: $ty:ty),*) -> $result:ty;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($parameter: $ty,)* count: c_int, objects: *const *const Dependence) -> $result {
            // SAFETY: the routine's own rule.
            unsafe {
                libomp::wait_for(objects, count);
                $plain($($parameter),*)
            }
        }
    )*};
}

asynchronous! {
    omp_target_memset_async = omp_target_memset(start: usize, byte: c_int, bytes: usize, device: c_int) -> usize;
    omp_target_memcpy_async = omp_target_memcpy(
        to: usize, from: usize, bytes: usize, to_offset: usize, from_offset: usize, to_device: c_int, from_device: c_int
    ) -> c_int;
    omp_target_memcpy_rect_async = omp_target_memcpy_rect(
        to: usize, from: usize, element_bytes: usize, axes: c_int, volume: *const usize,
        to_offsets: *const usize, from_offsets: *const usize, to_lengths: *const usize, from_lengths: *const usize,
        to_device: c_int, from_device: c_int
    ) -> c_int;
}
