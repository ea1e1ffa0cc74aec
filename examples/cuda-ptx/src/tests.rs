use std::fs;
use std::process::Command;

use offload_stand_in::{Driver, controls};

use super::*;

const SOURCE: &str = include_str!("dense.cu");

/// Makes the kernel's source a host kernel in C, which runs one thread after another.
const TWIN: &str = r#"
    #include <stddef.h>
    #include <string.h>
    static _Thread_local struct { unsigned x; } blockIdx, blockDim, threadIdx;
    #include "dense.c"
    static unsigned run(const void *bytes, const unsigned shape[6], void *scratch, void *panic,
                        size_t first, size_t end) {
        struct { unsigned rows; float *weights, *x, bias, *y; unsigned columns; } a;
        memcpy(&a, bytes, offsetof(__typeof__(a), columns) + sizeof a.columns);
        for (blockDim.x = shape[3], blockIdx.x = first; blockIdx.x < end; blockIdx.x++)
            for (threadIdx.x = 0; threadIdx.x < blockDim.x; threadIdx.x++)
                thread(a.rows, a.weights, a.x, a.bias, a.y, a.columns);
        return 0;
    }
    const struct { void *run; size_t scratch; } dense = { run, 0 };
"#;

/// Writes `files` in a new folder, runs a command there, and gives the file `out` that it made.
fn compile(files: &[(&str, &str)], program: &str, arguments: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let mut command = Command::new(program);
    let status = command.current_dir(&folder).args(arguments).args(["-o", "out"]).status();
    assert!(status.expect(program).success());
    fs::read(folder.path().join("out")).unwrap()
}

#[test]
fn it_runs_on_an_nvidia_gpu_or_says_that_it_needs_one() {
    match Device::by_id("cuda") {
        Ok(_) => run(300, 20).unwrap(),
        Err(reason) => {
            let error = format!("{:#}", run(300, 20).unwrap_err());
            assert!(error.contains("needs an NVIDIA GPU") && error.contains(&reason.to_string()));
        }
    }
}

/// A stand-in loads the PTX and lays out the arguments as that says, but it runs the C.
#[test]
fn again_on_the_stand_ins() {
    Driver::each(&[Driver::CUDA_12, Driver::CUDA_13], |_| {
        let source = SOURCE.replace(r#"extern "C" __global__ void dense"#, "static void thread");
        let files = [("dense.c", &*source), ("twin.c", TWIN)];
        (controls().set_twin)(&compile(&files, "cc", &["-shared", "-fPIC", "twin.c"]));
        run(300, 20).unwrap();
    });
}

#[test]
#[ignore = "needs ptxas"]
fn the_ptx_assembles() {
    for chip in ["sm_70", "sm_90", "sm_120"] {
        let cubin = compile(&[("dense.ptx", PTX)], "ptxas", &["--gpu-name", chip, "dense.ptx"]);
        assert!(cubin.starts_with(b"\x7fELF"));
    }
}

#[test]
#[ignore = "needs nvcc 12.9"]
fn the_ptx_is_what_nvcc_makes_of_the_source() {
    let made = compile(&[("dense.cu", SOURCE)], "nvcc", &["-ptx", "-arch=sm_70", "dense.cu"]);
    let code = |ptx: &str| {
        let is_code = |line: &&str| !line.starts_with("//") && !line.starts_with(".version");
        Vec::from_iter(ptx.lines().map(str::trim).filter(is_code).map(String::from)).concat()
    };
    assert_eq!(code(str::from_utf8(&made).unwrap()), code(PTX));
}
