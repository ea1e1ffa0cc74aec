//! The structure that cubins, AMD code objects and shared objects have in common.

use std::cell::Cell;
use std::ffi::CStr;

use object::LittleEndian as Le;
use object::elf::{self, FileHeader64, ProgramHeader64, SectionHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, SectionTable, Sym};
use offload_core::Result;

use crate::bytes::Reader;
use crate::{Format, code_object, cubin};

pub(crate) const MAGIC: &[u8] = &elf::ELFMAG;

/// Tables and names may overlap, so that reading them all could take quadratic time. No more than
/// this many times the file's size is read.
const MAX_PASSES: usize = 16;
const SYMBOL_BYTES: usize = size_of::<elf::Sym64<Le>>();

type Header = FileHeader64<Le>;

pub(crate) struct Elf<'a> {
    pub(crate) file: Reader<'a>,
    pub(crate) header: &'a Header,
    segments: &'a [ProgramHeader64<Le>],
    sections: SectionTable<'a, Header>,
    budget: Cell<usize>,
}

/// The names that a file has.
#[derive(Default)]
pub(crate) struct Contents<'a> {
    /// Each section's name and bytes.
    pub(crate) sections: Vec<(&'a [u8], &'a [u8])>,
    /// Each defined symbol's name and `st_other`.
    pub(crate) symbols: Vec<(&'a [u8], u8)>,
}

impl<'a> Elf<'a> {
    pub(crate) fn parse(bytes: &'a [u8]) -> Result<Self> {
        let file = Reader { what: "ELF file", bytes };
        let parse = || {
            let header = Header::parse(bytes)?;
            header.endian()?;
            let (segments, sections) =
                (header.program_headers(Le, bytes)?, header.sections(Le, bytes)?);
            let budget = Cell::new(bytes.len().saturating_mul(MAX_PASSES));
            object::Result::Ok(Self { file, header, segments, sections, budget })
        };
        parse().map_err(|error| file.damaged(error))
    }

    pub(crate) fn identify(&self) -> Result<(Format, String)> {
        let if_linked =
            |format| if self.header.e_type(Le) == elf::ET_DYN { format } else { Format::Other };
        Ok(match self.header.e_machine(Le) {
            elf::EM_CUDA => (Format::Cubin, cubin::target(self)),
            elf::EM_AMDGPU => (if_linked(Format::CodeObject), code_object::target(self)?),
            elf::EM_X86_64 => (if_linked(Format::SharedObject), "x86_64".into()),
            elf::EM_AARCH64 => (if_linked(Format::SharedObject), "aarch64".into()),
            other => (Format::Other, format!("ELF machine {other}")),
        })
    }

    /// Checks that every segment, section, name, note and relocation is within what it refers to.
    pub(crate) fn check(&self) -> Result<Contents<'a>> {
        for segment in self.segments {
            self.file.range(segment.p_offset(Le), segment.p_filesz(Le))?;
            let is_loaded = segment.p_type(Le) == elf::PT_LOAD;
            if is_loaded && segment.p_filesz(Le) > segment.p_memsz(Le) {
                return Err(self.file.damaged("a segment is larger in the file than in memory"));
            }
        }
        let mut contents = Contents::default();
        if self.sections.is_empty() {
            return Ok(contents);
        }
        let names = self.strings(self.lift(self.header.shstrndx(Le, self.file.bytes))?)?;
        for (index, section) in self.sections.enumerate() {
            let data = self.data(section)?;
            contents.sections.push((self.name(names, section.sh_name(Le))?, data));
            match section.sh_type(Le) {
                elf::SHT_SYMTAB | elf::SHT_DYNSYM => {
                    self.check_symbols(section, &mut contents).map_err(|error| {
                        error.context(format_args!("reading the symbols of section {index}"))
                    })?;
                }
                elf::SHT_REL => self.check_relocations(section, 16)?,
                elf::SHT_RELA => self.check_relocations(section, 24)?,
                _ => {}
            }
        }
        Ok(contents)
    }

    /// The first note with this name and type. Every note is checked.
    pub(crate) fn note(&self, name: &[u8], kind: u32) -> Result<Option<&'a [u8]>> {
        let mut found = None;
        for section in self.sections.iter() {
            for note in self.lift(section.notes(Le, self.file.bytes))?.into_iter().flatten() {
                let note = self.lift(note)?;
                self.spend(12 + note.name_bytes().len())?;
                if note.name() == name && note.n_type(Le) == kind {
                    found = found.or(Some(note.desc()));
                }
            }
        }
        Ok(found)
    }

    fn check_symbols(&self, table: &SectionHeader64<Le>, into: &mut Contents<'a>) -> Result<()> {
        let names = self.strings(table.sh_link(Le))?;
        for symbol in self.lift(table.data_as_array::<elf::Sym64<Le>, _>(Le, self.file.bytes))? {
            self.spend(SYMBOL_BYTES)?;
            let (name, section) = (self.name(names, symbol.st_name(Le))?, symbol.st_shndx(Le));
            if section < elf::SHN_LORESERVE {
                self.section(section.into())?;
            }
            if section != elf::SHN_UNDEF {
                into.symbols.push((name, symbol.st_other()));
            }
        }
        Ok(())
    }

    fn check_relocations(&self, table: &SectionHeader64<Le>, stride: usize) -> Result<()> {
        let symbols = self.data(self.section(table.sh_link(Le))?)?.len() / SYMBOL_BYTES;
        for bytes in self.data(table)?.chunks(stride) {
            self.spend(stride)?;
            let relocation = Reader { bytes, ..self.file }.range(0, stride as u64)?;
            let (place, symbol) = (relocation.number(0, 8)?, relocation.number(12, 4)?);
            if symbol != 0 && symbol >= symbols as u64 {
                return Err(self
                    .file
                    .damaged(format_args!("it relocates by symbol {symbol} of {symbols}")));
            }
            if self.header.e_type(Le) == elf::ET_DYN
                && table.sh_flags(Le) & u64::from(elf::SHF_ALLOC) != 0
            {
                self.spend(self.segments.len())?;
                let holds = |segment: &ProgramHeader64<Le>| {
                    place.wrapping_sub(segment.p_vaddr(Le)) < segment.p_memsz(Le)
                };
                if !self.segments.iter().any(holds) {
                    return Err(self.file.damaged("it has a relocation outside its segments"));
                }
            }
        }
        Ok(())
    }

    fn section(&self, index: u32) -> Result<&'a SectionHeader64<Le>> {
        let section = self.sections.iter().nth(index as usize);
        section.ok_or_else(|| self.file.damaged(format_args!("it has no section {index}")))
    }

    fn data(&self, section: &SectionHeader64<Le>) -> Result<&'a [u8]> {
        if self.header.e_machine(Le) == elf::EM_CUDA && cubin::takes_no_room(section.sh_type(Le)) {
            return Ok(&[]);
        }
        self.lift(section.data(Le, self.file.bytes))
    }

    fn strings(&self, index: u32) -> Result<&'a [u8]> {
        self.data(self.section(index)?)
    }

    fn name(&self, strings: &'a [u8], at: u32) -> Result<&'a [u8]> {
        let name =
            strings.get(at as usize..).and_then(|rest| CStr::from_bytes_until_nul(rest).ok());
        let name = name.ok_or_else(|| self.file.damaged(format_args!("it has no name at {at}")))?;
        self.spend(name.count_bytes()).map(|()| name.to_bytes())
    }

    /// Accounts for the reading of some bytes.
    pub(crate) fn spend(&self, bytes: usize) -> Result<()> {
        let left = self.budget.get().checked_sub(bytes);
        left.map(|left| self.budget.set(left))
            .ok_or_else(|| self.file.damaged("its tables overlap"))
    }

    fn lift<T>(&self, result: object::Result<T>) -> Result<T> {
        result.map_err(|error| self.file.damaged(error))
    }
}
