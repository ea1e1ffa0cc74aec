//! How the polynomials of either width are listed.

/// `function(x)` is approximated by some leading terms and `x^power * P(x^step)`.
pub(super) struct Polynomial<Given> {
    pub(super) name: &'static str,
    pub(super) formula: &'static str,
    pub(super) function: fn(f64) -> f64,
    /// What the way of fitting it needs besides.
    pub(super) given: Given,
    pub(super) power: i32,
    pub(super) step: i32,
    pub(super) range: (f64, f64),
    pub(super) terms: usize,
}

macro_rules! table {
    ($($name:ident[$terms:literal] $formula:literal:
        $function:expr, $given:expr, ($power:literal, $step:literal), $range:expr;)*) => {
        &[$(Polynomial {
            name: stringify!($name),
            formula: $formula,
            function: $function,
            given: $given,
            power: $power,
            step: $step,
            range: $range,
            terms: $terms,
        }),*]
    };
}
pub(super) use table;
