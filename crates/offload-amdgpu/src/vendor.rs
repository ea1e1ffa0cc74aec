//! What HIP does its own way: the current device, versions and the chip's name.

use std::ffi::{CStr, c_int, c_uint};

use offload_core::image::{self, Entry, Image};
use offload_core::{DeviceInfo, Error, ErrorKind, Result, Rows};
use offload_foreign::{Format, Module};
use offload_gpu::{Current, Driver, KernelCall, Node, Set, Vendor, call};
use offload_sys::{
    Attributes, Device, DevicePointer, Graph, GraphExec, GraphNode, Graphs, HOST_ALLOC_MAPPED,
    Limits, Status, Stream, hip,
};

use crate::{chips, nodes};

pub(crate) struct Hip {
    pub(crate) api: hip::Functions,
    pub(crate) graphs: Option<(Graphs, hip::Nodes)>,
    pub(crate) rows: Option<hip::RowCopies>,
    pub(crate) migration: Option<hip::Migration>,
    pub(crate) limits: Option<Limits>,
}

impl Hip {
    /// Such as `gfx942:sramecc+:xnack-`.
    fn target_id(&self, driver: &Driver, device: Device) -> Result<String> {
        let (api, mut properties) = (&self.api, hip::Properties::default());
        // SAFETY: the struct has the layout that this version of the call fills.
        unsafe { call!(driver, api.properties(&mut properties, device)) }?;
        let name = properties.arch_name.split(|&byte| byte == 0).next();
        Ok(String::from_utf8_lossy(name.unwrap_or_default()).into())
    }

    fn nodes(&self) -> &hip::Nodes {
        &self.graphs.as_ref().expect("only a driver with graphs is asked for nodes").1
    }
}

// SAFETY: calls go to the thread's current device. Only code objects are chosen.
unsafe impl Vendor for Hip {
    fn name(&self) -> &'static str {
        crate::NAME
    }

    fn attributes(&self) -> &'static Attributes {
        &hip::ATTRIBUTES
    }

    fn status_name(&self, status: Status) -> Option<String> {
        // SAFETY: the call takes any number.
        let name = unsafe { (self.api.error_name.call)(status) };
        // SAFETY: the runtime gave a static C string.
        (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_string_lossy().into())
    }

    fn advice(&self, status: Status) -> Option<&'static str> {
        // Before 6.3, `hipInit` reports the lack of a device as an invalid one.
        matches!(status, Status::NO_DEVICE | Status::INVALID_DEVICE)
            .then_some("the runtime found no AMD GPU that it can use")
    }

    fn describe(&self, driver: &Driver, device: Device, info: &mut DeviceInfo) -> Result<()> {
        // Features follow colons. Our code objects state none, so they match any.
        info.arch = self.target_id(driver, device)?.split(':').take(1).collect();
        info.vendor = "AMD".into();

        let [major, minor, patch] = hip::split_version(driver.version()?);
        info.driver_version = Some(format!("{major}.{minor}.{patch}"));
        // A dispatch counts threads in 32 bits, and HIP may truncate a larger count in silence.
        info.limits.axis_threads = u32::MAX.into();
        info.features.host_atomics = driver.attribute(device, hip::HOST_NATIVE_ATOMICS)? != 0;
        Ok(())
    }

    /// The runtime fills the bytes with hexadecimal digits already.
    fn unique_id(&self, uuid: [u8; 16]) -> String {
        if uuid.iter().all(u8::is_ascii_hexdigit) {
            format!("GPU-{}", uuid.escape_ascii())
        } else {
            format!("GPU-{:032x}", u128::from_be_bytes(uuid))
        }
    }

    fn has_contexts(&self) -> bool {
        false
    }

    fn retain(&self, _: &Driver, device: Device) -> Result<Current> {
        Ok(Current(device.0 as usize))
    }

    fn current(&self, driver: &Driver) -> Result<Current> {
        let (api, mut device) = (&self.api, Device::default());
        // SAFETY: the pointer is valid for writes.
        unsafe { call!(driver, api.current(&mut device)) }?;
        Ok(Current(device.0 as usize))
    }

    unsafe fn set_current(&self, driver: &Driver, current: Current) -> Result<()> {
        let api = &self.api;
        // SAFETY: the runtime checks the number.
        unsafe { call!(driver, api.set_current(Device(current.0 as c_int))) }
    }

    fn mapped_memory_flags(&self) -> c_uint {
        HOST_ALLOC_MAPPED | hip::HOST_ALLOC_COHERENT
    }

    fn cached_memory_flags(&self) -> c_uint {
        HOST_ALLOC_MAPPED | hip::HOST_ALLOC_NON_COHERENT
    }

    fn has_local_atomics(&self) -> bool {
        true
    }

    fn fills_host_memory_in_call(&self) -> bool {
        true
    }

    fn waits_lock_events(&self) -> bool {
        true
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
        unsafe { call!(driver, self.api.copy(to, from, bytes, hip::COPY_DEFAULT, stream)) }
    }

    unsafe fn copy_rows(&self, driver: &Driver, rows: &Rows, stream: Stream) -> Option<Result<()>> {
        let (api, &Rows { to_pitch, from_pitch, bytes, count, .. }) = (self.rows.as_ref()?, rows);
        let (to, from, kind) =
            (DevicePointer(rows.to.0), DevicePointer(rows.from.0), hip::COPY_DEFAULT);
        // SAFETY: the caller's promise.
        Some(unsafe {
            call!(driver, api.copy(to, to_pitch, from, from_pitch, bytes, count, kind, stream))
        })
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
        // SAFETY: the caller's promise.
        unsafe { call!(driver, api.prefetch(start, bytes, to.unwrap_or(hip::HOST_DEVICE), stream)) }
    }

    unsafe fn enable_peer(&self, peer: Current) -> (&'static str, Status) {
        let enable = self.api.enable_peer;
        // SAFETY: the runtime checks the number, and the flags must be 0.
        (enable.name, unsafe { (enable.call)(Device(peer.0 as c_int), 0) })
    }

    fn launch_buffer_end(&self) -> usize {
        hip::LAUNCH_BUFFER_END
    }

    fn limits(&self) -> Option<&Limits> {
        self.limits.as_ref()
    }

    /// HIP 6 cuts a dispatch's stack down to this in silence.
    fn max_stack_bytes(&self) -> usize {
        16 << 10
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
        // SAFETY: the caller's promise.
        unsafe { nodes::add(driver, self.nodes(), graph, previous, node) }
    }

    unsafe fn add_set_node(
        &self,
        driver: &Driver,
        graph: Graph,
        previous: &[GraphNode],
        set: Set,
    ) -> Result<GraphNode> {
        // SAFETY: the caller's promise.
        unsafe { nodes::add_set(driver, self.nodes(), graph, previous, set) }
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

    fn choose<'a>(
        &self,
        driver: &Driver,
        image: &Image<'a>,
        device: &DeviceInfo,
    ) -> Result<Entry<'a>> {
        let [major, minor, _] = hip::split_version(driver.version()?);
        chips::choose(image, device, (major, minor))
    }

    fn rank(
        &self,
        driver: &Driver,
        device: Device,
        _: &DeviceInfo,
        module: &Module<'_>,
    ) -> Result<Option<u32>> {
        let [major, minor, _] = hip::split_version(driver.version()?);
        let rank = chips::rank(module.target(), &self.target_id(driver, device)?, (major, minor));
        Ok(rank.filter(|_| module.format() == Format::CodeObject))
    }

    fn adapt(&self, driver: &Driver, code: &mut [u8], is_foreign: bool) -> Result<()> {
        let [major, minor, _] = hip::split_version(driver.version()?);
        let had_size = (major, minor) < (6, 1) && image::omit_dynamic_lds_size(code);
        // Another compiler's kernel may read it.
        if had_size && is_foreign {
            let message =
                "the code has the argument `hidden_dynamic_lds_size`, which needs HIP 6.1";
            return Err(Error::new(ErrorKind::IncompatibleImage, message));
        }
        Ok(())
    }
}
