//! `cargo xtask generate`: rewrites what comes from the description of the C API.

use std::fs;

use anyhow::{Context, Result};

use crate::workspace::Workspace;

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    for file in offload_tblgen::generate(offload_tblgen::DESCRIPTION).context("api.toml")? {
        let path = workspace.root().join(file.path);
        // An unchanged file keeps its date, so that nothing is built again.
        if fs::read_to_string(&path).is_ok_and(|old| old == file.text) {
            continue;
        }
        fs::create_dir_all(path.parent().context("a generated file has a folder")?)?;
        fs::write(&path, file.text).with_context(|| path.display().to_string())?;
        println!("wrote {}", file.path);
    }
    Ok(())
}
