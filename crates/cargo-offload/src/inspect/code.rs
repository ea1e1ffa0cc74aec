//! An entry's code, as PTX, SPIR-V or assembly.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use offload_core::image::{Entry, KernelInfo, NVPTX_TRIPLE, SPIRV_TRIPLE};

use crate::rust::Rustc;

struct Function<'a> {
    name: &'a str,
    code: &'a [u8],
}

/// All of the code, or one kernel's.
pub(super) fn list(entry: &Entry<'_>, kernel: Option<&KernelInfo>) -> Result<String> {
    let listing = match entry.triple {
        NVPTX_TRIPLE => ptx(entry, kernel),
        SPIRV_TRIPLE => super::spirv::list(entry, kernel),
        _ => assembly(entry, kernel),
    };
    listing.with_context(|| format!("cannot list the code for {}", entry.arch))
}

fn ptx(entry: &Entry<'_>, kernel: Option<&KernelInfo>) -> Result<String> {
    let text = str::from_utf8(entry.code)?;
    let Some(KernelInfo { symbol, .. }) = kernel else { return Ok(text.into()) };
    let start = text.find(&format!(".entry {symbol}(")).with_context(|| lacks(symbol))?;
    let start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let (body, _) = text[start..].split_once("\n}\n").unwrap_or((&text[start..], ""));
    Ok(format!("{body}\n}}\n"))
}

fn assembly(entry: &Entry<'_>, kernel: Option<&KernelInfo>) -> Result<String> {
    let functions = functions(entry.code)?;
    // The host's functions have its name, but in an image from release 0.1.0.
    let is_of = |function: &str, KernelInfo { name, symbol, .. }: &KernelInfo| {
        function == name || function.split('.').next() == Some(symbol)
    };
    let is_wanted = |function| kernel.is_none_or(|kernel| is_of(function, kernel));
    let mut waiting: Vec<_> = functions.iter().filter(|(_, it)| is_wanted(it.name)).collect();
    if let Some(kernel) = kernel {
        waiting.first().with_context(|| lacks(&kernel.symbol))?;
    }

    let toolchain = Rustc::find()?.toolchain()?;
    let mut listed = BTreeMap::new();
    while let Some((&start, function)) = waiting.pop() {
        if listed.contains_key(&start) {
            continue;
        }
        let mut text = format!("{}:\n", function.name);
        for (address, instruction) in toolchain.disassemble(entry, function.code, start)? {
            let callee = jump_target(&instruction).and_then(|to| functions.get_key_value(&to));
            let name = callee.map_or(String::new(), |(_, callee)| format!(" <{}>", callee.name));
            text += &format!("{address:8x}  {instruction}{name}\n");
            waiting.extend(callee);
        }
        listed.insert(start, text);
    }
    Ok(Vec::from_iter(listed.into_values()).join("\n"))
}

/// The functions of a shared object, by address.
fn functions(code: &[u8]) -> Result<BTreeMap<u64, Function<'_>>> {
    let file = object::File::parse(code)?;
    let mut functions = BTreeMap::new();
    for symbol in file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text) {
        let Some(section) = symbol.section_index() else { continue };
        let code = file.section_by_index(section)?.data_range(symbol.address(), symbol.size())?;
        let name = symbol.name()?;
        let code = code.with_context(|| format!("`{name}` lies outside its section"))?;
        functions.insert(symbol.address(), Function { name, code });
    }
    Ok(functions)
}

/// Where a host's direct call or jump goes.
fn jump_target(instruction: &str) -> Option<u64> {
    let (_mnemonic, operand) = instruction.split_once(' ')?;
    u64::from_str_radix(operand.strip_prefix("0x")?, 16).ok()
}

fn lacks(symbol: &str) -> String {
    format!("it has no function `{symbol}`")
}
