//! The polynomial with the least weighted error, by Remez's exchange on a grid.

const GRID: usize = 4000;

/// A point of the grid: the polynomial should be `value` at `x`, and its error counts by `weight`.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub(super) x: f64,
    pub(super) value: f64,
    pub(super) weight: f64,
}

impl Point {
    fn error(&self, coefficients: &[f64]) -> f64 {
        let polynomial = coefficients.iter().rev().fold(0.0, |sum, c| sum * self.x + c);
        (self.value - polynomial) * self.weight
    }
}

/// Points that crowd towards the ends of a range, as the error's extremes do.
pub(super) fn grid(start: f64, end: f64) -> impl Iterator<Item = f64> {
    (0..GRID).map(move |index| {
        let angle = std::f64::consts::PI * (index as f64 + 0.5) / GRID as f64;
        start + (end - start) * (1.0 - angle.cos()) / 2.0
    })
}

/// Gives `count` coefficients, lowest first, and their largest error. After one is rounded to `f32`
/// the higher ones are fitted again, and so make up for most of the rounding.
pub(super) fn fit(points: &[Point], count: usize) -> (Vec<f32>, f64) {
    let mut rest = points.to_vec();
    let mut rounded = Vec::new();
    for left in (1..=count).rev() {
        let lowest = minimax(&rest, left)[0] as f32;
        rounded.push(lowest);
        for point in &mut rest {
            point.value = (point.value - f64::from(lowest)) / point.x;
            point.weight *= point.x.abs();
        }
    }
    (rounded, worst(&rest, &[]).1.abs())
}

pub(super) fn minimax(points: &[Point], count: usize) -> Vec<f64> {
    let mut reference: Vec<_> =
        (0..=count).map(|index| (3 * index + 1) * points.len() / (3 * count + 4)).collect();
    let sign = |index: usize| if index.is_multiple_of(2) { 1.0 } else { -1.0 };
    loop {
        // The error is `level` at the first point of the reference, and alternates from there.
        let rows = reference.iter().enumerate().map(|(index, &at)| {
            let Point { x, value, weight } = points[at];
            let powers = (0..count).map(|power| x.powi(power as i32));
            powers.chain([sign(index) / weight, value]).collect()
        });
        let mut coefficients = solve(rows.collect());
        let level = coefficients.pop().expect("the level is the last unknown");
        let (at, error) = worst(points, &coefficients);
        if error.abs() <= 1.0001 * level.abs() || reference.contains(&at) {
            return coefficients;
        }
        let agrees = |index: usize| (sign(index) * level > 0.0) == (error > 0.0);
        match reference.partition_point(|&other| other < at) {
            0 if !agrees(0) => {
                reference.pop();
                reference.insert(0, at);
            }
            next if next > count && !agrees(count) => {
                reference.remove(0);
                reference.push(at);
            }
            next if next <= count && agrees(next) => reference[next] = at,
            next => reference[next - 1] = at,
        }
    }
}

pub(super) fn worst(points: &[Point], coefficients: &[f64]) -> (usize, f64) {
    let errors = points.iter().map(|point| point.error(coefficients)).enumerate();
    errors.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).expect("the grid has points")
}

/// Solves linear equations, each of which ends with its right-hand side.
fn solve(mut rows: Vec<Vec<f64>>) -> Vec<f64> {
    let count = rows.len();
    for column in 0..count {
        rows[column..].sort_by(|a, b| b[column].abs().total_cmp(&a[column].abs()));
        let pivot = rows[column].clone();
        for (_, row) in rows.iter_mut().enumerate().filter(|(index, _)| *index != column) {
            let factor = row[column] / pivot[column];
            row.iter_mut().zip(&pivot).for_each(|(entry, above)| *entry -= factor * above);
        }
    }
    rows.iter().enumerate().map(|(index, row)| row[count] / row[index]).collect()
}
