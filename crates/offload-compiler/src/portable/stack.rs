//! The two limits on recursion, which are tested before each call of a recursive function.
//!
//! The first counts the calls and their variables, so it is the same on every device. The second
//! compares the real stack pointer with the [room](STACK_ROOM) that the device has.

use std::collections::{HashMap, HashSet};

use offload_core::abi::{HOST_STACK_ROOM, STACK_ROOM};
use offload_core::image::{KernelTable, PanicSite, Piece};

use crate::error::users_frame;
use crate::ir::{self, edit};
use crate::llvm::{Builder, Function, Module, Op, Predicate, Value};

/// What the calls of recursive functions may count for in one thread.
const MAX_COUNTED_BYTES: u64 = 1 << 20;

/// What a call counts for besides its variables, and the least that it counts for.
const COUNTED_REGISTER_BYTES: u64 = 256;
const MIN_COUNTED_BYTES: u64 = 1 << 10;

/// What is kept free for a frame that does not exist yet, besides its variables. It holds all the
/// registers of a thread: 255 on NVIDIA, and 512 on AMD.
const RESERVED_REGISTER_BYTES: u64 = 2 << 10;

const TOO_DEEP: &str = "recursion is more than 1024 calls deep, or takes more than 1 MiB of stack";
const NO_ROOM: &str = "recursion takes more stack than this device gives a thread";

/// What a module's recursive functions take.
pub(super) struct Guard {
    /// The bytes that a call of each counts for, and the bytes that must be free before it.
    needs: HashMap<Function, (u64, u64)>,
    callers: HashSet<Function>,
}

/// The tests before one call.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) counted_bytes: u64,
    reserved_bytes: u64,
    sites: [u32; 2],
}

impl Guard {
    /// If anything is `recursive`, this also adds the variable for the room, and tells `table`.
    pub(super) fn new(
        module: &Module,
        recursive: &HashSet<Function>,
        kernels: &[Function],
        table: &mut KernelTable,
    ) -> Self {
        let mut frames = Frames { module, recursive, known: HashMap::new() };
        let mut needs_of = |&function: &Function| {
            let counted = variable_bytes(module, function) + COUNTED_REGISTER_BYTES;
            (function, (counted.max(MIN_COUNTED_BYTES), frames.until_next_test(function)))
        };
        let needs = recursive.iter().map(&mut needs_of).collect();
        let callers = ir::with_callers(recursive.iter().copied());
        let recursing = kernels.iter().filter(|kernel| callers.contains(kernel));
        table.stack_before_recursion =
            recursing.map(|&kernel| frames.until_next_test(kernel) as usize).max();
        if table.stack_before_recursion.is_some() {
            add_room(module);
        }
        Self { needs, callers }
    }

    pub(super) fn leads_to_recursion(&self, function: Function) -> bool {
        self.callers.contains(&function)
    }

    /// The tests for a `call` of `callee`, if that is recursive. Their sites are added to `table`.
    pub(super) fn limits(
        &self,
        callee: Function,
        call: Value,
        table: &mut KernelTable,
    ) -> Option<Limits> {
        let &(counted_bytes, reserved_bytes) = self.needs.get(&callee)?;
        let known =
            |wanted: &[PanicSite; 2]| table.panic_sites.windows(2).position(|it| it == wanted);
        let own = sites_of(Some(call));
        let first =
            known(&own).or_else(|| known(&sites_of(None))).unwrap_or(table.panic_sites.len());
        if first == table.panic_sites.len() {
            table.panic_sites.extend(own);
        }
        Some(Limits { counted_bytes, reserved_bytes, sites: [first as u32, first as u32 + 1] })
    }
}

/// Adds what any target's guard may need to inlined kernels that each target will finish for itself, so that
/// they all agree. A call that the optimiser leaves with no line gets the sites of no call.
pub(crate) fn reserve(module: &Module, table: &mut KernelTable) {
    let recursive = module.definitions().into_iter().filter(|&it| ir::is_recursive(it));
    let calls = Vec::from_iter(recursive.flat_map(Function::calls).map(Some));
    if !calls.is_empty() {
        table.panic_sites.extend(calls.into_iter().chain([None]).flat_map(sites_of));
        table.stack_before_recursion = Some(0);
        add_room(module);
    }
}

fn sites_of(call: Option<Value>) -> [PanicSite; 2] {
    let frames = call.map(Value::frames).unwrap_or_default();
    let (file, line, column) =
        users_frame(&frames).map_or(("<unknown>".into(), 0, 0), |f| (f.path(), f.line, f.column));
    [TOO_DEEP, NO_ROOM]
        .map(|text| PanicSite::new(&file, line, column, vec![Piece::Text(text.into())]))
}

fn add_room(module: &Module) {
    if module.variable(STACK_ROOM).is_none() {
        let room = module.add_variable(STACK_ROOM, module.cx.i64(HOST_STACK_ROOM as u64), 0);
        room.0.aligned(8);
        room.protect();
    }
}

impl Limits {
    /// Whether each limit is passed, with its panic site. `counted` includes this call, and `start`
    /// is the stack [`pointer`] at the kernel's own call.
    pub(super) fn tests(self, b: &Builder<'_>, counted: Value, start: Value) -> [(Value, u32); 2] {
        let is_too_deep = b.compare(Predicate::Ugt, counted, b.cx.i64(MAX_COUNTED_BYTES));

        // AMD's stacks grow up, and the others down.
        let grown = b.binary(Op::Sub, pointer(b), start);
        let used = b.intrinsic("abs", &[grown.ty()], &[grown, b.cx.bool(false)]);
        let room = b.module.variable(STACK_ROOM).expect("the guard added it");
        let room = b.load(b.cx.int(64), room.0);
        let is_full = b.compare(Predicate::Ugt, b.add(used, b.cx.i64(self.reserved_bytes)), room);
        [(is_too_deep, self.sites[0]), (is_full, self.sites[1])]
    }
}

/// The stack pointer, as an `i64`.
pub(super) fn pointer(b: &Builder<'_>) -> Value {
    b.cast(Op::PtrToInt, b.intrinsic("stacksave", &[b.cx.ptr()], &[]), b.cx.int(64))
}

/// Rewrites each [`pointer`] as the address of a variable, for a stack that grows up and whose
/// pointer cannot be read. The variable may be anywhere in its frame, so the rest is allowed for.
pub(crate) fn measure_by_variables(module: &Module) {
    for call in module.calls_to("llvm.stacksave.p0") {
        let (b, function) = (Builder::before(module, call), call.block().function());
        let is_start = function.global().is_exported();
        let rest = if is_start { 0 } else { most_frame_bytes(module, function) };
        let address = b.cast(Op::PtrToInt, edit::variable(&b, b.cx.int(8)), b.cx.int(64));
        let pointer = b.add(address, b.cx.i64(rest));
        call.users().into_iter().for_each(|number| number.replace_with(pointer));
        call.erase();
    }
}

struct Frames<'a> {
    module: &'a Module,
    recursive: &'a HashSet<Function>,
    known: HashMap<Function, u64>,
}

impl Frames<'_> {
    /// The most stack that a function takes, with the calls that it makes and that nothing tests.
    fn until_next_test(&mut self, function: Function) -> u64 {
        if let Some(&bytes) = self.known.get(&function) {
            return bytes;
        }
        let mut untested = ir::callees(function);
        untested.retain(|callee| !self.recursive.contains(callee));
        let deepest = untested.into_iter().map(|callee| self.until_next_test(callee)).max();
        let own = most_frame_bytes(self.module, function);
        *self.known.entry(function).or_insert(own + deepest.unwrap_or(0))
    }
}

fn most_frame_bytes(module: &Module, function: Function) -> u64 {
    variable_bytes(module, function) + RESERVED_REGISTER_BYTES
}

fn variable_bytes(module: &Module, function: Function) -> u64 {
    let variables = function.instructions().into_iter().filter(|v| v.op() == Op::Alloca);
    variables.map(|variable| module.size_of(variable.allocated_type()) + variable.align()).sum()
}
