//! Line tables in a target's code, for profilers. Each instruction has the innermost line of the user's that it comes from.
//!
//! A target moves instructions between functions, which a function's own debug information would forbid. So it calls
//! [`loosen`] before that and [`attach`] after.

use std::collections::HashMap;
use std::path::Path;

use crate::llvm::{DebugInfo, Module, Value};

/// Leaves only those lines, and ties none to a function. Unless they are wanted, it leaves nothing.
pub(crate) fn loosen(module: &Module, are_wanted: bool) {
    if are_wanted {
        attach(module);
        module.definitions().into_iter().for_each(|function| function.set_scope(None));
    } else {
        module.strip_debug_info();
    }
}

/// Describes each function by its symbol. An instruction with no line takes that of the one before.
pub(crate) fn attach(module: &Module) {
    let mut functions = Vec::new();
    for function in module.definitions() {
        let place = |instruction: Value| {
            let frame =
                instruction.frames().into_iter().find(|it| it.is_users() && it.line != 0)?;
            Some((
                Path::new(&frame.directory).join(&frame.file).to_string_lossy().into_owned(),
                frame.line,
                frame.column,
            ))
        };
        functions.push((
            function,
            Vec::from_iter(function.instructions().into_iter().map(|it| (it, place(it)))),
        ));
    }
    module.strip_debug_info();

    let mut all =
        functions.iter().flat_map(|(_, places)| places).filter_map(|(_, place)| place.as_ref());
    let Some(first) = all.next() else { return };
    // A function with no line of its own is described too, for what will be inlined into it.
    let (debug, nowhere) = (DebugInfo::new(module, &first.0), (first.0.clone(), 0, 0));
    for (function, places) in &functions {
        let mut last = places.iter().find_map(|(_, place)| place.as_ref()).unwrap_or(&nowhere);
        let symbol = function.name();
        let name = super::names::shown(&symbol);
        let (scope, mut files) = (debug.describe(*function, name, last.1), HashMap::new());
        for (instruction, place) in places {
            last = place.as_ref().unwrap_or(last);
            let file = *files.entry(&last.0).or_insert_with(|| debug.in_file(scope, &last.0));
            instruction.locate(debug.location(file, last.1, last.2, None));
        }
    }
}
