//! What tools ask of a toolchain besides compiling.

use std::env;

use offload_core::image::{AMDGPU_TRIPLE, Entry, NVPTX_TRIPLE};

use crate::gpu::{amdgpu, nvptx};
use crate::host::Isa;
use crate::llvm::{Disassembler, FileKind, Machine, Module};
use crate::{Error, Result, Toolchain};

impl Toolchain {
    /// Checks that LLVM has both GPU back ends, and compiles and links a function for the host.
    pub fn check(&self) -> Result<()> {
        Machine::new(NVPTX_TRIPLE, nvptx::DEFAULT_CHIP, "")?;
        Machine::new(AMDGPU_TRIPLE, amdgpu::DEFAULT_CHIPS[0], "")?;
        let (cpu, features) = Isa::of(self.triple())?[0].processor();
        let machine = Machine::new(self.triple(), cpu, features)?;
        let module = Module::parse(b"define void @nothing() { ret void }")?;
        machine.adopt(&module);
        let object = machine.emit(&module, FileKind::Object).map_err(Error::Internal)?;
        self.link_for_host(&object, &env::temp_dir()).map(drop)
    }

    /// Gives the address and the text of each instruction of a function in a host or AMD entry.
    ///
    /// `code` is the function's bytes, which start at `address`. Those that are no instruction
    /// come out as `.byte`.
    pub fn disassemble(
        &self,
        entry: &Entry<'_>,
        mut code: &[u8],
        mut address: u64,
    ) -> Result<Vec<(u64, String)>> {
        let Entry { triple, arch, .. } = *entry;
        let (cpu, unit) = match Isa::of(triple) {
            Ok([Isa::Neon]) => ("generic", 4),
            Ok(all) => (all[0].processor().0, 1),
            Err(_) if triple == AMDGPU_TRIPLE && amdgpu::CHIPS.contains(&arch) => (arch, 4),
            Err(_) => return Err(Error::Target(format!("{arch:?} cannot be disassembled"))),
        };
        let disassembler = Disassembler::new(triple, cpu).ok_or_else(|| {
            Error::Toolchain(format!("this LLVM library has no disassembler for `{triple}`"))
        })?;
        let mut lines = Vec::new();
        while !code.is_empty() {
            let (size, text) = disassembler.instruction(code, address).unwrap_or_else(|| {
                let bytes: Vec<_> = code.iter().take(unit).map(|b| format!("{b:#04x}")).collect();
                (bytes.len(), format!(".byte {}", bytes.join(", ")))
            });
            lines.push((address, text));
            code = code.get(size..).unwrap_or_default();
            address = address.wrapping_add(size as u64);
        }
        Ok(lines)
    }
}
