//! The one change that our AMD code objects need after LLVM has written them.

/// The end of the MessagePack that describes the hidden argument.
const DESCRIBED: [u8; 43] = *b"\xa5.size\x04\xab.value_kind\xb7hidden_dynamic_lds_size";

/// The same for an argument that nothing fills in, with long forms of strings to keep the length.
const OMITTED: [u8; 43] =
    *b"\xdb\0\0\0\x05.size\x04\xdb\0\0\0\x0b.value_kind\xdb\0\0\0\x0bhidden_none";

/// Takes `hidden_dynamic_lds_size` out of the metadata of an image's code object.
///
/// LLVM lists it for each kernel with dynamic shared memory, and HIP 6.0, which does not know it,
/// then drops all of that kernel's parameters. Our kernels never read it. This says whether it was there.
pub fn omit_dynamic_lds_size(mut code: &mut [u8]) -> bool {
    let mut was_there = false;
    while let Some(at) = code.array_windows().position(|window| *window == DESCRIBED) {
        code = &mut code[at..];
        code[..OMITTED.len()].copy_from_slice(&OMITTED);
        was_there = true;
    }
    was_there
}
