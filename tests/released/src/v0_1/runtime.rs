//! `offload` 0.1.0.

use bytemuck::Pod;
use offload::{
    Access, Argument, Arguments, Buffer, Device, Event, Extent, Graph, Grid, Kernel, Mapped,
    MappedMut, Node, Occupancy, Pending, Platform, PoolStats, Queue, Recorder, Untyped, View,
    ViewMut,
};
use offload::unmanaged::{Memory, PinnedRange, Place, Program};
use offload_core::{DeviceInfo, Error, KernelAttributes, MemoryKind, RawHandle, Result};
use offload_kernel::{Global, KernelDescriptor};
use offload_kernel::block::Shared;
use offload_kernel::signature::{In, Out, Parameter, Signature};
use std::ffi::c_void;
use std::fmt::{Debug, Display};
use std::ops::{Deref, DerefMut, RangeBounds};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::time::Duration;
use offload::{
    DeviceInfo as _, DeviceKind as _, DriverError as _, Error as _, ErrorKind as _, Features as _,
    Finding as _, FindingKind as _, In as _, KernelAttributes as _, KernelPanic as _, Limits as _,
    MemoryKind as _, Out as _, Program as _, RawHandle as _, Result as _, ThreadAt as _,
    unmanaged as _,
};

fn memory_new(device: &Device, kind: MemoryKind, bytes: usize) -> Result<Memory> { Memory::new(device, kind, bytes) }
fn memory_as_ptr(this: &Memory) -> *mut u8 { Memory::as_ptr(this) }
fn memory_traits(this: Memory) -> impl Send + Sync + Unpin + Debug { this }

unsafe fn pinned_range_new(device: &Device, start: *mut u8, bytes: usize) -> Result<PinnedRange> { unsafe { PinnedRange::new(device, start, bytes) } }
fn pinned_range_as_ptr(this: &PinnedRange) -> *mut u8 { PinnedRange::as_ptr(this) }
fn pinned_range_traits(this: PinnedRange) -> impl Send + Sync + Unpin + Debug { this }

unsafe fn program_load(device: &Device, code: &[u8]) -> Result<Program> { unsafe { Program::load(device, code) } }
fn program_suits(device: &Device, code: &[u8]) -> Result<bool> { Program::suits(device, code) }
fn program_is_read_only(this: &Program, variable: &str) -> bool { Program::is_read_only(this, variable) }
fn program_traits(this: Program) -> impl Send + Sync + Unpin + Deref<Target = offload::Program> + Debug { this }

fn place_new<'a>(device: &'a Device, start: *const u8) -> Place<'a> { <Place<'a>>::new(device, start) }
fn place_traits<'a>(this: Place<'a>) -> impl Unpin + Clone + Copy + Debug { this }

unsafe fn call_unmanaged_copy(queue: &Queue, to: Place<'_>, from: Place<'_>, bytes: usize) -> Result<()> { unsafe { offload::unmanaged::copy(queue, to, from, bytes) } }
unsafe fn call_unmanaged_fill(queue: &Queue, to: *mut u8, pattern: &[u8], bytes: usize) -> Result<()> { unsafe { offload::unmanaged::fill(queue, to, pattern, bytes) } }
fn call_unmanaged_check_thread() -> Result<()> { offload::unmanaged::check_thread() }
fn call_unmanaged_is_tracing() -> bool { offload::unmanaged::is_tracing() }

fn argument_traits<T: Copy>(this: T) -> impl Argument<T> { this }
fn argument_traits_2<'x, T>(this: &'x Buffer<T>) -> impl Argument<In<T>> + Argument<*const T> { this }
fn argument_traits_3<'x, T>(this: View<'x, T>) -> impl Argument<In<T>> + Argument<*const T> { this }
fn argument_traits_4<'x, T>(this: &'x View<'x, T>) -> impl Argument<In<T>> + Argument<*const T> { this }
fn argument_traits_5<'x, T>(this: &'x ViewMut<'x, T>) -> impl Argument<In<T>> + Argument<*const T> { this }
fn argument_traits_6<'x, T>(this: &'x mut Buffer<T>) -> impl Argument<Out<T>> + Argument<*mut T> { this }
fn argument_traits_7<'x, T>(this: ViewMut<'x, T>) -> impl Argument<Out<T>> + Argument<*mut T> { this }
fn argument_traits_8<'x, T>(this: &'x mut ViewMut<'x, T>) -> impl Argument<Out<T>> + Argument<*mut T> { this }

fn arguments_traits(this: ()) -> impl Arguments<()> { this }
fn arguments_traits_2<P0: Parameter, A0: Argument<P0>>(this: (A0,)) -> impl Arguments<(P0,)> { this }
fn arguments_traits_3<P0: Parameter, A0: Argument<P0>, P1: Parameter, A1: Argument<P1>>(this: (A0, A1)) -> impl Arguments<(P0, P1)> { this }
fn arguments_traits_4<P0: Parameter, A0: Argument<P0>, P1: Parameter, A1: Argument<P1>, P2: Parameter, A2: Argument<P2>, P3: Parameter, A3: Argument<P3>, P4: Parameter, A4: Argument<P4>, P5: Parameter, A5: Argument<P5>, P6: Parameter, A6: Argument<P6>, P7: Parameter, A7: Argument<P7>, P8: Parameter, A8: Argument<P8>, P9: Parameter, A9: Argument<P9>, P10: Parameter, A10: Argument<P10>, P11: Parameter, A11: Argument<P11>, P12: Parameter, A12: Argument<P12>, P13: Parameter, A13: Argument<P13>, P14: Parameter, A14: Argument<P14>, P15: Parameter, A15: Argument<P15>, P16: Parameter, A16: Argument<P16>, P17: Parameter, A17: Argument<P17>, P18: Parameter, A18: Argument<P18>, P19: Parameter, A19: Argument<P19>, P20: Parameter, A20: Argument<P20>, P21: Parameter, A21: Argument<P21>, P22: Parameter, A22: Argument<P22>, P23: Parameter, A23: Argument<P23>, P24: Parameter, A24: Argument<P24>, P25: Parameter, A25: Argument<P25>, P26: Parameter, A26: Argument<P26>, P27: Parameter, A27: Argument<P27>, P28: Parameter, A28: Argument<P28>, P29: Parameter, A29: Argument<P29>, P30: Parameter, A30: Argument<P30>, P31: Parameter, A31: Argument<P31>>(this: (A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, A10, A11, A12, A13, A14, A15, A16, A17, A18, A19, A20, A21, A22, A23, A24, A25, A26, A27, A28, A29, A30, A31)) -> impl Arguments<(P0, P1, P2, P3, P4, P5, P6, P7, P8, P9, P10, P11, P12, P13, P14, P15, P16, P17, P18, P19, P20, P21, P22, P23, P24, P25, P26, P27, P28, P29, P30, P31)> { this }

fn buffer_len<T>(this: &Buffer<T>) -> usize { <Buffer<T>>::len(this) }
fn buffer_is_empty<T>(this: &Buffer<T>) -> bool { <Buffer<T>>::is_empty(this) }
fn buffer_device<T>(this: &Buffer<T>) -> &Device { <Buffer<T>>::device(this) }
fn buffer_kind<T>(this: &Buffer<T>) -> MemoryKind { <Buffer<T>>::kind(this) }
fn buffer_view<T>(this: &Buffer<T>) -> View<'_, T> { <Buffer<T>>::view(this) }
fn buffer_view_mut<T>(this: &mut Buffer<T>) -> ViewMut<'_, T> { <Buffer<T>>::view_mut(this) }
fn buffer_slice<T>(this: &Buffer<T>, range: impl RangeBounds<usize>) -> Result<View<'_, T>> { <Buffer<T>>::slice(this, range) }
fn buffer_slice_mut<T>(this: &mut Buffer<T>, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> { <Buffer<T>>::slice_mut(this, range) }
fn buffer_split_at_mut<T>(this: &mut Buffer<T>, middle: usize) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> { <Buffer<T>>::split_at_mut(this, middle) }
fn buffer_as_ptr<T>(this: &Buffer<T>) -> *mut T { <Buffer<T>>::as_ptr(this) }
unsafe fn buffer_from_raw<T: Pod>(device: &Device, start: *mut T, len: usize, owner: impl Send + Sync + 'static) -> Result<Buffer<T>> { unsafe { <Buffer<T>>::from_raw(device, start, len, owner) } }
fn buffer_map<T: Pod>(this: &Buffer<T>) -> Result<Mapped<'_, T>> { <Buffer<T>>::map(this) }
fn buffer_map_mut<T: Pod>(this: &mut Buffer<T>) -> Result<MappedMut<'_, T>> { <Buffer<T>>::map_mut(this) }
fn buffer_idle<T: Pod>(this: &Buffer<T>) -> Result<Pending<()>> { <Buffer<T>>::idle(this) }
fn buffer_traits<T>(this: Buffer<T>) -> impl Send + Sync + Unpin + Debug { this }
fn buffer_traits_2<'a, T>(this: View<'a, T>) -> impl From<&'a Buffer<T>> + From<&'a mut Buffer<T>> { this }
fn buffer_traits_3<'a, T>(this: ViewMut<'a, T>) -> impl From<&'a mut Buffer<T>> { this }

fn device_best() -> Result<Device> { Device::best() }
fn device_host() -> Result<Device> { Device::host() }
fn device_checked(lanes: u32) -> Result<Device> { Device::checked(lanes) }
fn device_by_id(id: &str) -> Result<Device> { Device::by_id(id) }
fn device_list() -> Result<Vec<Device>> { Device::list() }
fn device_name(this: &Device) -> &str { Device::name(this) }
fn device_info(this: &Device) -> &DeviceInfo { Device::info(this) }
fn device_queue(this: &Device) -> Result<Queue> { Device::queue(this) }
fn device_kernel<S>(this: &Device, kernel: impl FnOnce() -> KernelDescriptor<S>) -> Result<Kernel<S>> { Device::kernel::<S>(this, kernel) }
fn device_global<T: Shared>(this: &Device, global: &Global<T>) -> Result<Buffer<T::Element>> { Device::global::<T>(this, global) }
fn device_free_bytes(this: &Device) -> Result<u64> { Device::free_bytes(this) }
fn device_pool_stats(this: &Device) -> Result<PoolStats> { Device::pool_stats(this) }
fn device_trim(this: &Device) -> Result<()> { Device::trim(this) }
fn device_set_cache_limit(this: &Device, bytes: usize) -> Result<()> { Device::set_cache_limit(this, bytes) }
fn device_raw_context(this: &Device) -> Result<Option<RawHandle>> { Device::raw_context(this) }
unsafe fn device_in_raw_context(this: &Device, raw: RawHandle) -> Result<Device> { unsafe { Device::in_raw_context(this, raw) } }
fn device_traits(this: Device) -> impl Send + Sync + Unpin + Clone + PartialEq + Eq + Display + Debug { this }

fn event_is_complete(this: &Event) -> Result<bool> { Event::is_complete(this) }
fn event_wait(this: &Event) -> Result<()> { Event::wait(this) }
fn event_elapsed_since(this: &Event, earlier: &Event) -> Result<Duration> { Event::elapsed_since(this, earlier) }
fn event_traits(this: Event) -> impl Send + Sync + Unpin + Clone + IntoFuture<Output = std::result::Result<(), Error>, IntoFuture = Pending<()>> + Debug { this }
fn event_traits_2<'x>(this: &'x Event) -> impl IntoFuture<Output = std::result::Result<(), Error>, IntoFuture = Pending<()>> { this }

fn graph_queue(this: &Graph) -> &Queue { Graph::queue(this) }
fn graph_replay(this: &Graph) -> Result<()> { Graph::replay(this) }
fn graph_update<S: Signature>(this: &mut Graph, node: &mut Node<S>, change: impl FnOnce(&mut S::Fields)) -> Result<()> { Graph::update::<S>(this, node, change) }
fn graph_traits(this: Graph) -> impl Send + Sync + Unpin + Debug { this }

fn node_traits<S: Signature>(this: Node<S>) -> impl Send where S::Fields: Send { this }
fn node_traits_2<S: Signature>(this: Node<S>) -> impl Sync where S::Fields: Sync { this }
fn node_traits_3<S: Signature>(this: Node<S>) -> impl Unpin where S::Fields: Unpin { this }
fn node_traits_4<S: Signature>(this: Node<S>) -> impl UnwindSafe where S::Fields: UnwindSafe { this }
fn node_traits_5<S: Signature>(this: Node<S>) -> impl RefUnwindSafe where S::Fields: RefUnwindSafe { this }
fn node_traits_6<S: Signature>(this: Node<S>) -> impl Debug { this }

fn recorder_launch<S: Signature>(this: &mut Recorder, kernel: &Kernel<S>, grid: Grid, arguments: impl Arguments<S>) -> Result<Node<S>> { Recorder::launch::<S>(this, kernel, grid, arguments) }
fn recorder_copy<'a, T: Pod>(this: &mut Recorder, to: impl Into<ViewMut<'a, T>>, from: impl Into<View<'a, T>>) -> Result<()> { Recorder::copy::<T>(this, to, from) }
fn recorder_zero<'a, T: Pod>(this: &mut Recorder, to: impl Into<ViewMut<'a, T>>) -> Result<()> { Recorder::zero::<T>(this, to) }
fn recorder_finish(this: Recorder) -> Result<Graph> { Recorder::finish(this) }
fn recorder_traits(this: Recorder) -> impl Send + Sync + Unpin + Debug { this }

fn extent_traits(this: usize) -> impl Extent { this }
fn extent_traits_2(this: (usize, usize)) -> impl Extent { this }
fn extent_traits_3(this: (usize, usize, usize)) -> impl Extent { this }

fn grid_new(blocks: impl Extent, threads: impl Extent) -> Grid { Grid::new(blocks, threads) }
fn grid_cover(threads: impl Extent) -> Grid { Grid::cover(threads) }
fn grid_dynamic_shared_bytes(this: Grid, bytes: usize) -> Grid { Grid::dynamic_shared_bytes(this, bytes) }
fn grid_traits(this: Grid) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + PartialEq + Eq + Debug { this }

fn kernel_name<S>(this: &Kernel<S>) -> &str { <Kernel<S>>::name(this) }
fn kernel_device<S>(this: &Kernel<S>) -> &Device { <Kernel<S>>::device(this) }
fn kernel_block<S>(this: &Kernel<S>) -> Option<[usize; 3]> { <Kernel<S>>::block(this) }
fn kernel_attributes<S>(this: &Kernel<S>) -> KernelAttributes { <Kernel<S>>::attributes(this) }
fn kernel_occupancy<S>(this: &Kernel<S>, block_threads: usize, dynamic_shared_bytes: usize) -> Result<Occupancy> { <Kernel<S>>::occupancy(this, block_threads, dynamic_shared_bytes) }
fn kernel_best_occupancy<S>(this: &Kernel<S>, dynamic_shared_bytes: usize) -> Result<Occupancy> { <Kernel<S>>::best_occupancy(this, dynamic_shared_bytes) }
fn kernel_traits<S>(this: Kernel<S>) -> impl Send + Sync + Unpin + Clone + PartialEq + Eq + Debug { this }

fn occupancy_shape(Occupancy { block_threads, blocks_per_unit, blocks, .. }: Occupancy) {
    let _: usize = block_threads;
    let _: usize = blocks_per_unit;
    let _: usize = blocks;
}
fn occupancy_traits(this: Occupancy) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq { this }

fn untyped_traits(this: Untyped) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Debug { this }

fn mapped_traits<'a, T>(this: Mapped<'a, T>) -> impl Send + Sync where T: Sync { this }
fn mapped_traits_2<'a, T>(this: Mapped<'a, T>) -> impl Unpin { this }
fn mapped_traits_3<'x, T>(this: Mapped<'x, T>) -> impl Deref<Target = [T]> { this }
fn mapped_traits_4<'x, T: Debug>(this: Mapped<'x, T>) -> impl Debug { this }

fn mapped_mut_traits<'a, T>(this: MappedMut<'a, T>) -> impl Send where T: Send { this }
fn mapped_mut_traits_2<'a, T>(this: MappedMut<'a, T>) -> impl Sync where T: Sync { this }
fn mapped_mut_traits_3<'a, T>(this: MappedMut<'a, T>) -> impl Unpin { this }
fn mapped_mut_traits_4<'x, T>(this: MappedMut<'x, T>) -> impl Deref<Target = [T]> + DerefMut { this }
fn mapped_mut_traits_5<'x, T: Debug>(this: MappedMut<'x, T>) -> impl Debug { this }

fn pending_is_complete<T>(this: &Pending<T>) -> Result<bool> { <Pending<T>>::is_complete(this) }
fn pending_wait<T>(this: Pending<T>) -> Result<T> { <Pending<T>>::wait(this) }
fn pending_traits<T>(this: Pending<T>) -> impl Send + Sync + Unpin + Future<Output = std::result::Result<T, Error>> + Debug { this }

fn platform_list() -> Result<Vec<Platform>> { Platform::list() }
fn platform_name(this: &Platform) -> &'static str { Platform::name(this) }
fn platform_devices(this: &Platform) -> Result<Vec<Device>> { Platform::devices(this) }
fn platform_traits(this: Platform) -> impl Send + Sync + Unpin + Clone + Display + Debug { this }

fn pool_stats_shape(PoolStats { used_bytes, peak_used_bytes, cached_bytes, cache_limit, hits, misses, .. }: PoolStats) {
    let _: usize = used_bytes;
    let _: usize = peak_used_bytes;
    let _: usize = cached_bytes;
    let _: usize = cache_limit;
    let _: u64 = hits;
    let _: u64 = misses;
}
fn pool_stats_traits(this: PoolStats) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default + PartialEq + Eq { this }

unsafe fn program_load_2(device: &Device, code: &[u8]) -> Result<offload::Program> { unsafe { offload::Program::load(device, code) } }
fn program_device(this: &offload::Program) -> &Device { offload::Program::device(this) }
fn program_kernel(this: &offload::Program, name: &str) -> Result<Kernel<Untyped>> { offload::Program::kernel(this, name) }
unsafe fn program_bind<S: Signature>(this: &offload::Program, name: &str) -> Result<Kernel<S>> { unsafe { offload::Program::bind::<S>(this, name) } }
unsafe fn program_global<T: Pod>(this: &offload::Program, name: &str) -> Result<Buffer<T>> { unsafe { offload::Program::global::<T>(this, name) } }
fn program_traits_2(this: offload::Program) -> impl Send + Sync + Unpin + Clone + Debug { this }

fn queue_copy<'a, T: Pod>(this: &Queue, to: impl Into<ViewMut<'a, T>>, from: impl Into<View<'a, T>>) -> Result<()> { Queue::copy::<T>(this, to, from) }
fn queue_launch<S: Signature>(this: &Queue, kernel: &Kernel<S>, grid: Grid, arguments: impl Arguments<S>) -> Result<()> { Queue::launch::<S>(this, kernel, grid, arguments) }
unsafe fn queue_launch_raw<'a, S>(this: &Queue, kernel: &Kernel<S>, grid: Grid, arguments: *const c_void, size: usize, buffers: impl AsMut<[Access<'a>]>) -> Result<()> { unsafe { Queue::launch_raw::<S>(this, kernel, grid, arguments, size, buffers) } }
fn queue_upload<T: Pod>(this: &Queue, data: &[T]) -> Result<Buffer<T>> { Queue::upload::<T>(this, data) }
fn queue_upload_in<T: Pod>(this: &Queue, kind: MemoryKind, data: &[T]) -> Result<Buffer<T>> { Queue::upload_in::<T>(this, kind, data) }
fn queue_zeroed<T: Pod>(this: &Queue, len: usize) -> Result<Buffer<T>> { Queue::zeroed::<T>(this, len) }
fn queue_zeroed_in<T: Pod>(this: &Queue, kind: MemoryKind, len: usize) -> Result<Buffer<T>> { Queue::zeroed_in::<T>(this, kind, len) }
fn queue_fill<'a, T: Pod>(this: &Queue, to: impl Into<ViewMut<'a, T>>, value: T) -> Result<()> { Queue::fill::<T>(this, to, value) }
fn queue_fill_pattern<'a, T: Pod>(this: &Queue, to: impl Into<ViewMut<'a, T>>, pattern: &[T]) -> Result<()> { Queue::fill_pattern::<T>(this, to, pattern) }
fn queue_with_raw<'a, R>(this: &Queue, buffers: impl AsMut<[Access<'a>]>, enqueue: impl FnOnce(Option<RawHandle>) -> R) -> Result<R> { Queue::with_raw::<R>(this, buffers, enqueue) }
fn queue_raw(this: &Queue) -> Option<RawHandle> { Queue::raw(this) }
unsafe fn queue_from_raw(device: &Device, raw: RawHandle) -> Result<Queue> { unsafe { Queue::from_raw(device, raw) } }
unsafe fn queue_upload_raw<'a, T: Pod>(this: &Queue, to: impl Into<ViewMut<'a, T>>, from: *const T) -> Result<()> { unsafe { Queue::upload_raw::<T>(this, to, from) } }
unsafe fn queue_download_raw<'a, T: Pod>(this: &Queue, to: *mut T, from: impl Into<View<'a, T>>) -> Result<()> { unsafe { Queue::download_raw::<T>(this, to, from) } }
fn queue_download<'a, T: Pod>(this: &Queue, from: impl Into<View<'a, T>>) -> Result<Vec<T>> { Queue::download::<T>(this, from) }
fn queue_download_into<'a, T: Pod>(this: &Queue, to: &mut [T], from: impl Into<View<'a, T>>) -> Result<()> { Queue::download_into::<T>(this, to, from) }
fn queue_download_async<'a, T: Pod>(this: &Queue, from: impl Into<View<'a, T>>) -> Result<Pending<Vec<T>>> { Queue::download_async::<T>(this, from) }
fn queue_upload_into<'a, T: Pod>(this: &Queue, to: impl Into<ViewMut<'a, T>>, from: &[T]) -> Result<()> { Queue::upload_into::<T>(this, to, from) }
fn queue_upload_async<'a, T: Pod>(this: &Queue, to: impl Into<ViewMut<'a, T>>, from: Vec<T>) -> Result<Pending<Vec<T>>> { Queue::upload_async::<T>(this, to, from) }
fn queue_upload_vec<T: Pod>(this: &Queue, data: Vec<T>) -> Result<Buffer<T>> { Queue::upload_vec::<T>(this, data) }
fn queue_download_vec<T: Pod>(this: &Queue, buffer: Buffer<T>) -> Result<Vec<T>> { Queue::download_vec::<T>(this, buffer) }
fn queue_device(this: &Queue) -> &Device { Queue::device(this) }
fn queue_sync(this: &Queue) -> Result<()> { Queue::sync(this) }
fn queue_is_idle(this: &Queue) -> Result<bool> { Queue::is_idle(this) }
fn queue_event(this: &Queue) -> Result<Event> { Queue::event(this) }
fn queue_timed_event(this: &Queue) -> Result<Event> { Queue::timed_event(this) }
fn queue_wait_for(this: &Queue, event: &Event) -> Result<()> { Queue::wait_for(this, event) }
fn queue_call(this: &Queue, function: impl FnOnce() + Send + 'static) -> Result<()> { Queue::call(this, function) }
fn queue_record(this: &Queue) -> Recorder { Queue::record(this) }
fn queue_traits(this: Queue) -> impl Send + Sync + Unpin + Clone + Debug { this }

fn access_read<'a, T: 'a>(elements: impl Into<View<'a, T>>) -> Access<'a> { <Access<'a>>::read::<T>(elements) }
fn access_write<'a, T: 'a>(elements: impl Into<ViewMut<'a, T>>) -> Access<'a> { <Access<'a>>::write::<T>(elements) }
fn access_traits<'a>(this: Access<'a>) -> impl Send + Sync + Unpin { this }
fn access_traits_2<'x>(this: Access<'x>) -> impl Debug { this }

fn view_len<'a, T>(this: &View<'a, T>) -> usize { <View<'a, T>>::len(this) }
fn view_is_empty<'a, T>(this: &View<'a, T>) -> bool { <View<'a, T>>::is_empty(this) }
fn view_slice<'a, T>(this: &View<'a, T>, range: impl RangeBounds<usize>) -> Result<View<'a, T>> { <View<'a, T>>::slice(this, range) }
fn view_as_ptr<'a, T>(this: &View<'a, T>) -> *const T { <View<'a, T>>::as_ptr(this) }
fn view_traits<'x, 'a, T>(this: View<'a, T>) -> impl Send + Sync + Unpin + From<&'a View<'x, T>> + From<&'a ViewMut<'x, T>> { this }
fn view_traits_2<'x, T>(this: View<'x, T>) -> impl Clone + Copy + Debug { this }

fn view_mut_len<'a, T>(this: &ViewMut<'a, T>) -> usize { <ViewMut<'a, T>>::len(this) }
fn view_mut_is_empty<'a, T>(this: &ViewMut<'a, T>) -> bool { <ViewMut<'a, T>>::is_empty(this) }
fn view_mut_slice<'this, 'a, T>(this: &'this ViewMut<'a, T>, range: impl RangeBounds<usize>) -> Result<View<'this, T>> { <ViewMut<'a, T>>::slice(this, range) }
fn view_mut_slice_mut<'this, 'a, T>(this: &'this mut ViewMut<'a, T>, range: impl RangeBounds<usize>) -> Result<ViewMut<'this, T>> { <ViewMut<'a, T>>::slice_mut(this, range) }
fn view_mut_split_at_mut<'this, 'a, T>(this: &'this mut ViewMut<'a, T>, middle: usize) -> Result<(ViewMut<'this, T>, ViewMut<'this, T>)> { <ViewMut<'a, T>>::split_at_mut(this, middle) }
fn view_mut_split_at<'a, T>(this: ViewMut<'a, T>, middle: usize) -> Result<(ViewMut<'a, T>, ViewMut<'a, T>)> { <ViewMut<'a, T>>::split_at(this, middle) }
fn view_mut_as_ptr<'a, T>(this: &ViewMut<'a, T>) -> *mut T { <ViewMut<'a, T>>::as_ptr(this) }
fn view_mut_traits<'x, 'a, T>(this: ViewMut<'a, T>) -> impl Send + Sync + Unpin + From<&'a mut ViewMut<'x, T>> { this }
fn view_mut_traits_2<'x, T>(this: ViewMut<'x, T>) -> impl Debug { this }
