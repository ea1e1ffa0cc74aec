//! The manual's pages, for the build script and the tests.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

pub(crate) struct Page {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
}

pub(crate) struct Block {
    /// The page and line.
    pub(crate) place: String,
    pub(crate) code: String,
}

pub(crate) fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

pub(crate) fn all() -> Vec<Page> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = docs.filter(|path| path.extension() == Some("md".as_ref())).collect();
    paths.sort();
    paths.extend(["README.md", "CONTRIBUTING.md"].map(|name| root().join(name)));
    paths.into_iter().map(Page::read).collect()
}

impl Page {
    pub(crate) fn read(path: PathBuf) -> Self {
        Self { text: fs::read_to_string(&path).unwrap(), path }
    }

    pub(crate) fn parser(&self) -> Parser<'_> {
        Parser::new_ext(&self.text, Options::ENABLE_TABLES)
    }

    pub(crate) fn blocks(&self, language: &str) -> Vec<Block> {
        let name = self.path.file_name().unwrap().display();
        let events: Vec<_> = self.parser().into_offset_iter().collect();
        let blocks = events.windows(2).filter_map(|pair| match pair {
            [
                (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(fence))), range),
                (Event::Text(code), _),
            ] if &**fence == language => Some(Block {
                place: format!("{name}:{}", self.text[..range.start].lines().count() + 1),
                code: code.to_string(),
            }),
            _ => None,
        });
        blocks.collect()
    }
}
