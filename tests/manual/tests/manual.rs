//! Holds the manual to the product. Its Rust is checked by this file compiling.

#[path = "../pages.rs"]
mod pages;

use std::fs;
use std::process::Command;

use pages::{Block, Page};
use pulldown_cmark::{Event, Tag, TagEnd};

#[allow(
    unused,
    unsafe_code,
    unnameable_test_items,
    unreachable_pub,
    clippy::all,
    clippy::undocumented_unsafe_blocks,
    reason = "they are fragments"
)]
mod fragments {
    use std::error::Error;

    use offload::*;
    use offload_kernel::prelude::*;
    use offload_manual_tests::{self as quickstart, saxpy};

    mod my_backend {
        pub(super) fn platform() -> offload_core::Result<Box<dyn offload_core::Platform>> {
            unreachable!("fragments are not run")
        }
    }

    fn run_my_kernel(_: &Device) -> Result<()> {
        Ok(())
    }

    include!(concat!(env!("OUT_DIR"), "/fragments.rs"));
}

/// What a link to each heading of a page ends with.
fn anchors(page: &Page) -> Vec<String> {
    let (mut anchors, mut heading) = (Vec::new(), None::<String>);
    for event in page.parser() {
        match (event, &mut heading) {
            (Event::Start(Tag::Heading { .. }), _) => heading = Some(String::new()),
            (Event::End(TagEnd::Heading(_)), _) => anchors.extend(heading.take()),
            (Event::Text(text) | Event::Code(text), Some(heading)) => {
                let text = text.to_lowercase().replace(' ', "-");
                heading.extend(text.chars().filter(|&c| c.is_alphanumeric() || "-_".contains(c)));
            }
            _ => {}
        }
    }
    anchors
}

fn links(page: &Page) -> impl Iterator<Item = String> {
    page.parser().filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some(dest_url.into_string()).filter(|link| !link.contains("://"))
        }
        _ => None,
    })
}

fn readme() -> Page {
    Page::read(pages::root().join("README.md"))
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    for page in pages::all() {
        for link in links(&page) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let path = match file {
                "" => page.path.clone(),
                _ => page.path.parent().unwrap().join(file),
            };
            if !path.exists()
                || !anchor.is_empty() && !anchors(&Page::read(path)).iter().any(|a| a == anchor)
            {
                broken.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let readme = readme();
    let linked: Vec<_> = links(&readme).map(|link| pages::root().join(link)).collect();
    for page in pages::all().iter().filter(|page| page.path != readme.path) {
        assert!(linked.contains(&page.path), "{}", page.path.display());
    }
}

#[test]
fn the_readmes_code_is_the_quickstarts() {
    let package = pages::root().join("examples/quickstart");
    let mut compared = 0;
    for block in readme().blocks("rust") {
        let (title, code) = block.code.split_once('\n').unwrap();
        let source = fs::read_to_string(package.join(title.trim_start_matches("// "))).unwrap();
        let mut rest = source.lines();
        for line in code.lines().filter(|line| !line.is_empty() && !line.starts_with("use ")) {
            assert!(rest.any(|other| other == line), "{}: {line}", block.place);
            compared += 1;
        }
    }
    assert!(compared > 10);
}

/// The manual's C that is kernels, or else that is not.
fn c_blocks(kernels: bool) -> Vec<Block> {
    let mut blocks: Vec<_> = pages::all().iter().flat_map(|page| page.blocks("c")).collect();
    blocks.retain(|block| block.code.contains("__gpu_kernel") == kernels);
    assert!(!blocks.is_empty());
    blocks
}

#[test]
fn the_c_fragments_compile() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("fragment.c");
    let given = "ol_device_handle_t device, ol_queue_handle_t queue, ol_program_handle_t program, \
                 ol_symbol_handle_t saxpy, const float *x, float *y, uint32_t n";
    for Block { place, code } in c_blocks(false) {
        let headers = "#include <OffloadAPI.h>\n#include <stdio.h>";
        fs::write(&path, format!("{headers}\nvoid fragment({given}) {{\n{code}}}\n")).unwrap();
        let mut cc = Command::new("cc");
        cc.args(["-std=c11", "-fsyntax-only", "-Wall", "-Werror", "-I"]);
        cc.arg(pages::root().join("crates/offload-capi/generated/include")).arg(&path);
        assert!(cc.status().unwrap().success(), "{place}");
    }
}

#[test]
#[ignore = "needs clang"]
fn the_c_kernels_compile() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("kernel.c");
    for Block { place, code } in c_blocks(true) {
        fs::write(&path, code).unwrap();
        let compiled = offload_build::CKernels::new(&path).compile();
        let compiled = compiled.unwrap_or_else(|error| panic!("{place}: {error}"));
        assert!(compiled.warnings.is_empty(), "{place}: {:?}", compiled.warnings);
    }
}
