//! Calls of builtins. The translator names each `__spirv_` and its instruction, mangled as C++ is.

use offload_core::image::KernelInfo;

use crate::error::{Error, Result, diagnostic};
use crate::ir::{self, edit};
use crate::llvm::{Builder, Function, Kind, Module, Type, Value};
use crate::portable::KERNEL_ONLY;

/// A call that is being replaced.
pub(super) struct Call<'a> {
    /// It stands where the call is, and may add blocks.
    pub(super) b: &'a Builder<'a>,
    /// What follows `__spirv_`, such as `ocl_sin` or `ConvertFToS`.
    pub(super) name: &'a str,
    /// What follows the type of the result, where the name has that: `sat` or `rte`.
    pub(super) modifiers: Vec<&'a str>,
    /// The mangled types of the parameters.
    pub(super) signature: &'a str,
    pub(super) arguments: &'a [Value],
    pub(super) ty: Type,
}

impl Call<'_> {
    /// What stands for the result of a builtin that has none.
    pub(super) fn nothing(&self) -> Option<Value> {
        Some(self.b.cx.bool(false))
    }

    /// Builds the result from one element of each argument at a time. A scalar argument serves for every element.
    pub(super) fn by_element(&self, build: impl Fn(&[Value]) -> Option<Value>) -> Option<Value> {
        self.elements(self.ty, |at| {
            build(&Vec::from_iter(self.arguments.iter().map(|&it| self.element(it, at))))
        })
    }

    /// Builds a value of a type, which may be a scalar, from each of its elements.
    pub(super) fn elements(
        &self,
        ty: Type,
        mut build: impl FnMut(u32) -> Option<Value>,
    ) -> Option<Value> {
        if ty.kind() != Kind::Vector {
            return build(0);
        }
        (0..ty.lanes()).try_fold(ty.poison(), |all, at| {
            Some(self.b.insert_lane(all, build(at)?, self.b.cx.i32(at)))
        })
    }

    pub(super) fn element(&self, value: Value, at: u32) -> Value {
        if value.ty().kind() == Kind::Vector {
            self.b.extract_lane(value, self.b.cx.i32(at))
        } else {
            value
        }
    }
}

/// The type of a vector's elements, or a scalar's own.
pub(super) fn scalar(ty: Type) -> Type {
    if ty.kind() == Kind::Vector { ty.element() } else { ty }
}

/// The length of a vector, or 1.
pub(super) fn length(ty: Type) -> u32 {
    if ty.kind() == Kind::Vector { ty.lanes() } else { 1 }
}

/// The whole name after `__spirv_`, and the mangled parameters.
fn split(symbol: &str) -> Option<(&str, &str)> {
    let rest = symbol.strip_prefix(KERNEL_ONLY).unwrap_or(symbol).strip_prefix("_Z")?;
    let (digits, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    let (name, signature) = rest.split_at_checked(digits.parse().ok()?)?;
    Some((name.strip_prefix("__spirv_")?, signature))
}

/// The name of the builtin that an instruction calls.
pub(super) fn name_of(instruction: Value) -> Option<String> {
    let callee = instruction.callee().filter(|callee| !callee.has_body())?;
    split(&callee.name()).map(|(name, _)| name.into())
}

/// Puts what `lower` gives in the place of a builtin's call. Otherwise the call stays.
pub(super) fn replace(
    module: &Module,
    instruction: Value,
    lower: impl Fn(&Call<'_>) -> Option<Value>,
) {
    let Some(symbol) = instruction.callee().filter(|callee| !callee.has_body()).map(Function::name)
    else {
        return;
    };
    let Some((name, signature)) = split(&symbol) else { return };
    let (name, ending) = name.split_once("_R").unwrap_or((name, ""));
    let (modifiers, arguments, ty) =
        (ending.split('_').skip(1).collect(), &instruction.arguments(), instruction.ty());
    edit::expand(module, instruction, |b| {
        let lowered = lower(&Call { b, name, modifiers, signature, arguments, ty });
        match lowered {
            Some(_) if ty.kind() == Kind::Void => None,
            Some(value) if value.ty() == ty => Some(value),
            _ => Some(b.copy(instruction, |operand| operand)),
        }
    });
}

/// Has the callers of the builtins that are left inlined into their kernels, and gives those builtins' new symbols.
pub(super) fn pin_the_rest(module: &Module) -> Vec<String> {
    let left =
        module.functions().into_iter().filter(|it| !it.has_body() && split(&it.name()).is_some());
    let pin = |function: Function| {
        function.0.set_name(&format!("{KERNEL_ONLY}{}", function.name()));
        function.name()
    };
    left.map(pin).collect()
}

/// Reports the first builtin that a kernel still reaches.
pub(super) fn refuse_the_rest(function: Function, kernel: &KernelInfo) -> Result<()> {
    let mut instructions = ir::reachable(&[function]).into_iter().flat_map(Function::instructions);
    let Some((name, call)) = instructions.find_map(|it| Some((name_of(it)?, it))) else {
        return Ok(());
    };
    let (what, help) = if name.contains("Image") || name.contains("Sampl") {
        ("uses an image or a sampler".into(), super::kernels::NO_IMAGES)
    } else if call.block().function() == function {
        (
            format!("uses SPIR-V's `{name}`"),
            "Offload has no such instruction, or none for these operands",
        )
    } else {
        (format!("uses SPIR-V's `{name}` in a recursive function"), "write the recursion as a loop")
    };
    Err(Error::Unsupported(diagnostic(
        &format!("kernel `{}` {what}", kernel.name),
        &call.frames(),
        help,
    )))
}
