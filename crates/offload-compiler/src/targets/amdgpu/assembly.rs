//! Finding the statement of inline assembly that LLVM has refused.

use crate::error::Error;
use crate::llvm::{Builder, FileKind, Machine, Module};
use crate::portable::assembly::Use;

/// Any statement may change the condition codes.
pub(super) const CLOBBERS: &str = ",~{vcc},~{scc}";

/// Gives the error of the first statement that cannot be assembled alone. LLVM's own names no place.
pub(super) fn blame(uses: &[Use], machine: &Machine, chip: &str, error: Error) -> Error {
    let fault = uses.iter().find_map(|found| Some((found, assemble(found, machine).err()?)));
    match (fault, uses.first(), &error) {
        (Some((found, why)), ..) => {
            let help = "mend it, or keep it from this chip with `target::amd_gfx()`";
            found.error(
                &format!("has assembly that is wrong for `{chip}`: {}", why.trim_end()),
                help,
            )
        }
        (None, Some(first), Error::Target(why)) => {
            let help = if why.contains("already defined") {
                "a statement may be copied, so its labels must be numbers, as in `1:` and `1b`"
            } else {
                "LLVM must see that all lanes agree on an `in(sgpr)`, and the operands must fit the registers"
            };
            first.error(&format!("has assembly here or later, and LLVM {}", why.trim_end()), help)
        }
        _ => error,
    }
}

fn assemble(Use { assembly, declaration, .. }: &Use, machine: &Machine) -> Result<(), String> {
    let module = Module::parse(declaration.as_bytes()).map_err(|error| error.to_string())?;
    machine.adopt(&module);
    let (like, cx) = (module.functions()[0], module.cx);
    let b = Builder::at_end(
        &module,
        module.add_function("trial", cx.void().function(&[])).add_block(""),
    );
    let arguments = Vec::from_iter(like.params().into_iter().map(|param| param.ty().zero()));
    let result = assembly.build(&b, like.signature(), &arguments, CLOBBERS);
    if result.ty() != cx.void() {
        b.store(result, cx.ptr().zero()).set_volatile(true);
    }
    b.ret_void();
    machine.emit(&module, FileKind::Object).map(drop)
}
