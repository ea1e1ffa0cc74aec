//! From symbols to the names in the source, and back to symbols that every target takes.

use std::collections::{HashMap, HashSet};

use crate::llvm::Module;
use crate::symbols::cpp_path;

/// Starts the symbol of a C name, which might otherwise be `fma`, or a word that PTX reserves.
const PREFIX: &str = "c__";

/// What the source calls a function or a variable of C or C++.
pub(crate) fn readable(symbol: &str) -> String {
    cpp_path(symbol).unwrap_or_else(|| symbol.strip_prefix(PREFIX).unwrap_or(symbol).into())
}

/// A variable's own name. In C, a function's is `function.name`, perhaps with a number after it.
pub(crate) fn unqualified(symbol: &str) -> String {
    match cpp_path(symbol) {
        Some(path) => path.rsplit("::").next().unwrap_or_default().into(),
        None => symbol
            .split('.')
            .take(2)
            .filter(|part| part.parse::<u32>().is_err())
            .last()
            .unwrap_or(symbol)
            .into(),
    }
}

/// The name and the symbol that the table gives to each of `symbols`.
///
/// A lookup takes either. So C++ keeps its mangled symbols, and has plain names unless overloaded.
pub(crate) fn for_table(module: &Module, symbols: &[String]) -> Vec<(String, String)> {
    let plain: Vec<_> = symbols.iter().map(|it| cpp_path(it).unwrap_or(it.clone())).collect();
    let is_letter = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut uses = HashMap::<_, usize>::new();
    plain.iter().for_each(|name| *uses.entry(name).or_default() += 1);
    let mut taken: HashSet<_> = symbols.iter().cloned().collect();
    let mut named: Vec<(String, String)> = Vec::new();
    for (original, name) in symbols.iter().zip(&plain) {
        if name != original && original.chars().all(is_letter) {
            let is_overloaded = uses[name] > 1;
            named.push((if is_overloaded { original } else { name }.clone(), original.clone()));
            continue;
        }
        let mut symbol = format!("{PREFIX}{}", original.replace(|c| !is_letter(c), "_"));
        while module.function(&symbol).is_some()
            || module.variable(&symbol).is_some()
            || !taken.insert(symbol.clone())
        {
            symbol.push('_');
        }
        named.push((original.clone(), symbol));
    }
    named
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_as_the_source_has_them() {
        assert_eq!(readable("_ZN4blur3rowIfEEvPT_"), "blur::row<float>");
        assert_eq!(readable("f"), "f");
        for symbol in ["tile", "tile.1", "sum.tile", "sum.tile.1", "_ZZ3sumE4tile", "_ZN1a4tileE"] {
            assert_eq!(unqualified(symbol), "tile");
        }
    }
}
