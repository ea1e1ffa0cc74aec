mod isa;
pub(crate) use isa::Isa;
use crate::{llvm::Module,Code,Compiler,Result};
pub(crate) fn compile(_: &Compiler, _: &Module, _: &offload_core::image::KernelTable, _: Isa) -> Result<Code> { Ok(Code{bytes:vec![],warnings:vec![]}) }
