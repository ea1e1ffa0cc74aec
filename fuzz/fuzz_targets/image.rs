#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(offload_core::image::Image::parse(bytes)));
