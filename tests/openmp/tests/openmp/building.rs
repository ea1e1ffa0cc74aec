//! The compilers, as a build system uses them.

use crate::{Folder, fails, installed, succeeds};

const MAIN: &str = r#"
#include <stdio.h>
#pragma omp begin declare target
extern int offset;
int scaled(int);
#pragma omp end declare target
int summed(int);
int main(void) {
  int found = 0;
#pragma omp target map(from : found)
  found = scaled(4) + offset++;
  printf("%d %d\n", found, summed(10));
}
"#;

const PARTS: &str = "
#pragma omp begin declare target
int offset = 100;
int scaled(int x) { return 10 * x + offset; }
#pragma omp end declare target
";

const SUMS: &str = "
int summed(int count) {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < count; i++)
    sum += i;
  return sum;
}
";

const MAKEFILE: &str = "
main: main.o libparts.a
libparts.a: libparts.a(parts.o sums.o)
";

const CMAKE_LISTS: &str = "
cmake_minimum_required(VERSION 3.20)
project(app C CXX)
find_package(OpenMP REQUIRED)
add_library(parts STATIC parts.c)
add_library(sums SHARED sums.c)
add_executable(app main.c)
target_link_libraries(app parts sums OpenMP::OpenMP_C)
";

const LOADER: &str = r#"
#include <dlfcn.h>
#include <stdio.h>
int main(void) {
  for (int count = 4; count < 6; count++) {
    void *library = dlopen("./libsums.so", RTLD_NOW);
    printf("%d ", ((int (*)(int))dlsym(library, "summed"))(count));
    dlclose(library);
  }
}
"#;

const RESULT: &str = "240 45\n";

fn project() -> Folder {
    Folder::with(&[
        ("main.c", MAIN),
        ("parts.c", PARTS),
        ("sums.c", SUMS),
        ("loader.c", LOADER),
        ("Makefile", MAKEFILE),
        ("CMakeLists.txt", CMAKE_LISTS),
    ])
}

#[test]
#[ignore = "needs the installed compilers"]
fn device_code_links_across_files() {
    let folder = project();
    succeeds(
        folder.compiler("offload-cc").args(["-Werror", "main.c", "parts.c", "sums.c", "-o", "app"]),
    );
    assert_eq!(succeeds(&mut folder.app_on("checked")), RESULT);
}

#[test]
#[ignore = "needs the installed compilers"]
fn make_builds_objects_and_an_archive() {
    let folder = project();
    succeeds(
        folder.command("make").env("CC", installed("bin/offload-cc")).env("CFLAGS", "-O2 -Werror"),
    );
    assert_eq!(succeeds(&mut folder.command(folder.path("main"))), RESULT);
}

#[test]
#[ignore = "needs the installed compilers"]
fn cmake_builds_static_and_shared_libraries() {
    let folder = project();
    let mut cmake = folder.command("cmake");
    cmake.env("CC", installed("bin/offload-cc")).env("CXX", installed("bin/offload-c++"));
    succeeds(cmake.args(["-B", "build", "-DCMAKE_BUILD_TYPE=Release"]));
    succeeds(folder.command("cmake").args(["--build", "build"]));
    assert_eq!(succeeds(&mut folder.command(folder.path("build/app"))), RESULT);
}

#[test]
#[ignore = "needs the installed compilers"]
fn a_plain_program_loads_a_library_twice() {
    let folder = project();
    succeeds(folder.compiler("offload-cc").args([
        "-shared",
        "-fPIC",
        "sums.c",
        "-o",
        "libsums.so",
    ]));
    succeeds(folder.command("cc").args(["loader.c", "-o", "app"]));
    assert_eq!(succeeds(&mut folder.app_on("host")), "6 10 ");
}

#[test]
#[ignore = "needs the installed compilers"]
fn a_symbol_must_have_one_definition() {
    let folder = project();
    let link = |files: &[&str], parts| fails(folder.compiler("offload-cc").args(files), parts);
    link(&["main.c", "sums.c"], &["`scaled`", "main.c:11", "declare target"]);
    link(
        &["main.c", "parts.c", "parts.c", "sums.c"],
        &["`offset` is defined in more than one file"],
    );
}

#[test]
#[ignore = "needs the installed compilers"]
fn an_unfit_compiler_or_setting_is_named() {
    let folder = project();
    let own = installed("bin/offload-cc");
    for (variable, value, parts) in [
        ("PATH", "/nowhere", &["needs clang 22", "install `clang-22`"][..]),
        ("OFFLOAD_CLANG", "cc", &["OFFLOAD_CLANG names cc", "it is not clang"]),
        ("OFFLOAD_CLANG", own.to_str().unwrap(), &["it is not clang"]),
        ("OFFLOAD_TARGETS", "sm90", &["unknown target \"sm90\""]),
        ("OFFLOAD_HEAP_MIB", "lots", &["OFFLOAD_HEAP_MIB is \"lots\""]),
    ] {
        let mut compiler = folder.compiler("offload-cc");
        compiler.env(variable, value);
        fails(compiler.args(["main.c", "parts.c", "sums.c"]), parts);
    }
}
