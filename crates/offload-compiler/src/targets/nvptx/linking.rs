//! Making one PTX file of several [parts].

use std::collections::HashSet;

use super::lines::Files;
use crate::error::{Error, Result};
use crate::llvm::Module;
use crate::portable::{DYNAMIC_SHARED, parts};

/// Ends the three directives that start a file.
const LAST_OF_HEAD: &str = ".address_size 64\n";

/// A file has one scope, so what only a part sees gets a name that no other has.
pub(super) fn name_apart(module: &Module) {
    let Some(part) = parts::name_of(module) else { return };
    for (index, global) in module.globals().into_iter().enumerate() {
        let name = global.0.name();
        if !global.is_declaration() && !global.is_exported() || name == DYNAMIC_SHARED {
            let name = if name.is_empty() { format!("unnamed{index}") } else { name };
            global.0.set_name(&format!("{name}${part}"));
        }
    }
}

pub(super) fn join<'a>(parts: &[&'a [u8]]) -> Result<Vec<u8>> {
    let (mut heads, mut bodies, mut defined) = (Vec::new(), String::new(), HashSet::new());
    let mut files = Files::default();
    for part in parts {
        let pieces = str::from_utf8(part).ok().and_then(|ptx| ptx.split_once(LAST_OF_HEAD));
        let (head, body) =
            pieces.ok_or_else(|| Error::Internal("PTX has an unknown form".into()))?;
        heads.push(head);
        let is_new =
            |line: &&'a str| exported_variable(line).is_none_or(|name| defined.insert(name));
        files.start_part();
        for line in body.split_inclusive('\n').filter(is_new) {
            bodies += files.renumber(line).as_deref().unwrap_or(line);
        }
    }
    Ok([&*latest(&heads), LAST_OF_HEAD, &bodies].concat().into())
}

/// Heads differ only in their versions and their chips. This has the latest of each.
fn latest(heads: &[&str]) -> String {
    let line = |index| {
        let lines = heads.iter().filter_map(|head| head.split_inclusive('\n').nth(index));
        lines.max_by_key(|&line| (line.len(), line))
    };
    (0..).map_while(line).collect()
}

/// The name in a line such as `.visible .global .align 8 .u64 name[2] = {1, 2};`.
fn exported_variable(line: &str) -> Option<&str> {
    let head = line.strip_prefix(".visible .global ")?.split(['[', '=', ';']).next()?;
    head.trim_end().rsplit(' ').next()
}
