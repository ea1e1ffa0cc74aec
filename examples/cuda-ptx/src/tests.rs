use std::fs;
use std::process::Command;

use offload_stand_in::Driver;

use super::*;

const SOURCE: &str = include_str!("dense.cu");

/// Writes `files` in a new folder, runs a command there, and gives the file `out` that it made.
fn compile(files: &[(&str, &str)], program: &str, arguments: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let mut command = Command::new(program);
    let status = command.current_dir(&folder).args(arguments).args(["-o", "out"]).status();
    assert!(status.expect(program).success());
    fs::read(folder.path().join("out")).unwrap()
}

offload_test_support::again_on_other_devices!();

#[test]
fn it_gives_the_layers_outputs() {
    run(300, 20).unwrap();
}

#[test]
fn again_on_each_stand_in() {
    Driver::run_again_on(&Driver::ALL);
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
