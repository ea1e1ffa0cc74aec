//! Modules, and their variables.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_int, c_uint};
use std::slice;
use std::sync::{Arc, Mutex};

use offload_foreign::{Format, Package, Parameters};

use super::devices::{capability, target_id};
use super::memory::{Block, Borrowed, Kind};
use super::state::{Guard, State, blocks, find, is_cuda, lock, settings};
use super::twins::{self, Twin};
use super::{Handle, INVALID_IMAGE, NO_BINARY_FOR_GPU, NOT_FOUND, Outcome};
use super::{UNSUPPORTED_PTX_VERSION, give, schedule, violation};
use crate::Temper;

const JIT_ERROR_LOG_BUFFER: c_int = 5;
const JIT_ERROR_LOG_BUFFER_SIZE: c_int = 6;

pub(super) struct Module {
    pub(super) device: usize,
    pub(super) kernels: BTreeMap<String, Option<Parameters>>,
    pub(super) twin: Option<Twin>,
    /// HIP does not copy the image.
    image: Option<Borrowed>,
    /// The addresses of the variables that have been looked up.
    variables: Mutex<Vec<usize>>,
}

impl State {
    pub(super) fn own_module(&self, handle: Handle) -> &Arc<Module> {
        let module = find(&self.modules, "module", handle);
        self.check_owner("module", module.device);
        // SAFETY: the caller must keep the image, which is what this checks.
        module.image.iter().for_each(|image| unsafe { image.check() });
        module
    }
}

/// An image, whose length only its own headers tell.
unsafe fn measure<'a>(image: *const u8) -> &'a [u8] {
    let word = |at| image.add(at).cast::<usize>().read();
    let half = |at| usize::from(image.add(at).cast::<u16>().read());
    let len = match image.read() {
        0x7f | 0x50 if !image.addr().is_multiple_of(8) => violation!("the image is not aligned"),
        0x7f => (word(32) + half(54) * half(56)).max(word(40) + half(58) * half(60)),
        0x50 => half(6) + word(8),
        _ => CStr::from_ptr(image.cast()).count_bytes(),
    };
    slice::from_raw_parts(image, len)
}

fn runs_on(module: &offload_foreign::Module<'_>, device: usize) -> bool {
    if !is_cuda() {
        let (mut wanted, mut has) = (module.target().split(':'), target_id(device).split(':'));
        let (chip, own) = (wanted.next(), has.next());
        let is_family = (chip, own) == (Some("gfx12-generic"), Some("gfx1201"));
        return module.format() == Format::CodeObject
            && (chip == own || is_family)
            && wanted.all(|feature| has.clone().any(|own| own == feature));
    }
    let (target, (major, minor)) = (module.target().trim_start_matches("sm_"), capability(device));
    let number: u32 = target.trim_end_matches(['a', 'f']).parse().unwrap_or(u32::MAX);
    let is_in_family = number / 10 == major && number % 10 <= minor;
    match module.format() {
        Format::Ptx if target.ends_with('a') => number == 10 * major + minor,
        Format::Ptx if !target.ends_with('f') => number <= 10 * major + minor,
        Format::Ptx | Format::Cubin => is_in_family,
        _ => false,
    }
}

fn newest_ptx() -> f32 {
    match settings().version {
        (12, minor @ 6..) => 8.0 + (minor - 1) as f32 / 10.0,
        (major, minor) => (major - 4) as f32 + minor as f32 / 10.0,
    }
}

pub(super) unsafe fn load_plain(to: *mut Handle, image: *const u8) -> Outcome {
    load(to, image, 0, std::ptr::null(), std::ptr::null())
}

pub(super) unsafe fn load(
    to: *mut Handle,
    image: *const u8,
    count: c_uint,
    options: *const c_int,
    values: *const usize,
) -> Outcome {
    let (device, image) = (lock().current()?, measure(image));
    let package = Package::open(image).map_err(|_| INVALID_IMAGE)?;
    let modules = package.modules().map_err(|_| INVALID_IMAGE)?;
    let chosen = modules.iter().find(|module| runs_on(module, device)).ok_or(NO_BINARY_FOR_GPU)?;
    let checked = chosen.check().map_err(|_| INVALID_IMAGE)?;

    if let Some(version) = checked
        .ptx_version
        .filter(|text| text.parse().is_ok_and(|version: f32| version > newest_ptx() + 0.01))
    {
        let option = |wanted| (0..count as usize).find(|&at| *options.add(at) == wanted);
        let value = |wanted| option(wanted).map(|at| *values.add(at));
        if let Some((log, size)) = value(JIT_ERROR_LOG_BUFFER).zip(value(JIT_ERROR_LOG_BUFFER_SIZE))
        {
            let text = format!("fatal: unsupported .version {version}\0");
            (log as *mut u8).copy_from(text.as_ptr(), text.len().min(size));
        }
        return Err(UNSUPPORTED_PTX_VERSION);
    }

    // It logs an error, and goes on as if that kernel had no parameters.
    if (is_cuda(), settings().version) == (false, (6, 0))
        && twins::from_first(image, b"hidden_dynamic_lds_size").is_some()
    {
        violation!("HIP 6.0 cannot read the code's metadata");
    }

    let is_run = chosen.format() == Format::Ptx && settings().temper != Temper::Hollow;
    let module = Module {
        device,
        twin: Twin::load(checked.kernels.keys(), is_run.then_some(checked.image)),
        kernels: checked.kernels,
        image: (!is_cuda()).then(|| Borrowed::new(image.as_ptr() as usize, image.len())),
        variables: Mutex::default(),
    };
    let mut state = before_changing_code(lock(), device);
    let handle = state.new_handle();
    state.modules.insert(handle, Arc::new(module));
    give(to, handle)
}

pub(super) unsafe fn unload(handle: Handle) -> Outcome {
    let mut state = lock();
    let module = state.own_module(handle).clone();
    state.modules.remove(&handle);
    state.functions.retain(|_, function| function.module != handle);
    let variables = std::mem::take(&mut *module.variables.lock().expect("no panic"));
    let variables = Vec::from_iter(variables.iter().filter_map(|at| state.memory.remove(at)));
    state.current()?;
    if Arc::strong_count(&module) > 1 || variables.iter().any(|block| Arc::strong_count(block) > 1)
    {
        violation!("queued work still uses the module");
    }
    drop(before_changing_code(state, module.device));
    Ok(())
}

fn before_changing_code(state: Guard, device: usize) -> Guard {
    if is_cuda() {
        schedule::reach_all_under_lock(state, device)
    } else if blocks() {
        schedule::reach_all(state, device)
    } else {
        state
    }
}

pub(super) unsafe fn variable(
    address: *mut usize,
    bytes: *mut usize,
    module: Handle,
    name: *const c_char,
) -> Outcome {
    let (mut state, name) = (lock(), CStr::from_ptr(name).to_string_lossy());
    let (module, device) = (state.own_module(module).clone(), state.current()?);
    let twin = module.twin.as_ref().filter(|_| !module.kernels.contains_key(&*name));
    let (start, len) = twin.and_then(|twin| twin.global(&name)).ok_or(NOT_FOUND)?;
    state.memory.entry(start).or_insert_with(|| {
        module.variables.lock().expect("no panic").push(start);
        Block::new(start..start + len, device, Kind::Variable)
    });
    // Either may be null.
    _ = (give(address, start), give(bytes, len));
    Ok(())
}
