//! Leaving one address space. Each target puts variables back in the spaces that it has.
//!
//! LLVM cannot change a value's type, so this goes through the module's text.

use crate::error::Result;
use crate::llvm::Module;

/// The module's flags that would have LLVM treat it as its own OpenMP's, or as AMD's.
const FLAGS: [&str; 3] = ["openmp", "openmp-device", "amdhsa_code_object_version"];

pub(super) fn address_spaces(module: &Module) -> Result<Module> {
    Module::parse(in_text(&module.to_text()).as_bytes())
}

fn in_text(ir: &str) -> String {
    let line = |line: &str| {
        let flag = FLAGS
            .iter()
            .find(|it| line.starts_with('!') && line.contains(&format!(", !\"{it}\", i32 ")));
        if let Some(flag) = flag {
            return line.replacen(flag, &format!("was {flag}"), 1) + "\n";
        }
        // An event of OpenCL's holds nothing here.
        let line = line.replace("target(\"spirv.Event\")", "ptr");
        // LLVM escapes a quote in a string, so every second piece is the user's own text.
        let pieces = line.split('"').enumerate();
        let pieces =
            pieces.map(|(at, piece)| if at % 2 == 0 { in_code(piece) } else { piece.into() });
        pieces.collect::<Vec<_>>().join("\"") + "\n"
    };
    // AMD's triple and layout have rules about address spaces.
    let lines = ir.lines().filter(|it| !it.starts_with("target "));
    // Only lines are wanted of the debug information, and a variable's record would not move with its instruction.
    lines.filter(|it| !it.trim_start().starts_with("#dbg_")).map(line).collect()
}

/// A user's name always follows a sigil, and never a space.
fn in_code(code: &str) -> String {
    let code = code.replace(", addrspace(", " addrspace(");
    let mut pieces = code.split(" addrspace(");
    let first = pieces.next().into_iter();
    let rest = pieces.map(|piece| piece.split_once(')').map_or(piece, |(_, rest)| rest));
    let code: String = first.chain(rest).collect();
    code.replace(" addrspacecast ", " bitcast ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_and_names_are_left_alone() {
        let ir = "@s = addrspace(4) constant [15 x i8] c\" addrspace(3) \\22\"\n\
                  %addrspacecast = addrspacecast ptr addrspace(3) @addrspace to ptr\n";
        let flat = "@s = constant [15 x i8] c\" addrspace(3) \\22\"\n\
                    %addrspacecast = bitcast ptr @addrspace to ptr\n";
        assert_eq!(in_text(ir), flat);
    }
}
