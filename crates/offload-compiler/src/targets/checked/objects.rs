//! The memory that a function's pointers come from.

use std::collections::HashMap;

use offload_core::abi::MAX_ALIGN;
use offload_core::abi::checked::{Object, Shared, Table, Variable};
use offload_core::image::{KernelInfo, KernelTable};

use super::sites::Sites;
use crate::llvm::{Function, Global, Module, Op, Value};
use crate::portable::{self, Role};
use crate::symbols;

/// The module's variables, by their index in the table.
pub(super) struct Variables(HashMap<Value, u32>);

impl Variables {
    /// Describes them in `table`.
    pub(super) fn of(module: &Module, kernels: &KernelTable, table: &mut Table) -> Self {
        let variables = module.variables();
        for variable in &variables {
            let symbol = variable.0.name();
            let global = kernels.globals.iter().find(|global| global.symbol == symbol);
            table.variables.push(Variable {
                name: symbols::variable_name(kernels, &symbol),
                bytes: module.size_of(variable.value_type()),
                element_bytes: global.map(|global| global.ty.size as u64),
                is_writable: !variable.is_read_only(),
            });
        }
        Self(variables.iter().map(|variable| variable.0).zip(0..).collect())
    }

    /// Lets another object name them, and gives their symbols in order.
    pub(super) fn export(self, module: &Module) -> Vec<String> {
        portable::parts::share_constants(module);
        let part = portable::parts::name_of(module).unwrap_or_default();
        let mut symbols = vec![String::new(); self.0.len()];
        for (variable, index) in self.0 {
            if !Global(variable).is_exported() {
                variable.set_name(&format!("__offload_variable_{index}_{part}"));
                Global(variable).hide();
            }
            symbols[index as usize] = variable.name();
        }
        symbols
    }
}

/// A kernel's shared memory. Its variables lie apart, so that an overrun of one is in no other.
#[derive(Default)]
pub(super) struct SharedLayout {
    pub(super) variables: Vec<Shared>,
    /// Each call that asks for shared memory, and the offset that it stands for.
    pub(super) calls: Vec<(Value, u64)>,
    /// Where dynamic shared memory starts.
    pub(super) end: u64,
}

pub(super) struct Objects<'a> {
    module: &'a Module,
    variables: &'a Variables,
    /// Each object of the function's own, and the alignment of one that is private.
    own: HashMap<Value, (Object, u64)>,
    pub(super) shared: SharedLayout,
}

impl<'a> Objects<'a> {
    pub(super) fn of(
        module: &'a Module,
        function: Function,
        kernel: Option<&KernelInfo>,
        variables: &'a Variables,
        sites: &mut Sites<'_>,
    ) -> Self {
        let (mut own, mut shared) = (HashMap::new(), SharedLayout::default());
        if let Some(kernel) = kernel {
            for ((field, role), param) in
                portable::params(kernel).into_iter().zip(function.params())
            {
                let index =
                    kernel.params.iter().rposition(|it| it.offset == field.offset && it.size() > 0);
                let object = match (role, index) {
                    (Role::Value, _) => Object::Private(field.size as u64),
                    (Role::Input | Role::Output, Some(index)) => Object::Slice(index as u32),
                    _ => continue,
                };
                own.insert(param, (object, field.align as u64));
            }
        }
        let mut dynamic = Vec::new();
        for value in function.instructions() {
            if value.op() == Op::Alloca {
                let object = Object::Private(module.size_of(value.allocated_type()));
                own.insert(value, (object, value.align()));
            } else if value.is_call_to(portable::ALLOCATE_SHARED) {
                own.insert(value, (Object::Shared(shared.variables.len() as u32), 1));
                shared.add(value, sites);
            } else if value.is_call_to(portable::FIND_DYNAMIC_SHARED) {
                own.insert(value, (Object::DynamicShared, 1));
                dynamic.push(value);
            }
        }
        shared.calls.extend(dynamic.into_iter().map(|call| (call, shared.end)));
        Self { module, variables, own, shared }
    }

    /// The objects that an address may be in, or none if that is unknown, and a private one's start.
    pub(super) fn around(&self, address: Value) -> (Vec<Object>, Option<Value>) {
        let mut origins = crate::ir::origins(address);
        // These are how `None` and an empty slice look.
        origins.retain(|it| !it.is_constant() || !it.is_zero() && it.op() != Op::IntToPtr);
        let object = |origin| match self.own.get(origin) {
            Some(&(object, _)) => Some(object),
            None => self.variables.0.get(origin).map(|&index| Object::Variable(index)),
        };
        let objects: Vec<_> = origins.iter().map(object).collect::<Option<_>>().unwrap_or_default();
        match objects[..] {
            [Object::Private(_)] => (objects, Some(origins[0])),
            _ if objects.iter().any(|it| matches!(it, Object::Private(_))) => (Vec::new(), None),
            _ => (objects, None),
        }
    }

    /// Whether an access is a fixed and proper part of a private variable, or a read of a constant.
    pub(super) fn is_harmless(
        &self,
        mut address: Value,
        bytes: u64,
        align: u64,
        writes: bool,
    ) -> bool {
        let mut offset = 0i64;
        while address.op() == Op::Gep && address.indexed_type() == self.module.cx.int(8) {
            let Some(step) = address.operand(1).as_signed() else { return false };
            (address, offset) = (address.operand(0), offset.wrapping_add(step));
        }
        let (size, base_align) = match (self.own.get(&address), address.as_variable()) {
            (Some(&(Object::Private(size), align)), _) => (size, align),
            (_, Some(constant)) if constant.is_read_only() && !writes => {
                (self.module.size_of(constant.value_type()), address.align())
            }
            _ => return false,
        };
        let offset = offset as u64;
        offset.saturating_add(bytes) <= size && align <= base_align && offset.is_multiple_of(align)
    }
}

impl SharedLayout {
    fn add(&mut self, call: Value, sites: &mut Sites<'_>) {
        let (bytes, place) = (call.operand(0).as_unsigned().unwrap_or(0), sites.place(call));
        let name = sites.text_around(place).and_then(|(before, call)| binding(before, call));
        let lengths = call.frames().first().map(|it| lengths(&it.function)).unwrap_or_default();
        let (name, lengths) = match &call.arguments()[2..] {
            [stated, lengths @ ..] => (
                stated.as_bytes().and_then(|name| String::from_utf8(name).ok()),
                lengths.iter().filter_map(|length| length.as_unsigned()).collect(),
            ),
            [] => (name, lengths),
        };
        self.variables.push(Shared { name, place, offset: self.end, bytes, lengths });
        self.calls.push((call, self.end));
        self.end = (self.end + bytes + MAX_ALIGN as u64).next_multiple_of(MAX_ALIGN as u64);
    }
}

/// The `NAME` of `let NAME … = block::shared()`, from the text before the call and from it on.
fn binding(before: &str, call: &str) -> Option<String> {
    let path = call.split(['(', '<']).next()?.trim_end_matches("::");
    let pattern = before.trim_start().strip_prefix("let ")?.split([':', '=']).next()?;
    let name = pattern.trim().trim_start_matches("mut ");
    let is_name = name.chars().all(|c| c.is_alphanumeric() || c == '_');
    (is_name && path.ends_with("shared") && before.trim_end().ends_with('=')).then(|| name.into())
}

/// The lengths of the arrays in a name such as `shared<[[Slot<f32>; 8]; 4]>`, outermost first.
fn lengths(function: &str) -> Vec<u64> {
    let mut rest = function.strip_suffix('>').unwrap_or_default();
    let next = || {
        let (element, length) = rest.strip_suffix(']')?.rsplit_once("; ")?;
        rest = element;
        length.parse().ok()
    };
    std::iter::from_fn(next).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_variable_is_named_only_by_a_plain_binding() {
        assert_eq!(
            binding("    let tile: &[Slot<f32>; 4] = ", "block::shared();").unwrap(),
            "tile"
        );
        assert_eq!(binding("let mut a = ", "block::shared::<Slot<u8>>();").unwrap(), "a");
        assert_eq!(binding("let sum = ", "block::reduce(x, add);"), None);
        assert_eq!(binding("let (a, b) = (", "block::shared(), 1);"), None);
    }

    #[test]
    fn lengths_stop_at_the_slot() {
        assert_eq!(lengths("a::shared<[[a::Slot<[f32; 2]>; 8]; 4]>"), [4, 8]);
        assert!(lengths("a::shared<a::Slot<[f32; 2]>>").is_empty());
    }
}
