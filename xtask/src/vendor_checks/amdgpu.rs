//! Compares what an AMDGPU code object tells the driver with what the kernel table tells the runtime.

use anyhow::{Context, Result, ensure};
use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectKind, ObjectSymbol};
use offload_core::abi::{MAX_BLOCK_THREADS, PanicSink};
use offload_core::image::KernelInfo;

use crate::code_object::{self, Kernel};

pub(super) fn check(code: &[u8], chip: &str, kernels: &[KernelInfo]) -> Result<()> {
    let file = ElfFile64::<LittleEndian>::parse(code)?;
    ensure!(file.kind() == ObjectKind::Dynamic, "the code object is not linked");
    let mut defined = Vec::new();
    for symbol in file.dynamic_symbols() {
        ensure!(!symbol.is_undefined(), "`{}` is undefined", symbol.name()?);
        defined.push(symbol.name()?);
    }

    let described = code_object::kernels(code)?;
    let (found, expected) = (described.len(), kernels.len());
    ensure!(found == expected, "the metadata has {found} kernels, and the table {expected}");
    for kernel in kernels {
        let described = described.iter().find(|described| described.name == kernel.symbol);
        let described = described.with_context(|| format!("`{}` has no metadata", kernel.name))?;
        ensure!(defined.contains(&&*described.symbol), "`{}` is not exported", described.symbol);
        compare(described, chip, kernel).with_context(|| format!("kernel `{}`", kernel.name))?;
    }
    Ok(())
}

fn compare(described: &Kernel, chip: &str, kernel: &KernelInfo) -> Result<()> {
    let explicit =
        described.arguments.iter().filter(|argument| !argument.kind.starts_with("hidden_"));
    let found: Vec<_> = explicit.map(|argument| (argument.offset, argument.size)).collect();
    let expected = arguments(kernel);
    ensure!(found == expected, "its arguments' offsets and sizes are {found:?}, not {expected:?}");

    let threads = kernel.block.map_or(MAX_BLOCK_THREADS, |block| block.iter().product());
    let most = described.max_threads;
    ensure!(most == threads, "it takes blocks of {most} threads, not {threads}");

    // The optimiser may drop shared memory that is never read, or add some for private arrays.
    let shared = described.shared_bytes;
    let available = if chip == "gfx950" { 160 << 10 } else { 64 << 10 };
    ensure!(shared <= available, "it needs {shared} bytes of shared memory");
    Ok(())
}

/// The offset and size of each argument. The driver is given them one by one, and packs them.
fn arguments(kernel: &KernelInfo) -> Vec<(usize, usize)> {
    let sink = [(8, 8); size_of::<PanicSink>() / 8];
    let mut end = 0usize;
    let place = |(size, align)| {
        let offset = end.next_multiple_of(align);
        end = offset + size;
        (offset, size)
    };
    kernel.fields().map(|field| (field.size, field.align)).chain(sink).map(place).collect()
}

#[cfg(test)]
mod tests {
    use offload_core::image::{Param, ParamKind, TypeInfo};

    use super::*;
    use crate::code_object::Argument;

    #[test]
    fn a_misplaced_argument_is_noticed() {
        let mut kernel = KernelInfo::new("scale", "scale");
        let float = TypeInfo::new("f32", 4, 4, 0);
        kernel.params.push(Param::new("a", ParamKind::Value, 0, float.clone()));
        kernel.params.push(Param::new("x", ParamKind::Slots, 8, float));

        let argument = |offset, size, kind: &str| Argument { offset, size, kind: kind.into() };
        let mut arguments = vec![argument(0, 4, "by_value")];
        arguments.extend([8, 16, 24, 32, 40, 48].map(|offset| argument(offset, 8, "by_value")));
        arguments.push(argument(56, 4, "hidden_block_count_x"));
        let (name, symbol) = (String::new(), String::new());
        let mut described = Kernel {
            name,
            symbol,
            arguments,
            max_threads: 1024,
            shared_bytes: 0,
            stack_bytes: 0,
            registers: 0,
        };
        compare(&described, "gfx942", &kernel).unwrap();

        described.arguments[1].offset = 4;
        let error = compare(&described, "gfx942", &kernel).unwrap_err().to_string();
        assert!(error.contains("[(0, 4), (4, 8), "), "{error}");
    }
}
