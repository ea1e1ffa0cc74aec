//! Statements, and the control flow around them.

use std::mem;

use super::Writer;
use super::values::Type;

impl Writer {
    /// Statements. Where the whole block is `together`, they may include barriers.
    pub(super) fn block(&mut self, depth: u32, together: bool, most: u32) -> String {
        (0..self.rng.u32(most / 2..=most).max(1))
            .map(|_| self.statement(depth, together) + "\n")
            .collect()
    }

    fn statement(&mut self, depth: u32, together: bool) -> String {
        if self.has_lanes && together && self.rng.u32(..3) == 0 {
            return format!("{{ let g = lane::all(); {} }}", self.among_lanes(2));
        }
        match self.rng.u32(if depth == 0 { 0..12 } else { 0..26 }) {
            0..=2 => self.assignment(),
            3 | 4 => self.on_private_data(),
            5..=7 => self.on_cells(),
            8 => self.atomic(),
            9 => format!("k = {};", self.index()),
            10 if together => self.exchange_in_block(),
            10 | 11 => format!("if {} {{ {} }}", self.condition(1), self.jump()),
            12..=15 => self.branch_with_references(depth),
            16 | 17 => {
                let condition = self.condition(1);
                let [yes, no] = [3, 2].map(|most| self.block(depth - 1, false, most));
                format!("if {condition} {{ {yes} }} else {{ {no} }}")
            }
            18 => {
                let [yes, no] = [3, 2].map(|most| self.block(depth - 1, together, most));
                format!("if (u >> {}) & 1 == 0 {{ {yes} }} else {{ {no} }}", self.rng.u32(..3))
            }
            19 => {
                let value = self.value(1);
                let [p, q, r] = [(); 3].map(|()| self.block(depth - 1, false, 1));
                format!(
                    "match {value} % 6 {{ 0 | 4 => {{ {p} }} 1 => {{ {q} }} 5 => {{}} _ => {{ {r} }} }}"
                )
            }
            20 => self.match_token(depth),
            21 => self.closure(depth),
            22 | 23 => self.repeat("u % 3 + 1".into(), depth, together),
            _ => {
                let count = format!("{} % 5", self.value(1));
                self.repeat(count, depth, false)
            }
        }
    }

    fn repeat(&mut self, count: String, depth: u32, together: bool) -> String {
        let (label, variable) = (self.new_name(), self.variable(Type::Word));
        self.loops.push((label, together));
        let body = self.block(depth - 1, together, 4);
        self.loops.pop();
        format!(
            "'l{label}: for j in 0..{count} {{ {variable} = {variable}.wrapping_add(j); {body} }}"
        )
    }

    /// Statements in a closure, which borrows what they use and which a `return` ends.
    fn closure(&mut self, depth: u32) -> String {
        let (count, variable) = (self.value(0), self.variable(Type::Word));
        let loops = mem::take(&mut self.loops);
        let body = self.block(depth - 1, false, 3);
        self.loops = loops;
        format!("(0..{count} % 3).for_each(|j| {{ {variable} ^= j; {body} }});")
    }

    /// A way out that skips no barrier, unless by returning.
    fn jump(&mut self) -> String {
        let free: Vec<_> =
            self.loops.iter().filter(|(_, together)| !together).map(|&(label, _)| label).collect();
        match self.rng.choice(free) {
            Some(label) => format!("{} 'l{label};", self.pick(&["break", "continue"])),
            None => "if a % 4 == 0 { output[4 * i + 3].set(b ^ c); return; }".into(),
        }
    }
}
