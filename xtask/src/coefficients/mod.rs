//! `cargo xtask coefficients`: derives the polynomials of `offload-math`.

mod polynomials;
mod remez;

use std::fs;

use anyhow::{Context, Result};

use crate::workspace::Workspace;
use polynomials::{POLYNOMIALS, Polynomial};
use remez::Point;

const PATH: &str = "crates/offload-math/src/single/coefficients.rs";

const HEADER: &str = "\
//! Polynomials with the least relative error, lowest power first.
//!
//! `cargo xtask coefficients` writes this file.

#![allow(clippy::approx_constant, reason = \"some coefficients are close to a constant\")]
";

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    fs::write(workspace.root().join(PATH), source()).with_context(|| format!("writing {PATH}"))
}

fn source() -> String {
    POLYNOMIALS.iter().map(constant).fold(HEADER.into(), |source, constant| source + &constant)
}

fn constant(polynomial: &Polynomial) -> String {
    let Polynomial { name, formula, function, leading, power, step, range, terms } = *polynomial;
    let (start, end) = range;
    let point = |stepped: f64| {
        let x = if step == 2 { stepped.sqrt() } else { stepped };
        let value = (function(x) - leading(x)) / x.powi(power);
        Point { x: stepped, value, weight: (x.powi(power) / function(x)).abs() }
    };
    let points: Vec<_> = remez::grid(start.powi(step), end.powi(step)).map(point).collect();
    let (coefficients, error) = remez::fit(&points, terms);
    let lines: String = coefficients.iter().map(|c| format!("    {c:e},\n")).collect();
    format!(
        "\n/// `{formula}` from {start:.3} to {end:.3}, within 2^{:.1}.\n\
         #[rustfmt::skip]\npub(super) const {name}: [f32; {terms}] = [\n{lines}];\n",
        error.log2()
    )
}
