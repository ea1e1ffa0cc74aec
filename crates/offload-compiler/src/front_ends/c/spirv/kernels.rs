//! Entry points, and what a launch gives them.
//!
//! A kernel's first pointer to local memory is the start of the dynamic shared memory, and is no parameter. Each other
//! becomes a `u32`, its offset from there.

use std::collections::HashMap;

use offload_core::abi::ranged::{self, Range};
use offload_core::abi::{MAX_ALIGN, MAX_BLOCK_THREADS};
use offload_core::image::KernelTable;

use crate::error::{Error, Result};
use crate::front_ends::common::names::readable;
use crate::front_ends::common::pinned::{self, SharedVariable};
use crate::llvm::{Builder, Function, Kind, Module, Place, Type, Value};

pub(super) const NO_IMAGES: &str =
    "Offload has no images, samplers or pipes; keep the pixels in a buffer";

/// LLVM's `spir_kernel`.
const KERNEL_CONVENTION: u32 = 76;

/// The attribute of an entry point. It has a letter for each parameter, which is `l` for a pointer to local memory.
const ENTRY: &str = "offload.entry";
const LOCAL_ADDRESS_SPACE: u32 = 3;

/// An entry point whose parameters are those of a C kernel.
pub(super) struct Entry {
    pub(super) function: Function,
    block: Option<Vec<u64>>,
    sub_group: Option<u64>,
}

/// Marks the entry points while their pointers have address spaces, and leaves nothing that only SPIR-V has.
pub(super) fn mark(module: &Module) -> Result<()> {
    for function in module.functions() {
        if function.has_body() && function.calling_convention() == KERNEL_CONVENTION {
            let types = Vec::from_iter(function.params().into_iter().map(Value::ty));
            if types.iter().any(|ty| ty.kind() == Kind::Other) {
                let name = readable(&function.name());
                return Err(Error::Unsupported(format!(
                    "kernel `{name}` takes an image, a sampler, a pipe or a queue\n   = help: {NO_IMAGES}"
                )));
            }
            let is_local =
                |ty: &Type| ty.kind() == Kind::Pointer && ty.address_space() == LOCAL_ADDRESS_SPACE;
            function.add_text_attribute(
                ENTRY,
                &String::from_iter(types.iter().map(|ty| if is_local(ty) { 'l' } else { '-' })),
            );
        }
        function.set_calling_convention(0);
        function.calls().into_iter().for_each(Value::use_default_convention);
    }
    for variable in
        module.variables().into_iter().filter(|it| it.0.ty().address_space() == LOCAL_ADDRESS_SPACE)
    {
        // The translator says that these start as zero.
        variable.set_initialiser(variable.value_type().undef());
    }
    Ok(())
}

pub(super) fn wrap(
    module: &Module,
    shared: &mut Vec<SharedVariable>,
    are_ranged: bool,
) -> Result<Vec<Entry>> {
    let dynamic = shared.len() as u32;
    shared.push(SharedVariable {
        name: "local".into(),
        bytes: None,
        align: MAX_ALIGN as u64,
        lengths: Vec::new(),
    });
    if are_ranged {
        // Nothing looks them up, and a variable that is never written can then become a constant.
        module
            .variables()
            .into_iter()
            .filter(|it| !it.is_declaration())
            .for_each(|it| it.internalise());
    }
    let entry = |body: Function| {
        let letters = body.text_attribute(ENTRY)?;
        let numbers = |kind| {
            body.metadata(kind)
                .map(|all| Vec::from_iter(all.into_iter().filter_map(Value::as_unsigned)))
        };
        Some(Entry {
            block: numbers("reqd_work_group_size"),
            sub_group: numbers("intel_reqd_sub_group_size").and_then(|it| it.first().copied()),
            function: wrapper(module, body, letters.as_bytes(), dynamic, are_ranged),
        })
    };
    let entries = Vec::from_iter(module.definitions().into_iter().filter_map(entry));
    if entries.is_empty() {
        Err(Error::Source("the SPIR-V module has no kernel".into()))
    } else {
        Ok(entries)
    }
}

fn wrapper(
    module: &Module,
    body: Function,
    letters: &[u8],
    dynamic: u32,
    is_ranged: bool,
) -> Function {
    let (cx, name, own) = (module.cx, body.name(), body.params());
    let is_local = |index: usize| letters.get(index) == Some(&b'l');
    let first_local = (0..own.len()).find(|&index| is_local(index));
    let kept = Vec::from_iter((0..own.len()).filter(|&index| Some(index) != first_local));
    let types =
        kept.iter().map(|&index| if is_local(index) { cx.int(32) } else { own[index].ty() });
    let types = Vec::from_iter(types.chain(is_ranged.then(|| cx.ptr())));
    body.0.set_name(&format!("{name}.entry"));
    let function = module.add_function(&name, cx.void().function(&types));
    let (b, params) = (Builder::at_end(module, function.add_block("entry")), function.params());

    let local_start = || pinned::ask_for_shared(&b, dynamic);
    let mut arguments = Vec::new();
    for (at, &index) in kept.iter().enumerate() {
        params[at].set_name(&own[index].name());
        arguments.push(match body.type_attribute(Place::Param(index), "byval") {
            Some(ty) => {
                function.add_type_attribute(Place::Param(at), "byval", ty);
                aligned(
                    &b,
                    params[at],
                    ty,
                    body.number_attribute(Place::Param(index), "align").unwrap_or(1),
                )
            }
            None if is_local(index) => {
                b.offset(local_start(), b.resize(params[at], cx.int(64), false))
            }
            None => params[at],
        });
    }
    first_local.inspect(|&index| arguments.insert(index, local_start()));
    if is_ranged {
        params[kept.len()].set_name("range");
        function.add_type_attribute(
            Place::Param(kept.len()),
            "byval",
            cx.int(64).array(size_of::<Range>() as u64 / 8),
        );
    }
    b.call(body, &arguments);
    b.ret_void();
    function
}

/// The argument struct aligns a value as its members need, and the kernel may expect more.
fn aligned(b: &Builder<'_>, value: Value, ty: Type, align: u64) -> Value {
    if align <= b.module.align_of(ty) {
        return value;
    }
    let copy = b.alloca(ty).aligned(align);
    b.copy_memory(copy, value, b.module.size_of(ty), b.module.align_of(ty));
    copy
}

/// Declares the blocks in the table, whose kernels are those of `entries`. Gives the size of a sub-group by kernel symbol.
pub(super) fn describe(
    entries: Vec<Entry>,
    table: &mut KernelTable,
) -> Result<HashMap<String, u32>> {
    let mut sub_groups = HashMap::new();
    for (entry, kernel) in entries.into_iter().zip(&mut table.kernels) {
        // Its body makes the copies.
        (0..kernel.params.len())
            .for_each(|at| entry.function.remove_attribute_at(Place::Param(at), "byval"));
        let refuse = |what| Error::Unsupported(format!("kernel `{}` requires {what}", kernel.name));
        let wanted = entry.sub_group.unwrap_or(ranged::USUAL_SUB_GROUP.into());
        let size = ranged::SUB_GROUPS.into_iter().find(|&size| u64::from(size) == wanted);
        let size = size.ok_or_else(|| {
            refuse(format!("sub-groups of {wanted}, and the sizes are {:?}", ranged::SUB_GROUPS))
        })?;
        sub_groups.insert(kernel.symbol.clone(), size);

        let Some(block) = entry.block else { continue };
        let threads = block.iter().fold(1, |all: u64, &size| all.saturating_mul(size));
        if !(1..=MAX_BLOCK_THREADS.into()).contains(&threads) {
            return Err(refuse(format!(
                "work-groups of {threads}, and they have 1 to {MAX_BLOCK_THREADS} work-items"
            )));
        }
        kernel.block = Some([0, 1, 2].map(|axis| block.get(axis).map_or(1, |&size| size as u32)));
    }
    Ok(sub_groups)
}
