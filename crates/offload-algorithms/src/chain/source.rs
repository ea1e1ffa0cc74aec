//! A chain as its kernel is launched with it.

use super::steps::Steps;
use crate::operands::ReadOnly;
use crate::tiling::GRAIN;

/// The steps, the buffers that they read, and the number of positions.
pub(crate) struct Source<'a, S: Steps> {
    pub(crate) steps: S,
    pub(crate) views: <S::Buffers as ReadOnly>::Views<'a>,
    pub(crate) len: usize,
}

impl<S: Steps> Source<'_, S> {
    /// The items of a block on the host. Light steps need the `usual` number to be worth a core, and others may need few.
    pub(crate) fn host_tile(&self, usual: usize) -> usize {
        const BLOCKS: usize = 64;
        if S::IS_LIGHT { usual } else { usual.min(self.len / BLOCKS).max(GRAIN) }
    }
}
