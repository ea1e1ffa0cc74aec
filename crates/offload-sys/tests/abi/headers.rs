//! Has the C++ compiler compare the bindings with the vendors' headers.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use offload_sys::Api;

use crate::bindings::{Signature, c_type, numbers, signatures};

/// Two types agree if they are the same but for `const`, or are integers or enums of one size.
const PRELUDE: &str = r#"
#include <cstddef>
#include <cstdio>
#include <type_traits>

template <class T> constexpr bool is_number = std::is_integral_v<T> || std::is_enum_v<T>;
template <class A, class B> constexpr bool agree() {
    if constexpr (std::is_pointer_v<A> && std::is_pointer_v<B>)
        return agree<std::remove_const_t<std::remove_pointer_t<A>>,
                     std::remove_const_t<std::remove_pointer_t<B>>>();
    else if constexpr (is_number<A> && is_number<B>)
        return sizeof(A) == sizeof(B);
    else
        return std::is_same_v<A, B>;
}
template <class R, class... A, class S, class... B> constexpr bool matches(R (*)(A...), S (*)(B...)) {
    if constexpr (sizeof...(A) == sizeof...(B))
        return agree<R, S>() && (agree<A, B>() && ...);
    else
        return false;
}
#define CHECK(...) if (!(__VA_ARGS__)) std::puts(#__VA_ARGS__);
"#;

/// CUDA 13 renames it to a call with the same signature that CUDA 12.0 to 12.7 lack.
const KEPT_UNDER_ITS_OLD_NAME: &str = "cuEventElapsedTime";

fn run(command: &mut Command) -> String {
    let output = command.output().expect("a compiler for C and C++");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The checks that fail, one to a line.
fn disagreements(
    api: Api,
    include: &Path,
    functions: &[Signature],
    numbers: &[(i64, String)],
) -> String {
    let header = ["#include <cuda.h>\n", "#include <hip/hip_runtime_api.h>\n"][api as usize];
    compare((header, include), &|rust| c_type(api, rust), functions, numbers)
}

/// The same for any header. `c_type` gives the C type for the text of a Rust one.
pub(crate) fn compare(
    (header, include): (&str, &Path),
    c_type: &dyn Fn(&str) -> String,
    functions: &[Signature],
    numbers: &[(i64, String)],
) -> String {
    let folder = tempfile::tempdir().unwrap();
    let compiler = |name| {
        let mut command = Command::new(name);
        command.current_dir(&folder).args(["-w", "-D__HIP_PLATFORM_AMD__", "-I"]).arg(include);
        command
    };
    // C++ sees overloads of many of the names, so the prototypes are taken from C.
    fs::write(folder.path().join("header.c"), header).unwrap();
    run(compiler("gcc").args(["-fsyntax-only", "-aux-info", "prototypes", "header.c"]));
    let prototypes = fs::read_to_string(folder.path().join("prototypes")).unwrap();

    let mut checks = String::new();
    for &Signature { name, parameters, result } in functions {
        let declared = |name: &str| {
            let prototypes = prototypes.lines().filter_map(|line| line.split_once("*/ extern "));
            let mut parts =
                prototypes.filter_map(|(_, text)| text.split_once(&format!("{name} (")));
            parts.next().map(|(result, rest)| format!("{result}(*)({}", rest.trim_end_matches(';')))
        };
        let renamed =
            || declared(&format!("{name}_v2")).filter(|_| name == KEPT_UNDER_ITS_OLD_NAME);
        let theirs =
            declared(name).or_else(renamed).unwrap_or_else(|| panic!("{name} is not declared"));
        let list = Vec::from_iter(parameters.iter().map(|rust| c_type(rust))).join(", ");
        let ours = format!("{}(*)({list})", c_type(result));
        writeln!(checks, "CHECK(\"{name}\" && matches(({ours})0, ({theirs})0))").unwrap();
    }
    for (ours, theirs) in numbers {
        writeln!(checks, "CHECK((long long)({theirs}) == {ours})").unwrap();
    }
    fs::write(
        folder.path().join("main.cpp"),
        format!("{header}{PRELUDE}int main() {{\n{checks}}}"),
    )
    .unwrap();
    run(compiler("g++").args(["-std=c++17", "main.cpp", "-o", "main"]));
    run(&mut Command::new(folder.path().join("main")))
}

pub(crate) fn headers(variable: &str) -> Vec<PathBuf> {
    env::split_paths(&env::var_os(variable).expect(variable)).collect()
}

#[test]
#[ignore = "needs the vendors' headers"]
fn every_signature_number_and_offset_is_the_headers() {
    for (api, variable) in
        [(Api::Cuda, "OFFLOAD_TEST_CUDA_HEADERS"), (Api::Hip, "OFFLOAD_TEST_HIP_HEADERS")]
    {
        for include in headers(variable) {
            let (functions, numbers) = (Vec::from_iter(signatures(api)), numbers(api));
            assert_eq!(
                disagreements(api, &include, &functions, &numbers),
                "",
                "{}",
                include.display()
            );
            println!(
                "{} functions and {} numbers match {}",
                functions.len(),
                numbers.len(),
                include.display()
            );
        }
    }
}

#[test]
#[ignore = "needs the vendors' headers"]
fn a_wrong_binding_is_noticed() {
    let wrong: [&[&str]; 3] =
        [&["*mut DevicePointer", "c_uint"], &["*mut c_uint", "usize"], &["usize"]];
    let functions =
        wrong.map(|parameters| Signature { name: "cuMemAlloc_v2", parameters, result: "Status" });
    let include = &headers("OFFLOAD_TEST_CUDA_HEADERS")[0];
    let found = disagreements(Api::Cuda, include, &functions, &[(1, "CUDA_SUCCESS".into())]);
    assert_eq!(found.lines().count(), 4, "{found}");
}
