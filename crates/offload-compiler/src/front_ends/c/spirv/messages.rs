//! `printf` and `assert`, as C has them.

use offload_core::image::KernelTable;

use super::builtin::{self, length};
use crate::front_ends::common::failures::fail;
use crate::ir::{constant, edit};
use crate::llvm::{Builder, Kind, Module, Op, Value};

/// DPC++ defines these to record a failure in a variable, which its runtime would have to fetch.
const ASSERTIONS: [&str; 2] = ["__assert_fail", "__devicelib_assert_fail"];

pub(super) fn rewrite(module: &Module, table: &mut KernelTable) {
    for name in ASSERTIONS {
        module
            .function(name)
            .filter(|it| it.has_body())
            .inspect(|&it| _ = edit::drop_body(module, it));
        // An earlier failure in the same block may have taken a call with it.
        while let Some(&call) = module.calls_to(name).first() {
            let arguments = call.arguments();
            let text = |at: usize| text_at(module, *arguments.get(at)?);
            let message = text(0).map_or("assertion failed".into(), |condition| {
                format!("assertion failed: {condition}")
            });
            let place = text(1).zip(arguments.get(2).and_then(|line| line.as_unsigned()));
            let site = fail(&edit::end_block_at(module, call), table, &message);
            if let Some((file, line)) = place {
                (site.file, site.line) = (file, line as u32);
            }
        }
    }
    let prints = |it: &Value| {
        it.is_call_to("printf") || builtin::name_of(*it).is_some_and(|name| name == "ocl_printf")
    };
    for call in super::instructions(module).into_iter().filter(prints) {
        let (b, mut arguments) = (Builder::before(module, call), Vec::new());
        for argument in call.arguments() {
            match argument.ty().kind() {
                Kind::Vector => arguments.extend(
                    (0..length(argument.ty())).map(|at| b.extract_lane(argument, b.cx.i32(at))),
                ),
                _ => arguments.push(argument),
            }
        }
        if let Some(format) = arguments.first().and_then(|&format| text_at(module, format)) {
            let text = module.add_variable(
                ".format",
                b.cx.const_bytes((without_vectors(&format) + "\0").as_bytes()),
                0,
            );
            text.set_read_only(true);
            text.internalise();
            arguments[0] = text.0;
        }
        b.call(module.declare("printf", b.cx.int(32).variadic_function()), &arguments);
        call.replace_with(call.ty().zero());
    }
}

/// The translator may reach a constant string by instructions.
fn text_at(module: &Module, pointer: Value) -> Option<String> {
    let is_same = pointer.op() == Op::BitCast
        || pointer.op() == Op::Gep && constant::offset_of(module, pointer) == Some(0);
    if is_same { text_at(module, pointer.operand(0)) } else { constant::c_text(module, pointer) }
}

/// Writes `%v2hlf` as `%f,%f`.
fn without_vectors(mut format: &str) -> String {
    let mut plain = String::new();
    while let Some((text, rest)) = format.split_once('%') {
        let end = rest.find(|c| "%diouxXcpsaAeEfFgG".contains(c)).map_or(rest.len(), |at| at + 1);
        let conversion;
        (conversion, format) = rest.split_at(end);
        let vector = conversion.split_once('v').and_then(|(flags, rest)| {
            let ending = rest.trim_start_matches(|c: char| c.is_ascii_digit());
            let count = rest[..rest.len() - ending.len()]
                .parse()
                .ok()
                .filter(|count| (2..=16).contains(count))?;
            let is_float = ending.ends_with(|c| "aAeEfFgG".contains(c));
            let ending = if is_float {
                ending.trim_start_matches(['h', 'l'])
            } else {
                ending.trim_start_matches("hl")
            };
            Some(vec![format!("%{flags}{ending}"); count].join(","))
        });
        plain += text;
        plain += &vector.unwrap_or_else(|| format!("%{conversion}"));
    }
    plain + format
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vector_becomes_a_list() {
        assert_eq!(
            without_vectors("%2.2v2hlf, %#v3hhx %%v2d %v2ld"),
            "%2.2f,%2.2f, %#hhx,%#hhx,%#hhx %%v2d %ld,%ld"
        );
        assert_eq!(without_vectors("%v99d é %"), "%v99d é %");
    }
}
