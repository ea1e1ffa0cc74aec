//! Reading the thread's indices again where a panic reports them.
//!
//! LLVM would use the kernel's first reading, which would then hold up to six registers throughout.

use crate::error::Result;
use crate::llvm::{Builder, Module, Op};

const REGISTERS: [&str; 6] = ["tid.x", "tid.y", "tid.z", "ctaid.x", "ctaid.y", "ctaid.z"];

/// Comes after the optimiser. It leaves calls that are to be inlined.
pub(super) fn read_again(module: &Module) -> Result<()> {
    let mut definitions = String::new();
    for register in REGISTERS {
        let (name, readings) = (
            format!("__offload_again.{register}"),
            module.calls_to(&format!("llvm.nvvm.read.ptx.sreg.{register}")),
        );
        for store in readings
            .into_iter()
            .flat_map(|it| it.users())
            .filter(|it| it.op() == Op::Store && it.is_volatile())
        {
            let again = module.declare(&name, module.cx.int(32).function(&[]));
            store.set_operand(0, Builder::before(module, store).call(again, &[]));
        }
        definitions += &format!(
            r#"define linkonce_odr i32 @{name}() alwaysinline {{
                %index = call i32 asm sideeffect "mov.u32 $0, %{register};", "=r"()
                ret i32 %index
            }}"#
        );
    }
    module.link_text(&definitions)
}
