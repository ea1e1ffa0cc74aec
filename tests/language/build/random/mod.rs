//! Writes random kernels with no races, in terms of what `src/random/` defines.
//!
//! Those with no lane operations have an `async` twin, which awaits its barriers. Only those that
//! may overflow can panic, and only where overflow is checked.

mod control;
mod data;
mod lanes;
mod memory;
mod values;

use std::ops::Range;

use fastrand::Rng;

use memory::{Placement, Reference};

/// Declared blocks: full, narrow, ragged and deep ones.
const BLOCKS: [(u32, u32, u32); 8] =
    [(64, 1, 1), (16, 4, 1), (8, 4, 2), (37, 1, 1), (5, 3, 2), (1, 40, 1), (32, 2, 1), (4, 8, 1)];

/// What a kernel has only if its statements name it: the name, its set-up, and its part of the
/// thread's digest.
const OPTIONAL: [(&str, &str, &str); 13] = [
    ("words", "let mut words = [a; 8];", "words[k % 8]"),
    ("bytes", "let mut bytes = [3u8; 20];", "u32::from(bytes[k % 20])"),
    ("private", "let private = [a, b, c, d, 4, 5].map(Slot::new);", "private[k % 6].get()"),
    ("byte_value", "let mut byte_value = a as u8;", "byte_value.word()"),
    ("long_value", "let mut long_value = u64::from_word(a);", "long_value.word()"),
    ("real_value", "let mut real_value = f32::from_word(a);", "real_value.word()"),
    ("double_value", "let mut double_value = f64::from(b);", "double_value.word()"),
    ("pair_value", "let mut pair_value = Pair::from_word(a);", "pair_value.word()"),
    ("couples", "let mut couples = [Pair::from_word(b); 3];", "couples[k % 3].word()"),
    ("token_value", "let mut token_value = Token::from_word(a);", "token_value.word()"),
    ("tokens", "let mut tokens = [Token::Empty; 3];", "tokens[k % 3].word()"),
    (
        "owned",
        "let (owned, mut s) = (&block_memory[1..3], t); owned[0][t].set(b); owned[1][t].set(a);",
        "owned[k % 2][s].get()",
    ),
    ("tallies", "let tallies = &block_memory[3]; tallies[t].set(0);", "0"),
];

const PARAMETERS: &str = "input: &[u32], order: &[u32], output: &[Slot<u32>], \
    cells: &[Slot<u32>], smalls: &[Slot<u8>], longs: &[Slot<u64>], reals: &[Slot<f32>], \
    pairs: &[Slot<Pair>], totals: &[Slot<u32>]";

const BUFFERS: &str = "input, order, output, cells, smalls, longs, reals, pairs, totals";

pub(crate) fn source(seeds: Range<u64>) -> String {
    let (mut items, mut list) = (String::new(), String::new());
    for seed in seeds {
        let mut writer = Writer::new(seed);
        let block = (seed % 7 != 0).then(|| BLOCKS[writer.rng.usize(..BLOCKS.len())]);
        let declared = block.map_or(String::new(), |block| format!("(block = {block:?})"));
        // Most are small, since building time grows faster than what a kernel can show.
        let body = match seed % 25 {
            0 | 1 => writer.body(3, 5),
            2..8 => writer.body(2, 3),
            _ => writer.body(1, 4),
        };
        let (code, twin_code) =
            (body.replace("SYNC", "block::sync()"), body.replace("SYNC", "barrier().await"));
        items += &format!(
            "#[kernel{declared}]
            pub fn kernel_{seed}({PARAMETERS}) {{
                let (place, block_memory) = (Place::here(), block::shared::<Shared>());
                {code}
            }}\n"
        );
        let mut twin = "None".into();
        if !writer.has_lanes {
            items += &format!(
                "#[cfg(not(offload_device))]
                async fn twin_{seed}(place: Place, memory: Memory<'_>, block_memory: &Shared) {{
                    let Memory {{ {BUFFERS} }} = memory;
                    {twin_code}
                }}\n"
            );
            twin = format!("Some(|p, m, s| Box::pin(twin_{seed}(p, m, s)))");
        }
        list += &format!(
            "Case {{ seed: {seed}, kernel: kernel_{seed}, block: {block:?}, twin: {twin} }},\n"
        );
    }
    format!(
        "{items}\n/// Every random kernel.\n#[cfg(not(offload_device))]\npub const CASES: &[Case] = &[\n{list}];\n"
    )
}

/// Writes one kernel's body.
struct Writer {
    rng: Rng,
    has_lanes: bool,
    may_overflow: bool,
    /// Which elements a thread owns, in each of [`memory::BUFFERS`].
    placements: [Placement; memory::BUFFERS.len()],
    /// The labels of the loops around, and whether each may hold barriers.
    loops: Vec<(u32, bool)>,
    /// The references to cells that are in scope.
    references: Vec<Reference>,
    /// How many labels and references have been named.
    names: u32,
}

impl Writer {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            placements: std::array::from_fn(|_| Placement::draw(&mut rng)),
            rng,
            has_lanes: seed % 4 == 1,
            may_overflow: seed % 8 == 2,
            loops: Vec::new(),
            references: Vec::new(),
            names: 0,
        }
    }

    fn body(&mut self, depth: u32, most: u32) -> String {
        let statements = self.block(depth, true, most);
        let used = || OPTIONAL.iter().filter(|(name, ..)| statements.contains(name));
        let set_up: String = used().map(|(_, set_up, _)| format!("{set_up}\n")).collect();
        let digests: String = used().map(|(.., digest)| format!(" ^ {digest}")).collect();
        format!(
            "let Place {{ x, y, i, t, threads, u }} = place;
            let (n, shared) = (input.len(), &block_memory[0]);
            let (mut a, mut b, mut c, mut d, mut k) = (input[i], i as u32, u, 1u32, i);
            {set_up}
            shared[t].set(a);
            SYNC;
            {statements}
            output[4 * i + 3].set(a ^ b.rotate_left(8) ^ c.rotate_left(16) ^ d.rotate_left(24){digests});"
        )
    }

    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.rng.usize(..choices.len())].into()
    }

    fn new_name(&mut self) -> u32 {
        self.names += 1;
        self.names
    }
}
