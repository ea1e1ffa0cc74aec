//! The speed-ups as bars, on a logarithmic axis that starts from a tie.

use super::report::{Row, figure};

// There is no background, so these have enough contrast with both white and near black.
const INK: &str = "#787878";
const FASTER: &str = "#2f81d6";
const SLOWER: &str = "#d9690f";

const WIDTH: f64 = 720.0;
const ROW_HEIGHT: f64 = 22.0;
const TOP: f64 = 40.0;
const NAMES_END: f64 = 120.0;
const AXIS_START: f64 = 135.0;
const AXIS_END: f64 = 660.0;
const TITLE: &str = "Speed-up over the faster OpenCL runtime (logarithmic)";

pub(super) fn svg(rows: &[Row]) -> String {
    let doublings = || rows.iter().map(|row| row.speed_up().log2());
    let least = doublings().fold(0.0, f64::min).floor();
    let most = doublings().fold(1.0, f64::max).ceil();
    let x_of = |log: f64| AXIS_START + (AXIS_END - AXIS_START) * (log - least) / (most - least);
    let bottom = TOP + ROW_HEIGHT * rows.len() as f64;
    let height = bottom + 28.0;

    let mut lines = vec![
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{height}' \
             viewBox='0 0 {WIDTH} {height}' role='img' font-family='sans-serif' font-size='14' \
             fill='{INK}'>"
        ),
        format!("<title>{TITLE}</title>"),
        format!("<text x='{AXIS_START}' y='22' font-weight='bold'>{TITLE}</text>"),
    ];
    for tick in least as i32..=most as i32 {
        let (x, opacity) = (x_of(tick.into()), if tick == 0 { 1.0 } else { 0.25 });
        let path = format!("M{x:.1} {TOP}V{bottom}");
        lines.push(format!("<path d='{path}' stroke='{INK}' opacity='{opacity}'/>"));
        lines.push(text(x, bottom + 18.0, "middle", &format!("{}×", 2f64.powi(tick))));
    }
    for (index, (row, log)) in rows.iter().zip(doublings()).enumerate() {
        let (left, right) = (x_of(log.min(0.0)), x_of(log.max(0.0)));
        let (y, width) = (TOP + ROW_HEIGHT * index as f64 + 4.0, right - left);
        let fill = if log < 0.0 { SLOWER } else { FASTER };
        lines.extend([
            text(NAMES_END, y + 12.0, "end", &row.workload),
            format!("<rect x='{left:.1}' y='{y}' width='{width:.1}' height='14' fill='{fill}'/>"),
            text(right + 6.0, y + 12.0, "start", &format!("{}×", figure(row.speed_up()))),
        ]);
    }
    lines.join("\n") + "\n</svg>\n"
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    format!("<text x='{x:.1}' y='{y}' text-anchor='{anchor}'>{words}</text>")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bars_grow_both_ways_from_a_tie() {
        let row = |peer| Row { workload: "scan".to_owned(), ours: 2.0, peers: vec![peer] };
        let svg = svg(&[row(8.0), row(1.0)]);
        // Three doublings share the axis, and the tie is after the first.
        assert!(
            svg.contains(&format!("x='310.0' y='44' width='350.0' height='14' fill='{FASTER}"))
        );
        assert!(
            svg.contains(&format!("x='135.0' y='66' width='175.0' height='14' fill='{SLOWER}"))
        );
    }
}
