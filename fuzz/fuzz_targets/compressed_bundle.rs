#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| offload_fuzz::read(b"CCOB", bytes));
