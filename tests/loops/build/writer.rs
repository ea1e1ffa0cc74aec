//! Writes nests of loops that index slices, in the forms from which the compiler takes checks.
//!
//! All arithmetic wraps, so only an index can panic. Each body is an ordinary function of its thread.

use std::ops::Range;

use fastrand::Rng;

const TYPES: [&str; 9] = ["i32", "i32", "u32", "u32", "usize", "usize", "i64", "u8", "i16"];
const BLOCKS: [&str; 4] = ["", "(block = 64)", "(block = 64)", "(block = (8, 8))"];

/// Forms that are seldom drawn, with their kernels' options.
const RARE: [(&str, &str); 5] = [
    // An element whose index may step evenly in one row of threads and not in the next.
    (
        "(block = (8, 8))",
        "let at = if words[seen(&words, i)] & 1 == 0 { t % 8 } else { 0 };
        let four = fours[seen(&fours, at)];
        sum = four.into_iter().fold(sum, mix);",
    ),
    // One thread of each row stores, at a place that the whole row knows.
    (
        "(block = (8, 8))",
        "if t % 8 == p[0] as usize % 8 { out[ROW * (64 * block + t / 8 * 8) + 1].set(t as u32); }",
    ),
    // A sum of integers along each thread's own row.
    (
        "",
        "let n = 9 * p[0].max(1) as usize;
        for k in 0..n { sum = sum.wrapping_add(bytes[seen(&bytes, t % 40 * n + k)].into()); }",
    ),
    // An index whose edge has a branch of its own.
    (
        "(block = (8, 8))",
        "let at = if t % 8 == 0 { words[seen(&words, t / 8)] as usize % 4 } else { t % 8 + p[1].max(0) as usize };
        sum = words[seen(&words, at)];",
    ),
    // Two addresses that are neighbours only in the threads that read both.
    (
        "(block = 64)",
        "for k in 0..p[0].max(0) as usize {
            let row = &words[seen(&words, k * p[5] as usize + 64) - 64..][..65];
            if t % 2 == 0 { sum = mix(sum, row[t % 64 + 1]); }
            sum = mix(sum, row[t % 64]);
        }",
    ),
];

pub(crate) fn source(seeds: Range<u64>) -> String {
    let (mut items, mut list) = (String::new(), String::new());
    let rare =
        RARE.into_iter().zip(1u64 << 60..).map(|((block, body), seed)| (seed, block, body.into()));
    for (seed, block, body) in seeds.map(draw).chain(rare) {
        items += &format!(
            "fn body_{seed}(block: usize, t: usize, p: [i64; 6], Memory {{ words, bytes, fours, out }}: Memory<'_>) {{
                let (i, mut sum, mut local) = (64 * block + t, 1u32, [7u32; 6]);
                {body}
                out[ROW * i].set(local.iter().fold(sum, |all, &one| mix(all, one)));
            }}
            #[kernel{block}]
            pub fn kernel_{seed}(p: [i64; 6], words: &[u32], bytes: &[u8], fours: &[[u32; 4]], out: &[Slot<u32>]) {{
                body_{seed}(block::index().x, thread::rank(), p, Memory {{ words, bytes, fours, out }});
            }}\n"
        );
        list += &format!("Case {{ seed: {seed}, kernel: kernel_{seed}, body: body_{seed} }},\n");
    }
    format!(
        "{items}\n/// Every random kernel.\n#[cfg(not(offload_device))]\npub const CASES: &[Case] = &[\n{list}];\n"
    )
}

/// The seed, a kernel's options, and its body.
fn draw(seed: u64) -> (u64, &'static str, String) {
    let mut rng = Rng::with_seed(seed);
    let (ty, block) = (TYPES[rng.usize(..TYPES.len())], BLOCKS[rng.usize(..BLOCKS.len())]);
    let mut writer = Writer { rng, ty, counters: Vec::new(), is_uniform: true };
    let nest = writer.nest();
    (seed, block, if seed.is_multiple_of(3) { nest + &writer.statement() } else { nest })
}

struct Writer {
    rng: Rng,
    /// The type of the counters and of their arithmetic.
    ty: &'static str,
    /// The counters in scope, each less what its loop added to both bounds.
    counters: Vec<String>,
    /// Whether all threads of a block come here together.
    is_uniform: bool,
}

impl Writer {
    fn constant(&mut self, range: Range<i32>) -> String {
        format!("({}i32 as {})", self.rng.i32(range), self.ty)
    }

    /// A small number that is the same throughout a block.
    fn uniform(&mut self) -> String {
        match self.rng.u32(..8) {
            0 | 1 => self.constant(0..10),
            2 => format!("(block as {})", self.ty),
            _ => format!("(p[{}] as {})", self.rng.usize(..4), self.ty),
        }
    }

    fn own(&mut self) -> String {
        let forms = ["t", "t", "i", "t % 16", "t / 16", "t % 8", "t / 4"];
        format!("(({}) as {})", forms[self.rng.usize(..forms.len())], self.ty)
    }

    fn fixed(&mut self) -> String {
        if self.rng.u32(..3) == 0 { self.own() } else { self.uniform() }
    }

    fn nest(&mut self) -> String {
        let (name, was_uniform) = (format!("k{}", self.counters.len()), self.is_uniform);
        let (mut start, mut end) = (self.constant(0..2), self.uniform());
        match self.rng.u32(..8) {
            0 => (start, self.is_uniform) = (format!("({} % 5)", self.own()), false),
            1 => (end, self.is_uniform) = (format!("({} % 13)", self.own()), false),
            2 => end = self.counters.last().cloned().unwrap_or(end),
            3 => start = self.counters.last().cloned().unwrap_or_else(|| self.uniform()),
            _ => {}
        }
        // `p[4]` may be near the end of the type.
        let base = if self.rng.u32(..4) == 0 {
            format!("(p[4] as {})", self.ty)
        } else {
            self.constant(0..1)
        };
        let [start, end] = [start, end].map(|bound| format!("{bound}.wrapping_add({base})"));
        let step = if self.rng.u32(..3) == 0 {
            format!("(p[5] as {})", self.ty)
        } else {
            self.constant(1..4)
        };
        self.counters.push(format!("{name}.wrapping_sub({base})"));
        let hint =
            ["unroll::by::<3>();", "unroll::fully();"].get(self.rng.usize(..12)).unwrap_or(&"");
        let barrier = if self.is_uniform && self.rng.u32(..5) == 0 { "block::sync();" } else { "" };
        let leaves = barrier.is_empty() && self.rng.u32(..6) == 0;
        self.is_uniform &= !leaves;
        let mut body = format!("burn(); {hint} {barrier}");
        for _ in 0..self.rng.u32(1..4) {
            body += &self.statement();
        }
        if leaves {
            body += "if sum % 16 == 0 { break; }";
        }
        self.counters.pop();
        self.is_uniform = was_uniform;
        let rising = |test| {
            format!(
                "let mut {name} = {start}; while {name} {test} {end} {{ {body} {name} = {name}.wrapping_add({step}); }}"
            )
        };
        let code = match self.rng.u32(..11) {
            0 | 1 => format!("for {name} in {start}..={end} {{ {body} }}"),
            2 => format!(
                "for {name} in ({start}..{end}).step_by(({step} as usize).max(1)) {{ {body} }}"
            ),
            3 => format!("for {name} in ({start}..{end}).rev() {{ {body} }}"),
            4 => rising("<"),
            5 => rising(["<=", "!="][self.rng.usize(..2)]),
            6 => format!(
                "let mut {name} = {end}; while {name} > {start} {{ {body} {name} = {name}.wrapping_sub({step}); }}"
            ),
            _ => format!("for {name} in {start}..{end} {{ {body} }}"),
        };
        format!("{{ {code} }}")
    }

    fn number(&mut self, depth: u32) -> String {
        let counter = self.rng.choice(&self.counters).cloned();
        let Some(depth) = depth.checked_sub(1) else {
            return counter.unwrap_or_else(|| self.own());
        };
        let (inner, fixed, small) = (self.number(depth), self.fixed(), self.rng.u32(1..4));
        match self.rng.u32(..33) {
            0..4 => format!("{inner}.wrapping_add({fixed})"),
            4..7 => format!("{inner}.wrapping_mul({})", self.uniform()),
            7..11 => {
                format!("{inner}.wrapping_add({}.wrapping_mul({}))", self.own(), self.uniform())
            }
            11..13 => format!("{inner}.wrapping_add({})", self.number(depth)),
            13 => format!("{inner}.wrapping_sub({})", self.uniform()),
            14 => format!("{}.wrapping_sub({inner})", self.constant(20..100)),
            15 => format!("{inner}.min({fixed})"),
            16 => format!("{inner}.wrapping_sub({small}).max({})", self.constant(0..2)),
            17 => format!("{inner}.saturating_sub({small})"),
            18 => format!("({inner} / {small})"),
            19 => format!("({inner} >> {small})"),
            20 => format!("({inner} % {})", self.rng.u32(2..40)),
            21 => format!("({inner} & {})", [7, 12, 31][self.rng.usize(..3)]),
            22 => format!("({inner} as {} as {})", TYPES[self.rng.usize(..TYPES.len())], self.ty),
            23 | 24 => format!("(if sum & 4 == 0 {{ {inner} }} else {{ {} }})", self.uniform()),
            25 => format!("{inner}.wrapping_div({} | 1)", self.uniform()),
            26 => format!("{inner}.wrapping_rem({} | 1)", self.uniform()),
            27 => format!(
                "(if {} > {} {{ {inner}.wrapping_sub(1) }} else {{ {inner} }})",
                self.own(),
                self.uniform()
            ),
            28 => format!("{inner}.wrapping_add(({} < {fixed}) as {})", self.own(), self.ty),
            29 => format!("(({inner} as i32).wrapping_sub(5).wrapping_abs() as {})", self.ty),
            30 => format!("({inner} | {}.wrapping_shl({}))", self.uniform(), self.rng.u32(2..7)),
            31 => format!(
                "{inner}.wrapping_add((words[seen(&words, i / (p[5] as usize * 16).max(1))] % 8) as {})",
                self.ty
            ),
            _ => format!("{inner}.wrapping_shl({small})"),
        }
    }

    fn statement(&mut self) -> String {
        let depth = self.rng.u32(..4);
        let (index, n, ty) = (self.number(depth), self.rng.usize(2..6), self.ty);
        let read =
            |slice: &str, index: &str| format!("{slice}[seen(&{slice}, ({index}) as usize)]");
        match self.rng.u32(..17) {
            0..4 if self.counters.len() < 3 => self.nest(),
            4 => format!("sum = mix(sum, {}.into());", read("bytes", &index)),
            5 => format!(
                "let four = {}; sum = mix(sum, four[0] ^ four[2]); if sum & 2 == 0 {{ sum ^= four[3]; }}",
                read("fours", &index)
            ),
            6 => format!(
                "sum = mix(sum, {});",
                read("words", &format!("{} % 64", read("words", &index)))
            ),
            7 | 8 => {
                let (low, high) = (self.constant(0..3), self.uniform());
                let tests = [
                    format!("x >= {low} && x < {high}"),
                    format!("x < {high}"),
                    format!("x > {high}"),
                    "sum & 1 == 0".into(),
                ];
                let (test, place) =
                    (&tests[self.rng.usize(..4)], format!("x.wrapping_add({})", self.fixed()));
                format!(
                    "let x = {index}.wrapping_sub(2); if {test} {{ sum = mix(sum, {}); }}",
                    read("words", &place)
                )
            }
            9 | 10 => {
                let (slice, stride) =
                    (["words", "words", "bytes"][self.rng.usize(..3)], self.rng.usize(n..9));
                let start = if self.rng.bool() {
                    format!("{stride} * t + {} as usize % 2", self.uniform())
                } else {
                    format!("{index} as usize")
                };
                let each = |at| {
                    format!(
                        "sum = mix(sum, {}.into());",
                        read(slice, &format!("start.wrapping_add({at})"))
                    )
                };
                format!("let start = {start};")
                    + &String::from_iter((0..n).map(|at| each(at * 3 % (n + 1))))
            }
            11 => {
                let each = |at| format!("out[ROW * i + {at}].set(sum.rotate_left({at}));");
                String::from_iter((1..=if self.rng.bool() { n } else { 7 }).map(each))
            }
            12 => format!(
                "let x = {index}; if x > 0 && x < 8 {{ out[ROW * i + x as usize].set(sum); }}"
            ),
            13 => format!(
                "for j in 0..6 {{ local[j] = mix(local[j], {}); }}",
                read("words", &format!("{index}.wrapping_add(j as {ty})"))
            ),
            _ => format!("sum = mix(sum, {});", read("words", &index)),
        }
    }
}
