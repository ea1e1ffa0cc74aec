//! Options for linking the shared library.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,liboffload_sycl.so");
    // The runtime's threads last as long as the process, so `dlclose` must leave their code mapped.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
}
