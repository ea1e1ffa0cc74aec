//! `offload-kernel` 0.1.0.

use bytemuck::Pod;
use offload_kernel::{ByValue, Dim3, Global, KernelDescriptor, Slot};
use offload_kernel::atomic::{Atomic, AtomicInteger, Ordered};
use offload_kernel::block::Shared;
use offload_kernel::grid::Stride;
use offload_kernel::lane::Lanes;
use offload_kernel::signature::{Fields, In, Out, Param, ParamKind, Parameter, RawSlice, Signature};
use std::fmt::Debug;
use std::hash::Hash;
use std::ops::Deref;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::atomic::Ordering;
use offload_kernel::{
    atomic as _, block as _, fast as _, global as _, grid as _, kernel as _, kprintln as _,
    lane as _, math as _, prelude as _, signature as _, thread as _,
};
use offload_kernel::atomic::Ordering as _;
use offload_kernel::prelude::{
    ByValue as _, Ordering as _, Slot as _, block as _, global as _, grid as _, kernel as _,
    kprintln as _, lane as _, thread as _,
};
use offload_kernel::prelude::block::{
    Shared as _, dynamic_shared as _, exclusive_scan as _, fence as _, index as _, reduce as _,
    scan as _, shared as _, size as _, sync as _,
};
use offload_kernel::prelude::grid::{
    Stride as _, fence as _, size as _, stride as _, stride_y as _, stride_z as _,
};
use offload_kernel::prelude::lane::{Lanes as _, active as _, all as _, count as _, index as _};
use offload_kernel::prelude::thread::{global_index as _, index as _, rank as _};

fn atomic_traits(this: u32) -> impl Atomic { this }
fn atomic_traits_2(this: i32) -> impl Atomic { this }
fn atomic_traits_3(this: u64) -> impl Atomic { this }
fn atomic_traits_4(this: i64) -> impl Atomic { this }
fn atomic_traits_5(this: usize) -> impl Atomic { this }
fn atomic_traits_6(this: isize) -> impl Atomic { this }
fn atomic_traits_7(this: f32) -> impl Atomic { this }
fn atomic_traits_8(this: f64) -> impl Atomic { this }

fn atomic_integer_traits(this: u32) -> impl AtomicInteger { this }
fn atomic_integer_traits_2(this: i32) -> impl AtomicInteger { this }
fn atomic_integer_traits_3(this: u64) -> impl AtomicInteger { this }
fn atomic_integer_traits_4(this: i64) -> impl AtomicInteger { this }
fn atomic_integer_traits_5(this: usize) -> impl AtomicInteger { this }
fn atomic_integer_traits_6(this: isize) -> impl AtomicInteger { this }

fn ordered_load<T: Atomic>(this: Ordered<'_, T>) -> T { <Ordered<'_, T>>::load(this) }
fn ordered_store<T: Atomic>(this: Ordered<'_, T>, value: T) { <Ordered<'_, T>>::store(this, value) }
fn ordered_swap<T: Atomic>(this: Ordered<'_, T>, value: T) -> T { <Ordered<'_, T>>::swap(this, value) }
fn ordered_compare_exchange<T: Atomic>(this: Ordered<'_, T>, current: T, new: T) -> std::result::Result<T, T> { <Ordered<'_, T>>::compare_exchange(this, current, new) }
fn ordered_fetch_update<T: Atomic>(this: Ordered<'_, T>, change: impl Fn(T) -> Option<T>) -> std::result::Result<T, T> { <Ordered<'_, T>>::fetch_update(this, change) }
fn ordered_fetch_add<T: Atomic>(this: Ordered<'_, T>, value: T) -> T { <Ordered<'_, T>>::fetch_add(this, value) }
fn ordered_fetch_sub<T: Atomic>(this: Ordered<'_, T>, value: T) -> T { <Ordered<'_, T>>::fetch_sub(this, value) }
fn ordered_fetch_min<T: Atomic>(this: Ordered<'_, T>, value: T) -> T { <Ordered<'_, T>>::fetch_min(this, value) }
fn ordered_fetch_max<T: Atomic>(this: Ordered<'_, T>, value: T) -> T { <Ordered<'_, T>>::fetch_max(this, value) }
fn ordered_fetch_and<T: AtomicInteger>(this: Ordered<'_, T>, value: T) -> T { <Ordered<'_, T>>::fetch_and(this, value) }
fn ordered_fetch_or<T: AtomicInteger>(this: Ordered<'_, T>, value: T) -> T { <Ordered<'_, T>>::fetch_or(this, value) }
fn ordered_fetch_xor<T: AtomicInteger>(this: Ordered<'_, T>, value: T) -> T { <Ordered<'_, T>>::fetch_xor(this, value) }
fn ordered_traits<'a, T>(this: Ordered<'a, T>) -> impl Unpin { this }
fn ordered_traits_2<'a, T: Clone>(this: Ordered<'a, T>) -> impl Clone { this }
fn ordered_traits_3<'a, T: Copy>(this: Ordered<'a, T>) -> impl Copy { this }

fn call_block_exclusive_scan<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> Option<T> { offload_kernel::block::exclusive_scan::<T>(value, combine) }
fn call_block_reduce<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T { offload_kernel::block::reduce::<T>(value, combine) }
fn call_block_scan<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T { offload_kernel::block::scan::<T>(value, combine) }
fn call_block_index() -> Dim3 { offload_kernel::block::index() }
fn call_block_size() -> Dim3 { offload_kernel::block::size() }
fn call_block_sync() { offload_kernel::block::sync() }
fn call_block_fence() { offload_kernel::block::fence() }
fn call_block_shared<T: Shared>() -> &'static T { offload_kernel::block::shared::<T>() }
fn call_block_dynamic_shared<T: Pod>() -> &'static [Slot<T>] { offload_kernel::block::dynamic_shared::<T>() }

const fn shared_len<This: Shared>() -> usize { This::LEN }
fn shared_traits<T: Pod>(this: Slot<T>) -> impl Shared<Element = T> { this }
fn shared_traits_2<T: Shared, const N: usize>(this: [T; N]) -> impl Shared<Element = T::Element> { this }

fn call_fast_exp2(x: f32) -> f32 { offload_kernel::fast::exp2(x) }
fn call_fast_log2(x: f32) -> f32 { offload_kernel::fast::log2(x) }
fn call_fast_sin(x: f32) -> f32 { offload_kernel::fast::sin(x) }
fn call_fast_cos(x: f32) -> f32 { offload_kernel::fast::cos(x) }
fn call_fast_recip(x: f32) -> f32 { offload_kernel::fast::recip(x) }
fn call_fast_sqrt(x: f32) -> f32 { offload_kernel::fast::sqrt(x) }
fn call_fast_rsqrt(x: f32) -> f32 { offload_kernel::fast::rsqrt(x) }
fn call_fast_exp(x: f32) -> f32 { offload_kernel::fast::exp(x) }
fn call_fast_ln(x: f32) -> f32 { offload_kernel::fast::ln(x) }
fn call_fast_tanh(x: f32) -> f32 { offload_kernel::fast::tanh(x) }
fn call_fast_div(x: f32, y: f32) -> f32 { offload_kernel::fast::div(x, y) }
fn call_grid_size() -> Dim3 { offload_kernel::grid::size() }
fn call_grid_fence() { offload_kernel::grid::fence() }
fn call_grid_stride(len: usize) -> Stride { offload_kernel::grid::stride(len) }
fn call_grid_stride_y(len: usize) -> Stride { offload_kernel::grid::stride_y(len) }
fn call_grid_stride_z(len: usize) -> Stride { offload_kernel::grid::stride_z(len) }
fn stride_traits(this: Stride) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Iterator<Item = usize> { this }
fn call_lane_index() -> usize { offload_kernel::lane::index() }
fn call_lane_count() -> usize { offload_kernel::lane::count() }
fn call_lane_all() -> Lanes { offload_kernel::lane::all() }
fn call_lane_active() -> Lanes { offload_kernel::lane::active() }

fn lanes_mask(this: Lanes) -> u64 { Lanes::mask(this) }
fn lanes_size(this: Lanes) -> usize { Lanes::size(this) }
fn lanes_rank(this: Lanes) -> usize { Lanes::rank(this) }
fn lanes_contains(this: Lanes, lane: usize) -> bool { Lanes::contains(this, lane) }
fn lanes_sync(this: Lanes) { Lanes::sync(this) }
fn lanes_ballot(this: Lanes, condition: bool) -> u64 { Lanes::ballot(this, condition) }
fn lanes_any(this: Lanes, condition: bool) -> bool { Lanes::any(this, condition) }
fn lanes_all(this: Lanes, condition: bool) -> bool { Lanes::all(this, condition) }
fn lanes_partition(this: Lanes, condition: bool) -> Lanes { Lanes::partition(this, condition) }
fn lanes_match_any<T: Pod>(this: Lanes, value: T) -> Lanes { Lanes::match_any::<T>(this, value) }
fn lanes_match_all<T: Pod>(this: Lanes, value: T) -> bool { Lanes::match_all::<T>(this, value) }
fn lanes_shuffle<T: Pod>(this: Lanes, value: T, lane: usize) -> T { Lanes::shuffle::<T>(this, value, lane) }
fn lanes_first<T: Pod>(this: Lanes, value: T) -> T { Lanes::first::<T>(this, value) }
fn lanes_last<T: Pod>(this: Lanes, value: T) -> T { Lanes::last::<T>(this, value) }
fn lanes_shuffle_up<T: Pod>(this: Lanes, value: T, distance: usize) -> Option<T> { Lanes::shuffle_up::<T>(this, value, distance) }
fn lanes_shuffle_down<T: Pod>(this: Lanes, value: T, distance: usize) -> Option<T> { Lanes::shuffle_down::<T>(this, value, distance) }
fn lanes_shuffle_xor<T: Pod>(this: Lanes, value: T, bits: usize) -> Option<T> { Lanes::shuffle_xor::<T>(this, value, bits) }
fn lanes_scan<T: Pod>(this: Lanes, value: T, combine: impl Fn(T, T) -> T) -> T { Lanes::scan::<T>(this, value, combine) }
fn lanes_exclusive_scan<T: Pod>(this: Lanes, value: T, combine: impl Fn(T, T) -> T) -> Option<T> { Lanes::exclusive_scan::<T>(this, value, combine) }
fn lanes_reduce<T: Pod>(this: Lanes, value: T, combine: impl Fn(T, T) -> T) -> T { Lanes::reduce::<T>(this, value, combine) }
fn lanes_traits(this: Lanes) -> impl Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq { this }

const fn fields_offsets<This: Fields>() -> &'static [usize] { This::OFFSETS }
const fn fields_sizes<This: Fields>() -> &'static [usize] { This::SIZES }
fn fields_pack<This: Fields>(this: This) -> This::Arguments { Fields::pack(this) }
fn fields_traits(this: ()) -> impl Fields { this }
fn fields_traits_2<P0>(this: (P0,)) -> impl Fields { this }
fn fields_traits_3<P0, P1>(this: (P0, P1)) -> impl Fields { this }
fn fields_traits_4<P0, P1, P2, P3, P4, P5, P6, P7, P8, P9, P10, P11, P12, P13, P14, P15, P16, P17, P18, P19, P20, P21, P22, P23, P24, P25, P26, P27, P28, P29, P30, P31>(this: (P0, P1, P2, P3, P4, P5, P6, P7, P8, P9, P10, P11, P12, P13, P14, P15, P16, P17, P18, P19, P20, P21, P22, P23, P24, P25, P26, P27, P28, P29, P30, P31)) -> impl Fields { this }

fn signature_traits(this: ()) -> impl Signature<Fields = ()> { this }
fn signature_traits_2<P0: Parameter>(this: (P0,)) -> impl Signature<Fields = (P0::Field,)> { this }
fn signature_traits_3<P0: Parameter, P1: Parameter>(this: (P0, P1)) -> impl Signature<Fields = (P0::Field, P1::Field)> { this }
fn signature_traits_4<P0: Parameter, P1: Parameter, P2: Parameter, P3: Parameter, P4: Parameter, P5: Parameter, P6: Parameter, P7: Parameter, P8: Parameter, P9: Parameter, P10: Parameter, P11: Parameter, P12: Parameter, P13: Parameter, P14: Parameter, P15: Parameter, P16: Parameter, P17: Parameter, P18: Parameter, P19: Parameter, P20: Parameter, P21: Parameter, P22: Parameter, P23: Parameter, P24: Parameter, P25: Parameter, P26: Parameter, P27: Parameter, P28: Parameter, P29: Parameter, P30: Parameter, P31: Parameter>(this: (P0, P1, P2, P3, P4, P5, P6, P7, P8, P9, P10, P11, P12, P13, P14, P15, P16, P17, P18, P19, P20, P21, P22, P23, P24, P25, P26, P27, P28, P29, P30, P31)) -> impl Signature<Fields = (P0::Field, P1::Field, P2::Field, P3::Field, P4::Field, P5::Field, P6::Field, P7::Field, P8::Field, P9::Field, P10::Field, P11::Field, P12::Field, P13::Field, P14::Field, P15::Field, P16::Field, P17::Field, P18::Field, P19::Field, P20::Field, P21::Field, P22::Field, P23::Field, P24::Field, P25::Field, P26::Field, P27::Field, P28::Field, P29::Field, P30::Field, P31::Field)> { this }

const fn param_name(this: &Param) -> &'static str { Param::name(this) }
const fn param_kind(this: &Param) -> ParamKind { Param::kind(this) }
const fn param_offset(this: &Param) -> usize { Param::offset(this) }
const fn param_size(this: &Param) -> usize { Param::size(this) }
const fn param_align(this: &Param) -> usize { Param::align(this) }
const fn param_fingerprint(this: &Param) -> u64 { Param::fingerprint(this) }
fn param_type_name(this: &Param) -> &'static str { Param::type_name(this) }
fn param_traits(this: Param) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug { this }

fn param_kind_shape(this: ParamKind) {
    match this {
        ParamKind::Value => {}
        ParamKind::Slice => {}
        ParamKind::Slots => {}
        _ => {}
    }
}
const _: () = assert!(ParamKind::Value as i64 == 0);
const _: () = assert!(ParamKind::Slice as i64 == 1);
const _: () = assert!(ParamKind::Slots as i64 == 2);
fn param_kind_traits(this: ParamKind) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq { this }

fn in_traits<T>(this: In<T>) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Parameter<Field = RawSlice> { this }
fn in_traits_2<T: Debug>(this: In<T>) -> impl Debug { this }

fn out_traits<T>(this: Out<T>) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Parameter<Field = RawSlice> { this }
fn out_traits_2<T: Debug>(this: Out<T>) -> impl Debug { this }

const fn raw_slice_new(address: u64, len: u64) -> RawSlice { RawSlice::new(address, len) }
fn raw_slice_traits(this: RawSlice) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq { this }

fn parameter_traits<T: Copy>(this: T) -> impl Parameter<Field = T> { this }
fn call_thread_index() -> Dim3 { offload_kernel::thread::index() }
fn call_thread_global_index() -> Dim3 { offload_kernel::thread::global_index() }
fn call_thread_rank() -> usize { offload_kernel::thread::rank() }

fn slot_ordered<T: Atomic>(this: &Slot<T>, order: Ordering) -> Ordered<'_, T> { <Slot<T>>::ordered(this, order) }
fn slot_load<T: Atomic>(this: &Slot<T>) -> T { <Slot<T>>::load(this) }
fn slot_store<T: Atomic>(this: &Slot<T>, value: T) { <Slot<T>>::store(this, value) }
fn slot_swap<T: Atomic>(this: &Slot<T>, value: T) -> T { <Slot<T>>::swap(this, value) }
fn slot_compare_exchange<T: Atomic>(this: &Slot<T>, current: T, new: T) -> std::result::Result<T, T> { <Slot<T>>::compare_exchange(this, current, new) }
fn slot_fetch_update<T: Atomic>(this: &Slot<T>, change: impl Fn(T) -> Option<T>) -> std::result::Result<T, T> { <Slot<T>>::fetch_update(this, change) }
fn slot_fetch_add<T: Atomic>(this: &Slot<T>, value: T) -> T { <Slot<T>>::fetch_add(this, value) }
fn slot_fetch_sub<T: Atomic>(this: &Slot<T>, value: T) -> T { <Slot<T>>::fetch_sub(this, value) }
fn slot_fetch_min<T: Atomic>(this: &Slot<T>, value: T) -> T { <Slot<T>>::fetch_min(this, value) }
fn slot_fetch_max<T: Atomic>(this: &Slot<T>, value: T) -> T { <Slot<T>>::fetch_max(this, value) }
fn slot_fetch_and<T: AtomicInteger>(this: &Slot<T>, value: T) -> T { <Slot<T>>::fetch_and(this, value) }
fn slot_fetch_or<T: AtomicInteger>(this: &Slot<T>, value: T) -> T { <Slot<T>>::fetch_or(this, value) }
fn slot_fetch_xor<T: AtomicInteger>(this: &Slot<T>, value: T) -> T { <Slot<T>>::fetch_xor(this, value) }
const fn slot_new<T: Pod>(value: T) -> Slot<T> { <Slot<T>>::new(value) }
const fn slot_from_mut_slice<T: Pod>(values: &mut [T]) -> &[Slot<T>] { <Slot<T>>::from_mut_slice(values) }
const fn slot_as_ptr<T: Pod>(this: &Slot<T>) -> *mut T { <Slot<T>>::as_ptr(this) }
fn slot_get<T: Pod>(this: &Slot<T>) -> T { <Slot<T>>::get(this) }
fn slot_set<T: Pod>(this: &Slot<T>, value: T) { <Slot<T>>::set(this, value) }
fn slot_traits<T>(this: Slot<T>) -> impl Send where T: Send { this }
fn slot_traits_2<T>(this: Slot<T>) -> impl Unpin where T: Unpin { this }
fn slot_traits_3<T>(this: Slot<T>) -> impl UnwindSafe where T: UnwindSafe { this }
fn slot_traits_4<T: Pod + Debug>(this: Slot<T>) -> impl Debug { this }

const fn kernel_descriptor_name<S>(this: &KernelDescriptor<S>) -> &'static str { <KernelDescriptor<S>>::name(this) }
const fn kernel_descriptor_block<S>(this: &KernelDescriptor<S>) -> Option<[u32; 3]> { <KernelDescriptor<S>>::block(this) }
const fn kernel_descriptor_params<S>(this: &KernelDescriptor<S>) -> &'static [Param] { <KernelDescriptor<S>>::params(this) }
const fn kernel_descriptor_image<S>(this: &KernelDescriptor<S>) -> &'static [u8] { <KernelDescriptor<S>>::image(this) }
fn kernel_descriptor_traits<S>(this: KernelDescriptor<S>) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug { this }

fn dim3_shape(Dim3 { x, y, z }: Dim3) {
    let _: usize = x;
    let _: usize = y;
    let _: usize = z;
}
fn dim3_traits(this: Dim3) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Hash { this }

const fn global_name<T: Shared>(this: &Global<T>) -> &'static str { <Global<T>>::name(this) }
fn global_image<T: Shared>(this: &Global<T>) -> &'static [u8] { <Global<T>>::image(this) }
fn global_traits<T>(this: Global<T>) -> impl Send where T: Send { this }
fn global_traits_2<T>(this: Global<T>) -> impl Unpin where T: Unpin { this }
fn global_traits_3<T>(this: Global<T>) -> impl UnwindSafe where T: UnwindSafe { this }
fn global_traits_4<T>(this: Global<T>) -> impl RefUnwindSafe where T: RefUnwindSafe { this }
fn global_traits_5<T: Shared>(this: Global<T>) -> impl Sync + Deref<Target = T> + Debug { this }
