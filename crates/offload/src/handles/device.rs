//! Looking up a package's kernels and variables on a device.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::ptr;
use std::sync::Arc;

use offload_core::sync::Mutex;
use offload_core::{Error, ErrorKind, Result};
use offload_kernel::block::Shared as Slots;
use offload_kernel::{Global, KernelDescriptor};

use crate::code::kernel::LoadedKernel;
use crate::code::layout;
use crate::code::program::LoadedProgram;
use crate::device::Device;
use crate::handles::buffer::Buffer;
use crate::handles::kernel::Kernel;
use crate::handles::program::Program;
use crate::support::trace::operation;

const NO_INSTANCE: &str = "no crate has compiled this instance. Each crate that chooses its types needs \
    `offload::kernels!();` at its root, and a `build.rs` that calls `offload_build::kernels()`. If it has those, see that \
    `cfg(offload_device)` leaves out neither this use nor a closure before it, and that no one line, as in a macro, uses it for \
    two types of one name";

/// The kernels that have passed their checks, by the addresses of the context and of the descriptor's constants.
static CHECKED: Mutex<BTreeMap<Lookup, Arc<LoadedKernel>>> = Mutex::new(BTreeMap::new());

type Lookup = ([usize; 6], Option<[u32; 3]>);

impl Device {
    /// Looks up a `#[kernel]` function, as in `device.kernel(saxpy)` or `device.kernel(pull::<L>)`.
    ///
    /// The first kernel of a crate loads that crate's code, and a second lookup is cheap enough for each launch.
    /// This fails if the crate was not built for this device, if
    /// the device's code lays out a parameter differently, or if no crate has compiled this instance of a generic kernel.
    pub fn kernel<S>(&self, kernel: impl FnOnce() -> KernelDescriptor<S>) -> Result<Kernel<S>> {
        let descriptor = kernel();
        let name = descriptor.name();
        operation!("kernel", [device = self, name = name], || {
            let context = self.context()?;
            if descriptor.is_missing() {
                return Err(
                    self.explain_loading(name, Error::new(ErrorKind::NotFound, NO_INSTANCE))
                );
            }
            let (image, params) = (descriptor.image().as_ptr().addr(), descriptor.params());
            let [name_at, params_at] = [name.as_ptr().addr(), params.as_ptr().addr()];
            let places = [
                name_at,
                name.len(),
                params_at,
                params.len(),
                image,
                ptr::from_ref(context).addr(),
            ];
            let lookup = (places, descriptor.block());
            if let Some(known) = CHECKED.lock().get(&lookup) {
                return Ok(Kernel::new(known.clone()));
            }
            // SAFETY: a descriptor's image was built by `offload-build`.
            let loaded = unsafe { LoadedProgram::embedded(context, descriptor.image()) }.and_then(
                |program| {
                    let loaded = program.find_kernel(name)?;
                    layout::check(descriptor.params(), descriptor.block(), &loaded.info)
                        .map(|()| loaded)
                },
            );
            let loaded = loaded.map_err(|error| self.explain_loading(name, error))?;
            CHECKED.lock().insert(lookup, loaded.clone());
            Ok(Kernel::new(loaded))
        })
    }

    /// This device's copy of a `#[global]` variable, as in `device.global(&WEIGHTS)`.
    ///
    /// Nested arrays are flattened. The buffer's uses are ordered against the launches of kernels
    /// that name the variable, and dropping it frees nothing.
    pub fn global<T: Slots>(&self, global: &Global<T>) -> Result<Buffer<T::Element>> {
        let (context, name) = (self.context()?, global.name());
        // SAFETY: the image was built by `offload-build`, and its table says which kernels use the
        // variable. That is made of `Slot`s, which are writable and valid with any contents.
        let buffer = unsafe {
            LoadedProgram::embedded(context, global.image()).and_then(|program| {
                if let Some(info) = program.table().and_then(|table| table.global(name)) {
                    layout::check_global::<T::Element>(T::LEN, info)?;
                }
                Program(program).global(name)
            })
        };
        buffer.map_err(|error| self.explain_loading(name, error))
    }

    fn explain_loading(&self, name: &str, error: Error) -> Error {
        error.context(format!("loading `{name}` on {}", self.info().id()))
    }
}
