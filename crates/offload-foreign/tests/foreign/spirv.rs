//! What is read from SPIR-V, and what is refused.

use offload_foreign::SpirvParameter::{Address, Shared, Value};
use offload_foreign::{Package, Spirv};
use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{AddressingModel, Capability, Decoration, Op};

use crate::spirv_samples::{bytes, module};

fn read(code: &[u8]) -> offload_core::Result<Spirv> {
    Ok(Package::open(code)?.modules()?[0].check()?.spirv.unwrap())
}

fn changed(change: impl FnOnce(&mut Module)) -> offload_core::Result<Spirv> {
    let mut module = module();
    change(&mut module);
    read(&bytes(&module))
}

fn declaration(module: &mut Module, op: Op) -> &mut Instruction {
    module.types_global_values.iter_mut().find(|it| it.class.opcode == op).unwrap()
}

#[test]
fn parameters_are_laid_out_as_c_would() {
    let found = read(&bytes(&module())).unwrap();
    assert_eq!((found.version, found.has_doubles), ((1, 2), false));
    let mixed = &found.kernels["mixed"];
    let expected = vec![Value(0..1), Value(8..24), Shared, Value(32..48), Address(48..56)];
    assert_eq!((&mixed.parameters, mixed.block), (&Ok(expected), Some([2, 1, 1])));
    let reason = found.kernels["sampled"].parameters.as_ref().unwrap_err();
    assert!(reason.starts_with("its parameter 0 is no number"), "{reason}");

    let found = changed(|module| {
        let pair = Operand::IdRef(declaration(module, Op::TypeStruct).result_id.unwrap());
        let packed = vec![pair, Operand::Decoration(Decoration::CPacked)];
        module.annotations.push(Instruction::new(Op::Decorate, None, None, packed));
        module.capabilities[2].operands[0] = Capability::Float64.into();
    });
    let found = found.unwrap();
    assert_eq!(found.kernels["mixed"].parameters.as_ref().unwrap()[1], Value(1..10));
    assert!(found.has_doubles);
}

#[test]
fn each_fault_is_named() {
    fn body(module: &mut Module) -> &mut Vec<Instruction> {
        &mut module.functions[0].blocks[1].instructions
    }
    fn parameter(module: &Module, function: usize) -> u32 {
        module.functions[function].parameters[0].result_id.unwrap()
    }
    type Change = fn(&mut Module);
    let faults: [(Change, &str); 20] = [
        (|it| it.header.as_mut().unwrap().bound = u32::MAX, "its header is not valid"),
        (|it| it.header.as_mut().unwrap().bound = 5, "cannot define %"),
        (|it| it.header.as_mut().unwrap().set_version(2, 0), "unknown version 0x20000"),
        (|it| it.memory_model = None, "it has no memory model"),
        (|it| it.entry_points.clear(), "it has no kernel"),
        (|it| it.entry_points.push(it.entry_points[0].clone()), "repeats a kernel's name"),
        (|it| it.functions[3].end = None, "it ends inside a function"),
        (|it| drop(body(it).pop()), "is out of place"),
        (|it| drop(body(it).remove(0)), "which is not defined"),
        (|it| body(it)[4].operands.clear(), "has too few operands"),
        (|it| body(it)[4].operands.push(0u32.into()), "has too many operands"),
        (|it| body(it)[4].operands[0] = Operand::IdRef(parameter(it, 1)), "in another function"),
        (|it| body(it)[4].result_type = Some(parameter(it, 0)), "of the wrong sort"),
        (|it| drop(it.functions[2].parameters.pop()), "of the wrong sort"),
        (|it| body(it).swap(4, 6), "which is defined later"),
        (
            |it| body(it)[4].operands[0] = Operand::IdRef(body(it)[4].result_type.unwrap()),
            "no value",
        ),
        (
            |it| {
                it.functions[0].blocks[0].instructions[0].operands[0] =
                    Operand::IdRef(parameter(it, 0))
            },
            "cannot go to %",
        ),
        (
            |it| {
                body(it)[4] = Instruction::new(
                    Op::Phi,
                    body(it)[4].result_type,
                    body(it)[4].result_id,
                    vec![],
                )
            },
            "does not name the blocks",
        ),
        (|it| it.types_global_values.reverse(), "which is defined later"),
        (|it| body(it)[4] = Instruction::new(Op::Kill, None, None, vec![]), "not one of OpenCL's"),
    ];
    for (change, cause) in faults {
        let error = changed(change).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}, and not {cause}");
    }
    let logical = |it: &mut Module| {
        it.memory_model.as_mut().unwrap().operands[0] = AddressingModel::Logical.into()
    };
    assert!(changed(logical).unwrap_err().to_string().contains("for Vulkan or 32-bit OpenCL"));
}
