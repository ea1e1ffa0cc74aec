//! The crate's own histories, on a model of its queues.

#[path = "../../../src/ordering/history.rs"]
pub(crate) mod history;
pub(crate) mod timeline;
