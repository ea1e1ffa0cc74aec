//! What CUDA does its own way: contexts, versions and the compiler's log.

use std::ffi::{CStr, c_int};
use std::ops::Range;
use std::ptr;

use offload_core::image::{Entry, Image};
use offload_core::{DeviceInfo, Error, ErrorKind, Result, Rows};
use offload_foreign::Module;
use offload_gpu::{Current, Driver, KernelCall, Node, Set, Vendor, call};
use offload_sys::{
    Attributes, Context, Device, DevicePointer, Graph, GraphExec, GraphNode, Graphs, Kernel,
    Limits, Status, Stream, cuda,
};

use crate::{chips, nodes};

pub(crate) struct Cuda {
    pub(crate) api: cuda::Functions,
    pub(crate) graphs: Option<(Graphs, cuda::Nodes)>,
    pub(crate) rows: Option<cuda::RowCopies>,
    pub(crate) migration: Option<cuda::Migration>,
    pub(crate) limits: Option<Limits>,
    pub(crate) parameters: Option<cuda::Parameters>,
}

impl Cuda {
    fn nodes(&self) -> &cuda::Nodes {
        &self.graphs.as_ref().expect("only a driver with graphs is asked for nodes").1
    }
}

fn context(current: Current) -> Context {
    Context(ptr::with_exposed_provenance_mut(current.0))
}

// SAFETY: calls go to the current context, and each device's is its primary one. Only PTX and
// cubins are chosen.
unsafe impl Vendor for Cuda {
    fn name(&self) -> &'static str {
        crate::NAME
    }

    fn attributes(&self) -> &'static Attributes {
        &cuda::ATTRIBUTES
    }

    fn status_name(&self, status: Status) -> Option<String> {
        let mut name = ptr::null();
        // SAFETY: the pointer is valid for writes.
        let known = unsafe { (self.api.error_name.call)(status, &mut name) } == Status::SUCCESS;
        // SAFETY: the driver gave a static C string.
        (known && !name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_string_lossy().into())
    }

    fn status_kind(&self, status: Status) -> ErrorKind {
        match status {
            cuda::UNSUPPORTED_PTX_VERSION => ErrorKind::IncompatibleImage,
            _ if cuda::FAULTS.contains(&status.0) => ErrorKind::DeviceLost,
            _ => ErrorKind::Backend,
        }
    }

    fn advice(&self, status: Status) -> Option<&'static str> {
        Some(match status {
            Status::NO_DEVICE => "the driver found no NVIDIA GPU",
            cuda::STUB_LIBRARY => "this is the toolkit's stub, not a driver",
            cuda::SYSTEM_DRIVER_MISMATCH | cuda::COMPAT_NOT_SUPPORTED => {
                "the library does not match the installed NVIDIA kernel module"
            }
            _ => return None,
        })
    }

    fn describe(&self, driver: &Driver, device: Device, info: &mut DeviceInfo) -> Result<()> {
        let major = driver.attribute(device, cuda::CAPABILITY_MAJOR)?;
        let minor = driver.attribute(device, cuda::CAPABILITY_MINOR)?;
        info.vendor = "NVIDIA".into();
        info.arch = format!("sm_{major}{minor}");
        let version = driver.version()?;
        info.driver_version = Some(format!("{}.{}", version / 1000, version % 1000 / 10));
        Ok(())
    }

    fn unique_id(&self, uuid: [u8; 16]) -> String {
        let hex = format!("{:032x}", u128::from_be_bytes(uuid));
        format!("GPU-{}", [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &hex[part]).join("-"))
    }

    fn has_contexts(&self) -> bool {
        true
    }

    fn retain(&self, driver: &Driver, device: Device) -> Result<Current> {
        let (api, mut context) = (&self.api, Context::default());
        // SAFETY: the pointer is valid for writes.
        unsafe { call!(driver, api.primary_retain(&mut context, device)) }?;
        Ok(Current(context.0.expose_provenance()))
    }

    unsafe fn release(&self, device: Device) {
        // SAFETY: the caller retained the context. This fails only while the process is exiting.
        let _ = unsafe { (self.api.primary_release.call)(device) };
    }

    fn current(&self, driver: &Driver) -> Result<Current> {
        let (api, mut context) = (&self.api, Context::default());
        // SAFETY: the pointer is valid for writes.
        unsafe { call!(driver, api.current(&mut context)) }?;
        Ok(Current(context.0.expose_provenance()))
    }

    unsafe fn set_current(&self, driver: &Driver, current: Current) -> Result<()> {
        let (api, context) = (&self.api, context(current));
        // SAFETY: the context is live or null. It replaces only the top of the thread's stack.
        unsafe { call!(driver, api.set_current(context)) }
    }

    /// A thread with no context gets device 0's primary one from the CUDA runtime anyway. Leaving
    /// that current saves two calls on every later launch.
    fn may_stay_current(&self, device: Device, previous: Current) -> bool {
        device == Device(0) && previous == Current(0)
    }

    unsafe fn copy(
        &self,
        driver: &Driver,
        to: DevicePointer,
        from: DevicePointer,
        bytes: usize,
        stream: Stream,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { call!(driver, self.api.copy(to, from, bytes, stream)) }
    }

    unsafe fn copy_rows(&self, driver: &Driver, rows: &Rows, stream: Stream) -> Option<Result<()>> {
        let (api, copy) = (self.rows.as_ref()?, nodes::copy(rows));
        // SAFETY: the caller's promise.
        Some(unsafe { call!(driver, api.copy(&copy, stream)) })
    }

    unsafe fn prefetch(
        &self,
        driver: &Driver,
        start: DevicePointer,
        bytes: usize,
        to: Option<Device>,
        stream: Stream,
    ) -> Result<()> {
        let Some(api) = &self.migration else { return Ok(()) };
        let to = match to {
            Some(Device(id)) => cuda::Location { kind: cuda::LOCATION_DEVICE, id },
            None => cuda::Location { kind: cuda::LOCATION_HOST, id: 0 },
        };
        // SAFETY: the caller's promise, and the flags must be 0.
        unsafe { call!(driver, api.prefetch(start, bytes, to, 0, stream)) }
    }

    unsafe fn enable_peer(&self, peer: Current) -> (&'static str, Status) {
        let enable = self.api.enable_peer;
        // SAFETY: the context is live, and the flags must be 0.
        (enable.name, unsafe { (enable.call)(context(peer), 0) })
    }

    fn launch_buffer_end(&self) -> usize {
        cuda::LAUNCH_BUFFER_END
    }

    unsafe fn allow_dynamic_shared(
        &self,
        driver: &Driver,
        kernel: Kernel,
        bytes: usize,
    ) -> Result<()> {
        let attribute = cuda::KERNEL_MAX_DYNAMIC_SHARED_BYTES;
        // SAFETY: the kernel is live. The size came from an attribute, so it fits.
        unsafe { call!(driver, self.api.set_kernel_attribute(kernel, attribute, bytes as c_int)) }
    }

    unsafe fn parameters(
        &self,
        driver: &Driver,
        kernel: Kernel,
    ) -> Result<Option<Vec<Range<usize>>>> {
        let Some(cuda::Parameters { info, .. }) = &self.parameters else { return Ok(None) };
        let (mut found, mut offset, mut size) = (Vec::new(), 0, 0);
        loop {
            // SAFETY: the kernel is live, and the pointers are valid for writes.
            match unsafe { (info.call)(kernel, found.len(), &mut offset, &mut size) } {
                // This is the answer for the index after the last.
                Status::INVALID_VALUE => return Ok(Some(found)),
                status => driver.check(info.name, status)?,
            }
            found.push(offset..offset + size);
        }
    }

    fn limits(&self) -> Option<&Limits> {
        self.limits.as_ref()
    }

    fn graphs(&self) -> Option<&Graphs> {
        self.graphs.as_ref().map(|(common, _)| common)
    }

    unsafe fn add_node(
        &self,
        driver: &Driver,
        graph: Graph,
        previous: &[GraphNode],
        node: Node<'_>,
    ) -> Result<GraphNode> {
        let context = context(self.current(driver)?);
        // SAFETY: the caller's promise.
        unsafe { nodes::add(driver, self.nodes(), graph, previous, node, context) }
    }

    unsafe fn add_set_node(
        &self,
        driver: &Driver,
        graph: Graph,
        previous: &[GraphNode],
        set: Set,
    ) -> Result<GraphNode> {
        let context = context(self.current(driver)?);
        // SAFETY: the caller's promise.
        unsafe { nodes::add_set(driver, self.nodes(), graph, previous, set, context) }
    }

    unsafe fn update_node(
        &self,
        driver: &Driver,
        graph: GraphExec,
        node: GraphNode,
        call: &KernelCall,
    ) -> Result<()> {
        let api = self.nodes();
        // SAFETY: the caller's promise.
        unsafe { call!(driver, api.update_kernel(graph, node, &nodes::kernel(call))) }
    }

    fn choose<'a>(&self, _: &Driver, image: &Image<'a>, device: &DeviceInfo) -> Result<Entry<'a>> {
        chips::choose(image, device)
    }

    fn rank(
        &self,
        _: &Driver,
        _: Device,
        info: &DeviceInfo,
        module: &Module<'_>,
    ) -> Result<Option<u32>> {
        Ok(chips::rank(module.format(), module.target(), &info.arch))
    }

    fn fill_kernel(&self) -> Option<&'static [u8]> {
        Some(include_bytes!("fill.ptx"))
    }

    fn log_options(&self) -> Option<[c_int; 2]> {
        Some([cuda::JIT_ERROR_LOG, cuda::JIT_ERROR_LOG_BYTES])
    }

    fn explain_refusal(&self, error: Error, code: &[u8], target: &str, on: &DeviceInfo) -> Error {
        let code = chips::ptx_version(code).map_or("code".into(), |number| format!("PTX {number}"));
        let driver = on.driver_version.as_deref().unwrap_or("?");
        error.context(format!("the CUDA {driver} driver refused {code} for {target}"))
    }
}
