//! Modules that are compiled apart, and whose code is then linked into one entry of an image.
//!
//! A *part* numbers its own sites from 0, so its code is the same whatever is beside it. Where it reports one,
//! it adds the number that its first site has in the whole. That is in a variable.
//!
//! Each part defines every variable that it shares, and the first definition that is linked counts.

use super::data;
use crate::digest::Digest;
use crate::llvm::{Builder, Global, Module, Value};

/// A constant of this size or more is kept once, however many parts have it.
const SHARED_CONSTANT_BYTES: u64 = 256;

/// A list that the parts fill one after another.
#[derive(Clone, Copy)]
pub(crate) enum Sites {
    Panic,
    Print,
    Checked,
}

impl Sites {
    fn prefix(self) -> &'static str {
        match self {
            Self::Panic => "__offload_first_panic_",
            Self::Print => "__offload_first_print_",
            Self::Checked => "__offload_first_check_",
        }
    }

    /// Defines the variable for the first site of the part `name`.
    pub(crate) fn start_at(self, module: &Module, name: &str, first: usize) -> Global {
        let symbol = format!("{}{name}", self.prefix());
        let variable = module.add_variable(&symbol, module.cx.i32(first as u32), 0);
        variable.set_read_only(true);
        variable.set_externally_initialised();
        variable.0.aligned(4);
        variable
    }

    /// The number of this module's first site, as an `i32`, if it is a part.
    pub(crate) fn first(self, b: &Builder<'_>) -> Option<Value> {
        let name = name_of(b.module)?;
        let known = b.module.variable(&format!("{}{name}", self.prefix()));
        let variable = known.unwrap_or_else(|| self.start_at(b.module, &name, 0));
        Some(b.load(b.cx.int(32), variable.0))
    }

    /// The number in the whole of one of this module's sites. Both are an `i32`.
    pub(crate) fn in_whole(self, b: &Builder<'_>, site: Value) -> Value {
        self.first(b).map_or(site, |first| b.add(site, first))
    }
}

/// Makes a module a part. Its name is unique, and fit to end a C identifier.
pub(crate) fn begin(module: &Module, name: &str) {
    module.set_source_name(name);
    Sites::Panic.start_at(module, name, 0);
}

pub(crate) fn name_of(module: &Module) -> Option<String> {
    let name = module.source_name();
    module.variable(&format!("{}{name}", Sites::Panic.prefix())).map(|_| name)
}

/// Exports a part's larger constants, under names that only their contents decide.
pub(crate) fn share_constants(module: &Module) {
    if name_of(module).is_none() {
        return;
    }
    for variable in
        module.variables().into_iter().filter(|it| it.is_internal() && it.is_read_only())
    {
        let size = module.size_of(variable.value_type());
        if size >= SHARED_CONSTANT_BYTES
            && let Some(bytes) = data::contents(module, variable)
        {
            let name =
                format!("__offload_constant_{}", Digest::of((size, variable.0.align(), bytes)));
            if module.variable(&name).is_none() {
                variable.0.set_name(&name);
                variable.hide();
            }
        }
    }
}

/// Lets an ELF linker take any of these that several parts define.
pub(crate) fn allow_namesakes(module: &Module, globals: Vec<Global>) {
    for global in globals {
        if !global.is_declaration() && !global.is_internal() {
            global.merge_with_namesakes(module);
        }
    }
}
