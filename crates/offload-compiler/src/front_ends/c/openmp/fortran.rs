//! Rewriting the calls that flang makes and clang does not.

use super::loops::{self, COUNTERS};
use crate::ir::edit;
use crate::llvm::{Builder, Function, Kind, Module, Type, Value};

pub(super) fn rewrite(module: &Module) {
    for counter in COUNTERS {
        for call in module.calls_to(&format!("__kmpc_distribute_static_loop_{counter}")) {
            let body = call.operand(1).as_function();
            let knows_team = body.is_none_or(|body| loops::reaches(body, &["omp_get_team_num"]));
            call.set_operand(
                call.arguments().len() - 1,
                module.cx.int(8).constant(knows_team.into()),
            );
        }
    }
    forget_thread_counts(module);
    for function in module.functions().into_iter().filter(|it| !it.has_body()) {
        let symbol = function.name();
        // It calls AMD's maths library where clang would call C's.
        let c_name = match symbol.strip_prefix("__ocml_").and_then(|rest| rest.rsplit_once('_')) {
            Some(("pown", ty)) => format!("llvm.powi.{ty}.i32"),
            Some((name, "f64")) => name.into(),
            Some((name, "f32")) => format!("{name}f"),
            _ => continue,
        };
        function.calls().into_iter().for_each(|call| call_as_c_does(module, call, &c_name));
    }
}

/// It tells each loop the number of threads, which would look like the program asking.
fn forget_thread_counts(module: &Module) {
    let is_loop = |user: &Value| {
        let name = user.callee().map(Function::name).unwrap_or_default();
        name.starts_with("__kmpc_") && name.contains("_static_loop_")
    };
    let is_for_loop =
        |user: &Value| is_loop(user) || user.op().is_cast() && user.users().iter().all(is_loop);
    for call in module.calls_to("omp_get_num_threads") {
        if call.users().iter().all(is_for_loop) {
            call.replace_with(call.ty().zero());
        }
    }
}

/// flang passes a complex number as a struct. C passes one of `float` as two integers, and one of `double` in parts.
fn call_as_c_does(module: &Module, call: Value, name: &str) {
    let (b, words) = (Builder::before(module, call), module.cx.int(32).array(2));
    let is_single = |ty: Type| ty.kind() == Kind::Struct && ty.members()[0] == module.cx.float();
    let convert = |value: Value, to: Type| {
        let place = edit::variable(&b, to);
        b.store(value, place);
        b.load(to, place)
    };
    let pass = |argument: Value| match argument.ty() {
        ty if is_single(ty) => vec![convert(argument, words)],
        ty if ty.kind() == Kind::Struct => {
            vec![b.extract_member(argument, 0), b.extract_member(argument, 1)]
        }
        _ => vec![argument],
    };
    let arguments = Vec::from_iter(call.arguments().into_iter().flat_map(pass));
    let returned = if is_single(call.ty()) { words } else { call.ty() };
    let signature = returned.function(&Vec::from_iter(arguments.iter().map(|it| it.ty())));
    let result = b.call_pointer(signature, module.declare(name, signature).0, &arguments);
    call.replace_with(if returned == call.ty() { result } else { convert(result, call.ty()) });
}
