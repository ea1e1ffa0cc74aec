#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| offload_fuzz::read(b"__CLANG_OFFLOAD_BUNDLE__", bytes));
