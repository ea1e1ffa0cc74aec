use std::fs;

use offload::{Device, Grid, Program};
use serde_json::json;

use crate::{Place, assert_fails, assert_mentions, json, output};

#[test]
fn what_cannot_be_built_is_named() {
    let place = Place::new();
    place.write("notes.txt", "");
    place.write("plain/Cargo.toml", "[package]\nname = \"plain\"\nedition = \"2024\"\n");
    place.write("plain/src/lib.rs", "");
    assert_fails(&mut place.tool("build"), 1, "could not find `Cargo.toml`");
    assert_fails(&mut place.tool("build gone.rs"), 1, "cannot open gone.rs");
    assert_fails(&mut place.tool("build notes.txt"), 1, "notes.txt is not a directory");
    assert_fails(&mut place.tool("build plain/src"), 1, "`plain` does not build kernels");
    assert_fails(&mut place.tool("build plain --targets sm90"), 2, "unknown target \"sm90\"");
    assert_fails(&mut place.tool("build plain --path ."), 1, "are for a lone .rs file");
    assert_fails(&mut place.tool("build plain/src/lib.rs -F a"), 1, "are for a Rust package");
    assert_fails(&mut place.tool("build plain -DN=1"), 1, "are for a C or C++ file");

    place.write("Cargo.toml", "[workspace]\nresolver = \"3\"\nmembers = [\"plain\"]\n");
    assert_fails(&mut place.tool("build"), 1, "give --package and one of plain");
    assert_fails(&mut place.tool("build -p other"), 1, "no member \"other\"");
}

#[test]
fn an_unfit_output_is_refused_before_anything_is_built() {
    let place = Place::new();
    place.write("a.rs", "mine");
    assert_fails(&mut place.tool("build a.rs -o a.rs"), 1, "is not an image");
    assert_fails(&mut place.tool("build a.rs -o gone/a.image"), 1, "does not exist");
    assert_fails(&mut place.tool("build a.rs -o ."), 1, "it is a directory");
    assert_eq!(place.read("a.rs"), "mine");
}

#[test]
fn a_damaged_module_and_a_missing_translator_are_named() {
    let place = Place::new();
    // A header, and a memory model for OpenCL.
    let module = [0x0723_0203u32, 0x1_0000, 0, 1, 0, 0x3_000e, 2, 2].map(u32::to_le_bytes).concat();
    place.write("a.spv", &module);
    place.write("cut.spv", &module[..22]);
    assert_fails(&mut place.tool("build cut.spv"), 1, "the SPIR-V module is damaged");
    assert_fails(
        &mut place.tool("build a.spv --constant 1=2"),
        1,
        "has no specialisation constants",
    );
    assert_fails(
        place.tool("build a.spv").env("OFFLOAD_LLVM_SPIRV", "./gone"),
        1,
        "Khronos's `llvm-spirv`",
    );
}

#[test]
fn code_has_lines_only_if_they_are_asked_for() {
    let place = Place::new();
    let body = ".reg .b64 %p;\nld.param.u64 %p, [out];\nst.global.u32 [%p], 7;\nret;";
    place.write("é.ptx", format!(".version 7.0\n.target sm_70\n.address_size 64\n.entry k(.param .u64 out) {{\n{body}\n}}"));
    for (target, mark) in
        [("host", ".debug_line"), ("gfx942", ".debug_line"), ("sm_80", ".loc\t1 7 ")]
    {
        for setting in ["0", "1"] {
            output(
                place
                    .tool(&format!("build é.ptx -o k.image --targets {target}"))
                    .env("OFFLOAD_LINE_TABLES", setting),
            );
            let image =
                String::from_utf8_lossy(&fs::read(place.path("k.image")).unwrap()).into_owned();
            assert_eq!(image.contains(mark), setting == "1", "{target}");
            assert!(!image.contains(", debug"), "NVIDIA's assembler would not optimise");
        }
    }
}

#[test]
fn inspect_leaves_out_the_unused_tags_of_cuda_headers() {
    let place = Place::new();
    let source = ".version 8.0 .target sm_90 .address_size 64
        .global .b8 _ZN11_INTERNAL_a3tagE[1]; .global .b8 _ZN11_INTERNAL_a4flagE[1];
        .global .b8 _ZN11_INTERNAL_a5tableE[8]; .global .b8 idle[1];
        .entry k() { st.global.u8 [_ZN11_INTERNAL_a4flagE], 1; }";
    place.write("k.ptx", source);
    output(&mut place.tool("build k.ptx -t host"));
    let summary = output(&mut place.tool("inspect k.image"));
    let (_, variables) = summary.split_once("\nglobals\n").unwrap();
    assert_mentions(variables, &["::flag", "::table", "idle"]);
    assert!(!variables.contains("::tag"), "{variables}");
    assert_mentions(&output(&mut place.tool("inspect k.image --json")), &["::tag"]);
}

#[test]
fn a_missing_clang_is_named() {
    let place = Place::new();
    place.write("a.c", "");
    let without_clang = |arguments| {
        let mut tool = place.tool(arguments);
        tool.env("OFFLOAD_CLANG", "./gone");
        tool
    };
    assert_fails(&mut without_clang("build a.c"), 1, "C kernels need a clang");
    assert_mentions(
        &output(&mut without_clang("info")),
        &["in Rust, but not in C", "OFFLOAD_CLANG"],
    );
}

#[test]
#[ignore = "needs clang; run by `cargo xtask vendor-checks`"]
#[allow(unsafe_code)]
fn a_c_file_becomes_an_image_that_runs() {
    let place = Place::new();
    let source = "\u{feff}#include <gpuintrin.h>
        #include \"step.h\"
        __gpu_kernel void spread(unsigned *out) {
            unsigned unused, t = __gpu_thread_id_x();
            out[t * STEP] = FIRST + t;
        }";
    place.write("déjà vu/my kernel.c", source.replace('\n', "\r\n"));
    place.write("headers/step.h", "#define STEP 9\n");
    let build = |options: &str| {
        let mut tool = place.tool("build");
        tool.arg("déjà vu/my kernel.c").args(options.split(' '));
        tool
    };
    assert_fails(&mut build("-t host"), 1, "'step.h' file not found");
    assert_fails(&mut build("-I headers -DFIRST -- -Wall -Werror"), 1, "unused variable");
    let built = json(&mut build("-I headers -D FIRST=5 -t host,sm_90 --json"));
    assert_eq!(
        (&built["image"], &built["kernels"]),
        (&json!("my kernel.image"), &json!(["spread"]))
    );
    let summary = output(place.tool("inspect").arg("my kernel.image"));
    assert_mentions(&summary, &["sm_90", "scatter  déjà vu/my kernel.c:5"]);

    let device = Device::host().unwrap();
    let queue = device.queue().unwrap();
    let mut out = queue.zeroed::<u32>(36).unwrap();
    let image = fs::read(place.path("my kernel.image")).unwrap();
    // SAFETY: the tool wrote the image, and four threads of its kernel stay inside `out`.
    let spread = unsafe { Program::load(&device, &image).unwrap().bind::<(*mut u32,)>("spread") };
    queue.launch(&spread.unwrap(), Grid::new(1, 4), (&mut out,)).unwrap();
    let written = queue.download(&out).unwrap();
    assert_eq!(Vec::from_iter(written.into_iter().step_by(9)), [5, 6, 7, 8]);
}

#[test]
#[allow(unsafe_code)]
fn a_ptx_file_becomes_an_image_of_the_kernels_that_can_be_built() {
    let place = Place::new();
    let source = "\u{feff}.version 8.0 .target sm_90 .address_size 64
        .entry seven(.param .u64 out) { .reg .b64 d; ld.param.u64 d, [out]; st.u32 [d], 7; }
        .entry counted() { .reg .b32 r; mov.u32 r, %pm0; }";
    place.write("é.ptx", source.replace('\n', "\r\n"));
    place.write("a.c", "");
    assert_fails(&mut place.tool("build é.ptx -t host"), 1, "é.ptx:3\n");
    assert_fails(&mut place.tool("build é.ptx -DN=1"), 1, "are for a C or C++ file");
    place.write("source.cu", "");
    assert_fails(&mut place.tool("build source.cu"), 1, "`nvcc -ptx`");
    assert_fails(&mut place.tool("build a.c --keep-going"), 1, "are for a PTX file");
    for options in ["--kernel seven", "--keep-going"] {
        let built = json(&mut place.tool(&format!("build é.ptx -t host --json {options}")));
        assert_eq!((&built["image"], &built["kernels"]), (&json!("é.image"), &json!(["seven"])));
    }

    let device = Device::host().unwrap();
    let (queue, image) = (device.queue().unwrap(), fs::read(place.path("é.image")).unwrap());
    let mut out = queue.zeroed::<u32>(1).unwrap();
    // SAFETY: the tool wrote the image, and its kernel writes one element.
    let seven = unsafe { Program::load(&device, &image).unwrap().bind::<(*mut u32,)>("seven") };
    queue.launch(&seven.unwrap(), Grid::new(1, 1), (&mut out,)).unwrap();
    assert_eq!(queue.download(&out).unwrap(), [7]);
}
