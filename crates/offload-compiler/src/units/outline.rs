//! A digest of all that a function reaches, which does not change with what else is in its module.
//!
//! It is made of LLVM's text, which leaves nothing out. Each definition in that is a node, and each name or number by
//! which it refers to another is an edge. Those names and numbers are then no part of the digest.

use std::collections::HashMap;

use crate::digest::Digest;
use crate::llvm::Module;
use crate::symbols::rust_path;

pub(super) struct Outline {
    nodes: Vec<Node>,
    /// The node of each function and variable, by its symbol.
    pub(super) globals: HashMap<String, usize>,
}

#[derive(Default)]
struct Node {
    digest: Digest,
    edges: Vec<usize>,
}

impl Outline {
    /// It leaves out the debug information, and the contents of the variables for which `is_opaque` holds.
    pub(super) fn of(module: &mut Module, is_opaque: impl Fn(&str) -> bool) -> Self {
        let (text, named) = module.with_copy(|copy| {
            copy.strip_debug_info();
            let mut named = Vec::new();
            for (index, global) in copy.globals().into_iter().enumerate() {
                let symbol = global.0.name();
                let is_fixed = global.is_declaration()
                    || global.0.as_variable().is_some() && global.is_exported();
                let label = if is_fixed { symbol.clone() } else { label(&symbol) };
                if !global.is_declaration() {
                    global.internalise();
                }
                // An intrinsic's name must stay.
                if !symbol.starts_with("llvm.") {
                    global.0.set_name(&format!("g{index}"));
                }
                named.push((format!("@{}", global.0.name()), symbol, label));
            }
            (copy.to_text(), named)
        });

        let definitions = definitions(&text);
        let numbers =
            HashMap::from_iter(definitions.iter().map(|&(name, _)| name.as_bytes()).zip(0..));
        let mut nodes =
            Vec::from_iter(definitions.iter().map(|(_, text)| Node::of(text.as_bytes(), &numbers)));
        let mut globals = HashMap::new();
        for (name, symbol, label) in named {
            let Some(&number) = numbers.get(name.as_bytes()) else { continue };
            let contents = (!is_opaque(&symbol)).then_some(nodes[number].digest);
            nodes[number].digest = Digest::of((label, contents));
            globals.insert(symbol, number);
        }
        Self { nodes, globals }
    }

    /// The nodes that some symbols reach, in an order that only they decide, and their digest.
    pub(super) fn reach(&self, symbols: &[String]) -> (Vec<usize>, Digest) {
        let (mut order, mut places) = (Vec::new(), vec![u32::MAX; self.nodes.len()]);
        let mut visit = |node: usize, order: &mut Vec<usize>| {
            if places[node] == u32::MAX {
                places[node] = order.len() as u32;
                order.push(node);
            }
            places[node]
        };
        let mut edges =
            Vec::from_iter(symbols.iter().map(|symbol| visit(self.globals[symbol], &mut order)));
        let mut digests = Vec::new();
        while let Some(&node) = order.get(digests.len()) {
            digests.push(self.nodes[node].digest);
            edges.extend(self.nodes[node].edges.iter().map(|&next| visit(next, &mut order)));
        }
        (order, Digest::of((digests, edges)))
    }
}

/// What the compiler can tell from a definition's symbol. rustc numbers constants or names them by their contents.
fn label(symbol: &str) -> String {
    let is_made_up =
        ["alloc_", "anon.", "vtable.", "str."].iter().any(|start| symbol.starts_with(start));
    if is_made_up { String::new() } else { rust_path(symbol).unwrap_or_else(|| symbol.into()) }
}

/// The name and the text of each function, variable, type, group of attributes and piece of metadata.
fn definitions(mut text: &str) -> Vec<(&str, &str)> {
    let mut all = Vec::new();
    while !text.is_empty() {
        let end = if text.starts_with("define ") { text.find("\n}\n") } else { text.find('\n') };
        let definition;
        (definition, text) = text.split_at(end.map_or(text.len(), |end| end + 1));
        let start = match definition.as_bytes() {
            [b'@' | b'%' | b'!', ..] => Some(0),
            [b'a', ..] => definition.find('#'),
            [b'd', ..] => definition.find('@'),
            _ => None,
        };
        all.extend(start.map(|start| {
            (&definition[start..end_of_name(definition.as_bytes(), start)], definition)
        }));
    }
    all
}

/// `start` is at the mark before a name, which may be in quotes.
fn end_of_name(text: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    if text.get(at) == Some(&b'"') {
        return end_of_string(text, at);
    }
    while at < text.len()
        && matches!(text[at], b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' | b'$' | b'-')
    {
        at += 1;
    }
    at
}

/// LLVM writes a quote inside a string as a number.
fn end_of_string(text: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while at < text.len() && text[at] != b'"' {
        at += 1;
    }
    text.len().min(at + 1)
}

impl Node {
    /// A build script is not optimised, so this indexes where an iterator would be several times slower.
    fn of(text: &[u8], numbers: &HashMap<&[u8], usize>) -> Self {
        let (mut kept, mut edges, mut copied, mut at) = (Vec::new(), Vec::new(), 0, 0);
        while at < text.len() {
            let start = at;
            at = match text[at] {
                b'"' => end_of_string(text, at),
                // That is a local value. rustc gives each type a name.
                b'%' if at + 1 < text.len() && text[at + 1].is_ascii_digit() => at + 1,
                b'@' | b'%' | b'!' | b'#' => {
                    let end = end_of_name(text, at);
                    if let Some(&node) = numbers.get(&text[start..end]) {
                        kept.extend_from_slice(&text[copied..=start]);
                        copied = end;
                        // That is a position in the source, for errors in assembly.
                        edges.extend((!text[..start].ends_with(b"!srcloc ")).then_some(node));
                    }
                    end
                }
                _ => at + 1,
            };
        }
        kept.extend_from_slice(&text[copied..]);
        Self { digest: Digest::of(kept), edges }
    }
}
