//! `offload-core` 0.1.0.

use offload_core::{
    Address, Connect, Device, DeviceInfo, DeviceKind, DriverError, Error, ErrorKind, Features,
    Finding, FindingKind, Graph, HostFunction, KernelAttributes, KernelPanic, Launch, Limits,
    MemoryKind, Platform, Program, Queue, RawHandle, Result, Step, Submission, ThreadAt, Timestamp,
};
use offload_core::abi::{HostKernel, HostRun, HostShape, PanicRecord, PanicSink};
use offload_core::abi::checked::{
    Action, Hooks, Kernel, Line, Object, Place, Resume, Shared, Site, Table, Thread, Variable,
};
use offload_core::image::{
    Entry, Field, Format, GlobalInfo, Image, ImageError, KernelInfo, KernelTable, Log, PanicSite,
    Param, ParamKind, Piece, Remark, RemarkKind, TypeInfo, ValueType, Vectorisation,
};
use serde::{Deserialize, Serialize};
use std::ffi::c_void;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::mem::MaybeUninit;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::time::Duration;
use offload_core::{Kernel as _, abi as _, image as _};
use offload_core::abi::checked as _;

const _: &str = offload_core::abi::checked::ARCH;
const _: &str = offload_core::abi::checked::TABLE;
const _: &str = offload_core::abi::checked::VARIABLES;
const _: &str = offload_core::abi::checked::HOOKS;
fn resume(this: Resume) -> unsafe extern "C" fn(*mut Thread) -> u32 { this }

fn thread_shape(Thread { arguments, shared, frame, panic, index, block_index, block, grid, dynamic_shared_bytes, lane, state, fuel, operands, result }: Thread) {
    let _: *const u8 = arguments;
    let _: *mut u8 = shared;
    let _: *mut u8 = frame;
    let _: *mut PanicRecord = panic;
    let _: [u32; 3] = index;
    let _: [u32; 3] = block_index;
    let _: [u32; 3] = block;
    let _: [u32; 3] = grid;
    let _: u32 = dynamic_shared_bytes;
    let _: u32 = lane;
    let _: u32 = state;
    let _: i32 = fuel;
    let _: [u64; 3] = operands;
    let _: u64 = result;
}
const _: u32 = Thread::NEW;
const _: u32 = Thread::RETURNED;
const _: u32 = Thread::FAILED;
fn thread_traits(this: Thread) -> impl Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug { this }

fn hooks_shape(Hooks { access, event, lanes }: Hooks) {
    let _: unsafe extern "C" fn(u32, u64, u64, u64) -> u32 = access;
    let _: unsafe extern "C" fn(u32) -> u32 = event;
    let _: u32 = lanes;
}
fn hooks_traits(this: Hooks) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug { this }

fn table_shape(Table { kernels, variables, sites, places, lines }: Table) {
    let _: Vec<Kernel> = kernels;
    let _: Vec<Variable> = variables;
    let _: Vec<Site> = sites;
    let _: Vec<Place> = places;
    let _: Vec<Line> = lines;
}
fn table_parse(json: &[u8]) -> std::result::Result<Table, ImageError> { Table::parse(json) }
fn table_to_bytes(this: &Table) -> Vec<u8> { Table::to_bytes(this) }
fn table_traits(this: Table) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default + PartialEq + Eq + Serialize { this }
fn table_traits_2<'de>(this: Table) -> impl Deserialize<'de> { this }

fn kernel_shape(Kernel { symbol, frame_bytes, shared, dynamic_shared_offset }: Kernel) {
    let _: String = symbol;
    let _: u64 = frame_bytes;
    let _: Vec<Shared> = shared;
    let _: u64 = dynamic_shared_offset;
}
fn kernel_traits(this: Kernel) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default + PartialEq + Eq + Serialize { this }
fn kernel_traits_2<'de>(this: Kernel) -> impl Deserialize<'de> { this }

fn shared_shape(Shared { name, place, offset, bytes, lengths }: Shared) {
    let _: Option<String> = name;
    let _: u32 = place;
    let _: u64 = offset;
    let _: u64 = bytes;
    let _: Vec<u64> = lengths;
}
fn shared_traits(this: Shared) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default + PartialEq + Eq + Serialize { this }
fn shared_traits_2<'de>(this: Shared) -> impl Deserialize<'de> { this }

fn variable_shape(Variable { name, bytes, element_bytes, is_writable }: Variable) {
    let _: Option<String> = name;
    let _: u64 = bytes;
    let _: Option<u64> = element_bytes;
    let _: bool = is_writable;
}
fn variable_traits(this: Variable) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default + PartialEq + Eq + Serialize { this }
fn variable_traits_2<'de>(this: Variable) -> impl Deserialize<'de> { this }

fn site_shape(Site { place, action, align, acquires, releases, objects }: Site) {
    let _: u32 = place;
    let _: Action = action;
    let _: u64 = align;
    let _: bool = acquires;
    let _: bool = releases;
    let _: Vec<Object> = objects;
}
fn site_traits(this: Site) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + Serialize { this }
fn site_traits_2<'de>(this: Site) -> impl Deserialize<'de> { this }

fn action_shape(this: Action) {
    match this {
        Action::Read => {}
        Action::Write => {}
        Action::Load => {}
        Action::Store => {}
        Action::Update => {}
        Action::Fence => {}
        Action::BlockFence => {}
        Action::Unreachable => {}
        Action::Barrier => {}
        Action::LaneMask => {}
        Action::Ballot => {}
        Action::Shuffle => {}
        Action::SyncLanes => {}
        Action::Turn => {}
        Action::Rest => {}
    }
}
fn action_traits(this: Action) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Serialize { this }
fn action_traits_2<'de>(this: Action) -> impl Deserialize<'de> { this }

fn object_shape(this: Object) {
    match this {
        Object::Slice { 0: field0 } => { let _: u32 = field0; }
        Object::Shared { 0: field0 } => { let _: u32 = field0; }
        Object::DynamicShared => {}
        Object::Variable { 0: field0 } => { let _: u32 = field0; }
        Object::Private { 0: field0 } => { let _: u64 = field0; }
    }
}
fn object_traits(this: Object) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Serialize { this }
fn object_traits_2<'de>(this: Object) -> impl Deserialize<'de> { this }

fn place_shape(Place { line, column, caller }: Place) {
    let _: u32 = line;
    let _: u32 = column;
    let _: Option<u32> = caller;
}
fn place_traits(this: Place) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Hash + Serialize { this }
fn place_traits_2<'de>(this: Place) -> impl Deserialize<'de> { this }

fn line_shape(Line { file, number, text }: Line) {
    let _: String = file;
    let _: u32 = number;
    let _: Option<String> = text;
}
fn line_traits(this: Line) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default + PartialEq + Eq + Serialize { this }
fn line_traits_2<'de>(this: Line) -> impl Deserialize<'de> { this }

const _: u32 = offload_core::abi::MAX_BLOCK_THREADS;
const _: usize = offload_core::abi::MAX_ARGUMENT_BYTES;
const _: usize = offload_core::abi::MAX_ALIGN;

fn panic_record_shape(PanicRecord { state, site, submission, kernel, block, thread, values }: PanicRecord) {
    let _: u32 = state;
    let _: u32 = site;
    let _: u64 = submission;
    let _: u64 = kernel;
    let _: [u32; 3] = block;
    let _: [u32; 3] = thread;
    let _: [u64; 26] = values;
}
const _: usize = PanicRecord::VALUES;
const _: u32 = PanicRecord::FREE;
const _: u32 = PanicRecord::CLAIMED;
const _: u32 = PanicRecord::READY;
fn panic_record_traits(this: PanicRecord) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default + PartialEq + Eq { this }

fn panic_sink_shape(PanicSink { record, submission, kernel, dynamic_shared_bytes }: PanicSink) {
    let _: u64 = record;
    let _: u64 = submission;
    let _: u64 = kernel;
    let _: u64 = dynamic_shared_bytes;
}
fn panic_sink_traits(this: PanicSink) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug { this }

fn host_shape_shape(HostShape { grid, block, dynamic_shared_bytes }: HostShape) {
    let _: [u32; 3] = grid;
    let _: [u32; 3] = block;
    let _: u32 = dynamic_shared_bytes;
}
fn host_shape_traits(this: HostShape) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug { this }

fn host_run(this: HostRun) -> unsafe extern "C" fn(*const u8, *const HostShape, *mut u8, *mut PanicRecord, u64, u64) -> u32 { this }

fn host_kernel_shape(HostKernel { run, scratch_bytes }: HostKernel) {
    let _: HostRun = run;
    let _: u64 = scratch_bytes;
}
fn host_kernel_traits(this: HostKernel) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug { this }

const _: &str = Log::NAME;
const _: usize = Log::HEADER;
const _: usize = Log::CAPACITY;
fn log_read(table: &KernelTable, words: &[u64]) -> String { Log::read(table, words) }
fn log_traits(this: Log) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Debug { this }

fn format_shape(Format { style, fill, align, plus, alternate, zeros, width, precision, .. }: Format) {
    let _: Option<char> = style;
    let _: Option<char> = fill;
    let _: Option<char> = align;
    let _: bool = plus;
    let _: bool = alternate;
    let _: bool = zeros;
    let _: u16 = width;
    let _: Option<u16> = precision;
}
fn format_traits(this: Format) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default + PartialEq + Eq + Hash + Serialize { this }
fn format_traits_2<'de>(this: Format) -> impl Deserialize<'de> where Format: Default { this }

fn piece_shape(this: Piece) {
    match this {
        Piece::Text { 0: field0 } => { let _: String = field0; }
        Piece::Value { 0: field0, 1: field1 } => { let _: ValueType = field0; let _: Format = field1; }
        _ => {}
    }
}
fn piece_traits(this: Piece) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + Hash + Serialize { this }
fn piece_traits_2<'de>(this: Piece) -> impl Deserialize<'de> { this }

fn value_type_shape(this: ValueType) {
    match this {
        ValueType::Unsigned { 0: field0 } => { let _: u32 = field0; }
        ValueType::Signed { 0: field0 } => { let _: u32 = field0; }
        ValueType::F32 => {}
        ValueType::F64 => {}
        ValueType::Bool => {}
        ValueType::Char => {}
        ValueType::OneOf { 0: field0 } => { let _: Vec<String> = field0; }
        _ => {}
    }
}
fn value_type_words(this: &ValueType) -> usize { ValueType::words(this) }
fn value_type_traits(this: ValueType) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + Hash + Serialize { this }
fn value_type_traits_2<'de>(this: ValueType) -> impl Deserialize<'de> { this }

fn field_shape(Field { offset, size, align, .. }: Field) {
    let _: usize = offset;
    let _: usize = size;
    let _: usize = align;
}
fn field_traits(this: Field) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq { this }

fn global_info_shape(GlobalInfo { name, symbol, ty, len, is_read_only, .. }: GlobalInfo) {
    let _: String = name;
    let _: String = symbol;
    let _: TypeInfo = ty;
    let _: usize = len;
    let _: bool = is_read_only;
}
fn global_info_new(name: impl Into<String>, symbol: impl Into<String>, ty: TypeInfo, len: usize) -> GlobalInfo { GlobalInfo::new(name, symbol, ty, len) }
fn global_info_traits(this: GlobalInfo) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + Serialize { this }
fn global_info_traits_2<'de>(this: GlobalInfo) -> impl Deserialize<'de> { this }

fn kernel_info_shape(KernelInfo { name, symbol, block, params, shared_bytes, globals, vectorisation, .. }: KernelInfo) {
    let _: String = name;
    let _: String = symbol;
    let _: Option<[u32; 3]> = block;
    let _: Vec<Param> = params;
    let _: usize = shared_bytes;
    let _: Vec<usize> = globals;
    let _: Vec<Vectorisation> = vectorisation;
}
fn kernel_info_new(name: impl Into<String>, symbol: impl Into<String>) -> KernelInfo { KernelInfo::new(name, symbol) }
fn kernel_info_argument_bytes(this: &KernelInfo) -> usize { KernelInfo::argument_bytes(this) }
fn kernel_info_fields(this: &KernelInfo) -> impl Iterator<Item = Field> { KernelInfo::fields(this) }
fn kernel_info_traits(this: KernelInfo) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default + PartialEq + Eq + Serialize { this }
fn kernel_info_traits_2<'de>(this: KernelInfo) -> impl Deserialize<'de> { this }

fn kernel_table_shape(KernelTable { kernels, globals, panic_sites, print_sites, .. }: KernelTable) {
    let _: Vec<KernelInfo> = kernels;
    let _: Vec<GlobalInfo> = globals;
    let _: Vec<PanicSite> = panic_sites;
    let _: Vec<Vec<Piece>> = print_sites;
}
const _: &str = KernelTable::CONSTRUCTORS;
const _: &str = KernelTable::DESTRUCTORS;
fn kernel_table_kernel<'this>(this: &'this KernelTable, name: &str) -> Option<&'this KernelInfo> { KernelTable::kernel(this, name) }
fn kernel_table_global<'this>(this: &'this KernelTable, name: &str) -> Option<&'this GlobalInfo> { KernelTable::global(this, name) }
fn kernel_table_traits(this: KernelTable) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default + PartialEq + Eq + Serialize { this }
fn kernel_table_traits_2<'de>(this: KernelTable) -> impl Deserialize<'de> { this }

fn panic_site_shape(PanicSite { file, line, column, message, .. }: PanicSite) {
    let _: String = file;
    let _: u32 = line;
    let _: u32 = column;
    let _: Vec<Piece> = message;
}
fn panic_site_new(file: impl Into<String>, line: u32, column: u32, message: Vec<Piece>) -> PanicSite { PanicSite::new(file, line, column, message) }
fn panic_site_format(this: &PanicSite, values: &[u64]) -> String { PanicSite::format(this, values) }
fn panic_site_traits(this: PanicSite) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + Hash + Serialize { this }
fn panic_site_traits_2<'de>(this: PanicSite) -> impl Deserialize<'de> { this }

fn param_shape(Param { name, kind, offset, ty, .. }: Param) {
    let _: String = name;
    let _: ParamKind = kind;
    let _: usize = offset;
    let _: TypeInfo = ty;
}
fn param_new(name: impl Into<String>, kind: ParamKind, offset: usize, ty: TypeInfo) -> Param { Param::new(name, kind, offset, ty) }
fn param_size(this: &Param) -> usize { Param::size(this) }
fn param_traits(this: Param) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + Serialize { this }
fn param_traits_2<'de>(this: Param) -> impl Deserialize<'de> { this }

fn param_kind_shape(this: ParamKind) {
    match this {
        ParamKind::Value => {}
        ParamKind::Slice => {}
        ParamKind::Slots => {}
        _ => {}
    }
}
fn param_kind_traits(this: ParamKind) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Serialize { this }
fn param_kind_traits_2<'de>(this: ParamKind) -> impl Deserialize<'de> { this }

fn type_info_shape(TypeInfo { name, size, align, fingerprint, .. }: TypeInfo) {
    let _: String = name;
    let _: usize = size;
    let _: usize = align;
    let _: u64 = fingerprint;
}
fn type_info_new(name: impl Into<String>, size: usize, align: usize, fingerprint: u64) -> TypeInfo { TypeInfo::new(name, size, align, fingerprint) }
fn type_info_traits(this: TypeInfo) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + Serialize { this }
fn type_info_traits_2<'de>(this: TypeInfo) -> impl Deserialize<'de> { this }

fn remark_shape(Remark { file, line, kind, detail, .. }: Remark) {
    let _: String = file;
    let _: u32 = line;
    let _: RemarkKind = kind;
    let _: String = detail;
}
fn remark_new(file: impl Into<String>, line: u32, kind: RemarkKind, detail: impl Into<String>) -> Remark { Remark::new(file, line, kind, detail) }
fn remark_traits(this: Remark) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + PartialOrd + Ord + Serialize { this }
fn remark_traits_2<'de>(this: Remark) -> impl Deserialize<'de> { this }

fn remark_kind_shape(this: RemarkKind) {
    match this {
        RemarkKind::Gather => {}
        RemarkKind::Scatter => {}
        RemarkKind::Scalar => {}
        RemarkKind::NotVectorised => {}
        RemarkKind::Other => {}
        _ => {}
    }
}
fn remark_kind_traits(this: RemarkKind) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Serialize { this }
fn remark_kind_traits_2<'de>(this: RemarkKind) -> impl Deserialize<'de> { this }

fn vectorisation_shape(Vectorisation { arch, lanes, remarks, .. }: Vectorisation) {
    let _: String = arch;
    let _: u32 = lanes;
    let _: Vec<Remark> = remarks;
}
fn vectorisation_new(arch: impl Into<String>, lanes: u32, remarks: Vec<Remark>) -> Vectorisation { Vectorisation::new(arch, lanes, remarks) }
fn vectorisation_traits(this: Vectorisation) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + Serialize { this }
fn vectorisation_traits_2<'de>(this: Vectorisation) -> impl Deserialize<'de> { this }

const _: u32 = offload_core::image::FORMAT_VERSION;
const _: &str = offload_core::image::NVPTX_TRIPLE;
const _: &str = offload_core::image::AMDGPU_TRIPLE;

fn image_error_shape(this: ImageError) {
    match this {
        ImageError::NotAnImage => {}
        ImageError::Damaged { 0: field0 } => { let _: String = field0; }
        ImageError::TooNew { 0: field0 } => { let _: u32 = field0; }
        _ => {}
    }
}
fn image_error_traits(this: ImageError) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + std::error::Error + Display { this }
fn image_error_traits_2(this: Error) -> impl From<ImageError> { this }

fn image_new<'a>(table: KernelTable, entries: Vec<Entry<'a>>) -> Image<'a> { <Image<'a>>::new(table, entries) }
fn image_parse<'a>(bytes: &'a [u8]) -> std::result::Result<Image<'a>, ImageError> { <Image<'a>>::parse(bytes) }
fn image_to_bytes<'a>(this: &Image<'a>) -> Vec<u8> { <Image<'a>>::to_bytes(this) }
fn image_table<'this, 'a>(this: &'this Image<'a>) -> &'this KernelTable { <Image<'a>>::table(this) }
fn image_entries<'this, 'a>(this: &'this Image<'a>) -> &'this [Entry<'a>] { <Image<'a>>::entries(this) }
fn image_traits<'a>(this: Image<'a>) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq { this }

fn entry_shape<'a>(Entry { triple, arch, code, .. }: Entry<'a>) {
    let _: &'a str = triple;
    let _: &'a str = arch;
    let _: &'a [u8] = code;
}
fn entry_new<'a>(triple: &'a str, arch: &'a str, code: &'a [u8]) -> Entry<'a> { <Entry<'a>>::new(triple, arch, code) }
fn entry_traits<'a>(this: Entry<'a>) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq { this }

fn address_shape(Address { 0: field0 }: Address) {
    let _: u64 = field0;
}
fn address_traits(this: Address) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash { this }

unsafe fn device_allocate(this: &dyn Device, kind: MemoryKind, bytes: usize) -> Result<Address> { unsafe { Device::allocate(this, kind, bytes) } }
unsafe fn device_free(this: &dyn Device, kind: MemoryKind, address: Address, bytes: usize) -> Result<()> { unsafe { Device::free(this, kind, address, bytes) } }
fn device_set_used(this: &dyn Device, address: Address, bytes: usize) { Device::set_used(this, address, bytes) }
unsafe fn device_pin(this: &dyn Device, start: *mut u8, bytes: usize) -> Result<Address> { unsafe { Device::pin(this, start, bytes) } }
unsafe fn device_unpin(this: &dyn Device, start: *mut u8) -> Result<()> { unsafe { Device::unpin(this, start) } }
fn device_free_bytes(this: &dyn Device) -> Result<u64> { Device::free_bytes(this) }
fn device_queue(this: &dyn Device) -> Result<Box<dyn Queue>> { Device::queue(this) }
unsafe fn device_load(this: &dyn Device, image: &Image<'_>) -> Result<Box<dyn Program>> { unsafe { Device::load(this, image) } }
unsafe fn device_load_foreign(this: &dyn Device, code: &[u8]) -> Result<Box<dyn Program>> { unsafe { Device::load_foreign(this, code) } }
fn device_check(this: &dyn Device, image: &Image<'_>) -> Result<()> { Device::check(this, image) }
fn device_check_foreign(this: &dyn Device, code: &[u8]) -> Result<()> { Device::check_foreign(this, code) }
fn device_connect(this: &dyn Device, peer: &dyn Device) -> Result<()> { Device::connect(this, peer) }
fn device_raw_context(this: &dyn Device) -> Option<RawHandle> { Device::raw_context(this) }
unsafe fn device_queue_from_raw(this: &dyn Device, queue: RawHandle) -> Result<Box<dyn Queue>> { unsafe { Device::queue_from_raw(this, queue) } }
unsafe impl Device for crate::Least {
    unsafe fn allocate(&self, _: MemoryKind, _: usize) -> Result<Address> { match *self {} }
    unsafe fn free(&self, _: MemoryKind, _: Address, _: usize) -> Result<()> { match *self {} }
    fn queue(&self) -> Result<Box<dyn Queue>> { match *self {} }
    unsafe fn load(&self, _: &Image<'_>) -> Result<Box<dyn Program>> { match *self {} }
}
unsafe impl Device for crate::Most {
    unsafe fn allocate(&self, _: MemoryKind, _: usize) -> Result<Address> { match *self {} }
    unsafe fn free(&self, _: MemoryKind, _: Address, _: usize) -> Result<()> { match *self {} }
    fn set_used(&self, _: Address, _: usize) { match *self {} }
    unsafe fn pin(&self, _: *mut u8, _: usize) -> Result<Address> { match *self {} }
    unsafe fn unpin(&self, _: *mut u8) -> Result<()> { match *self {} }
    fn free_bytes(&self) -> Result<u64> { match *self {} }
    fn queue(&self) -> Result<Box<dyn Queue>> { match *self {} }
    unsafe fn load(&self, _: &Image<'_>) -> Result<Box<dyn Program>> { match *self {} }
    unsafe fn load_foreign(&self, _: &[u8]) -> Result<Box<dyn Program>> { match *self {} }
    fn check(&self, _: &Image<'_>) -> Result<()> { match *self {} }
    fn check_foreign(&self, _: &[u8]) -> Result<()> { match *self {} }
    fn connect(&self, _: &dyn Device) -> Result<()> { match *self {} }
    fn raw_context(&self) -> Option<RawHandle> { match *self {} }
    unsafe fn queue_from_raw(&self, _: RawHandle) -> Result<Box<dyn Queue>> { match *self {} }
}

unsafe fn graph_update(this: &dyn Graph, index: usize, kernel: &dyn offload_core::Kernel, launch: &Launch<'_>) -> Result<()> { unsafe { Graph::update(this, index, kernel, launch) } }
unsafe impl Graph for crate::Least {
    unsafe fn update(&self, _: usize, _: &dyn offload_core::Kernel, _: &Launch<'_>) -> Result<()> { match *self {} }
}

fn host_function(this: HostFunction) -> Box<dyn FnOnce() + Send> { this }

fn kernel_attributes(this: &dyn offload_core::Kernel) -> KernelAttributes { offload_core::Kernel::attributes(this) }
fn kernel_resident_blocks(this: &dyn offload_core::Kernel, block_threads: u32, dynamic_shared_bytes: u32) -> Result<u32> { offload_core::Kernel::resident_blocks(this, block_threads, dynamic_shared_bytes) }
unsafe impl offload_core::Kernel for crate::Least {
    fn attributes(&self) -> KernelAttributes { match *self {} }
}
unsafe impl offload_core::Kernel for crate::Most {
    fn attributes(&self) -> KernelAttributes { match *self {} }
    fn resident_blocks(&self, _: u32, _: u32) -> Result<u32> { match *self {} }
}

fn kernel_attributes_shape(KernelAttributes { max_block_threads, shared_bytes, private_bytes, registers, argument_bytes, .. }: KernelAttributes) {
    let _: u32 = max_block_threads;
    let _: usize = shared_bytes;
    let _: Option<usize> = private_bytes;
    let _: Option<u32> = registers;
    let _: Option<usize> = argument_bytes;
}
fn kernel_attributes_traits(this: KernelAttributes) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Default { this }

fn launch_shape<'a>(Launch { grid, block, dynamic_shared_bytes, arguments, tag, .. }: Launch<'a>) {
    let _: [u32; 3] = grid;
    let _: [u32; 3] = block;
    let _: u32 = dynamic_shared_bytes;
    let _: &'a [MaybeUninit<u8>] = arguments;
    let _: u64 = tag;
}
fn launch_new<'a>(grid: [u32; 3], block: [u32; 3], arguments: &'a [MaybeUninit<u8>]) -> Launch<'a> { <Launch<'a>>::new(grid, block, arguments) }
fn launch_traits<'a>(this: Launch<'a>) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug { this }

fn memory_kind_shape(this: MemoryKind) {
    match this {
        MemoryKind::Device => {}
        MemoryKind::Pinned => {}
        MemoryKind::Managed => {}
        _ => {}
    }
}
fn memory_kind_traits(this: MemoryKind) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Hash { this }

fn platform_devices(this: &dyn Platform) -> Result<Vec<DeviceInfo>> { Platform::devices(this) }
fn platform_open(this: &dyn Platform, info: &DeviceInfo) -> Result<Box<dyn Device>> { Platform::open(this, info) }
unsafe fn platform_open_raw(this: &dyn Platform, info: &DeviceInfo, context: RawHandle) -> Result<Box<dyn Device>> { unsafe { Platform::open_raw(this, info, context) } }
unsafe impl Platform for crate::Least {
    fn devices(&self) -> Result<Vec<DeviceInfo>> { match *self {} }
    fn open(&self, _: &DeviceInfo) -> Result<Box<dyn Device>> { match *self {} }
}
unsafe impl Platform for crate::Most {
    fn devices(&self) -> Result<Vec<DeviceInfo>> { match *self {} }
    fn open(&self, _: &DeviceInfo) -> Result<Box<dyn Device>> { match *self {} }
    unsafe fn open_raw(&self, _: &DeviceInfo, _: RawHandle) -> Result<Box<dyn Device>> { match *self {} }
}

unsafe fn program_kernel(this: &dyn Program, info: &KernelInfo) -> Result<Box<dyn offload_core::Kernel>> { unsafe { Program::kernel(this, info) } }
fn program_global(this: &dyn Program, symbol: &str) -> Result<(Address, usize)> { Program::global(this, symbol) }
unsafe impl Program for crate::Least {
    unsafe fn kernel(&self, _: &KernelInfo) -> Result<Box<dyn offload_core::Kernel>> { match *self {} }
}
unsafe impl Program for crate::Most {
    unsafe fn kernel(&self, _: &KernelInfo) -> Result<Box<dyn offload_core::Kernel>> { match *self {} }
    fn global(&self, _: &str) -> Result<(Address, usize)> { match *self {} }
}

unsafe fn queue_launch(this: &dyn Queue, kernel: &dyn offload_core::Kernel, launch: &Launch<'_>) -> Result<Submission> { unsafe { Queue::launch(this, kernel, launch) } }
unsafe fn queue_upload(this: &dyn Queue, to: Address, from: *const u8, bytes: usize) -> Result<Submission> { unsafe { Queue::upload(this, to, from, bytes) } }
unsafe fn queue_download(this: &dyn Queue, to: *mut u8, from: Address, bytes: usize) -> Result<Submission> { unsafe { Queue::download(this, to, from, bytes) } }
unsafe fn queue_copy(this: &dyn Queue, to: Address, from: Address, bytes: usize) -> Result<Submission> { unsafe { Queue::copy(this, to, from, bytes) } }
unsafe fn queue_fill(this: &dyn Queue, to: Address, pattern: &[u8], bytes: usize) -> Result<Submission> { unsafe { Queue::fill(this, to, pattern, bytes) } }
fn queue_call(this: &dyn Queue, function: HostFunction) -> Result<Submission> { Queue::call(this, function) }
unsafe fn queue_follow(this: &dyn Queue, other: &dyn Queue, submission: Submission) -> Result<Submission> { unsafe { Queue::follow(this, other, submission) } }
fn queue_submitted(this: &dyn Queue) -> Submission { Queue::submitted(this) }
fn queue_mark(this: &dyn Queue) -> Result<Submission> { Queue::mark(this) }
fn queue_timestamp(this: &dyn Queue) -> Result<(Submission, Box<dyn Timestamp>)> { Queue::timestamp(this) }
fn queue_is_complete(this: &dyn Queue, submission: Submission) -> Result<bool> { Queue::is_complete(this, submission) }
fn queue_wait(this: &dyn Queue, submission: Submission) -> Result<()> { Queue::wait(this, submission) }
fn queue_take_panic(this: &dyn Queue, through: Submission) -> Result<Option<PanicRecord>> { Queue::take_panic(this, through) }
fn queue_take_error(this: &dyn Queue, through: Submission) -> Option<Error> { Queue::take_error(this, through) }
unsafe fn queue_record(this: &dyn Queue, steps: &[Step<'_>]) -> Result<Option<Box<dyn Graph>>> { unsafe { Queue::record(this, steps) } }
unsafe fn queue_replay(this: &dyn Queue, graph: &dyn Graph) -> Result<Submission> { unsafe { Queue::replay(this, graph) } }
fn queue_raw(this: &dyn Queue) -> Option<RawHandle> { Queue::raw(this) }
fn queue_lend(this: &dyn Queue, enqueue: &mut dyn FnMut()) -> Result<Submission> { Queue::lend(this, enqueue) }
unsafe impl Queue for crate::Least {
    unsafe fn launch(&self, _: &dyn offload_core::Kernel, _: &Launch<'_>) -> Result<Submission> { match *self {} }
    unsafe fn upload(&self, _: Address, _: *const u8, _: usize) -> Result<Submission> { match *self {} }
    unsafe fn download(&self, _: *mut u8, _: Address, _: usize) -> Result<Submission> { match *self {} }
    unsafe fn copy(&self, _: Address, _: Address, _: usize) -> Result<Submission> { match *self {} }
    unsafe fn fill(&self, _: Address, _: &[u8], _: usize) -> Result<Submission> { match *self {} }
    fn call(&self, _: HostFunction) -> Result<Submission> { match *self {} }
    unsafe fn follow(&self, _: &dyn Queue, _: Submission) -> Result<Submission> { match *self {} }
    fn submitted(&self) -> Submission { match *self {} }
    fn is_complete(&self, _: Submission) -> Result<bool> { match *self {} }
    fn wait(&self, _: Submission) -> Result<()> { match *self {} }
    fn take_panic(&self, _: Submission) -> Result<Option<PanicRecord>> { match *self {} }
}
unsafe impl Queue for crate::Most {
    unsafe fn launch(&self, _: &dyn offload_core::Kernel, _: &Launch<'_>) -> Result<Submission> { match *self {} }
    unsafe fn upload(&self, _: Address, _: *const u8, _: usize) -> Result<Submission> { match *self {} }
    unsafe fn download(&self, _: *mut u8, _: Address, _: usize) -> Result<Submission> { match *self {} }
    unsafe fn copy(&self, _: Address, _: Address, _: usize) -> Result<Submission> { match *self {} }
    unsafe fn fill(&self, _: Address, _: &[u8], _: usize) -> Result<Submission> { match *self {} }
    fn call(&self, _: HostFunction) -> Result<Submission> { match *self {} }
    unsafe fn follow(&self, _: &dyn Queue, _: Submission) -> Result<Submission> { match *self {} }
    fn submitted(&self) -> Submission { match *self {} }
    fn mark(&self) -> Result<Submission> { match *self {} }
    fn timestamp(&self) -> Result<(Submission, Box<dyn Timestamp>)> { match *self {} }
    fn is_complete(&self, _: Submission) -> Result<bool> { match *self {} }
    fn wait(&self, _: Submission) -> Result<()> { match *self {} }
    fn take_panic(&self, _: Submission) -> Result<Option<PanicRecord>> { match *self {} }
    fn take_error(&self, _: Submission) -> Option<Error> { match *self {} }
    unsafe fn record(&self, _: &[Step<'_>]) -> Result<Option<Box<dyn Graph>>> { match *self {} }
    unsafe fn replay(&self, _: &dyn Graph) -> Result<Submission> { match *self {} }
    fn raw(&self) -> Option<RawHandle> { match *self {} }
    fn lend(&self, _: &mut dyn FnMut()) -> Result<Submission> { match *self {} }
}

fn raw_handle(this: RawHandle) -> *mut c_void { this }

fn step_shape<'a>(this: Step<'a>) {
    match this {
        Step::Launch { 0: field0, 1: field1 } => { let _: &'a dyn offload_core::Kernel = field0; let _: Launch<'a> = field1; }
        Step::Copy { to, from, bytes } => { let _: Address = to; let _: Address = from; let _: usize = bytes; }
        Step::Zero { to, bytes } => { let _: Address = to; let _: usize = bytes; }
        _ => {}
    }
}
fn step_traits<'a>(this: Step<'a>) -> impl Send + Sync + Unpin + Clone + Copy { this }

fn submission_shape(Submission { 0: field0 }: Submission) {
    let _: u64 = field0;
}
const _: Submission = Submission::NONE;
fn submission_traits(this: Submission) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash { this }

fn timestamp_since(this: &dyn Timestamp, earlier: &dyn Timestamp) -> Result<Duration> { Timestamp::since(this, earlier) }
impl Timestamp for crate::Least {
    fn since(&self, _: &dyn Timestamp) -> Result<Duration> { match *self {} }
}

fn driver_error_shape(DriverError { call, code, name, log, .. }: DriverError) {
    let _: &'static str = call;
    let _: i32 = code;
    let _: Option<String> = name;
    let _: String = log;
}
fn driver_error_new(call: &'static str, code: i32, name: Option<String>) -> DriverError { DriverError::new(call, code, name) }
fn driver_error_traits(this: DriverError) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + Display { this }

fn error_new(kind: ErrorKind, message: impl Into<String>) -> Error { Error::new(kind, message) }
fn error_from_driver(kind: ErrorKind, driver: DriverError) -> Error { Error::from_driver(kind, driver) }
fn error_incompatible_image(image: &Image<'_>, device: &DeviceInfo) -> Error { Error::incompatible_image(image, device) }
fn error_context(this: Error, operation: impl Display) -> Error { Error::context(this, operation) }
fn error_kind(this: &Error) -> ErrorKind { Error::kind(this) }
fn error_driver(this: &Error) -> Option<&DriverError> { Error::driver(this) }
fn error_kernel_panic(this: &Error) -> Option<&KernelPanic> { Error::kernel_panic(this) }
fn error_finding(this: &Error) -> Option<&Finding> { Error::finding(this) }
fn error_traits(this: Error) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Display + Debug + std::error::Error + From<KernelPanic> + From<Finding> { this }

fn error_kind_shape(this: ErrorKind) {
    match this {
        ErrorKind::Unavailable => {}
        ErrorKind::InvalidSetting => {}
        ErrorKind::OutOfMemory => {}
        ErrorKind::InvalidLaunch => {}
        ErrorKind::InvalidArgument => {}
        ErrorKind::Mapped => {}
        ErrorKind::Forbidden => {}
        ErrorKind::WrongDevice => {}
        ErrorKind::InvalidImage => {}
        ErrorKind::IncompatibleImage => {}
        ErrorKind::NotFound => {}
        ErrorKind::SignatureMismatch => {}
        ErrorKind::KernelPanic => {}
        ErrorKind::Finding => {}
        ErrorKind::HostFunctionPanic => {}
        ErrorKind::DeviceLost => {}
        ErrorKind::Unsupported => {}
        ErrorKind::Backend => {}
        _ => {}
    }
}
fn error_kind_traits(this: ErrorKind) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Hash { this }

fn kernel_panic_new(kernel: &str, table: &KernelTable, record: &PanicRecord) -> KernelPanic { KernelPanic::new(kernel, table, record) }
fn kernel_panic_kernel(this: &KernelPanic) -> &str { KernelPanic::kernel(this) }
fn kernel_panic_file(this: &KernelPanic) -> &str { KernelPanic::file(this) }
fn kernel_panic_line(this: &KernelPanic) -> u32 { KernelPanic::line(this) }
fn kernel_panic_column(this: &KernelPanic) -> u32 { KernelPanic::column(this) }
fn kernel_panic_message(this: &KernelPanic) -> &str { KernelPanic::message(this) }
fn kernel_panic_block(this: &KernelPanic) -> [usize; 3] { KernelPanic::block(this) }
fn kernel_panic_thread(this: &KernelPanic) -> [usize; 3] { KernelPanic::thread(this) }
fn kernel_panic_traits(this: KernelPanic) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + Display { this }

fn result<T, E>(this: Result<T, E>) -> std::result::Result<T, E> { this }

fn finding_shape(Finding { kind, kernel, thread, other, variable, element, report, .. }: Finding) {
    let _: FindingKind = kind;
    let _: String = kernel;
    let _: ThreadAt = thread;
    let _: Option<ThreadAt> = other;
    let _: Option<String> = variable;
    let _: Option<i64> = element;
    let _: String = report;
}
fn finding_new(kind: FindingKind, kernel: impl Into<String>, thread: ThreadAt) -> Finding { Finding::new(kind, kernel, thread) }
fn finding_traits(this: Finding) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + Display { this }

fn finding_kind_shape(this: FindingKind) {
    match this {
        FindingKind::DataRace => {}
        FindingKind::UnwrittenRead => {}
        FindingKind::DivergentBarrier => {}
        FindingKind::DivergentLanes => {}
        FindingKind::AbsentLane => {}
        FindingKind::OutOfBounds => {}
        FindingKind::Misaligned => {}
        FindingKind::ReadOnlyWrite => {}
        FindingKind::Livelock => {}
        FindingKind::Unreachable => {}
        _ => {}
    }
}
fn finding_kind_traits(this: FindingKind) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Hash { this }

fn thread_at_shape(ThreadAt { file, line, column, block, index, .. }: ThreadAt) {
    let _: String = file;
    let _: u32 = line;
    let _: u32 = column;
    let _: [usize; 3] = block;
    let _: [usize; 3] = index;
}
fn thread_at_traits(this: ThreadAt) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default + PartialEq + Eq { this }

fn device_info_shape(DeviceInfo { platform, ordinal, kind, name, vendor, unique_id, arch, driver_version, memory_bytes, compute_units, lanes, clock_mhz, memory_clock_mhz, vector_bytes, limits, features, .. }: DeviceInfo) {
    let _: String = platform;
    let _: usize = ordinal;
    let _: DeviceKind = kind;
    let _: String = name;
    let _: String = vendor;
    let _: String = unique_id;
    let _: String = arch;
    let _: Option<String> = driver_version;
    let _: u64 = memory_bytes;
    let _: u32 = compute_units;
    let _: u32 = lanes;
    let _: Option<u32> = clock_mhz;
    let _: Option<u32> = memory_clock_mhz;
    let _: Option<u32> = vector_bytes;
    let _: Limits = limits;
    let _: Features = features;
}
fn device_info_new(platform: impl Into<String>, ordinal: usize, kind: DeviceKind) -> DeviceInfo { DeviceInfo::new(platform, ordinal, kind) }
fn device_info_id(this: &DeviceInfo) -> String { DeviceInfo::id(this) }
fn device_info_traits(this: DeviceInfo) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + Display { this }

fn device_kind_shape(this: DeviceKind) {
    match this {
        DeviceKind::Cpu => {}
        DeviceKind::Gpu => {}
        _ => {}
    }
}
fn device_kind_traits(this: DeviceKind) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Hash { this }

fn features_shape(Features { pinned_memory, managed_memory, host_memory, peer_copies, driver_graphs, timed_events, .. }: Features) {
    let _: bool = pinned_memory;
    let _: bool = managed_memory;
    let _: bool = host_memory;
    let _: bool = peer_copies;
    let _: bool = driver_graphs;
    let _: bool = timed_events;
}
fn features_traits(this: Features) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default + PartialEq + Eq { this }

fn limits_shape(Limits { block_threads, block, grid_blocks, grid, axis_threads, shared_bytes, .. }: Limits) {
    let _: u32 = block_threads;
    let _: [u32; 3] = block;
    let _: u64 = grid_blocks;
    let _: [u32; 3] = grid;
    let _: u64 = axis_threads;
    let _: usize = shared_bytes;
}
fn limits_traits(this: Limits) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Default { this }

fn connect(this: Connect) -> fn() -> Result<Box<dyn Platform>> { this }
fn call_register(name: &'static str, connect: Connect) -> Result<()> { offload_core::register(name, connect) }
fn call_registered() -> Vec<(&'static str, Connect)> { offload_core::registered() }
