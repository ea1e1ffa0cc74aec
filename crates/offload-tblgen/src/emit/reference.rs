//! The reference page.

use super::{COMMON, NOTICE, c_params, comment, direction, failures, list, or_void, param_doc};
use crate::description::{Api, Field, Function};

pub(super) fn write(api: &Api) -> String {
    let mut out = String::new();
    put!(out, "<!-- {NOTICE} -->\n\n# C API reference\n");
    put!(out, "[The C API](../c-api.md) says how to build and use the library.\n");
    comment(&mut out, "", COMMON);

    put!(out, "\n## Functions\n");
    let links =
        api.functions.iter().map(|it| format!("[{}](#{})", it.name, it.name.to_lowercase()));
    comment(&mut out, "", &Vec::from_iter(links).join(", "));
    api.functions.iter().for_each(|it| function(&mut out, api, it));

    put!(out, "\n## Types");
    let handles = api.handles.iter().map(|it| format!("`{}` | A handle | {}", it.name, it.doc));
    let aliases = api.aliases.iter().map(|it| format!("`{}` | `{}` | {}", it.name, it.ty, it.doc));
    table(&mut out, &["Type", "Is", "Meaning"], handles.chain(aliases));
    let field = |it: &Field| format!("`{}` | {}", it.ty.declare(&it.name), it.doc);
    for it in &api.structs {
        section(&mut out, &it.name, &it.doc);
        table(&mut out, &["Field", "Meaning"], it.fields.iter().map(field));
    }
    for it in &api.callbacks {
        section(&mut out, &it.name, &format!("{} Its result is `{}`.", it.doc, it.returns));
        table(&mut out, &["Parameter", "Meaning"], it.params.iter().map(field));
    }
    for it in &api.enums {
        section(&mut out, &it.name, &it.doc);
        let rows = it.values.iter().map(|value| {
            format!("`{}` | {} | {}", it.constant(&value.name), value.value, value.doc)
        });
        table(&mut out, &["Name", "Number", "Meaning"], rows);
    }
    out
}

fn function(out: &mut String, api: &Api, it: &Function) {
    section(out, &it.name, &it.doc);
    put!(out, "\n```c");
    list(out, &format!("ol_result_t {}(", it.name), &or_void(c_params(it)), ");");
    put!(out, "```");
    let params = it
        .params
        .iter()
        .map(|param| format!("`{}` | {} | {}", param.name, direction(param), param_doc(param)));
    table(out, &["Parameter", "Direction", "Meaning"], params);
    let errors = failures(api, it).into_iter().map(|(code, when)| format!("`{code}` | {when}"));
    table(out, &["Error", "When"], errors);
}

fn section(out: &mut String, title: &str, doc: &str) {
    put!(out, "\n### {title}\n");
    comment(out, "", doc);
}

/// A table with no rows is left out.
fn table(out: &mut String, columns: &[&str], rows: impl Iterator<Item = String>) {
    for (at, row) in rows.enumerate() {
        if at == 0 {
            put!(out, "\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
        }
        put!(out, "| {row} |");
    }
}
