//! Links the image into the package as a static library, so that its kernels share one copy.

use std::io::Cursor;

use ar_archive_writer::{
    ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream,
};
use object::write::{Object, StandardSection, Symbol, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, SectionKind, SymbolFlags, SymbolKind, SymbolScope,
};

use super::error::{Error, Result, at};
use super::package::Package;
use crate::script::{digest, instruct};

/// Gives the symbol that the image has.
pub(super) fn link(package: &Package, image: &[u8]) -> Result<String> {
    let symbol = format!("offload_image_{}", digest((&package.name, &package.version, image)));
    let object = object_file(&package.target, &symbol, image)?;
    let member = NewArchiveMember::new(object, &DEFAULT_OBJECT_READER, format!("{symbol}.o"));
    let mut archive = Cursor::new(Vec::new());
    write_archive_to_stream(&mut archive, &[member], ArchiveKind::Gnu, false, None)
        .map_err(at(&package.work_dir))?;

    // Other packages' directories are searched too, so the library's name must differ from theirs.
    let library = format!("offload_image_{}", digest(&package.work_dir));
    package.write(&format!("lib{library}.a"), archive.into_inner())?;
    instruct("rustc-link-search", format_args!("native={}", package.work_dir.display()));
    instruct("rustc-link-lib", format_args!("static={library}"));
    Ok(symbol)
}

fn object_file(target: &str, symbol: &str, image: &[u8]) -> Result<Vec<u8>> {
    let architecture = match target.split('-').next() {
        Some("x86_64") if target.contains("-linux-") => Architecture::X86_64,
        Some("aarch64") if target.contains("-linux-") => Architecture::Aarch64,
        _ => return Err(Error::UnsupportedHost(target.into())),
    };
    let mut object = Object::new(BinaryFormat::Elf, architecture, Endianness::Little);
    // Without this section, the linker would make the program's stack executable.
    object.add_section(Vec::new(), b".note.GNU-stack".into(), SectionKind::Other);
    let section = object.add_subsection(StandardSection::ReadOnlyData, symbol.as_bytes());
    let symbol = object.add_symbol(Symbol {
        name: symbol.into(),
        value: 0,
        size: 0,
        kind: SymbolKind::Data,
        scope: SymbolScope::Linkage,
        weak: false,
        section: SymbolSection::Undefined,
        flags: SymbolFlags::None,
    });
    object.add_symbol_data(symbol, section, image, 8);
    Ok(object.write()?)
}
