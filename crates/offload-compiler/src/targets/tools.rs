//! What tools ask of a toolchain besides compiling.

use offload_core::image::Entry;

use super::{ALL, MachineCode, owner_of};
use crate::error::{Error, Result};
use crate::llvm::Disassembler;
use crate::toolchain::Toolchain;

impl Toolchain {
    /// Checks that LLVM has both GPU back ends, and compiles and links a function for the host.
    pub fn check(&self) -> Result<()> {
        ALL.iter().copied().try_for_each(|target| target.check(self))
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
        let MachineCode { processor, unit_bytes } = owner_of(entry)
            .and_then(|target| target.machine_code(entry))
            .ok_or_else(|| Error::Target(format!("{arch:?} cannot be disassembled")))?;
        let disassembler = Disassembler::new(triple, processor).ok_or_else(|| {
            Error::Toolchain(format!("this LLVM library has no disassembler for `{triple}`"))
        })?;
        let mut lines = Vec::new();
        while !code.is_empty() {
            let (size, text) = disassembler.instruction(code, address).unwrap_or_else(|| {
                let bytes: Vec<_> =
                    code.iter().take(unit_bytes).map(|b| format!("{b:#04x}")).collect();
                (bytes.len(), format!(".byte {}", bytes.join(", ")))
            });
            lines.push((address, text));
            code = code.get(size..).unwrap_or_default();
            address = address.wrapping_add(size as u64);
        }
        Ok(lines)
    }
}
