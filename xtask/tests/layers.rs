//! Imports go one way: between the layers of a crate, and between the modules side by side in a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// A module's path from its crate's root.
type Module = Vec<String>;

/// What each module names by a path that starts with `crate` or `super`.
struct Imports(BTreeMap<Module, BTreeSet<Module>>);

impl Imports {
    fn of_crate(name: &str) -> Self {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates").join(name).join("src");
        let mut this = Self(BTreeMap::new());
        this.add_folder(&source, &[]);
        this
    }

    fn add_folder(&mut self, folder: &Path, parent: &[String]) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_stem().unwrap().to_str().unwrap();
            let module =
                if name == "mod" { parent.into() } else { [parent, &[name.into()]].concat() };
            if name == "lib" || name.ends_with("tests") {
                continue;
            } else if path.is_dir() {
                self.add_folder(&path, &module);
            } else if path.extension().is_some_and(|end| end == "rs") {
                self.add_file(module, &fs::read_to_string(&path).unwrap());
            }
        }
    }

    fn add_file(&mut self, module: Module, text: &str) {
        let (code, _unit_tests) =
            text.split_once("#[cfg(test)]\nmod tests {").unwrap_or((text, ""));
        let mut found = BTreeSet::new();
        find_paths(code.parse().unwrap(), &module, &mut found);
        self.0.insert(module, found);
    }

    /// Each import of one module that is side by side in `folder` with the importer's, by their names.
    fn within(&self, folder: &[&str]) -> BTreeSet<(&str, &str)> {
        let child = |module| child_of(folder, module);
        let pairs = self.0.iter().flat_map(|(from, all)| all.iter().map(move |to| (from, to)));
        let pairs = pairs.filter_map(|(from, to)| child(from).zip(child(to)));
        pairs.filter(|(from, to)| from != to).collect()
    }

    /// The imports that are not of an earlier layer. The modules of one layer may not import each other.
    fn against(&self, folder: &[&str], layers: &[&[&str]]) -> Vec<(&str, &str)> {
        let level = |name: &str| layers.iter().position(|layer| layer.contains(&name));
        let is_wrong =
            |&(from, to): &(&str, &str)| level(to).is_none_or(|to| Some(to) >= level(from));
        self.within(folder).into_iter().filter(is_wrong).collect()
    }

    /// The imports that are left in each folder when all that is in no circle is taken away.
    fn circles(&self) -> Vec<(&str, &str)> {
        let mut left = Vec::new();
        for folder in self.0.keys().chain([&Vec::new()]) {
            let mut edges = self.within(&Vec::from_iter(folder.iter().map(String::as_str)));
            while let Some(&leaf) = edges.iter().find(|(_, to)| edges.iter().all(|it| it.0 != *to))
            {
                edges.remove(&leaf);
            }
            left.extend(edges);
        }
        left
    }
}

fn child_of<'a>(folder: &[&str], module: &'a Module) -> Option<&'a str> {
    let (start, rest) = module.split_at_checked(folder.len())?;
    rest.first().filter(|_| start == folder).map(String::as_str)
}

fn find_paths(tokens: TokenStream, module: &Module, found: &mut BTreeSet<Module>) {
    let tokens = Vec::from_iter(tokens);
    for (at, token) in tokens.iter().enumerate() {
        let is_start = at == 0 || tokens[at - 1].to_string() != ":";
        match token {
            TokenTree::Group(group) => find_paths(group.stream(), module, found),
            TokenTree::Ident(word) if is_start && (word == "crate" || word == "super") => {
                read_path(&tokens[at..], module.clone(), found);
            }
            _ => {}
        }
    }
}

/// Reads one path, or all those of a `use`, from the start of `tokens`.
fn read_path(tokens: &[TokenTree], mut path: Module, found: &mut BTreeSet<Module>) {
    match tokens.first() {
        Some(TokenTree::Group(list)) if list.delimiter() == Delimiter::Brace => {
            for item in Vec::from_iter(list.stream()).split(|token| token.to_string() == ",") {
                read_path(item, path.clone(), found);
            }
            return;
        }
        Some(TokenTree::Ident(word)) if word == "crate" => path.clear(),
        Some(TokenTree::Ident(word)) if word == "super" => _ = path.pop(),
        Some(TokenTree::Ident(word)) => path.push(word.to_string()),
        _ => return,
    }
    match &tokens[1..] {
        [a, b, rest @ ..] if format!("{a}{b}") == "::" => read_path(rest, path, found),
        _ => _ = found.insert(path),
    }
}

const NONE: [(&str, &str); 0] = [];

#[test]
fn front_ends_and_targets_meet_only_in_the_portable_form() {
    let imports = Imports::of_crate("offload-compiler");
    let layers: &[&[&str]] = &[
        &["digest", "error", "rustc"],
        &["llvm", "parallel"],
        &["ir", "symbols", "toolchain"],
        &["portable", "settings"],
        &["front_ends", "targets"],
        &["stages"],
        &["units"],
        &["compiler"],
    ];
    assert_eq!(imports.against(&[], layers), NONE);
    for folder in ["front_ends", "targets"] {
        let is_member = |name: &str| imports.0.contains_key(&vec![folder.into(), name.into()]);
        let mut between = imports.within(&[folder]);
        assert!(between.iter().any(|&(_, to)| to == "common"));
        between.retain(|&(_, to)| to != "common" && is_member(to));
        assert_eq!(Vec::from_iter(between), NONE);
    }
}

#[test]
fn the_runtime_has_layers_and_no_circle() {
    let imports = Imports::of_crate("offload");
    let layers: &[&[&str]] = &[
        &["grid", "support"],
        &["ordering"],
        &["pool", "profile"],
        &["device"],
        &["memory"],
        &["code"],
        &["handles"],
        &["unmanaged"],
    ];
    assert_eq!(imports.against(&[], layers), NONE);
    assert_eq!(imports.circles(), NONE);
}

#[test]
fn the_checked_device_has_no_circle() {
    assert_eq!(Imports::of_crate("offload-checked").circles(), NONE);
}

#[test]
fn every_way_of_naming_a_module_is_seen() {
    for text in ["use crate::{b::X, c};", "fn f() { super::b::g() }", "use crate::Exported;"] {
        let mut imports = Imports(BTreeMap::new());
        imports.add_file(vec!["a".into()], text);
        imports.add_file(vec!["b".into(), "inner".into()], "use super::super::a::{self, Y};");
        assert!(!imports.against(&[], &[&["a"], &["b"]]).is_empty(), "{text}");
        assert_eq!(imports.circles().is_empty(), text.contains("Exported"), "{text}");
    }
}
