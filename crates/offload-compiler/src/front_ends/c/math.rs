//! The functions of `<math.h>` that are not instructions, which come from Rust's library for kernels.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::front_ends::common::MATH;
use crate::llvm::{Function, Module, Op, Type, Value};

/// The macros of the header that declare a function of the library, and take its name first.
const DECLARERS: [&str; 4] = ["1(", "2(", "FUNCTION(", "OVERLOAD("];

/// The library has each of these for `double`, and with an `f` for `float`.
static FUNCTIONS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
    let uses = include_str!("include/math.h").split("__OFFLOAD_");
    let arguments = uses.filter_map(|text| DECLARERS.iter().find_map(|it| text.strip_prefix(it)));
    let names = arguments.filter_map(|text| text.split([',', ')']).next());
    names.filter(|name| !name.starts_with("__")).collect()
});

/// Those that need no library where clang has made an intrinsic of the call.
const INSTRUCTIONS: &str = "ceil copysign fabs floor fma nearbyint rint round sqrt trunc";

/// Whether an intrinsic becomes a call of the library.
pub(super) fn needs_library(intrinsic: &str) -> bool {
    FUNCTIONS.contains(intrinsic) && !INSTRUCTIONS.split(' ').any(|name| name == intrinsic)
}

/// The C name of a function for a type.
pub(super) fn for_type(name: &str, ty: Type) -> Option<String> {
    let cx = ty.context();
    (ty == cx.float()).then(|| format!("{name}f")).or((ty == cx.double()).then(|| name.into()))
}

/// The C name of the library's function that a declaration stands for.
fn c_name(function: Function) -> Option<String> {
    match function.intrinsic() {
        Some(name) if needs_library(&name) => for_type(&name, function.signature().returned()),
        Some(_) => None,
        None => Some(function.name()).filter(|name| {
            FUNCTIONS.contains(&**name)
                || name.strip_suffix('f').is_some_and(|name| FUNCTIONS.contains(name))
        }),
    }
}

/// The symbols of the library's functions that the module uses.
pub(super) fn needed(module: &Module) -> BTreeSet<String> {
    let declared = module.functions().into_iter().filter(|function| !function.has_body());
    let by_symbol = declared.clone().map(Function::name).filter(|symbol| symbol.starts_with(MATH));
    let instructions = module.definitions().into_iter().flat_map(Function::instructions);
    let remainders = instructions.filter(|it| it.op() == Op::FRem).map(Value::ty);
    let names = declared.filter_map(c_name).chain(remainders.filter_map(|ty| for_type("fmod", ty)));
    names.map(|name| format!("{MATH}{name}")).chain(by_symbol).collect()
}

/// Puts the library's functions, once they are linked, in the place of C's declarations.
pub(super) fn redirect(module: &Module) {
    for declared in module.functions().into_iter().filter(|it| !it.has_body()) {
        let name = c_name(declared).filter(|_| declared.intrinsic().is_none());
        if let Some(defined) = name.and_then(|name| module.function(&format!("{MATH}{name}"))) {
            declared.0.replace_uses_with(defined.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_header_gives_the_functions_that_it_does_not_define() {
        assert!(["sin", "atan2", "remquo", "ilogb"].iter().all(|name| FUNCTIONS.contains(name)));
        assert!(!FUNCTIONS.contains("lround") && !FUNCTIONS.contains("sincos"));
        assert_eq!(FUNCTIONS.len(), 51);
    }
}
