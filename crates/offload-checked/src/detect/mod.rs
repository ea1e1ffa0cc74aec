//! Judging each access. The [`monitor`] finds the [`memory`] that it is in, and compares it with the
//! earlier accesses in the `shadow`. Two of those race unless they are in happens-before [`order`].

pub(crate) mod bug;
pub(crate) mod journal;
mod knowledge;
pub(crate) mod memory;
pub(crate) mod monitor;
pub(crate) mod order;
mod race;
mod shadow;
