//! What every stage of one compilation is given.

use std::fs;
use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::llvm::Module;
use crate::toolchain::Toolchain;

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(crate) toolchain: Toolchain,
    pub(crate) work_dir: PathBuf,
    pub(crate) keep_ir: bool,
    /// Whether the code for the host, NVIDIA and AMD has line tables.
    pub(crate) has_lines: bool,
    /// Whether the code for the checked device has lines and variables. Only Rust's can.
    pub(crate) is_debugged: bool,
    pub(crate) source_root: Option<PathBuf>,
    pub(crate) cache_dir: Option<PathBuf>,
}

impl Settings {
    pub(crate) fn new(toolchain: Toolchain, work_dir: PathBuf) -> Self {
        Self {
            toolchain,
            work_dir,
            keep_ir: false,
            has_lines: false,
            is_debugged: false,
            source_root: None,
            cache_dir: None,
        }
    }

    /// The same, with a directory of its own for the IR of one part.
    pub(crate) fn for_part(&self, name: &str) -> Result<Self> {
        let mut own = self.clone();
        if self.keep_ir {
            own.work_dir.extend(["ir", name]);
            fs::create_dir_all(&own.work_dir).map_err(Error::io(&own.work_dir))?;
        }
        Ok(own)
    }

    /// Ends a stage: verifies its IR, and writes it out if that was asked for.
    pub(crate) fn checkpoint(&self, module: &Module, stage: &str) -> Result<()> {
        if self.keep_ir {
            let path = self.work_dir.join(format!("{stage}.ll"));
            fs::write(&path, module.to_text()).map_err(Error::io(&path))?;
        }
        module.verify(stage)
    }
}
