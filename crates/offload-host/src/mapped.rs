//! Loads a shared object that needs only the C library's `mem*` functions, as the host ABI has it.
//!
//! The dynamic loader goes through all of its libraries at each load, lookup and unload. Here each
//! of those takes the same time however many programs there are, and no file is involved.
#![allow(unsafe_code)]

use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::Range;
use std::ptr;

use memmap2::MmapMut;
use object::NativeEndian as Ne;
use object::elf::{self, FileHeader64, ProgramHeader64, Sym64};
use object::read::elf::{Dyn, FileHeader, ProgramHeader, Rela, SectionHeader, SectionTable, Sym};

type Header = FileHeader64<Ne>;

const WORD: usize = size_of::<usize>();

const IMPORTS: [&CStr; 6] =
    [c"memcpy", c"memmove", c"memset", c"memcmp", c"bcmp", c"__stack_chk_fail"];

/// A C compiler's start files call these if they exist, and work without them.
const OPTIONAL: [&[u8]; 4] = [
    b"__cxa_finalize",
    b"__gmon_start__",
    b"_ITM_registerTMCloneTable",
    b"_ITM_deregisterTMCloneTable",
];

pub(crate) struct Mapped {
    memory: MmapMut,
    /// Where the object's address 0 is in `memory`.
    start: usize,
    /// The offset and size of each symbol.
    exports: HashMap<Box<[u8]>, (usize, usize)>,
    destructors: Vec<usize>,
}

impl Mapped {
    /// Gives `None`, having run none of the code, if the object needs more or cannot be mapped.
    ///
    /// # Safety
    ///
    /// `code` must be a shared object for this processor that is sound to load and unload.
    pub(crate) unsafe fn load(code: &[u8]) -> Option<Self> {
        let header = Header::parse(code).ok()?;
        let (segments, sections) =
            (header.program_headers(Ne, code).ok()?, header.sections(Ne, code).ok()?);
        if segments.iter().any(|segment| segment.p_type(Ne) == elf::PT_TLS) {
            return None;
        }
        let loaded = Vec::from_iter(segments.iter().filter(|it| it.p_type(Ne) == elf::PT_LOAD));
        let tags = sections.dynamic(Ne, code).ok()??.0;
        let tag = |wanted| Some(tags.iter().find(|it| it.d_tag(Ne) == wanted)?.d_val(Ne) as usize);
        if [elf::DT_REL, elf::DT_RELR, elf::DT_VERDEF].into_iter().any(|it| tag(it).is_some()) {
            return None;
        }

        let mut this = Self::copy(code, &loaded)?;
        this.link(code, &sections)?;
        let array = |start, bytes| this.words(tag(start).unwrap_or(0), tag(bytes).unwrap_or(0));
        let single = |wanted| Vec::from_iter(tag(wanted).map(|offset| this.address(offset)));
        let constructors = [single(elf::DT_INIT), array(elf::DT_INIT_ARRAY, elf::DT_INIT_ARRAYSZ)?];
        let destructors = [single(elf::DT_FINI), array(elf::DT_FINI_ARRAY, elf::DT_FINI_ARRAYSZ)?];
        loaded.iter().try_for_each(|segment| this.protect(segment))?;

        this.destructors = destructors.concat();
        // SAFETY: the caller vouches for the code, which is now ready to run.
        constructors.concat().into_iter().for_each(|function| unsafe { call(function) });
        Some(this)
    }

    /// The address and size of an exported symbol.
    pub(crate) fn find(&self, symbol: &str) -> Option<(*const c_void, usize)> {
        let &(offset, bytes) = self.exports.get(symbol.as_bytes())?;
        Some((ptr::with_exposed_provenance(self.address(offset)), bytes))
    }

    fn address(&self, offset: usize) -> usize {
        self.memory.as_ptr().expose_provenance().wrapping_add(self.start).wrapping_add(offset)
    }

    fn bytes_mut(&mut self, offset: usize, len: usize) -> Option<&mut [u8]> {
        self.memory[self.start..].get_mut(offset..)?.get_mut(..len)
    }

    fn words(&self, offset: usize, bytes: usize) -> Option<Vec<usize>> {
        let words = self.memory[self.start..].get(offset..)?.get(..bytes)?.as_chunks().0;
        Some(words.iter().copied().map(usize::from_ne_bytes).collect())
    }

    /// Puts the segments in new memory, if no two share a page.
    fn copy(code: &[u8], segments: &[&ProgramHeader64<Ne>]) -> Option<Self> {
        let (mut end, mut align) = (0, page_bytes());
        for segment in segments {
            end = pages(segment).filter(|pages| pages.start >= end)?.end;
            align = align.max((segment.p_align(Ne) as usize).checked_next_power_of_two()?);
        }
        let memory = MmapMut::map_anon(end.checked_add(align - page_bytes())?).ok()?;
        let start = memory.as_ptr().addr().wrapping_neg() % align;
        let mut this = Self { memory, start, exports: HashMap::new(), destructors: Vec::new() };
        for segment in segments {
            let data = segment.data(Ne, code).ok()?;
            this.bytes_mut(segment.p_vaddr(Ne) as usize, data.len())?.copy_from_slice(data);
        }
        Some(this)
    }

    /// Notes the exports, and applies the relocations.
    fn link(&mut self, code: &[u8], sections: &SectionTable<'_, Header>) -> Option<()> {
        let symbols = sections.symbols(Ne, code, elf::SHT_DYNSYM).ok()?;
        let mut addresses = vec![0];
        for symbol in symbols.iter().skip(1) {
            addresses.push(self.resolve(symbols.symbol_name(Ne, symbol).ok()?, symbol)?);
        }
        for section in sections.iter().filter(|it| it.sh_flags(Ne) & u64::from(elf::SHF_ALLOC) != 0)
        {
            for relocation in section.rela(Ne, code).ok()?.map_or(&[][..], |table| table.0) {
                let base = match relocation.r_type(Ne, false) {
                    elf::R_X86_64_RELATIVE | elf::R_AARCH64_RELATIVE => self.address(0),
                    elf::R_X86_64_64
                    | elf::R_X86_64_GLOB_DAT
                    | elf::R_X86_64_JUMP_SLOT
                    | elf::R_AARCH64_ABS64
                    | elf::R_AARCH64_GLOB_DAT
                    | elf::R_AARCH64_JUMP_SLOT => {
                        *addresses.get(relocation.r_sym(Ne, false) as usize)?
                    }
                    _ => return None,
                };
                let value = base.wrapping_add(relocation.r_addend(Ne) as usize);
                let place = self.bytes_mut(relocation.r_offset(Ne) as usize, WORD)?;
                place.copy_from_slice(&value.to_ne_bytes());
            }
        }
        Some(())
    }

    fn resolve(&mut self, name: &[u8], symbol: &Sym64<Ne>) -> Option<usize> {
        if symbol.is_undefined(Ne) {
            return import(name).or((symbol.is_weak() && OPTIONAL.contains(&name)).then_some(0));
        }
        if symbol.st_type() == elf::STT_GNU_IFUNC {
            return None;
        }
        let offset = symbol.st_value(Ne) as usize;
        if symbol.is_absolute(Ne) {
            return Some(offset);
        }
        if !symbol.is_local() {
            self.exports.insert(name.into(), (offset, symbol.st_size(Ne) as usize));
        }
        Some(self.address(offset))
    }

    fn protect(&mut self, segment: &ProgramHeader64<Ne>) -> Option<()> {
        let pages = pages(segment)?;
        let pages = self.bytes_mut(pages.start, pages.len())?;
        let mut access = libc::PROT_READ;
        if segment.p_flags(Ne) & elf::PF_W != 0 {
            access |= libc::PROT_WRITE;
        }
        if segment.p_flags(Ne) & elf::PF_X != 0 {
            access |= libc::PROT_EXEC;
            show_to_instruction_cache(pages);
        }
        // SAFETY: the pages are this object's, and only its own code writes them from now on.
        (unsafe { libc::mprotect(pages.as_mut_ptr().cast(), pages.len(), access) } == 0)
            .then_some(())
    }
}

impl Drop for Mapped {
    fn drop(&mut self) {
        // SAFETY: the promise made to `load`, whose constructors have run if there are any of these.
        self.destructors.iter().rev().for_each(|&function| unsafe { call(function) });
    }
}

fn page_bytes() -> usize {
    // SAFETY: it only reads a setting.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

fn pages(segment: &ProgramHeader64<Ne>) -> Option<Range<usize>> {
    let (start, page) = (segment.p_vaddr(Ne) as usize, page_bytes());
    let end = start.checked_add(segment.p_memsz(Ne) as usize)?.checked_next_multiple_of(page)?;
    Some(start / page * page..end)
}

fn import(name: &[u8]) -> Option<usize> {
    let name = IMPORTS.iter().find(|known| known.to_bytes() == name)?;
    // SAFETY: the name is a C string.
    let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) };
    (!address.is_null()).then(|| address.expose_provenance())
}

/// Only AArch64 needs to be told of new code.
fn show_to_instruction_cache(code: &mut [u8]) {
    unsafe extern "C" {
        fn __clear_cache(start: *mut u8, end: *mut u8);
    }
    if cfg!(target_arch = "aarch64") {
        let Range { start, end } = code.as_mut_ptr_range();
        // SAFETY: the range is mapped.
        unsafe { __clear_cache(start, end) };
    }
}

/// Calls a constructor or a destructor. glibc gives the former `main`'s arguments: here there are none.
///
/// # Safety
///
/// It must be sound to run the function now.
unsafe fn call(address: usize) {
    type Function = unsafe extern "C" fn(c_int, *const *const c_char, *const *const c_char);
    let (function, none) = (ptr::with_exposed_provenance::<()>(address), [ptr::null()]);
    // SAFETY: the caller's promise. A C function may be given more arguments than it takes.
    unsafe {
        std::mem::transmute::<*const (), Function>(function)(0, none.as_ptr(), none.as_ptr())
    };
}
