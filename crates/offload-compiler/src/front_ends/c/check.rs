//! Finding what C allows and no device can do. [`portable::finish`] finds what Rust allows too.

use offload_core::image::KernelTable;

use super::describe;
use crate::error::{Error, Result, diagnostic};
use crate::front_ends::common::names::readable;
use crate::llvm::{Function, Global, Kind, Module, Op, Type, Value};
use crate::{ir, portable};

/// What to do about a name that is not defined, in a file of kernels.
pub(super) const DEFINE: &str =
    "kernels are linked with no library: define it in a header, or in one of their files";

/// The address spaces of `__gpu_local` and `__gpu_private`.
const ON_CHIP: [u32; 2] = [3, 5];

/// What a kernel does, and what to do instead.
type Fault = (String, &'static str);

/// `module` still has its address spaces.
pub(super) fn file(module: &Module) -> Result<()> {
    for (kernel, place) in describe::marked(module) {
        let is_on_chip =
            |ty: Type| ty.kind() == Kind::Pointer && ON_CHIP.contains(&ty.address_space());
        if let Some(param) = kernel.params().into_iter().find(|param| is_on_chip(param.ty())) {
            return Err(Error::Unsupported(format!(
                "kernel `{}` takes `{}`, a pointer to memory that the host cannot name\n  --> {place}\n   \
                 = help: for dynamic shared memory, declare `extern __gpu_local T name[];`",
                readable(&kernel.name()),
                param.name(),
            )));
        }
    }
    match module.assembly().lines().find(|line| !line.trim().is_empty()) {
        Some(line) => Err(Error::Unsupported(format!(
            "the file has assembly outside any function, which no two devices share: {line}"
        ))),
        None => Ok(()),
    }
}

/// Reports the first fault of each inlined kernel. `define` says what to do about a name that is not defined.
pub(super) fn kernels(module: &Module, table: &KernelTable, define: &'static str) -> Result<()> {
    let mut faults = Vec::new();
    for kernel in &table.kernels {
        let function = portable::function_of(module, kernel);
        let mut instructions =
            ir::reachable(&[function]).into_iter().flat_map(Function::instructions);
        if let Some(((what, help), at)) =
            instructions.find_map(|at| Some((fault(module, at, function, define)?, at)))
        {
            // A variable has no line and nor has the jump of a `goto`, but their neighbours have.
            let earlier = at.block().instructions().into_iter().rev();
            let around = [at].into_iter().chain(at.users()).chain(earlier);
            let mut places = around.map(Value::frames);
            let frames = places.find(|frames| !frames.is_empty()).unwrap_or_default();
            faults.push(diagnostic(&format!("kernel `{}` {what}", kernel.name), &frames, help));
        }
    }
    let mut initialisers = module.variables().into_iter().filter_map(Global::initialiser);
    if let Some(name) = initialisers.find_map(undefined_variable) {
        faults.push(format!(
            "an initialiser uses `{name}`, which is not defined\n   = help: {define}"
        ));
    }
    if faults.is_empty() { Ok(()) } else { Err(Error::Unsupported(faults.join("\n\n"))) }
}

fn undefined_variable(value: Value) -> Option<String> {
    let mut variables = ir::globals_in(value).into_iter().filter_map(|it| it.0.as_variable());
    variables.find(|variable| variable.is_declaration()).map(|it| readable(&it.0.name()))
}

fn fault(
    module: &Module,
    instruction: Value,
    kernel: Function,
    define: &'static str,
) -> Option<Fault> {
    let operands = instruction.operands();
    if let Some(name) = operands.iter().copied().find_map(undefined_variable) {
        return Some((format!("uses `{name}`, which is not defined"), define));
    }
    if operands.iter().any(|operand| operand.as_assembly().is_some()) {
        return Some(("uses inline assembly".into(), "kernels run on every device; write it in C"));
    }
    match instruction.op() {
        Op::Alloca if !operands[0].is_constant() => Some(no_fixed_size()),
        Op::Other if instruction.next().is_none() => {
            Some(("uses a computed `goto`".into(), "use a `switch`"))
        }
        op @ (Op::Load | Op::Store | Op::AtomicRmw | Op::CmpXchg) if instruction.is_atomic() => {
            let value = match op {
                Op::Load => instruction,
                Op::Store => operands[0],
                _ => operands[1],
            };
            (module.size_of(value.ty()) > instruction.align().min(8)).then(impossible_atomic)
        }
        Op::Call => call_fault(instruction, instruction.block().function() == kernel, define),
        _ => None,
    }
}

fn impossible_atomic() -> Fault {
    let help = "use an aligned object of 1, 2, 4 or 8 bytes";
    ("has an atomic access that no device can make".into(), help)
}

fn no_fixed_size() -> Fault {
    ("has a local array of no fixed size".into(), "give it a constant size, or use a buffer")
}

fn call_fault(call: Value, in_kernel: bool, define: &'static str) -> Option<Fault> {
    let callee = call.callee()?;
    let (symbol, name) = (callee.name(), readable(&callee.name()));
    match callee.intrinsic() {
        Some(name) if name == "stacksave" => Some(no_fixed_size()),
        Some(name) if name.starts_with("va_") => {
            Some(("calls a variadic function".into(), "give it fixed parameters"))
        }
        Some(name) if name.starts_with("nvvm.") => {
            Some(("uses a builtin of NVIDIA's".into(), "use <gpuintrin.h>, which every device has"))
        }
        Some(name) if name.starts_with("amdgcn.") => {
            Some(("uses a builtin of AMD's".into(), "kernels run on every device; write it in C"))
        }
        Some(name) if super::math::needs_library(&name) && symbol.ends_with(".f80") => Some((
            "calls a function of `long double`".into(),
            "use `double`. The real distributions of C++'s <random> call one, so scale an engine's integers",
        )),
        Some(_) => None,
        None if callee.has_body() => (call.called_type() != callee.signature()).then(|| {
            (format!("calls `{name}` with the wrong type"), "declare it with its parameters")
        }),
        None if symbol.starts_with(portable::KERNEL_ONLY) => (!in_kernel).then(|| {
            let what =
                "uses shared memory, `__gpu_exit` or `__gpu_is_ptr_*` in a recursive function";
            (what.into(), "pass it a pointer, or write the recursion as a loop")
        }),
        None if !portable::is_refused(call, true) => None,
        None if symbol.starts_with("__atomic_") => Some(impossible_atomic()),
        None if name.starts_with("operator new") || ["malloc", "calloc"].contains(&&*name) => {
            Some((
                "allocates memory, which a device cannot do".into(),
                "use an array, shared memory, or a buffer that the host allocates",
            ))
        }
        None => Some((format!("calls `{name}`, which is not defined"), define)),
    }
}
