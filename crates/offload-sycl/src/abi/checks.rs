//! Holds the ABI against the supported release. `cargo xtask sycl-checks` installs that, and runs these.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::{numbers, structs};
use crate::tables;

fn release() -> PathBuf {
    env::var_os("OFFLOAD_TEST_DPCPP").expect("run `cargo xtask sycl-checks`").into()
}

fn succeeds(command: &mut Command) {
    assert!(command.status().unwrap().success(), "{command:?}");
}

fn compiler(folder: &Path, source: &str) -> Command {
    fs::write(folder.join("check.cpp"), source).unwrap();
    let mut compiler = Command::new("c++");
    compiler.current_dir(folder).args(["-std=c++17", "-w", "check.cpp"]);
    compiler
}

#[test]
#[ignore = "needs DPC++"]
fn dpcpp_has_these_numbers_structs_and_parameters() {
    // An entry that does nothing takes only its handle.
    let mut source = String::from(
        "#include <cstddef>\n#include <initializer_list>\n#include <ur_api.h>\n\
         template <class... P> constexpr bool takes(ur_result_t (*)(P...), std::initializer_list<size_t> sizes) {\n\
           size_t own[] = {sizeof(P)...}, at = 0;\n\
           for (size_t size : sizes) if (own[at++] != size) return false;\n\
           return at == sizeof...(P) || at == 1;\n}\n",
    );
    let mut holds = |condition: String| writeln!(source, "static_assert({condition});").unwrap();
    numbers::ALL.iter().for_each(|(name, value)| holds(format!("{name} == {value}")));
    for (name, size, fields) in structs::ALL {
        holds(format!("sizeof({name}) == {size}"));
        fields
            .iter()
            .for_each(|(field, offset)| holds(format!("offsetof({name}, {field}) == {offset}")));
    }
    for slot in tables::slots().iter().filter(|slot| !slot.entry.parameters.is_empty()) {
        let sizes = Vec::from_iter(slot.entry.parameters.iter().map(usize::to_string));
        holds(format!("takes({}, {{{}}})", slot.function().unwrap(), sizes.join(", ")));
    }
    let folder = tempfile::tempdir().unwrap();
    succeeds(
        compiler(folder.path(), &source)
            .arg("-fsyntax-only")
            .arg("-I")
            .arg(release().join("include")),
    );
}

/// The release has no header for its tables. So its loader is given an adapter in which each slot gives its own number.
#[test]
#[ignore = "needs DPC++"]
fn dpcpp_calls_each_function_through_its_slot() {
    let (slots, mut adapter, mut client) = (tables::slots(), String::new(), String::new());
    for (number, slot) in (1000..).zip(&slots) {
        slot.function()
            .inspect(|function| writeln!(client, "CHECK({function}, {number})").unwrap());
    }
    let mut numbers = 1000..;
    for table in slots.chunk_by(|a, b| a.table == b.table) {
        let fills = String::from_iter(
            numbers.by_ref().take(table.len()).map(|it| format!("*to++ = [] {{ return {it}; }};")),
        );
        let name = table[0].table;
        writeln!(
            adapter,
            "extern \"C\" int urGet{name}ProcAddrTable(int, int (**to)()) {{ {fills} return 0; }}"
        )
        .unwrap();
    }
    let client = format!(
        "#include <cstdio>\n#include <dlfcn.h>\n\
         #define CALL(name) ((int (*)(...))dlsym(loader, #name))(0L, 0L, 0L, 0L, 0L, 0L)\n\
         #define CHECK(name, number) if (CALL(name) != number) faults++, std::printf(#name \" gives %d\\n\", CALL(name));\n\
         int main(int, char **argv) {{ void *loader = dlopen(argv[1], RTLD_NOW); int faults = CALL(urLoaderInit);\n\
         {client} return faults != 0; }}"
    );
    let folder = tempfile::tempdir().unwrap();
    succeeds(compiler(folder.path(), &adapter).args(["-shared", "-fPIC", "-o", "adapter.so"]));
    succeeds(compiler(folder.path(), &client).args(["-o", "client"]));
    let mut client = Command::new(folder.path().join("client"));
    client
        .arg(release().join("lib/libur_loader.so.0"))
        .env("UR_ADAPTERS_FORCE_LOAD", folder.path().join("adapter.so"));
    succeeds(client.env("LD_LIBRARY_PATH", release().join("lib")));
}
