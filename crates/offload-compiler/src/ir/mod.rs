//! Questions about IR, and edits to it, that several stages share.

pub(crate) mod constant;
pub(crate) mod edit;
pub(crate) mod graph;
pub(crate) mod latches;
pub(crate) mod live;
pub(crate) mod nest;
pub(crate) mod odds;
pub(crate) mod pieces;
pub(crate) mod reducible;
pub(crate) mod terms;
pub(crate) mod transfer;

use std::collections::HashSet;

use crate::llvm::{Function, Global, Op, Place, Value};

/// The address that a load, a store or an atomic operation uses.
pub(crate) fn address_of(access: Value) -> Option<Value> {
    match access.op() {
        Op::Load | Op::AtomicRmw | Op::CmpXchg => Some(access.operand(0)),
        Op::Store => Some(access.operand(1)),
        _ => None,
    }
}

/// The values that a pointer may be an offset from: variables, parameters, or whatever hides one.
pub(crate) fn origins(pointer: Value) -> Vec<Value> {
    let (mut origins, mut seen, mut waiting) = (Vec::new(), HashSet::new(), vec![pointer]);
    while let Some(pointer) = waiting.pop() {
        match pointer.op() {
            _ if !seen.insert(pointer) || pointer.is_undefined() => {}
            Op::Gep | Op::Freeze | Op::AddrSpaceCast => waiting.push(pointer.operand(0)),
            Op::Select => waiting.extend(&pointer.operands()[1..]),
            Op::Phi => waiting.extend(pointer.operands()),
            _ => origins.push(pointer),
        }
    }
    origins
}

/// The functions and variables that a constant mentions.
pub(crate) fn globals_in(value: Value) -> Vec<Global> {
    if value.as_variable().is_some() || value.as_function().is_some() {
        vec![Global(value)]
    } else if value.is_compound_constant() {
        value.operands().into_iter().flat_map(globals_in).collect()
    } else {
        Vec::new()
    }
}

/// The functions with a body that `function` calls directly, once for each call.
pub(crate) fn callees(function: Function) -> Vec<Function> {
    let calls = function.instructions().into_iter().filter_map(Value::callee);
    calls.filter(|callee| callee.has_body()).collect()
}

/// `roots` and what they call, with callees before their callers where there is no cycle.
pub(crate) fn reachable(roots: &[Function]) -> Vec<Function> {
    fn visit(function: Function, seen: &mut HashSet<Function>, order: &mut Vec<Function>) {
        if seen.insert(function) {
            callees(function).into_iter().for_each(|callee| visit(callee, seen, order));
            order.push(function);
        }
    }
    let (mut seen, mut order) = (HashSet::new(), Vec::new());
    roots.iter().for_each(|&root| visit(root, &mut seen, &mut order));
    order
}

/// `functions` and all that call them, however indirectly.
pub(crate) fn with_callers(functions: impl IntoIterator<Item = Function>) -> HashSet<Function> {
    let mut found = HashSet::new();
    let mut waiting: Vec<_> = functions.into_iter().collect();
    while let Some(function) = waiting.pop() {
        if found.insert(function) {
            waiting.extend(function.calls().into_iter().map(|call| call.block().function()));
        }
    }
    found
}

/// `values` and all that is computed from them.
pub(crate) fn with_users(values: impl IntoIterator<Item = Value>) -> HashSet<Value> {
    let (mut found, mut waiting) = (HashSet::new(), Vec::from_iter(values));
    while let Some(value) = waiting.pop() {
        if found.insert(value) {
            waiting.extend(value.users());
        }
    }
    found
}

/// Whether a function can call itself.
pub(crate) fn is_recursive(function: Function) -> bool {
    reachable(&callees(function)).contains(&function)
}

/// Every function and variable that `roots` can reach, and the functions whose address is taken.
pub(crate) fn reach(roots: &[Function]) -> (Vec<Global>, Vec<Function>) {
    let (mut reached, mut targets, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    let mut waiting: Vec<_> = roots.iter().map(|root| root.global()).collect();
    while let Some(global) = waiting.pop() {
        if !seen.insert(global) {
            continue;
        }
        reached.push(global);
        let mut mentioned = Vec::new();
        mentioned.extend(global.0.as_variable().and_then(Global::initialiser));
        for instruction in global.0.as_function().map(Function::instructions).unwrap_or_default() {
            let is_call = instruction.op() == Op::Call;
            mentioned.extend(if is_call {
                instruction.arguments()
            } else {
                instruction.operands()
            });
            waiting.extend(instruction.callee().map(Function::global));
        }
        for global in mentioned.into_iter().flat_map(globals_in) {
            waiting.push(global);
            targets.extend(global.0.as_function().filter(|target| !targets.contains(target)));
        }
    }
    (reached, targets)
}

/// Whether a load is a plain one, from a fixed place behind a parameter that has this attribute.
pub(crate) fn reads_argument(load: Value, attribute: &str) -> bool {
    let (function, mut address) = (load.block().function(), load.operand(0));
    while address.op() == Op::Gep && address.operand(1).is_constant() {
        address = address.operand(0);
    }
    let index = function.params().into_iter().position(|param| param == address);
    load.is_plain_access()
        && index.is_some_and(|index| function.has_attribute_at(Place::Param(index), attribute))
}
