//! Runs a test in a child process, on the loader in `loader.c`.

use std::ffi::{CStr, c_char};
use std::path::PathBuf;
use std::process::{self, Command};
use std::sync::LazyLock;
use std::{env, fs, mem, thread};

use offload_sys::opencl as cl;

const PLATFORMS: &str = "FAKE_OPENCL";

static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let library = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("libfake-opencl.so");
    let own = library.with_extension(process::id().to_string());
    let mut cc = Command::new("cc");
    // It also runs where the repository is not.
    cc.args(["-shared", "-fPIC", "-xc", "-o"]).arg(&own).arg(own.with_added_extension("c"));
    fs::create_dir_all(env!("CARGO_TARGET_TMPDIR")).unwrap();
    fs::write(own.with_added_extension("c"), include_str!("loader.c")).unwrap();
    assert!(cc.status().expect("a C compiler").success());
    fs::remove_file(own.with_added_extension("c")).and(fs::rename(own, &library)).unwrap();
    library
});

/// Runs `body` in a child whose loader has these platforms, and that has no other driver.
pub(crate) fn with(platforms: &str, body: impl FnOnce()) {
    with_settings(platforms, &[], body);
}

pub(crate) fn with_settings(platforms: &str, settings: &[(&str, PathBuf)], body: impl FnOnce()) {
    if let Ok(chosen) = env::var(PLATFORMS) {
        return (chosen == platforms).then(body).unwrap_or_default();
    }
    let mut child = crate::this_test();
    child.envs([(PLATFORMS, platforms), ("OFFLOAD_DEVICE", ""), ("OFFLOAD_OPENCL_CACHE", "0")]);
    child.envs(["OFFLOAD_CUDA_LIBRARY", "OFFLOAD_HIP_LIBRARY"].map(|name| (name, "/no/driver.so")));
    child.env(cl::LIBRARY_VARIABLE, &*LIBRARY).envs(settings.iter().cloned());
    let output = child.output().unwrap();
    assert!(
        output.status.success(),
        "with {platforms:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    assert!(
        String::from_utf8_lossy(&output.stdout).contains(" 1 passed"),
        "{:?}",
        thread::current()
    );
}

/// The calls that the loader has noted since it was last asked.
pub(crate) fn calls() -> Vec<String> {
    let address = cl::library().unwrap().symbol("fake_calls").unwrap();
    // SAFETY: that is its signature, and it gives a C string.
    let text = unsafe {
        CStr::from_ptr(mem::transmute_copy::<_, extern "C" fn() -> *const c_char>(&address)())
    };
    text.to_str().unwrap().lines().map(String::from).collect()
}

/// Makes every command fail from now on.
pub(crate) fn fault() {
    let address = cl::library().unwrap().symbol("fake_fault").unwrap();
    // SAFETY: that is its signature.
    unsafe { mem::transmute_copy::<_, extern "C" fn()>(&address)() };
}
