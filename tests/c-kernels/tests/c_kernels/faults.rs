//! What is wrong with a file is an error that says what and where.

use std::fs;

use offload::{Device, Program};
use offload_build::{Compiled, Error};

/// Compiles `text`, which starts at line 2.
fn compile(name: &str, targets: &str, text: &str) -> Result<Compiled, Error> {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join(name);
    fs::write(&path, format!("#include <gpuintrin.h>\n{text}\n")).unwrap();
    crate::builder(path).targets(targets).compile()
}

#[track_caller]
fn assert_refused(name: &str, text: &str, parts: &[&str]) {
    let error = compile(name, "x86-64,cuda", text).unwrap_err().to_string();
    assert!(parts.iter().all(|part| error.contains(part)), "{error}");
}

#[test]
#[ignore = "needs clang"]
fn what_clang_says_is_passed_on() {
    let parts =
        ["k.c:2:29: error: use of undeclared identifier 'x'", "__gpu_kernel void k(void) { x"];
    assert_refused("k.c", "__gpu_kernel void k(void) { x = 1; }", &parts);
    assert_refused("k.c", "#include <time.h>", &["k.c:2:10", "'time.h' file not found"]);
    let text = "__gpu_local int tile[4];\n__gpu_kernel void k(char *out) { *out = 300; }";
    let warnings = compile("k.c", "checked", text).unwrap().warnings;
    assert!(warnings[0].contains("k.c:3:41: warning: implicit conversion"), "{warnings:?}");
    assert!(warnings[1].contains("`tile` does not start as zero"), "{warnings:?}");
    let warnings = compile("k.c", "checked", "int table[4];\nvoid k(void) {}").unwrap().warnings;
    assert!(warnings[0].contains("has no kernel"), "{warnings:?}");
}

#[test]
#[ignore = "needs clang"]
fn what_no_device_can_do_is_refused_at_its_line() {
    for (before, body, what) in [
        ("int elsewhere(void);", "*out = elsewhere();", "calls `elsewhere`, which is not defined"),
        ("extern int elsewhere;", "*out = elsewhere;", "uses `elsewhere`, which is not defined"),
        ("", "__asm__(\"trap;\");", "uses inline assembly"),
        (
            "",
            "int *own = __builtin_alloca(*out); own[out[1]] = 1; *out = own[0];",
            "array of no fixed size",
        ),
        ("", "*out = __nvvm_read_ptx_sreg_tid_x();", "a builtin of NVIDIA's"),
        ("void *malloc(unsigned long);", "*(void **)out = malloc(4);", "allocates memory"),
        (
            "",
            "void *to[] = {&&a, &&b}; goto *to[*out]; a: out[1]++; b: out[2]++;",
            "computed `goto`",
        ),
        ("", "__atomic_fetch_add((__int128 *)out, 1, 0);", "atomic access that no device can make"),
    ] {
        let text = format!("{before}\n__gpu_kernel void k(int *out) {{\n{body}\n}}");
        assert_refused("k.c", &text, &["kernel `k`", what, "k.c:4:"]);
    }
    let text = "namespace a { void b(int); }\n__gpu_kernel void k() { a::b(1); }";
    assert_refused("k.cpp", text, &["calls `a::b`, which is not defined", "k.cpp:3:"]);
    let text = "void f(int n) { if (n) { f(n - 1); __gpu_sync_threads(); } }\n\
                __gpu_kernel void k(int n) { f(n); }";
    assert_refused("k.c", text, &["barrier", "recursive function", "k.c:2:"]);
}

#[test]
#[ignore = "needs clang"]
fn wrong_declarations_are_refused() {
    const KERNEL: &str = "__gpu_kernel void k(void) {}";
    for (text, parts) in [
        ("void f(void) {}".into(), &["has no kernel"][..]),
        (format!("static {KERNEL}"), &["has no kernel", "must not be `static`"]),
        ("__gpu_kernel int k(void) { return 0; }".into(), &["must return `void`", "k.c:2"]),
        (
            "struct S { char c[4065]; }; __gpu_kernel void k(struct S s) {}".into(),
            &["4065 bytes", "4064"],
        ),
        (
            "struct S { _Alignas(512) char c; }; __gpu_kernel void k(struct S s) {}".into(),
            &["`s` to 512"],
        ),
        ("__gpu_kernel void k(__gpu_local int *tile) {}".into(), &["takes `tile`", "k.c:2"]),
        (format!("__offload_block(32, 33) {KERNEL}"), &["1 to 1024 threads", "k.c:2"]),
        (format!("__offload_block(0) {KERNEL}"), &["1 to 1024 threads"]),
        (format!("__gpu_local int one = 1; {KERNEL}"), &["`one` has an initialiser"]),
        (
            format!("extern __gpu_local int a[]; __gpu_local int *p = a; {KERNEL}"),
            &["address of the shared variable `a`"],
        ),
        (format!("extern int a; int *p = &a; {KERNEL}"), &["`a`, which is not defined"]),
        (format!("__asm__(\".text\"); {KERNEL}"), &["assembly outside any function"]),
    ] {
        assert_refused("k.c", &text, parts);
    }
}

#[test]
#[ignore = "needs clang"]
fn the_level_of_optimisation_is_not_a_fault() {
    let file = tempfile::Builder::new().suffix(".c").tempfile().unwrap();
    let text = "#include <gpuintrin.h>\ninline int one(void) { return 1; }\n\
                __gpu_kernel void k(int *out) { *out = one(); }";
    fs::write(&file, text).unwrap();
    let image = |flag| crate::builder(&file).targets("cuda").flag(flag).compile().unwrap().image;
    assert_eq!(image("-O0"), image("-O3"));
}

#[test]
#[ignore = "needs clang"]
fn a_constructor_that_fails_is_an_error_of_the_load() {
    let text = "#include <assert.h>\nint ready;\n\
                __attribute__((constructor)) static void start(void) { assert(ready); }";
    let image = compile("k.c", "host", text).unwrap().image;
    let error = unsafe { Program::load(&Device::host().unwrap(), &image) }.unwrap_err();
    let panic = error.kernel_panic().unwrap();
    assert_eq!((panic.message(), panic.line()), ("assertion failed: ready", 4));
}
