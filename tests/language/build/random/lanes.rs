//! Lane operations.

use super::Writer;
use super::values::Type;

impl Writer {
    /// Statements that every member of the lanes `g` runs.
    pub(super) fn among_lanes(&mut self, depth: u32) -> String {
        (0..self.rng.u32(1..3)).map(|_| self.lane_statement(depth) + "\n").collect()
    }

    fn lane_statement(&mut self, depth: u32) -> String {
        let (variable, value) = (self.variable(Type::Word), self.value(1));
        let result = match self.rng.u32(if depth == 0 { 0..7 } else { 0..11 }) {
            0 => format!("g.ballot({}) as u32", self.condition(0)),
            1 | 2 => {
                let (way, distance) = (self.pick(&["up", "down", "xor"]), self.index());
                format!("g.shuffle_{way}({value}, {distance} % 35).unwrap_or(5)")
            }
            3 => format!("g.{}({value})", self.pick(&["first", "last"])),
            4 => format!("g.{}({value}, u32::wrapping_add)", self.pick(&["scan", "reduce"])),
            5 => format!("g.match_any({value} % 4).rank() as u32"),
            6 => {
                return format!(
                    "shared[t].set({value}); g.sync();
                    {variable} ^= shared[t - lane::index() + g.first(lane::index())].get(); g.sync();"
                );
            }
            7 | 8 => {
                let (condition, yes, no) =
                    (self.condition(0), self.among_lanes(depth - 1), self.among_lanes(0));
                return format!(
                    "{{ let yes = {condition}; let g = g.partition(yes); if yes {{ {yes} }} else {{ {no} }} }}"
                );
            }
            _ => {
                let body = self.among_lanes(depth - 1);
                return format!(
                    "{{ let (mut g, count) = (g, {value} % 4);
                    for j in 0..4 {{ g = g.partition(j < count); if j >= count {{ break; }} {body} }} }}"
                );
            }
        };
        format!("{variable} ^= {result};")
    }
}
