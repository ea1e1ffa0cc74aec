//! Statements of one vendor's assembly.
//!
//! Each is a call of a declared function, whose attributes hold its text. So every pass takes it for the opaque call
//! that it is, until that vendor's target makes LLVM's inline assembly of it.

use offload_core::image::KernelTable;

use super::function_of;
use super::questions::DeviceKind;
use crate::digest::Digest;
use crate::error::{Error, Frame, Result, diagnostic};
use crate::ir;
use crate::llvm::{Builder, Function, Module, Place, Type, Value};

const SYMBOL: &str = "__offload_assembly_";

/// The `memory` attribute of a function that reads and writes only what no other code can reach.
const INACCESSIBLE_MEMORY: u64 = 0b11 << 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Effects {
    /// Its outputs depend on its own thread's inputs, and it does nothing else.
    None,
    /// It may involve other threads, but it touches no memory.
    BesideMemory,
    Any,
}

#[derive(Clone, Debug, Hash)]
pub(crate) struct Assembly {
    /// It is for NVIDIA, or else for AMD.
    pub(crate) is_ptx: bool,
    /// In LLVM's form, like the constraints, which have no clobbers.
    pub(crate) text: String,
    pub(crate) constraints: String,
    pub(crate) effects: Effects,
    /// The version of PTX that it needs, as 78 for 7.8, or 0.
    pub(crate) version: u32,
}

impl Assembly {
    /// Gives the function that stands for it. Several outputs are returned as a struct.
    pub(crate) fn declare(&self, module: &Module, signature: Type, sizes: &[u64]) -> Function {
        let name = format!("{SYMBOL}{}", Digest::of((self, sizes)));
        let function = module.declare(&name, signature);
        let language = if self.is_ptx { "ptx" } else { "amdgpu" };
        function.add_text_attribute(language, &self.text);
        function.add_text_attribute("constraints", &self.constraints);
        function.add_text_attribute("version", &self.version.to_string());
        if self.effects == Effects::None {
            return function.set_pure();
        } else if self.effects == Effects::BesideMemory {
            function.add_number_attribute(Place::Function, "memory", INACCESSIBLE_MEMORY);
        }
        function.add_attributes(Place::Function, &["convergent", "nomerge", "nounwind"])
    }

    /// The statement that a function stands for.
    pub(crate) fn of(function: Function) -> Option<Self> {
        function.name().strip_prefix(SYMBOL)?;
        let ptx = function.text_attribute("ptx");
        Some(Self {
            is_ptx: ptx.is_some(),
            text: ptx.or_else(|| function.text_attribute("amdgpu"))?,
            constraints: function.text_attribute("constraints")?,
            effects: match function.number_attribute(Place::Function, "memory") {
                None => Effects::Any,
                Some(0) => Effects::None,
                Some(_) => Effects::BesideMemory,
            },
            version: function.text_attribute("version")?.parse().ok()?,
        })
    }

    /// Builds it as LLVM's inline assembly. `clobbers` has a comma before each.
    pub(crate) fn build(
        &self,
        b: &Builder<'_>,
        signature: Type,
        arguments: &[Value],
        clobbers: &str,
    ) -> Value {
        let memory = if self.effects == Effects::Any { ",~{memory}" } else { "" };
        let constraints = [&self.constraints, clobbers, memory].concat();
        let has_effects = self.effects != Effects::None;
        let code = signature.assembly(&self.text, constraints.trim_start_matches(','), has_effects);
        let call = b.call_pointer(signature, code, arguments);
        let attributes: &[_] = match self.effects {
            Effects::None => &[("memory", 0), ("willreturn", 0)],
            Effects::BesideMemory => &[("memory", INACCESSIBLE_MEMORY), ("convergent", 0)],
            Effects::Any => &[("convergent", 0)],
        };
        attributes
            .iter()
            .for_each(|&(name, value)| _ = call.add_call_attribute(Place::Function, name, value));
        call.add_call_attribute(Place::Function, "nounwind", 0)
    }
}

/// A place where a kernel has a statement.
pub(crate) struct Use {
    pub(crate) assembly: Assembly,
    /// LLVM's text for a function with its signature, which another module can read.
    pub(crate) declaration: String,
    kernel: String,
    frames: Vec<Frame>,
}

impl Use {
    /// Those of all kernels.
    pub(crate) fn all_in(module: &Module, table: &KernelTable) -> Vec<Self> {
        if !module.functions().into_iter().any(|function| Assembly::of(function).is_some()) {
            return Vec::new();
        }
        let mut uses = Vec::new();
        for kernel in &table.kernels {
            let functions = ir::reachable(&[function_of(module, kernel)]);
            for call in functions.into_iter().flat_map(Function::instructions) {
                uses.extend(call.callee().and_then(Assembly::of).map(|assembly| Self {
                    assembly,
                    declaration: declaration_like(call),
                    kernel: kernel.name.clone(),
                    frames: call.frames(),
                }));
            }
        }
        uses
    }

    /// An error at this place. `what` follows the kernel's name.
    pub(crate) fn error(&self, what: &str, help: &str) -> Error {
        Error::Unsupported(diagnostic(
            &format!("kernel `{}` {what}", self.kernel),
            &self.frames,
            help,
        ))
    }
}

fn declaration_like(call: Value) -> String {
    let params = Vec::from_iter(call.arguments().iter().map(|it| it.ty().to_string()));
    format!("declare {} @like({})", call.ty(), params.join(", "))
}

/// Makes LLVM's inline assembly of each statement. `clobbers` has a comma before each.
pub(crate) fn lower(module: &Module, clobbers: &str) {
    for function in module.functions() {
        let Some(assembly) = Assembly::of(function) else { continue };
        for call in function.calls() {
            let b = Builder::before(module, call);
            call.replace_with(assembly.build(
                &b,
                function.signature(),
                &call.arguments(),
                clobbers,
            ));
        }
    }
}

/// Refuses what is left of other vendors' statements once a target has answered, or any if no kernel has asked.
pub(crate) fn refuse_foreign(
    module: &Module,
    table: &KernelTable,
    target: Option<(DeviceKind, &str)>,
) -> Result<()> {
    for found in Use::all_in(module, table) {
        let (owner, language, name) = if found.assembly.is_ptx {
            (DeviceKind::Nvidia, "PTX", "Nvidia")
        } else {
            (DeviceKind::Amd, "AMD assembly", "Amd")
        };
        let what = match target {
            // SPIR-V refuses only that kernel, which may be from before there was such a target.
            Some((kind, _)) if kind == owner || kind == DeviceKind::Spirv => continue,
            Some((_, arch)) => {
                format!("can reach inline {language} when it is compiled for `{arch}`")
            }
            None => format!("has inline {language}, and never asks what it is compiled for"),
        };
        let help = format!(
            "put it under `if target::kind() == target::Kind::{name}`, with Rust for the other targets"
        );
        return Err(found.error(&what, &help));
    }
    Ok(())
}
