//! Today's C headers declare all that each release's did. `tests/c-api` runs its suite with those.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

/// What a header declares, with no comments and single spaces. Each enumerator stands alone, and a
/// struct is whole, since a new member changes its size.
fn declarations(header: &str) -> Vec<String> {
    let mut all = Vec::new();
    let mut unfinished = String::new();
    let mut depth = 0;
    for line in header.lines().map(|line| line.split("//").next().unwrap().trim()) {
        let words = Vec::from_iter(line.split_whitespace());
        match words[..] {
            // These two kinds of number grow.
            ["#define", name, ..] if name.starts_with("OL_VERSION_") => all.push(name.into()),
            [name, "=", _] if name.ends_with("_LAST") => all.push(name.into()),
            [name, "=", ..] if depth > 0 => {
                all.push(format!(
                    "{unfinished}{name} {}",
                    line[name.len()..].trim_matches([' ', ','])
                ));
            }
            ["#define", ..] => all.push(line.into()),
            [] | ["extern", "\"C\"", "{"] | ["}"] => {}
            _ if line.starts_with('#') => {}
            _ => {
                unfinished += &(words.join(" ") + " ");
                depth += line.matches('{').count();
                depth -= line.matches('}').count();
                if depth == 0 && line.ends_with(';') {
                    all.push(std::mem::take(&mut unfinished).replace("( ", "("));
                }
            }
        }
    }
    all
}

fn printers(header: &str) -> Vec<String> {
    header.lines().filter(|line| line.contains("operator<<")).map(String::from).collect()
}

fn missing(released: &str, current: &str, items: fn(&str) -> Vec<String>) -> Vec<String> {
    let current = HashSet::<_>::from_iter(items(current));
    items(released).into_iter().filter(|item| !current.contains(item)).collect()
}

fn assert_kept(file: &str, items: fn(&str) -> Vec<String>) {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let current = package.join("../../crates/offload-capi/generated/include").join(file);
    let current = fs::read_to_string(current).unwrap();
    for release in fs::read_dir(package.join("include")).unwrap() {
        let path = release.unwrap().path().join(file);
        let released = fs::read_to_string(&path).unwrap();
        assert!(!items(&released).is_empty(), "{}", path.display());
        let missing = missing(&released, &current, items);
        assert!(missing.is_empty(), "{} has these, which are gone: {missing:#?}", path.display());
    }
}

#[test]
fn the_c_header_keeps_every_declaration() {
    assert_kept("OffloadAPI.h", declarations);
}

#[test]
fn the_cpp_header_keeps_every_printer() {
    assert_kept("OffloadPrint.hpp", printers);
}

#[test]
fn a_break_is_noticed_and_an_addition_is_not() {
    let released = include_str!("../include/v0_1/OffloadAPI.h");
    for (old, new, is_break) in [
        ("OL_ERRC_UNKNOWN = 1,", "OL_ERRC_UNKNOWN = 99,", true),
        ("uint32_t LineNumber;", "uint64_t LineNumber;", true),
        ("uint32_t z;", "uint32_t z;\n    uint32_t w;", true),
        ("olShutDown(", "olStop(", true),
        ("size_t PropSize", "int PropSize", true),
        ("#define OL_SUCCESS NULL", "", true),
        ("OL_SYMBOL_INFO_LAST = 3,", "OL_SYMBOL_INFO_NEW = 3,\nOL_SYMBOL_INFO_LAST = 4,", false),
        ("/// The line.", "/// The line, from 1.", false),
    ] {
        assert!(released.contains(old), "{old}");
        let missing = missing(released, &released.replace(old, new), declarations);
        assert_eq!(!missing.is_empty(), is_break, "{old}: {missing:?}");
    }
}
