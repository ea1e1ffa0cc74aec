#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    offload_compiler::Ptx::is_well_formed(
        &[b".version 8.0 .target sm_90 .address_size 64 ", bytes].concat(),
    );
});
