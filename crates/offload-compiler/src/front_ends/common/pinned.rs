//! What can be done only once a kernel is whole: its shared memory, its exit, and telling where a
//! pointer points. Until then each is a call that [pins](portable::KERNEL_ONLY) its caller into the kernel.

use std::collections::BTreeMap;

use offload_core::image::KernelTable;

use crate::error::Result;
use crate::ir::{self, edit};
use crate::llvm::{Builder, Function, Module, Op, Predicate, Value};
use crate::portable::{self, Query};

/// `ptr (i32 number)`: a shared variable.
const SHARED: &str = "__offload_pinned_shared";

/// `i1 (ptr)` twice, and `void ()`. `gpuintrin.h` declares them too.
pub(crate) const IS_SHARED: &str = "__offload_pinned_is_shared";
pub(crate) const IS_PRIVATE: &str = "__offload_pinned_is_private";
pub(crate) const EXIT: &str = "__offload_pinned_exit";

/// What stands for the address of a function that no kernel can call.
const NOWHERE: u64 = 0x800;

/// A shared variable, which a file has once and each kernel for itself.
pub(crate) struct SharedVariable {
    pub(crate) name: String,
    /// It has none if it is `extern`, and so stands for the memory whose size the launch gives.
    pub(crate) bytes: Option<u64>,
    pub(crate) align: u64,
    /// The lengths of its nested arrays, outermost first.
    pub(crate) lengths: Vec<u64>,
}

/// Some memory's address and size.
type Extent = (Value, Value);

pub(crate) fn ask_for_shared(b: &Builder<'_>, number: u32) -> Value {
    let ask = b.module.declare(SHARED, b.cx.ptr().function(&[b.cx.int(32)]));
    b.call(ask, &[b.cx.i32(number)])
}

/// Whether a call is one that [`ask_for_shared`] has made.
pub(crate) fn is_shared(call: Value) -> bool {
    call.is_call_to(SHARED)
}

pub(crate) fn resolve(
    module: &Module,
    table: &KernelTable,
    variables: &[SharedVariable],
) -> Result<()> {
    let kernels: Vec<_> = table.kernels.iter().map(|k| portable::function_of(module, k)).collect();
    let reached = ir::reach(&kernels).0;
    for function in module.functions().into_iter().filter(|it| !reached.contains(&it.global())) {
        if function.intrinsic().is_none() {
            function.0.replace_uses_with(module.cx.i64(NOWHERE).as_address());
        }
    }
    for kernel in kernels {
        let shared = place_shared(module, kernel, variables);
        let own = kernel.instructions().into_iter().filter(|it| it.op() == Op::Alloca);
        let private: Vec<_> =
            own.map(|it| (it, module.cx.i64(module.size_of(it.allocated_type())))).collect();
        for (question, extents) in [(IS_SHARED, shared), (IS_PRIVATE, private)] {
            for call in calls(kernel, question) {
                let b = Builder::before(module, call);
                call.replace_with(is_within(&b, call.operand(0), &extents));
            }
        }
        calls(kernel, EXIT)
            .into_iter()
            .for_each(|call| edit::end_block_at(module, call).ret_void());
    }
    module.run("function(unreachableblockelim,adce),globaldce", None)
}

fn calls(kernel: Function, name: &str) -> Vec<Value> {
    kernel.instructions().into_iter().filter(|call| call.is_call_to(name)).collect()
}

/// Asks for each variable once, at the kernel's start.
fn place_shared(module: &Module, kernel: Function, variables: &[SharedVariable]) -> Vec<Extent> {
    let (cx, mut uses) = (module.cx, BTreeMap::<_, Vec<_>>::new());
    for call in calls(kernel, SHARED) {
        uses.entry(call.operand(0).as_unsigned().unwrap_or(0)).or_default().push(call);
    }
    let mut extents = Vec::new();
    for (number, calls) in uses {
        let SharedVariable { name, bytes, align, lengths } = &variables[number as usize];
        let b = Builder::at_start(module, kernel.entry());
        b.locate_at(calls[0]);
        let ask = |name, arguments: &[Value]| {
            b.call(module.declare(name, cx.ptr().variadic_function()), arguments)
        };
        let extent = if let Some(bytes) = bytes.map(|bytes| cx.i64(bytes)) {
            let mut arguments = vec![bytes, cx.i64(*align), cx.const_bytes(name.as_bytes())];
            arguments.extend(lengths.iter().map(|&length| cx.i64(length)));
            (ask(portable::ALLOCATE_SHARED, &arguments), bytes)
        } else {
            let size = Query::DynamicSharedBytes.intrinsic();
            let size = module.declare(&size, cx.int(64).function(&[])).set_pure();
            (ask(portable::FIND_DYNAMIC_SHARED, &[cx.i64(*align)]), b.call(size, &[]))
        };
        calls.into_iter().for_each(|call| call.replace_with(extent.0));
        extents.push(extent);
    }
    extents
}

fn is_within(b: &Builder<'_>, pointer: Value, extents: &[Extent]) -> Value {
    let number = |pointer| b.cast(Op::PtrToInt, pointer, b.cx.int(64));
    extents.iter().fold(b.cx.bool(false), |found, &(start, bytes)| {
        let offset = b.binary(Op::Sub, number(pointer), number(start));
        b.binary(Op::Or, b.compare(Predicate::Ult, offset, bytes), found)
    })
}
