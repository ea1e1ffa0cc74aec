//! `examples/c`, built and run by the commands in its README.

use std::{env, fs};

use crate::prefix::{Prefix, SHARED};
use crate::{in_repository, output_of};

#[test]
#[ignore = "needs clang and pkg-config"]
fn the_commands_in_the_readme_print_what_it_says() {
    let (example, prefix) = (in_repository("examples/c"), Prefix::with(SHARED));
    for file in ["main.c", "saxpy.c"] {
        fs::copy(example.join(file), prefix.join(file)).unwrap();
    }
    let readme = fs::read_to_string(example.join("README.md")).unwrap();
    let last_block = |language| {
        let (_, rest) = readme.rsplit_once(&format!("```{language}\n")).unwrap();
        rest.split_once("```").unwrap().0
    };

    let programs = env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned();
    assert!(programs.join("cargo-offload").exists(), "run `cargo build -p cargo-offload` first");
    let path = env::var_os("PATH").unwrap();
    let mut shell = prefix.command("sh");
    shell.env(
        "PATH",
        env::join_paths([programs].into_iter().chain(env::split_paths(&path))).unwrap(),
    );
    let printed = output_of(shell.args(["-ec", last_block("sh")]));
    assert!(printed.ends_with(last_block("text")), "{printed}");
}
