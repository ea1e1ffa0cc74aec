//! What every stage of one compilation is given.

use std::fs;
use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::llvm::Module;
use crate::toolchain::Toolchain;

#[derive(Debug)]
pub(crate) struct Settings {
    pub(crate) toolchain: Toolchain,
    pub(crate) work_dir: PathBuf,
    pub(crate) keep_ir: bool,
    pub(crate) source_root: Option<PathBuf>,
}

impl Settings {
    /// Ends a stage: verifies its IR, and writes it out if that was asked for.
    pub(crate) fn checkpoint(&self, module: &Module, stage: &str) -> Result<()> {
        if self.keep_ir {
            let path = self.work_dir.join(format!("{stage}.ll"));
            fs::write(&path, module.to_text()).map_err(Error::io(&path))?;
        }
        module.verify(stage)
    }
}
