#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| offload_fuzz::read(
    b".version 7.0 .target sm_70 ",
    bytes
));
