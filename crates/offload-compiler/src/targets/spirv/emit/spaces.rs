//! Which memory each pointer is to. A generic pointer is right anywhere, but a GPU tests it at each access.

use std::collections::HashMap;

use rspirv::spirv::StorageClass;

use crate::llvm::{Function, Kind, Op, Value};
use crate::targets::common::gpu::{GLOBAL, SHARED};

/// The spaces of a function's pointers. One that is missing is undefined, or not yet reached.
pub(super) struct Spaces(HashMap<Value, StorageClass>);

impl Spaces {
    /// `instructions` are in an order in which only phis use what comes later.
    pub(super) fn of(function: Function, is_entry: bool, instructions: &[Value]) -> Self {
        let of_param = |param: Value| match param.ty().address_space() {
            GLOBAL => StorageClass::CrossWorkgroup,
            _ if is_entry => StorageClass::Function,
            _ => StorageClass::Generic,
        };
        let is_pointer = |value: &Value| value.ty().kind() == Kind::Pointer;
        let params = function.params().into_iter().filter(is_pointer);
        let mut this = Self(params.map(|param| (param, of_param(param))).collect());
        let pointers = Vec::from_iter(instructions.iter().copied().filter(is_pointer));
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &pointer in &pointers {
                if let Some(space) = this.derive(pointer) {
                    changed |= this.0.insert(pointer, space) != Some(space);
                }
            }
        }
        this
    }

    pub(super) fn get(&self, pointer: Value) -> StorageClass {
        self.known(pointer).unwrap_or(StorageClass::CrossWorkgroup)
    }

    fn known(&self, pointer: Value) -> Option<StorageClass> {
        if !pointer.is_constant() {
            self.0.get(&pointer).copied()
        } else if pointer.is_undefined() {
            None
        } else if matches!(pointer.op(), Op::Gep | Op::AddrSpaceCast) {
            self.known(pointer.operand(0))
        } else if pointer.ty().address_space() == SHARED {
            Some(StorageClass::Workgroup)
        } else if pointer.op() == Op::IntToPtr && pointer.operand(0).as_unsigned().is_none() {
            // It is computed from some variable's address.
            Some(StorageClass::Generic)
        } else {
            // Null and other plain numbers are the same as global addresses.
            Some(StorageClass::CrossWorkgroup)
        }
    }

    fn derive(&self, pointer: Value) -> Option<StorageClass> {
        let sources = match pointer.op() {
            Op::Alloca => return Some(StorageClass::Function),
            Op::Gep | Op::AddrSpaceCast | Op::Freeze => vec![pointer.operand(0)],
            Op::Select => pointer.operands().split_off(1),
            Op::Phi => pointer.operands(),
            _ => return Some(StorageClass::Generic),
        };
        // Only a phi can leave its value undefined, and any other instruction makes it null.
        let is_null = |source: Value| source.is_undefined() && pointer.op() != Op::Phi;
        let spaces = sources.into_iter().filter_map(|source| {
            if is_null(source) { Some(StorageClass::CrossWorkgroup) } else { self.known(source) }
        });
        spaces.reduce(|a, b| if a == b { a } else { StorageClass::Generic })
    }
}
