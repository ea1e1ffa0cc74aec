//! Each form of `mma`, and the instructions that move its tiles, against the formulas of NVIDIA's manual.
//!
//! A kernel here loads each lane's registers, runs one instruction and stores its result.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use fastrand::Rng;
use offload::{Grid, Program};

use crate::cases::host_and;
use crate::{compile, devices, output_of, tool};

/// Two warps, which are one lane group on a device with 64 lanes.
const THREADS: usize = 64;

/// The 32-bit words that a thread has for each operand.
const WORDS: usize = 16;

const PRODUCTS: [&str; 27] = [
    "m16n8k8.row.col.f32.f16.f16.f32",
    "m16n8k16.row.col.f32.f16.f16.f32",
    "m16n8k16.row.col.f16.f16.f16.f16",
    "m16n8k8.row.col.f32.bf16.bf16.f32",
    "m16n8k16.row.col.f32.bf16.bf16.f32",
    "m16n8k4.row.col.f32.tf32.tf32.f32",
    "m16n8k8.row.col.f32.tf32.tf32.f32",
    "m16n8k32.row.col.f32.e4m3.e5m2.f32",
    "m8n8k4.row.col.f64.f64.f64.f64",
    "m16n8k4.row.col.f64.f64.f64.f64",
    "m16n8k8.row.col.f64.f64.f64.f64",
    "m16n8k16.row.col.f64.f64.f64.f64",
    "m8n8k16.row.col.s32.u8.u8.s32",
    "m16n8k16.row.col.s32.s8.u8.s32",
    "m16n8k32.row.col.s32.s8.s8.s32",
    "m16n8k32.row.col.s32.u8.s8.s32.satfinite",
    "m8n8k32.row.col.s32.s4.u4.s32",
    "m16n8k32.row.col.s32.u4.s4.s32",
    "m16n8k64.row.col.s32.s4.s4.s32",
    "m8n8k128.row.col.s32.b1.b1.s32.xor.popc",
    "m16n8k256.row.col.s32.b1.b1.s32.and.popc",
    "m8n8k4.row.col.f32.f16.f16.f32",
    "m8n8k4.col.row.f32.f16.f16.f32",
    "m8n8k4.row.row.f32.f16.f16.f32",
    "m8n8k4.col.col.f16.f16.f16.f16",
    "m8n8k4.row.row.f16.f16.f16.f16",
    "m8n8k4.row.col.f16.f16.f16.f16",
];

/// Each takes word `i` of operand 0 as `w{i}`, and leaves its result there. Shared memory holds the threads' operand 1.
/// `row` is the address of its row `(5 * t + 3) % 64`, of 16 bytes.
const MOVES: [&str; 7] = [
    "movmatrix.sync.aligned.m8n8.trans.b16 w0, w0;",
    "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {w0}, [row];",
    "ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {w0, w1}, [row];",
    "ldmatrix.sync.aligned.m8n8.x4.b16 {w0, w1, w2, w3}, [generic];",
    "stmatrix.sync.aligned.m8n8.x1.trans.b16 [generic], {w0};",
    "stmatrix.sync.aligned.m8n8.x2.shared.b16 [row], {w0, w1};",
    "stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [row], {w0, w1, w2, w3};",
];

fn width(ty: &str) -> usize {
    match ty {
        "e4m3" | "e5m2" => 8,
        _ => ty.trim_start_matches(char::is_alphabetic).parse().unwrap(),
    }
}

/// The bits of a whole number that the type holds exactly.
pub(crate) fn encode(ty: &str, number: i64) -> u64 {
    let single = u64::from((number as f32).to_bits());
    let narrow = |exponent_bits: usize| {
        let (fraction_bits, bias) = (width(ty) - 1 - exponent_bits, (1 << (exponent_bits - 1)) - 1);
        let size =
            ((single & 0x7fff_ffff) >> (23 - fraction_bits)) - ((127 - bias) << fraction_bits);
        size | (single >> 31) << (width(ty) - 1)
    };
    match ty {
        _ if number == 0 => 0,
        "f64" => (number as f64).to_bits(),
        "f32" => single,
        // These low bits are to be ignored.
        "tf32" => single | 0x1fff,
        "bf16" => narrow(8),
        "f16" | "e5m2" => narrow(5),
        "e4m3" => narrow(4),
        _ => number.cast_unsigned() & ((1 << width(ty)) - 1),
    }
}

fn draw(rng: &mut Rng, ty: &str) -> i64 {
    match ty {
        "s32" => [i32::MIN + rng.i32(0..9999), i32::MAX - rng.i32(0..9999)][rng.usize(..2)].into(),
        "s8" | "s4" => rng.i64(..) >> (64 - width(ty)),
        "u8" | "u4" | "b1" => rng.i64(0..1 << width(ty)),
        _ => rng.i64(-7..=7),
    }
}

struct Product {
    form: &'static str,
    shape: [usize; 3],
    layouts: [&'static str; 2],
    /// Those of A, B, and C and D.
    types: [&'static str; 3],
}

impl Product {
    fn new(form: &'static str) -> Self {
        let words = Vec::from_iter(form.split('.'));
        let mut sizes = words[0].split(['m', 'n', 'k']).skip(1).map(|it| it.parse().unwrap());
        let shape = [(); 3].map(|()| sizes.next().unwrap());
        Self { form, shape, layouts: [words[1], words[2]], types: [words[4], words[5], words[6]] }
    }

    fn is_fourfold(&self) -> bool {
        self.shape == [8, 8, 4] && self.types[0] == "f16"
    }

    /// How many elements a lane has of A, B or C.
    fn elements(&self, operand: usize) -> usize {
        let [m, n, k] = self.shape;
        [m * k, k * n, m * n][operand] / if self.is_fourfold() { 8 } else { 32 }
    }

    /// Which of a block's products a thread's element `i` is in, its row and its column.
    fn place(&self, operand: usize, thread: usize, i: usize) -> [usize; 3] {
        let lane = thread % 32;
        let (group, in_group, upper) = (lane >> 2, lane % 4, if lane < 16 { 0 } else { 4 });
        if self.is_fourfold() {
            let (row, column) = match (operand, self.layouts, self.types[2]) {
                (0, ["row", _], _) | (2, _, "f16") => (in_group + upper, i),
                (0, ..) => (i + upper, in_group),
                (1, [_, "row"], _) => (in_group, i + upper),
                (1, ..) => (i, in_group + upper),
                _ => ((lane & 1) + (i & 2) + upper, (i & 4) + (lane & 2) + (i & 1)),
            };
            return [thread / 32 * 4 + group % 4, row, column];
        }
        let packed = (32 / width(self.types[0])).max(1);
        let (register, k) = (i / packed, in_group * packed + i % packed);
        let (row, column) = match operand {
            0 => (group + 8 * (register % 2), k + 4 * packed * (register / 2)),
            1 => (k + 4 * packed * register, group),
            _ => (group + 8 * (i / 2), in_group * 2 + i % 2),
        };
        [thread / 32, row, column]
    }

    /// The threads' words for a matrix.
    fn scatter(&self, operand: usize, matrix: impl Fn([usize; 3]) -> i64) -> Vec<u32> {
        let (ty, mut words) = (self.types[operand], vec![0; THREADS * WORDS]);
        for (thread, own) in words.chunks_mut(WORDS).enumerate() {
            for i in 0..self.elements(operand) {
                let (bits, at) =
                    (encode(ty, matrix(self.place(operand, thread, i))), i * width(ty));
                own[at / 32] |= (bits << (at % 32)) as u32;
                if ty == "f64" {
                    own[at / 32 + 1] = (bits >> 32) as u32;
                }
            }
        }
        words
    }

    fn code(&self) -> String {
        let bits = if self.types[0] == "f64" { 64 } else { 32 };
        let (mut loads, mut stores) = (String::new(), String::new());
        let [a, b, c] = [0, 1, 2].map(|operand| {
            let registers =
                (0..self.elements(operand) * width(self.types[operand]) / bits).map(|at| {
                    let (name, offset) = (format!("x{operand}_{at}"), at * bits / 8);
                    let from = operand * THREADS * WORDS * 4 + offset;
                    loads += &format!(".reg .b{bits} {name}; ld.b{bits} {name}, [in + {from}];\n");
                    if operand == 2 {
                        stores += &format!("st.b{bits} [out + {offset}], {name};\n");
                    }
                    name
                });
            Vec::from_iter(registers).join(", ")
        });
        format!(
            "{loads}mma.sync.aligned.{} {{{c}}}, {{{a}}}, {{{b}}}, {{{c}}};\n{stores}",
            self.form
        )
    }
}

fn code_of_move(instruction: &str) -> String {
    let words = "{w0, w1, w2, w3}";
    let result = if instruction.starts_with("st") {
        format!("bar.sync 0; ld.shared.v4.b32 {words}, [own];")
    } else {
        String::new()
    };
    format!(
        ".shared .align 16 .b8 rows[1024]; .reg .b32 w<4>, start, own, row; .reg .b64 generic;
        mov.u32 start, rows; mad.lo.u32 own, t, 16, start;
        ld.v4.b32 {words}, [in + {}]; st.shared.v4.b32 [own], {words}; bar.sync 0;
        mad.lo.u32 row, t, 5, 3; and.b32 row, row, 63; mad.lo.u32 row, row, 16, start;
        cvt.u64.u32 generic, row; cvta.shared.u64 generic, generic;
        ld.v4.b32 {words}, [in];
        {instruction} {result}
        st.v4.b32 [out], {words};",
        THREADS * WORDS * 4
    )
}

/// Kernel `k{n}` has the `n`th of the products and moves.
fn ptx() -> String {
    let codes =
        PRODUCTS.map(|form| Product::new(form).code()).into_iter().chain(MOVES.map(code_of_move));
    let kernels = codes.enumerate().map(|(number, code)| {
        format!(
            ".entry k{number}(.param .u64 p, .param .u64 q) {{
            .reg .b64 in, out; .reg .b32 t; mov.u32 t, %tid.x;
            ld.param.u64 in, [p]; mad.wide.u32 in, t, {0}, in;
            ld.param.u64 out, [q]; mad.wide.u32 out, t, {0}, out;
            {code} }}\n",
            WORDS * 4
        )
    });
    format!(".version 8.4\n.target sm_90\n.address_size 64\n{}", String::from_iter(kernels))
}

static PROGRAMS: LazyLock<[Program; 3]> = LazyLock::new(|| {
    let compiled = compile(ptx(), |kernels| kernels.targets(&host_and("checked")));
    let image = compiled.unwrap_or_else(|error| panic!("{error}")).image;
    devices().map(|device| unsafe { Program::load(&device, &image) }.unwrap())
});

fn check(number: usize, instruction: &str, input: &[u32], expected: &[u32]) {
    for program in &*PROGRAMS {
        let kernel =
            unsafe { program.bind::<(*const u32, *mut u32)>(&format!("k{number}")) }.unwrap();
        let queue = program.device().queue().unwrap();
        let (input, mut output) =
            (queue.upload(input).unwrap(), queue.zeroed(expected.len()).unwrap());
        queue.launch(&kernel, Grid::new(1, THREADS), (&input, &mut output)).unwrap();
        let found =
            queue.download(&output).unwrap_or_else(|error| panic!("{instruction}: {error}"));
        for (thread, (found, expected)) in
            found.chunks(WORDS).zip(expected.chunks(WORDS)).enumerate()
        {
            assert_eq!(found, expected, "{instruction} on {}, thread {thread}", program.device());
        }
    }
}

#[test]
fn each_product_has_the_manuals_fragments() {
    for (number, form) in PRODUCTS.into_iter().enumerate() {
        let product = Product::new(form);
        let element = |operand: usize, [which, row, column]: [usize; 3]| {
            let seed = ((operand * 8 + which) * 256 + row) * 256 + column;
            draw(&mut Rng::with_seed(seed as u64), product.types[operand])
        };
        let result = |place @ [which, row, column]: [usize; 3]| {
            let pairs = (0..product.shape[2])
                .map(|k| (element(0, [which, row, k]), element(1, [which, k, column])));
            let terms = pairs.map(|(a, b)| if form.contains("xor") { a ^ b } else { a * b });
            let sum = element(2, place) + terms.sum::<i64>();
            if form.contains("satfinite") {
                sum.clamp(i32::MIN.into(), i32::MAX.into())
            } else {
                sum
            }
        };
        let input =
            [0, 1, 2].map(|operand| product.scatter(operand, |place| element(operand, place)));
        check(number, form, &input.concat(), &product.scatter(2, result));
    }
}

#[test]
fn tiles_are_loaded_stored_and_transposed() {
    // Each half of a word is its own number.
    let input =
        Vec::from_iter((0..2 * THREADS * WORDS).map(|at| (2 * at + ((2 * at + 1) << 16)) as u32));
    let halves = |operand: usize| -> [[usize; 8]; THREADS] {
        std::array::from_fn(|thread| {
            std::array::from_fn(|at| 2 * (operand * THREADS + thread) * WORDS + at)
        })
    };
    for (number, instruction) in (PRODUCTS.len()..).zip(MOVES) {
        let (given, mut shared) = (halves(0), halves(1));
        let mut registers = given;
        let tiles =
            [2, 4].into_iter().find(|it| instruction.contains(&format!(".x{it}."))).unwrap_or(1);
        for (thread, at) in
            (0..THREADS).flat_map(|thread| (0..2 * tiles).map(move |at| (thread, at)))
        {
            let (first, tile) = (thread / 32 * 32, at / 2);
            let place = (thread % 32 / 4, thread % 4 * 2 + at % 2);
            let (row, column) =
                if instruction.contains("trans") { (place.1, place.0) } else { place };
            let in_memory = &mut shared[(5 * (first + 8 * tile + row) + 3) % 64][column];
            match &instruction[..2] {
                "ld" => registers[thread][at] = *in_memory,
                "st" => *in_memory = given[thread][at],
                _ => registers[thread][at] = given[first + 4 * row + column / 2][column % 2],
            }
        }
        let result = if instruction.starts_with("st") { shared } else { registers };
        let word = |own: [usize; 8], at: usize| {
            if at < 4 { own[2 * at] | own[2 * at + 1] << 16 } else { 0 }
        };
        let expected =
            result.into_iter().flat_map(|own| (0..WORDS).map(move |at| word(own, at) as u32));
        check(number, instruction, &input, &Vec::from_iter(expected));
    }
}

#[test]
#[ignore = "needs ptxas"]
fn nvidias_assembler_takes_all_these_forms() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.ptx"), ptx()).unwrap();
    let mut ptxas = Command::new(tool("OFFLOAD_TEST_NVCC_12").with_file_name("ptxas"));
    output_of(ptxas.args(["-arch=sm_90", "in.ptx"]).current_dir(folder.path()));
    assert!(folder.path().join("elf.o").exists());
}
