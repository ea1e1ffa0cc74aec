//! What every layer uses: threads, the guard against calls from the wrong place, and tracing.

pub(crate) mod background;
pub(crate) mod brake;
pub(crate) mod chores;
pub(crate) mod guard;
pub(crate) mod primitive;
pub(crate) mod trace;
