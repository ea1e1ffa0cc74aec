//! Initialisation, the devices' descriptions, and which of them is current.

use std::ffi::{c_char, c_int, c_uint};

use super::state::{CURRENT, is_cuda, lock, settings};
use super::{Handle, INVALID_DEVICE, INVALID_VALUE, Outcome, PEER_ALREADY_ENABLED};
use super::{give, require, violation};

pub(super) const MEMORY_BYTES: usize = 8 << 30;
pub(super) const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
pub(super) const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
const CLOCK_KHZ: u32 = 1_500_000;
const FIRST_BUS: u32 = 0x1a;
const MEMORY_CLOCK_KHZ: u32 = 1_200_000;
const FIRST_CONTEXT: Handle = 1 << 39;

/// A CUDA device's compute capability.
pub(super) fn capability(device: usize) -> (u32, u32) {
    (if settings().version.0 < 13 { [(8, 0), (8, 6)] } else { [(9, 0), (12, 0)] })[device]
}

/// An AMD device's target ID.
pub(super) fn target_id(device: usize) -> &'static str {
    let old = ["gfx90a:sramecc+:xnack-", "gfx1100"];
    (if settings().version.0 < 7 { old } else { ["gfx942:sramecc+:xnack-", "gfx1201"] })[device]
}

/// The most shared memory in a block, after opting in.
pub(super) fn shared_bytes() -> usize {
    if is_cuda() { 99 << 10 } else { 64 << 10 }
}

/// Whether a device's atomics reach the host's memory. HIP 6's second device is on a bus without them.
pub(super) fn has_host_atomics(device: usize) -> bool {
    is_cuda() || settings().version.0 > 6 || device == 0
}

fn ordinal(device: c_int) -> Outcome<usize> {
    require((0..2).contains(&device), INVALID_DEVICE).map(|()| device as usize)
}

pub(super) fn device_of(context: Handle) -> usize {
    match context.wrapping_sub(FIRST_CONTEXT) {
        device @ 0..2 if lock().devices[device].references > 0 => device,
        _ => violation!("{context:#x} is not a live context"),
    }
}

pub(super) unsafe fn init(flags: c_uint) -> Outcome {
    require(flags == 0, INVALID_VALUE).map(|()| lock().is_initialised = true)
}

pub(super) unsafe fn version(to: *mut u32) -> Outcome {
    let (major, minor) = settings().version;
    give(
        to,
        if is_cuda() { 1000 * major + 10 * minor } else { 100_000 * (100 * major + minor) + 42 },
    )
}

pub(super) unsafe fn count(to: *mut c_int) -> Outcome {
    give(to, 2)
}

pub(super) unsafe fn get(to: *mut c_int, device: c_int) -> Outcome {
    ordinal(device).and_then(|_| give(to, device))
}

pub(super) unsafe fn name(to: *mut c_char, len: c_int, device: c_int) -> Outcome {
    let name = format!("Stand-in {}\0", ordinal(device)?);
    require(len as usize >= name.len(), INVALID_VALUE)?;
    to.copy_from(name.as_ptr().cast(), name.len());
    Ok(())
}

pub(super) unsafe fn total_memory(to: *mut usize, device: c_int) -> Outcome {
    ordinal(device).and_then(|_| give(to, MEMORY_BYTES))
}

pub(super) unsafe fn uuid(to: *mut [u8; 16], device: c_int) -> Outcome {
    give(to, [b'a' + ordinal(device)? as u8; 16])
}

pub(super) unsafe fn cuda_attribute(to: *mut u32, attribute: u32, device: c_int) -> Outcome {
    let (attribute, device) = (attribute as usize, ordinal(device)?);
    let value = match attribute {
        1 => 1024,
        2..=4 => MAX_BLOCK[attribute - 2],
        5..=7 => MAX_GRID[attribute - 5],
        8 => 48 << 10,
        10 => 32,
        13 => CLOCK_KHZ,
        16 => 4,
        // Its bus, its slot and its domain on the PCI bus.
        33 => FIRST_BUS + device as u32,
        34 | 50 => 0,
        36 => MEMORY_CLOCK_KHZ,
        75 => capability(device).0,
        76 => capability(device).1,
        // Unified addresses, managed memory, and its use by the host while kernels run.
        41 | 83 | 89 => 1,
        97 => shared_bytes() as u32,
        // Memory pools.
        115 => 0,
        _ => violation!("attribute {attribute} is not modelled"),
    };
    give(to, value)
}

pub(super) unsafe fn hip_attribute(to: *mut u32, attribute: u32, device: c_int) -> Outcome {
    let (attribute, device) = (attribute as usize, ordinal(device)?);
    let value = match attribute {
        5 => CLOCK_KHZ,
        // Managed memory, and its use by the host while kernels run.
        9 | 24 => 1,
        15 => has_host_atomics(device).into(),
        26..=28 => MAX_BLOCK[attribute - 26],
        29..=31 => MAX_GRID[attribute - 29],
        56 => 1024,
        60 => MEMORY_CLOCK_KHZ,
        63 => 4,
        // Its bus, its slot and its domain on the PCI bus.
        67 => FIRST_BUS + device as u32,
        68 | 69 => 0,
        74 => shared_bytes() as u32,
        87 => [64, 32][device],
        _ => violation!("attribute {attribute} is not modelled"),
    };
    give(to, value)
}

pub(super) unsafe fn hip_properties(to: *mut [u8; 1472], device: c_int) -> Outcome {
    let (name, mut properties) = (target_id(ordinal(device)?), [0; _]);
    properties[1160..][..name.len()].copy_from_slice(name.as_bytes());
    give(to, properties)
}

pub(super) unsafe fn retain(to: *mut Handle, device: c_int) -> Outcome {
    let device = ordinal(device)?;
    lock().devices[device].references += 1;
    give(to, FIRST_CONTEXT + device)
}

pub(super) unsafe fn release(device: c_int) -> Outcome {
    let (device, mut state) = (ordinal(device)?, lock());
    let left = state.devices[device].references.checked_sub(1);
    let left = left.unwrap_or_else(|| violation!("the context is not retained"));
    state.devices[device].references = left;
    if left == 0 {
        let leaked = state.live(Some(device));
        if !leaked.is_empty() {
            violation!("the context has leaked {leaked:?}");
        }
        state.devices.iter_mut().for_each(|any| any.peers.clear());
    }
    Ok(())
}

pub(super) unsafe fn get_context(to: *mut Handle) -> Outcome {
    give(to, CURRENT.get().map_or(0, |device| FIRST_CONTEXT + device))
}

/// A primary context keeps its handle once it is released, and may be made current in that state.
pub(super) unsafe fn set_context(context: Handle) -> Outcome {
    CURRENT.set(match context.checked_sub(FIRST_CONTEXT) {
        None if context == 0 => None,
        Some(device @ 0..2) => Some(device),
        _ => violation!("{context:#x} is not a context"),
    });
    Ok(())
}

pub(super) unsafe fn get_device(to: *mut c_int) -> Outcome {
    give(to, CURRENT.get().unwrap_or(0) as c_int)
}

pub(super) unsafe fn set_device(device: c_int) -> Outcome {
    ordinal(device).map(|device| CURRENT.set(Some(device)))
}

pub(super) unsafe fn can_access_peer(to: *mut c_int, device: c_int, peer: c_int) -> Outcome {
    give(to, (ordinal(device)? != ordinal(peer)?).into())
}

pub(super) unsafe fn enable_context(peer: Handle, flags: c_uint) -> Outcome {
    enable_device(device_of(peer) as c_int, flags)
}

pub(super) unsafe fn enable_device(peer: c_int, flags: c_uint) -> Outcome {
    let (peer, mut state) = (ordinal(peer)?, lock());
    let device = state.current()?;
    require(flags == 0, INVALID_VALUE)?;
    require(peer != device, INVALID_DEVICE)?;
    require(state.devices[device].peers.insert(peer), PEER_ALREADY_ENABLED)
}
