//! Writes a small module of SPIR-V.

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Operand};
use rspirv::spirv::*;

/// Has these kernels, as OpenCL C would declare them:
///
/// ```c
/// kernel void scale(float a, global float *y, ushort n) { y[id] = a * y[id] + n; }
/// // Its work-group is 2. `Pair` is `{ uchar small; ulong large; }`.
/// kernel void mixed(uchar a, Pair b, local ulong *spare, ulong2 c, global ulong *sum) {
///     spare[1] = a + b.small + b.large + c.y;
///     *sum = spare[1];
/// }
/// kernel void two_spares(local ulong *a, local ulong *b) {}
/// kernel void sampled(sampler_t sampler) {}
/// ```
pub(crate) fn module() -> rspirv::dr::Module {
    let mut b = Builder::new();
    b.set_version(1, 2);
    use Capability::{Addresses, Int8, Int16, Int64, Kernel};
    [Addresses, Kernel, Int8, Int16, Int64].into_iter().for_each(|it| b.capability(it));
    b.ext_inst_import("OpenCL.std");
    b.memory_model(AddressingModel::Physical64, MemoryModel::OpenCL);
    scale(&mut b);
    mixed(&mut b);
    let (long, sampler) = (b.type_int(64, 0), b.type_sampler());
    let local = b.type_pointer(None, StorageClass::Workgroup, long);
    kernel(&mut b, "two_spares", [local, local], &[], |_, _| {});
    kernel(&mut b, "sampled", [sampler], &[], |_, _| {});
    b.module()
}

pub(crate) fn bytes(module: &rspirv::dr::Module) -> Vec<u8> {
    module.assemble().into_iter().flat_map(u32::to_le_bytes).collect()
}

fn kernel<const N: usize>(
    b: &mut Builder,
    name: &str,
    types: [Word; N],
    inputs: &[Word],
    body: impl FnOnce(&mut Builder, [Word; N]),
) -> Word {
    let void = b.type_void();
    let signature = b.type_function(void, types);
    let function = b.begin_function(void, None, FunctionControl::NONE, signature).unwrap();
    let parameters = types.map(|ty| b.function_parameter(ty).unwrap());
    let rest = b.id();
    b.begin_block(None).unwrap();
    b.branch(rest).unwrap();
    b.begin_block(Some(rest)).unwrap();
    body(b, parameters);
    b.ret().and_then(|()| b.end_function()).unwrap();
    b.entry_point(ExecutionModel::Kernel, function, name, inputs);
    function
}

fn scale(b: &mut Builder) {
    let (float, short, long) = (b.type_float(32, None), b.type_int(16, 0), b.type_int(64, 0));
    let (global, triple) =
        (b.type_pointer(None, StorageClass::CrossWorkgroup, float), b.type_vector(long, 3));
    let input = b.type_pointer(None, StorageClass::Input, triple);
    let ids = b.variable(input, None, StorageClass::Input, None);
    b.decorate(ids, Decoration::BuiltIn, [Operand::BuiltIn(BuiltIn::GlobalInvocationId)]);
    kernel(b, "scale", [float, global, short], &[ids], |b, [a, y, n]| {
        let ids = b.load(triple, None, ids, None, []).unwrap();
        let id = b.composite_extract(long, None, ids, [0]).unwrap();
        let place = b.in_bounds_ptr_access_chain(global, None, y, id, []).unwrap();
        let old = b.load(float, None, place, None, []).unwrap();
        let (product, n) =
            (b.f_mul(float, None, a, old).unwrap(), b.convert_u_to_f(float, None, n).unwrap());
        let new = b.f_add(float, None, product, n).unwrap();
        b.store(place, new, None, []).unwrap();
    });
}

fn mixed(b: &mut Builder) {
    let (byte, long) = (b.type_int(8, 0), b.type_int(64, 0));
    let (pair, both, one) =
        (b.type_struct([byte, long]), b.type_vector(long, 2), b.constant_bit64(long, 1));
    let by_value = b.type_pointer(None, StorageClass::Function, pair);
    let [local, global] = [StorageClass::Workgroup, StorageClass::CrossWorkgroup]
        .map(|class| b.type_pointer(None, class, long));
    let types = [byte, by_value, local, both, global];
    let function = kernel(b, "mixed", types, &[], |b, [a, value, spare, c, sum]| {
        let attribute = Operand::FunctionParameterAttribute(FunctionParameterAttribute::ByVal);
        b.decorate(value, Decoration::FuncParamAttr, [attribute]);
        let value = b.load(pair, None, value, None, []).unwrap();
        let small = b.composite_extract(byte, None, value, [0]).unwrap();
        let [a, small] = [a, small].map(|it| b.u_convert(long, None, it).unwrap());
        let [large, y] = [value, c].map(|it| b.composite_extract(long, None, it, [1]).unwrap());
        let total =
            [small, large, y].into_iter().fold(a, |sum, it| b.i_add(long, None, sum, it).unwrap());
        let place = b.in_bounds_ptr_access_chain(local, None, spare, one, []).unwrap();
        b.store(place, total, None, []).unwrap();
        let total = b.load(long, None, place, None, []).unwrap();
        b.store(sum, total, None, []).unwrap();
    });
    b.execution_mode(function, ExecutionMode::LocalSize, [2, 1, 1]);
}
