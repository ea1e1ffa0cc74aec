//! Kernels of several files, and what they print.

use std::process::Command;
use std::{env, fs, thread};

use offload::{Device, Grid, Program};
use offload_build::{Compiled, Error};

/// Tells a process of this program to run the kernel, since a test cannot read its own output.
const CHILD_VARIABLE: &str = "OFFLOAD_TEST_C_PRINTS";

const KERNEL: &str = r#"
#include <gpuintrin.h>
#include <stdio.h>
extern int calls;
int twice(int);
static const char *parity(int n) { return n % 2 ? "odd" : "even"; }
__attribute__((constructor)) static void start(void) { puts("start"); }
__attribute__((destructor)) static void end(void) { printf("%d call", calls), putchar('\n'); }
__gpu_kernel void show(int n) { printf("%04d %-5s|%.2f %llx%%\n", twice(n), parity(n), n / 4.0, 255ull << 40); }
"#;

const HELPER: &str = r#"
static int parity(int n) { return n; }
extern "C" {
int calls;
int twice(int n) { return calls++, n + parity(n); }
}
"#;

fn link(files: &[(&str, &str)]) -> Result<Compiled, Error> {
    let directory = tempfile::tempdir().unwrap();
    let mut paths = files.iter().map(|(name, text)| {
        let path = directory.path().join(name);
        fs::write(&path, text).unwrap();
        path
    });
    let first = crate::builder(paths.next().unwrap());
    paths.fold(first, |kernels, path| kernels.link(path)).targets(crate::TARGETS).compile()
}

#[test]
#[ignore = "needs clang"]
fn linked_files_print_from_load_to_unload() {
    if env::var_os(CHILD_VARIABLE).is_some() {
        let image = link(&[("k.c", KERNEL), ("helper.cpp", HELPER)]).unwrap().image;
        let device = Device::host().unwrap();
        let (program, queue) =
            (unsafe { Program::load(&device, &image) }.unwrap(), device.queue().unwrap());
        let show = unsafe { program.bind::<(i32,)>("show") }.unwrap();
        queue.launch(&show, Grid::new(1, 1), (7,)).unwrap();
        queue.sync().unwrap();
        drop((show, program, queue));
        return device.trim().unwrap();
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--ignored", "--nocapture", "--exact", thread::current().name().unwrap()]);
    let output = child.env(CHILD_VARIABLE, "1").output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("start\n0014 odd  |1.75 ff0000000000%\n1 call\n"), "{output:?}");
}

#[test]
#[ignore = "needs clang"]
fn a_second_definition_or_a_wrong_format_is_refused() {
    let error = link(&[("k.c", KERNEL), ("a.cpp", HELPER), ("b.c", "int calls = 1;")]).unwrap_err();
    assert!(error.to_string().contains("calls"), "{error}");
    let text = "#include <gpuintrin.h>\n#include <stdio.h>\n__gpu_kernel void k(char *format) { printf(format, 1); }";
    let error = link(&[("k.c", text)]).unwrap_err().to_string();
    assert!(error.contains("literal format") && error.contains("k.c:3:"), "{error}");
}
