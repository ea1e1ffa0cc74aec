//! Random kernels with no races and no panics. Those with no lane operations have an `async` twin,
//! which awaits its barriers.

use std::ops::Range;

use fastrand::Rng;

/// Declared blocks: full, narrow, ragged and deep ones.
const BLOCKS: [(u32, u32, u32); 8] =
    [(64, 1, 1), (16, 4, 1), (8, 4, 2), (37, 1, 1), (5, 3, 2), (1, 40, 1), (32, 2, 1), (4, 8, 1)];

const VARIABLES: [&str; 4] = ["a", "b", "c", "d"];

pub(crate) fn source(seeds: Range<u64>) -> String {
    let (mut items, mut list) = (String::new(), String::new());
    for seed in seeds {
        let has_lanes = seed % 4 == 1;
        let mut writer =
            Writer { rng: Rng::with_seed(seed), loops: Vec::new(), labels: 0, has_lanes };
        let block = (seed % 7 != 0).then(|| BLOCKS[writer.rng.usize(..BLOCKS.len())]);
        let declared = block.map_or(String::new(), |block| format!("(block = {block:?})"));
        // Most are small, since building time grows faster than what a kernel can show.
        let (depth, statements) = match seed % 25 {
            0 | 1 => (3, 6),
            2..8 => (2, 3),
            _ => (1, 3),
        };
        let body = format!(
            "let Place {{ x, y, i, t, threads, u }} = place;
            let n = input.len();
            let (mut a, mut b, mut c, mut d) = (input[i], i as u32, u, 1u32);
            let (mut words, mut bytes) = ([a; 8], [3u8; 20]);
            let mut k = i;
            shared[t].set(a);
            SYNC;
            {}
            output[4 * i + 3].set(a ^ b.rotate_left(8) ^ c.rotate_left(16) ^ d.rotate_left(24)
                ^ words[k % 8] ^ u32::from(bytes[k % 20]));",
            writer.block(depth, true, statements)
        );
        let (code, twin_code) =
            (body.replace("SYNC", "block::sync()"), body.replace("SYNC", "barrier().await"));
        items += &format!(
            "#[kernel{declared}]
            pub fn kernel_{seed}(input: &[u32], output: &[Slot<u32>]) {{
                let (place, shared) = (Place::here(), block::shared::<Shared>());
                {code}
            }}\n"
        );
        let mut twin = "None".into();
        if !has_lanes {
            items += &format!(
                "#[cfg(not(offload_device))]
                async fn twin_{seed}(place: Place, input: &[u32], output: &[Slot<u32>], shared: &Shared) {{
                    {twin_code}
                }}\n"
            );
            twin = format!("Some(|p, i, o, s| Box::pin(twin_{seed}(p, i, o, s)))");
        }
        list += &format!("Case {{ kernel: kernel_{seed}, block: {block:?}, twin: {twin} }},\n");
    }
    format!(
        "{items}\n/// Every random kernel.\n#[cfg(not(offload_device))]\npub const CASES: &[Case] = &[\n{list}];\n"
    )
}

struct Writer {
    rng: Rng,
    /// The labels of the loops around, and whether each may hold barriers.
    loops: Vec<(u32, bool)>,
    labels: u32,
    has_lanes: bool,
}

impl Writer {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.rng.usize(..choices.len())].into()
    }

    /// Statements. Where the whole block is `together`, they may include barriers.
    fn block(&mut self, depth: u32, together: bool, most: u32) -> String {
        (0..self.rng.u32(most / 2..=most).max(1))
            .map(|_| self.statement(depth, together) + "\n")
            .collect()
    }

    fn statement(&mut self, depth: u32, together: bool) -> String {
        let variable = self.pick(&VARIABLES);
        if self.has_lanes && together && self.rng.u32(..3) == 0 {
            return format!("{{ let g = lane::all(); {} }}", self.among_lanes(2));
        }
        match self.rng.u32(if depth == 0 { 0..8 } else { 0..17 }) {
            0 | 1 => format!("{variable} = {};", self.value(2)),
            2 => format!("words[{} % 8] = {};", self.index(), self.value(1)),
            3 => format!("bytes[{} % 20] = {} as u8;", self.index(), self.value(1)),
            4 => format!("output[4 * i + {}].set({});", self.rng.u32(..3), self.value(1)),
            5 => format!("k = {};", self.index()),
            6 if together => {
                let (value, index) = (self.value(1), self.index());
                format!(
                    "shared[t].set({value}); SYNC; {variable} ^= shared[{index} % threads].get(); SYNC;"
                )
            }
            6 | 7 => format!("if {} {{ {} }}", self.condition(1), self.jump()),
            8..=10 => {
                let condition = self.condition(1);
                let [yes, no] = [3, 2].map(|most| self.block(depth - 1, false, most));
                format!("if {condition} {{ {yes} }} else {{ {no} }}")
            }
            11 => {
                let [yes, no] = [3, 2].map(|most| self.block(depth - 1, together, most));
                format!("if (u >> {}) & 1 == 0 {{ {yes} }} else {{ {no} }}", self.rng.u32(..3))
            }
            12 => {
                let value = self.value(1);
                let [p, q, r] = [(); 3].map(|()| self.block(depth - 1, false, 1));
                format!(
                    "match {value} % 6 {{ 0 | 4 => {{ {p} }} 1 => {{ {q} }} 5 => {{}} _ => {{ {r} }} }}"
                )
            }
            13 | 14 => self.repeat("u % 3 + 1".into(), depth, together),
            _ => {
                let count = format!("{} % 5", self.value(1));
                self.repeat(count, depth, false)
            }
        }
    }

    /// Statements that every member of the lanes `g` runs.
    fn among_lanes(&mut self, depth: u32) -> String {
        (0..self.rng.u32(1..3)).map(|_| self.lane_statement(depth) + "\n").collect()
    }

    fn lane_statement(&mut self, depth: u32) -> String {
        let (variable, value) = (self.pick(&VARIABLES), self.value(1));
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

    fn repeat(&mut self, count: String, depth: u32, together: bool) -> String {
        self.labels += 1;
        let (label, variable) = (self.labels, self.pick(&VARIABLES));
        self.loops.push((label, together));
        let body = self.block(depth - 1, together, 4);
        self.loops.pop();
        format!(
            "'l{label}: for j in 0..{count} {{ {variable} = {variable}.wrapping_add(j); {body} }}"
        )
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

    fn condition(&mut self, depth: u32) -> String {
        let compare = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
        match self.rng.u32(if depth == 0 { 0..5 } else { 0..7 }) {
            0 => format!("{} & {} == 0", self.value(1), 1 << self.rng.u32(..5)),
            1 => format!("({}) {compare} {}", self.index(), self.index()),
            2 => format!("({}) {compare} {}", self.index(), self.rng.u32(..70)),
            3 => format!("({} as i8) {compare} {}", self.index(), self.rng.i8(..)),
            4 => format!("({}) {compare} {}", self.value(1), self.value(0)),
            _ => format!(
                "({} {} {})",
                self.condition(0),
                self.pick(&["&&", "||"]),
                self.condition(0)
            ),
        }
    }

    /// A small `usize`, most often one that is linear across lanes, or nearly.
    fn index(&mut self) -> String {
        let from = self.pick(&["i", "i", "x", "y", "t", "k", "(u as usize)", "(a as usize % 97)"]);
        let number = self.rng.usize(1..70);
        match self.rng.u32(..16) {
            0 => format!("({from} + {number})"),
            1 => format!("({from} % 4096 * {})", self.rng.u32(2..6)),
            2 => format!("({from} % (u as usize + {number}))"),
            3 => format!("({from} / (u as usize + {number}))"),
            4 => format!("{from}.min({number})"),
            5 => format!("{from}.saturating_sub({number})"),
            6 => format!("(n - 1 - {from} % n)"),
            7 => format!(
                "({from} & {})",
                self.pick(&["63", "31", "0xfc0", "0x55", "(u as usize + 62)"])
            ),
            8 => format!("({from} >> {})", self.rng.u32(..7)),
            9 => format!("usize::from(({from} as u8).wrapping_add(200))"),
            10 => format!("((({from} as i8).wrapping_sub({number}) as isize + 128) as usize)"),
            11 => format!("(if {from} > {number} {{ {from} - 1 }} else {{ 0 }})"),
            13 => format!("({from} ^ {})", self.pick(&["1", "21", "64", "(u as usize * 13)"])),
            12 => "(y * (u as usize + 3) + x)".into(),
            _ => from,
        }
    }

    fn value(&mut self, depth: u32) -> String {
        if depth == 0 {
            return match self.rng.u32(..9) {
                0 => format!("{}u32", self.rng.u32(..100)),
                1 => format!("({} as u32)", self.index()),
                2 => format!("input[{} % n]", self.index()),
                3 => format!("input.get({}).copied().unwrap_or(9)", self.index()),
                4 => format!("words[{} % 8]", self.index()),
                5 => format!("u32::from(bytes[{} % 20])", self.index()),
                _ => self.pick(&VARIABLES),
            };
        }
        let (p, q) = (self.value(depth - 1), self.value(depth - 1));
        match self.rng.u32(..11) {
            0 => format!("{p}.wrapping_add({q})"),
            1 => format!("{p}.wrapping_mul({q} | 1)"),
            2 => format!("({p} ^ {q})"),
            3 => format!("{p}.checked_div({q} % 9).unwrap_or(1)"),
            4 => format!("(({p} as i32).checked_rem({q} as i32).unwrap_or(2) as u32)"),
            5 => format!("(((u64::from({p}) << (u % 20)) / (u64::from({q}) + 1)) as u32)"),
            6 => format!("(({p} as f32 * 0.75 - ({q} as f32).sqrt()) as u32)"),
            7 => format!("{p}.rotate_left({q})"),
            8 => format!("(if {} {{ {p} }} else {{ {q} }})", self.condition(0)),
            _ => p,
        }
    }
}
