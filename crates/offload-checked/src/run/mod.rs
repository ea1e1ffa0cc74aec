//! Running one [`block`], whose threads are the state machines in the checked [`code`].

pub(crate) mod block;
pub(crate) mod code;
mod lanes;
mod livelock;
mod paused;
