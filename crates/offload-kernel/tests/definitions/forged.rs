use offload_kernel::signature::{In, ParamKind};

struct Large([u8; 4096]);

impl offload_kernel::__private::Element for Large {
    type Value = u8;
    type Marker = In<u8>;
    const KIND: ParamKind = ParamKind::Slice;
}

fn main() {}
