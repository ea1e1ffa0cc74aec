//! `offload-gpu` 0.1.0.

use offload_core::{DeviceInfo, Error, ErrorKind, Platform, Result};
use offload_core::image::{Entry, Image};
use offload_foreign::Module;
use offload_gpu::{Current, Driver, KernelCall, Node, Vendor};
use offload_sys::{
    Attribute, Attributes, Common, Device, DevicePointer, Graph, GraphExec, GraphNode, Graphs,
    Kernel, Status, Stream,
};
use std::ffi::{c_int, c_uint, c_void};
use std::fmt::Debug;
use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};
use offload_gpu::call as _;

fn driver_check(this: &Driver, call: &'static str, status: Status) -> Result<()> { Driver::check(this, call, status) }
fn driver_version(this: &Driver) -> Result<c_int> { Driver::version(this) }
fn driver_attribute(this: &Driver, device: Device, attribute: Attribute) -> Result<u32> { Driver::attribute(this, device, attribute) }
fn driver_traits(this: Driver) -> impl Send + Sync + Unpin { this }

unsafe fn call_platform(api: Common, vendor: impl Vendor) -> Result<Box<dyn Platform>> { unsafe { offload_gpu::platform(api, vendor) } }

fn current_shape(Current { 0: field0 }: Current) {
    let _: usize = field0;
}
fn current_traits(this: Current) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq { this }

fn kernel_call_shape(KernelCall { kernel, grid, block, dynamic_shared_bytes, params, extra, .. }: KernelCall) {
    let _: Kernel = kernel;
    let _: [c_uint; 3] = grid;
    let _: [c_uint; 3] = block;
    let _: c_uint = dynamic_shared_bytes;
    let _: *mut *mut c_void = params;
    let _: *mut *mut c_void = extra;
}
fn kernel_call_traits(this: KernelCall) -> impl Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug { this }

fn node_shape<'a>(this: Node<'a>) {
    match this {
        Node::Kernel { 0: field0 } => { let _: &'a KernelCall = field0; }
        Node::Copy { to, from, bytes } => { let _: DevicePointer = to; let _: DevicePointer = from; let _: usize = bytes; }
        Node::Zero { to, bytes } => { let _: DevicePointer = to; let _: usize = bytes; }
    }
}
fn node_traits<'a>(this: Node<'a>) -> impl Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug { this }

fn vendor_name(this: &dyn Vendor) -> &'static str { Vendor::name(this) }
fn vendor_attributes(this: &dyn Vendor) -> &'static Attributes { Vendor::attributes(this) }
fn vendor_status_name(this: &dyn Vendor, status: Status) -> Option<String> { Vendor::status_name(this, status) }
fn vendor_status_kind(this: &dyn Vendor, status: Status) -> ErrorKind { Vendor::status_kind(this, status) }
fn vendor_advice(this: &dyn Vendor, status: Status) -> Option<&'static str> { Vendor::advice(this, status) }
fn vendor_describe(this: &dyn Vendor, driver: &Driver, device: Device, info: &mut DeviceInfo) -> Result<()> { Vendor::describe(this, driver, device, info) }
fn vendor_unique_id(this: &dyn Vendor, uuid: [u8; 16]) -> String { Vendor::unique_id(this, uuid) }
fn vendor_has_contexts(this: &dyn Vendor) -> bool { Vendor::has_contexts(this) }
fn vendor_retain(this: &dyn Vendor, driver: &Driver, device: Device) -> Result<Current> { Vendor::retain(this, driver, device) }
unsafe fn vendor_release(this: &dyn Vendor, device: Device) { unsafe { Vendor::release(this, device) } }
fn vendor_current(this: &dyn Vendor, driver: &Driver) -> Result<Current> { Vendor::current(this, driver) }
unsafe fn vendor_set_current(this: &dyn Vendor, driver: &Driver, current: Current) -> Result<()> { unsafe { Vendor::set_current(this, driver, current) } }
fn vendor_may_stay_current(this: &dyn Vendor, device: Device, previous: Current) -> bool { Vendor::may_stay_current(this, device, previous) }
fn vendor_mapped_memory_flags(this: &dyn Vendor) -> c_uint { Vendor::mapped_memory_flags(this) }
unsafe fn vendor_copy(this: &dyn Vendor, driver: &Driver, to: DevicePointer, from: DevicePointer, bytes: usize, stream: Stream) -> Result<()> { unsafe { Vendor::copy(this, driver, to, from, bytes, stream) } }
unsafe fn vendor_enable_peer(this: &dyn Vendor, peer: Current) -> (&'static str, Status) { unsafe { Vendor::enable_peer(this, peer) } }
fn vendor_launch_buffer_end(this: &dyn Vendor) -> usize { Vendor::launch_buffer_end(this) }
unsafe fn vendor_allow_dynamic_shared(this: &dyn Vendor, driver: &Driver, kernel: Kernel, bytes: usize) -> Result<()> { unsafe { Vendor::allow_dynamic_shared(this, driver, kernel, bytes) } }
unsafe fn vendor_parameters(this: &dyn Vendor, driver: &Driver, kernel: Kernel) -> Result<Option<Vec<Range<usize>>>> { unsafe { Vendor::parameters(this, driver, kernel) } }
fn vendor_graphs(this: &dyn Vendor) -> Option<&Graphs> { Vendor::graphs(this) }
unsafe fn vendor_add_node(this: &dyn Vendor, driver: &Driver, graph: Graph, previous: &[GraphNode], node: Node<'_>) -> Result<GraphNode> { unsafe { Vendor::add_node(this, driver, graph, previous, node) } }
unsafe fn vendor_update_node(this: &dyn Vendor, driver: &Driver, graph: GraphExec, node: GraphNode, call: &KernelCall) -> Result<()> { unsafe { Vendor::update_node(this, driver, graph, node, call) } }
fn vendor_choose<'a>(this: &dyn Vendor, driver: &Driver, image: &Image<'a>, device: &DeviceInfo) -> Result<Entry<'a>> { Vendor::choose(this, driver, image, device) }
fn vendor_rank(this: &dyn Vendor, driver: &Driver, device: Device, info: &DeviceInfo, module: &Module<'_>) -> Result<Option<u32>> { Vendor::rank(this, driver, device, info, module) }
fn vendor_log_options(this: &dyn Vendor) -> Option<[c_int; 2]> { Vendor::log_options(this) }
fn vendor_explain_refusal(this: &dyn Vendor, error: Error, code: &[u8], target: &str, arg4: &DeviceInfo) -> Error { Vendor::explain_refusal(this, error, code, target, arg4) }
unsafe impl Vendor for crate::Least {
    fn name(&self) -> &'static str { match *self {} }
    fn attributes(&self) -> &'static Attributes { match *self {} }
    fn status_name(&self, _: Status) -> Option<String> { match *self {} }
    fn describe(&self, _: &Driver, _: Device, _: &mut DeviceInfo) -> Result<()> { match *self {} }
    fn unique_id(&self, _: [u8; 16]) -> String { match *self {} }
    fn has_contexts(&self) -> bool { match *self {} }
    fn retain(&self, _: &Driver, _: Device) -> Result<Current> { match *self {} }
    fn current(&self, _: &Driver) -> Result<Current> { match *self {} }
    unsafe fn set_current(&self, _: &Driver, _: Current) -> Result<()> { match *self {} }
    unsafe fn copy(&self, _: &Driver, _: DevicePointer, _: DevicePointer, _: usize, _: Stream) -> Result<()> { match *self {} }
    unsafe fn enable_peer(&self, _: Current) -> (&'static str, Status) { match *self {} }
    fn launch_buffer_end(&self) -> usize { match *self {} }
    fn graphs(&self) -> Option<&Graphs> { match *self {} }
    unsafe fn add_node(&self, _: &Driver, _: Graph, _: &[GraphNode], _: Node<'_>) -> Result<GraphNode> { match *self {} }
    unsafe fn update_node(&self, _: &Driver, _: GraphExec, _: GraphNode, _: &KernelCall) -> Result<()> { match *self {} }
    fn choose<'a>(&self, _: &Driver, _: &Image<'a>, _: &DeviceInfo) -> Result<Entry<'a>> { match *self {} }
    fn rank(&self, _: &Driver, _: Device, _: &DeviceInfo, _: &Module<'_>) -> Result<Option<u32>> { match *self {} }
}
unsafe impl Vendor for crate::Most {
    fn name(&self) -> &'static str { match *self {} }
    fn attributes(&self) -> &'static Attributes { match *self {} }
    fn status_name(&self, _: Status) -> Option<String> { match *self {} }
    fn status_kind(&self, _: Status) -> ErrorKind { match *self {} }
    fn advice(&self, _: Status) -> Option<&'static str> { match *self {} }
    fn describe(&self, _: &Driver, _: Device, _: &mut DeviceInfo) -> Result<()> { match *self {} }
    fn unique_id(&self, _: [u8; 16]) -> String { match *self {} }
    fn has_contexts(&self) -> bool { match *self {} }
    fn retain(&self, _: &Driver, _: Device) -> Result<Current> { match *self {} }
    unsafe fn release(&self, _: Device) { match *self {} }
    fn current(&self, _: &Driver) -> Result<Current> { match *self {} }
    unsafe fn set_current(&self, _: &Driver, _: Current) -> Result<()> { match *self {} }
    fn may_stay_current(&self, _: Device, _: Current) -> bool { match *self {} }
    fn mapped_memory_flags(&self) -> c_uint { match *self {} }
    unsafe fn copy(&self, _: &Driver, _: DevicePointer, _: DevicePointer, _: usize, _: Stream) -> Result<()> { match *self {} }
    unsafe fn enable_peer(&self, _: Current) -> (&'static str, Status) { match *self {} }
    fn launch_buffer_end(&self) -> usize { match *self {} }
    unsafe fn allow_dynamic_shared(&self, _: &Driver, _: Kernel, _: usize) -> Result<()> { match *self {} }
    unsafe fn parameters(&self, _: &Driver, _: Kernel) -> Result<Option<Vec<Range<usize>>>> { match *self {} }
    fn graphs(&self) -> Option<&Graphs> { match *self {} }
    unsafe fn add_node(&self, _: &Driver, _: Graph, _: &[GraphNode], _: Node<'_>) -> Result<GraphNode> { match *self {} }
    unsafe fn update_node(&self, _: &Driver, _: GraphExec, _: GraphNode, _: &KernelCall) -> Result<()> { match *self {} }
    fn choose<'a>(&self, _: &Driver, _: &Image<'a>, _: &DeviceInfo) -> Result<Entry<'a>> { match *self {} }
    fn rank(&self, _: &Driver, _: Device, _: &DeviceInfo, _: &Module<'_>) -> Result<Option<u32>> { match *self {} }
    fn log_options(&self) -> Option<[c_int; 2]> { match *self {} }
    fn explain_refusal(&self, _: Error, _: &[u8], _: &str, _: &DeviceInfo) -> Error { match *self {} }
}
