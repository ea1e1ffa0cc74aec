//! `mul_add` on a processor that lacks it, where LLVM would call the C library for each lane.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::llvm::{Builder, Kind, Module, Op};

/// Writes it out for `f32`, before kernels are widened.
pub(super) fn expand_singles(module: &Module) -> Result<()> {
    let fma = module.intrinsic("fma", &[module.cx.float()]);
    let expanded = module.declare("__offload_fma", fma.signature());
    for call in fma.calls() {
        call.replace_with(Builder::before(module, call).call(expanded, &call.arguments()));
    }
    module.link_text(include_str!("fma_of_singles.ll"))?;
    module.run("always-inline", None)
}

/// That for `f64` is too long to write out. So once kernels are widened, it is a call for all the lanes.
pub(super) fn call_for_doubles(module: &Module) -> Result<()> {
    let (double, mut counts) = (module.cx.double(), BTreeSet::new());
    for fma in module.functions().into_iter().filter(|it| it.intrinsic().as_deref() == Some("fma"))
    {
        let ty = fma.signature().returned();
        let (element, lanes) =
            if ty.kind() == Kind::Vector { (ty.element(), ty.lanes()) } else { (ty, 1) };
        if element != double {
            continue;
        }
        let (vector, name) = (double.vector(lanes), format!("__offload_fma_{lanes}"));
        let function = module.declare(&name, vector.function(&[vector; 3]));
        for call in fma.calls() {
            let b = Builder::before(module, call);
            let arguments = Vec::from_iter(
                call.arguments().into_iter().map(|it| b.cast(Op::BitCast, it, vector)),
            );
            call.replace_with(b.cast(Op::BitCast, b.call(function, &arguments), ty));
        }
        counts.insert(lanes);
    }
    for lanes in counts {
        let types = [("REAL", "double"), ("WORD", "i64"), ("FLAG", "i1")];
        let fill =
            |text: String, (word, element)| text.replace(word, &format!("<{lanes} x {element}>"));
        let text = include_str!("fma_of_doubles.ll").replace("COUNT", &lanes.to_string());
        module.link_text(&types.into_iter().fold(text, fill))?;
        module.function(&format!("__offload_fma_{lanes}")).inspect(|it| it.global().internalise());
    }
    Ok(())
}
