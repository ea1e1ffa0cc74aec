//! Uses Offload as its users do: from packages outside the checkout, by Git URL. `cargo xtask install-checks` runs these.
//!
//! The tests share one target directory, so they take turns and only the first builds Offload.

mod anywhere;
mod assembly;
mod cache;
mod dependencies;
mod diagnostics;
mod flags;
mod forgeries;
mod inputs;
mod installation;
mod instances;
mod quickstart;
mod rebuilds;
mod sandbox;
mod sources;
mod tools;
