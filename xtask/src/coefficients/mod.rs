//! `cargo xtask coefficients`: derives the polynomials of `offload-math`.

mod polynomials;
mod remez;
mod series;
mod table;

use std::fmt::LowerExp;
use std::fs;

use anyhow::{Context, Result};

use crate::workspace::Workspace;
use polynomials::{POLYNOMIALS, Single};
use remez::Point;
use series::{SERIES, Series};

const HEADER: &str = "\
//! Polynomials with the least relative error, lowest power first.
//!
//! `cargo xtask coefficients` writes this file.

#![allow(clippy::approx_constant, reason = \"some coefficients are close to a constant\")]
";

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    let (single, double) = (POLYNOMIALS.iter().map(single), SERIES.iter().map(double));
    for (width, constants) in
        [("single", String::from_iter(single)), ("double", String::from_iter(double))]
    {
        let path = format!("crates/offload-math/src/{width}/coefficients.rs");
        fs::write(workspace.root().join(&path), [HEADER, &constants].concat())
            .with_context(|| format!("writing {path}"))?;
    }
    Ok(())
}

fn double(series: &Series) -> String {
    constant(series.name, series.formula, series.range, series.fit())
}

fn single(polynomial: &Single) -> String {
    let Single { name, formula, function, given: leading, power, step, range, terms } = *polynomial;
    let (start, end) = range;
    let point = |stepped: f64| {
        let x = if step == 2 { stepped.sqrt() } else { stepped };
        let value = (function(x) - leading(x)) / x.powi(power);
        Point { x: stepped, value, weight: (x.powi(power) / function(x)).abs() }
    };
    let points: Vec<_> = remez::grid(start.powi(step), end.powi(step)).map(point).collect();
    constant(name, formula, range, remez::fit(&points, terms))
}

fn constant<T: LowerExp>(
    name: &str,
    formula: &str,
    (start, end): (f64, f64),
    (coefficients, error): (Vec<T>, f64),
) -> String {
    let (ty, terms) = (std::any::type_name::<T>(), coefficients.len());
    let lines: String = coefficients.iter().map(|c| format!("    {c:e},\n")).collect();
    format!(
        "\n/// `{formula}` from {start:.3} to {end:.3}, within 2^{:.1}.\n\
         #[rustfmt::skip]\npub(super) const {name}: [{ty}; {terms}] = [\n{lines}];\n",
        error.log2()
    )
}
