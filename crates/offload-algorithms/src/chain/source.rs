//! A chain as its kernel is launched with it.

use super::steps::Steps;
use crate::operands::ReadOnly;

/// The steps, the buffers that they read, and the number of positions.
pub(crate) struct Source<'a, S: Steps> {
    pub(crate) steps: S,
    pub(crate) views: <S::Buffers as ReadOnly>::Views<'a>,
    pub(crate) len: usize,
}
