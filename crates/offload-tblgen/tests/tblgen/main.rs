//! The checked-in files are the generator's, mistakes are named, and the headers are LLVM's twins.

mod headers;
mod mistakes;

use std::fs;
use std::path::{Path, PathBuf};

use offload_tblgen::{DESCRIPTION, generate};
use similar::TextDiff;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The text that `description` gives for the file whose path ends in `name`.
fn generated(description: &str, name: &str) -> String {
    let files = generate(description).unwrap();
    files.into_iter().find(|file| file.path.ends_with(name)).unwrap().text
}

#[test]
fn the_checked_in_files_are_up_to_date() {
    let mut diffs = String::new();
    for file in generate(DESCRIPTION).unwrap() {
        let old = fs::read_to_string(root().join(file.path)).unwrap_or_default();
        if old != file.text {
            let diff = TextDiff::from_lines(&old, &file.text);
            diffs += &diff.unified_diff().header(file.path, "what api.toml gives").to_string();
        }
    }
    assert!(diffs.is_empty(), "{diffs}\nRun `cargo xtask generate`.");
}

#[test]
fn one_new_entry_reaches_every_file() {
    let description = DESCRIPTION.to_owned()
        + r#"
        [[function]]
        name = "olSplitQueue"
        doc = "Makes two queues of one."
        params = [
            { name = "Queue", type = "ol_queue_handle_t", doc = "The queue." },
            { name = "Share", type = "uint32_t", doc = "A percentage." },
            { name = "Left", type = "ol_queue_handle_t *", direction = "out", doc = "One." },
            { name = "Right", type = "ol_queue_handle_t *", direction = "out", doc = "The other." },
        ]
        errors = [{ code = "INVALID_VALUE", if = "Share > 100", doc = "That is too much." }]
        "#;
    for (file, pieces) in [
        ("OffloadAPI.h", &["olSplitQueueWithCodeLoc(", "} ol_split_queue_params_t;"][..]),
        ("entry_points.rs", &["functions::split_queue(queue, share)?", "refuse_if(share > 100,"]),
        ("entry_points.rs", &["refuse_if(right.is_null(),", "right.write_unaligned(output.1)"]),
        ("reference.md", &["### olSplitQueue", "`OL_ERRC_INVALID_VALUE` | `Share > 100`. That is"]),
    ] {
        let text = generated(&description, file);
        pieces.iter().for_each(|piece| assert!(text.contains(piece), "{file} lacks {piece}"));
    }
}
