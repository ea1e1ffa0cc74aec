//! `cargo offload build FILE.spv`.
#![allow(unsafe_code)]

use std::{array, fs};

use offload::{Device, Grid, Program};
use offload_test_support::commands::{Outcome, fails, succeeds};

use crate::Folder;

fn load(device: &str, code: &[u8]) -> Program {
    // SAFETY: the code is ours.
    unsafe { Program::load(&Device::by_id(device).unwrap(), code) }.unwrap()
}

#[repr(C)]
struct Settings(i8, f64, [i32; 3]);

#[repr(C, align(16))]
struct Float4([f32; 4]);

/// The first pointer to local memory has no place, and the second has its offset.
#[repr(C)]
struct Arguments(i8, *mut i32, Settings, u32, Float4);

#[test]
#[ignore = "needs clang, a translator and an OpenCL driver"]
fn an_image_and_its_module_take_the_same_arguments() {
    let folder = Folder::new();
    let module = folder.module("others.cl", &[]);
    let (image, code) =
        (folder.image(&module, "host,checked,spirv"), fs::read(folder.path(&module)).unwrap());
    for program in [
        load("host", &image),
        load("checked", &image),
        load("opencl", &image),
        load("opencl", &code),
    ] {
        let queue = program.device().queue().unwrap();
        let memory =
            offload::unmanaged::Memory::new(program.device(), offload::MemoryKind::Managed, 4 * 24)
                .unwrap();
        let out = memory.as_ptr().cast::<i32>();
        let arguments = Arguments(
            -3,
            out,
            Settings(-1, 10.0, [100, 200, 300]),
            4 * 12,
            Float4([0.0, 0.0, 0.0, 1000.0]),
        );
        let (kernel, grid) =
            (program.kernel("arguments").unwrap(), Grid::new(2, 12).dynamic_shared_bytes(8 * 12));
        // SAFETY: those are its arguments, and it fills the memory before that is read.
        let found = unsafe {
            queue
                .launch_raw(
                    &kernel,
                    grid,
                    (&raw const arguments).cast(),
                    size_of::<Arguments>(),
                    [],
                )
                .unwrap();
            queue.sync().unwrap();
            out.cast::<[i32; 24]>().read()
        };
        let other = |at: usize| 11 - at % 12;
        assert_eq!(
            found,
            array::from_fn(|at| [-100, -200, -300][other(at) % 3]
                + [20, 30, 50, 70][other(at) % 4]
                + 997)
        );
    }
}

#[test]
#[ignore = "needs SPIR-V's tools and a translator"]
fn constants_are_specialised() {
    let folder = Folder::new();
    let module = folder.module("constants.spvasm", &[]);
    let with = |settings: &[&str]| {
        let mut build = folder.build(&module, "checked");
        build.args(settings.iter().flat_map(|setting| ["--constant", setting]));
        build
    };
    let results = |settings| {
        succeeds(&mut with(settings));
        let program = load("checked", &fs::read(folder.path("out.image")).unwrap());
        let queue = program.device().queue().unwrap();
        let mut out = queue.zeroed::<u32>(4).unwrap();
        // SAFETY: it writes four words.
        queue
            .launch(
                &unsafe { program.bind::<(*mut u32,)>("constants") }.unwrap(),
                Grid::new(1, 1),
                (&mut out,),
            )
            .unwrap();
        queue.download(&out).unwrap()
    };
    assert_eq!(results(&[]), [0, 1.5f32.to_bits(), 9, 0]);
    assert_eq!(
        results(&["1=true", "2=-1", "3=0.25", "40=4294967298"]),
        [u32::MAX, 0.25f32.to_bits(), 2, 1]
    );
    fails(&mut with(&["5=1"]), &["--constant 5=1", "are 1, 2, 3, 40"]);
    fails(&mut with(&["2=4294967296"]), &["an integer of 32 bits"]);
}

#[test]
#[ignore = "needs clang and a translator"]
fn what_cannot_be_built_is_a_clear_error() {
    let folder = Folder::new();
    let build = |module: &str| folder.build(module, "checked");
    fails(&mut build(&folder.module("image.cl", &[])), &["kernel `corner` takes an image"]);
    fails(&mut build(&folder.module("undefined.cl", &[])), &["`elsewhere`, which is not defined"]);
    fails(&mut build(&folder.module("library.cl", &[])), &["has no kernel"]);
    fails(
        &mut build(&folder.module("library.cl", &["--target=spirv32"])),
        &["not for OpenCL with 64-bit addresses"],
    );
    let module = folder.module("others.cl", &[]);
    fails(
        build(&module).env("OFFLOAD_LLVM_SPIRV", "/nowhere"),
        &["OFFLOAD_LLVM_SPIRV=/nowhere cannot be run"],
    );
    fails(build(&module).env("OFFLOAD_LLVM_SPIRV", "true"), &["is not that translator"]);
}

#[test]
#[ignore = "needs clang and a translator"]
fn a_damaged_module_never_crashes_the_compiler() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    let code = fs::read(folder.path(&folder.module("others.cl", &[]))).unwrap();
    for text in [&[][..], b"kernel void f() {}", &code[..code.len() / 2]] {
        fs::write(folder.path("bad.spv"), text).unwrap();
        fails(&mut folder.build("bad.spv", "checked"), &["bad.spv", "SPIR-V"]);
    }
    for _ in 0..40 {
        let (mut damaged, word) = (code.clone(), random.usize(5..code.len() / 4));
        damaged[4 * word] = random.u8(..100);
        fs::write(folder.path("bad.spv"), damaged).unwrap();
        let Outcome { code, errors, .. } = Outcome::of(&mut folder.build("bad.spv", "checked"));
        assert!(
            code == Some(0) || code == Some(1) && !errors.contains("internal error"),
            "word {word}: {code:?} {errors}"
        );
    }
}
