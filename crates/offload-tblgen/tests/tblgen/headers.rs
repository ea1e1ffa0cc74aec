//! Gives the headers to compilers, and compares what those see with LLVM's own header.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use offload_tblgen::DESCRIPTION;

use crate::{generated, root};

const STRICT: [&str; 4] = ["-pedantic-errors", "-Wall", "-Wextra", "-Werror"];

fn ours() -> PathBuf {
    root().join("crates/offload-capi/generated/include")
}

fn llvm_config(option: &str) -> PathBuf {
    output_of(Command::new("llvm-config-22").arg(option)).trim().into()
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Builds and runs a C++17 program.
fn run(compiler: &str, headers: &Path, source: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("main.cpp"), source).unwrap();
    let mut build = Command::new(compiler);
    build.current_dir(&folder).args(STRICT).args(["-std=c++17", "main.cpp", "-I"]).arg(headers);
    output_of(&mut build);
    output_of(&mut Command::new(folder.path().join("a.out")))
}

#[test]
fn the_header_is_c11() {
    let mut cc = Command::new("cc");
    cc.args(STRICT).args(["-std=c11", "-Wstrict-prototypes", "-fsyntax-only", "-xc", "/dev/null"]);
    assert_eq!(output_of(cc.arg("-include").arg(ours().join("OffloadAPI.h"))), "");
}

#[test]
#[ignore = "needs g++ and clang 22"]
fn the_headers_are_cpp17_and_print() {
    let source = r#"
        #include <OffloadPrint.hpp>
        #include <iostream>
        int main() {
            const ol_error_struct_t error = {OL_ERRC_NOT_FOUND, "why"};
            std::cout << OL_DEVICE_TYPE_GPU << ' ' << ol_alloc_type_t(7) << ' ' << &error << ' '
                << ol_result_t(OL_SUCCESS) << ' ' << ol_code_location_t{nullptr, "a.c", 1, 2} << ' '
                << ol_kernel_launch_size_args_t{1, {2, 3, 4}, {5, 6, 7}, 8};
        }"#;
    let expected = "OL_DEVICE_TYPE_GPU 7 {Code: OL_ERRC_NOT_FOUND, Details: why} OL_SUCCESS \
        {FunctionName: NULL, SourceFile: a.c, LineNumber: 1, ColumnNumber: 2} {Dimensions: 1, \
        NumGroups: {x: 2, y: 3, z: 4}, GroupSize: {x: 5, y: 6, z: 7}, DynSharedMemory: 8}";
    for compiler in ["g++", "clang++-22"] {
        assert_eq!(run(compiler, &ours(), source), expected);
    }
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// A line for each name in the header, with its value, its type or its place as a compiler has it.
fn facts(headers: &Path) -> BTreeSet<String> {
    let mut preprocess = Command::new("clang++-22");
    let text = output_of(preprocess.args(["-E", "-dD", "-xc++"]).arg(headers.join("OffloadAPI.h")));
    let mut probes = BTreeSet::new();
    for name in words(&text) {
        let is_function =
            name.strip_prefix("ol").is_some_and(|it| it.starts_with(char::is_uppercase));
        probes.insert(match name {
            "OL_APICALL" | "OL_APIEXPORT" => format!("\"{name}\""),
            _ if name.starts_with("OL_") => format!("NUMBER({name})"),
            _ if name.starts_with("ol_") && name.ends_with("_impl_t") => format!("TYPE({name} *)"),
            _ if name.starts_with("ol_") => format!("TYPE({name})"),
            _ if is_function => format!("TYPE(decltype(&{name}))"),
            _ => continue,
        });
    }
    for (at, _) in text.match_indices("struct ol_") {
        let (head, rest) = text[at..].split_once(['{', ';']).unwrap();
        if let [_, name] = Vec::from_iter(words(head))[..]
            && text[at + head.len()..].starts_with('{')
        {
            let lines = rest.split_once('}').unwrap().0.lines().filter(|it| !it.starts_with('#'));
            let fields = lines.filter_map(|line| words(line).next_back());
            probes.extend(fields.map(|field| format!("FIELD({name}, {field})")));
        }
    }
    let prints =
        String::from_iter(probes.iter().map(|it| format!("std::cout << {it} << '\\n';\n")));
    let source = format!(
        r#"
        #include <OffloadAPI.h>
        #include <iostream>
        #include <typeinfo>
        #define NUMBER(N) #N " " << (long)(N) << " " << typeid(N).name()
        #define TYPE(T) #T " " << typeid(T).name() << " " << sizeof(T) << " " << alignof(T)
        #define FIELD(T, F) #T "." #F " " << offsetof(T, F) << " " << typeid(T::F).name()
        int main() {{ {prints} }}"#
    );
    run("clang++-22", headers, &source).lines().map(Into::into).collect()
}

#[test]
#[ignore = "needs clang 22 and LLVM 22's OffloadAPI.h"]
fn every_name_number_layout_and_signature_is_llvms() {
    let mut llvms = facts(&llvm_config("--includedir").join("offload"));
    let functions = llvms.iter().filter(|fact| fact.starts_with("decltype(&ol"));
    assert_eq!(functions.count(), 2 * 35);
    // This count grows, and nothing else of LLVM 22's changes.
    assert!(llvms.remove("OL_DEVICE_INFO_LAST 29 16ol_device_info_t"));
    let added =
        include_str!("additions.txt").lines().filter(|it| !it.is_empty() && !it.starts_with('#'));
    llvms.extend(added.map(String::from));
    let differences = |headers: &Path| {
        Vec::from_iter(facts(headers).symmetric_difference(&llvms).map(|it| &**it)).join("\n")
    };
    assert_eq!(differences(&ours()), "");

    // The comparison does see each kind of difference.
    let changes = [
        ("\"HOST_IO\", value = 2", "\"HOST_IO\", value = 99", "OL_ERRC_HOST_IO 99"),
        ("\"y\", type = \"uint32_t\"", "\"y\", type = \"uint64_t\"", "ol_dimensions_t.z 16"),
        ("\"SrcPtr\", type = \"const void *\"", "\"SrcPtr\", type = \"void *\"", "&olMemcpy)"),
        ("\"olSyncEvent\"", "\"olAwaitEvent\"", "&olSyncEvent)"),
    ];
    let change = |text: String, &(old, new, _): &(&str, &str, _)| text.replace(old, new);
    let (changed, folder) =
        (changes.iter().fold(DESCRIPTION.into(), change), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("OffloadAPI.h"), generated(&changed, "OffloadAPI.h")).unwrap();
    let found = differences(folder.path());
    changes.iter().for_each(|(.., fact)| assert!(found.contains(fact), "{fact} is not in {found}"));
}
