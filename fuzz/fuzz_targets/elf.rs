#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| offload_fuzz::read(b"\x7fELF\x02\x01\x01", bytes));
