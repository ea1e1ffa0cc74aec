//! The programs that check their own results, on each kind of device.

use offload_stand_in::Driver;

use crate::{Folder, fails, succeeds};

/// Its code for AMD is compiled, and nothing here can run it.
const TARGETS: &str = "host,checked,cuda,gfx942,gfx1100";

fn runs_without_opencl(file: &str, expected: &str) {
    let folder = Folder::built(file, TARGETS, &["-O2"]);
    for device in ["host", "checked:0", "checked:1"] {
        assert_eq!(succeeds(&mut folder.app_on(device)), expected, "on {device}");
    }
    let driver = Driver::CUDA_13;
    let stand_in = driver.install();
    let mut app = folder.app_on("cuda:1");
    app.env(driver.variable(), stand_in.folder().join("libcuda.so"));
    assert_eq!(succeeds(&mut app), expected, "on {driver}");

    let unoptimised = if file.ends_with(".f90") { "-O1" } else { "-O0" };
    let folder = Folder::built(file, "host", &[unoptimised, "-g"]);
    assert_eq!(succeeds(&mut folder.app_on("host")), expected, "with {unoptimised}");
}

fn runs_on_opencl(file: &str, expected: &str) {
    // A driver may need a later C++ library than the system's.
    let options: &[_] = if file.ends_with(".cpp") { &["-static-libstdc++"] } else { &[] };
    let folder = Folder::built(file, "host,spirv", options);
    assert_eq!(succeeds(&mut folder.app_on("opencl")), expected);
}

macro_rules! tests {
    ($run:ident: $($name:ident $file:literal $expected:literal)*) => {$(
        #[test]
        #[ignore = "needs the installed compilers"]
        fn $name() {
            super::$run($file, $expected);
        }
    )*};
}

macro_rules! programs {
    ($($programs:tt)*) => {
        mod own {
            tests!(runs_without_opencl: $($programs)* recursion "recursion.c" "done\n");
        }
        mod opencl {
            tests!(runs_on_opencl: $($programs)*);

            #[test]
            #[ignore = "needs the installed compilers"]
            fn recursion_is_an_error() {
                let folder = super::Folder::built("recursion.c", "spirv", &[]);
                super::fails(&mut folder.app_on("opencl"), &["recursion.c:", "recurs"]);
            }
        }
    };
}

programs! {
    mapping "mapping.c" "done\n"
    loops "loops.c" "done\n"
    teams "teams.c" "done\n"
    host_threads "host_threads.c" "done\n"
    objects "objects.cpp" "done\ndestroyed with 12\n"
    fortran "arrays.f90" "done\n"
}

#[test]
#[ignore = "needs the installed compilers"]
fn unified_memory_needs_a_device_that_has_it() {
    let folder = Folder::built("unified.c", "host,checked", &[]);
    assert_eq!(succeeds(&mut folder.app_on("host")), "done\n");
    fails(&mut folder.app_on("checked"), &["requires unified shared memory", "checked:0"]);
}
