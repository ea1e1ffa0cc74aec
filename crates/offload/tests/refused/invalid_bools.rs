use offload::Buffer;

fn from_bytes(bytes: Buffer<u8>) {
    let _ = bytes.view().cast::<bool>();
}

fn written_as_bytes(flags: &mut Buffer<bool>) {
    let _ = flags.view_mut().cast::<u8>();
}

fn main() {}
