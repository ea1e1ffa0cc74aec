use offload_kernel::signature::{In, Param};

struct Large([u8; 4096]);

impl<'a> offload_kernel::__private::Borrowed<'a> for Large {
    type Marker = In<u8>;
    type Value = u8;
    const PARAM: Param = Param::value::<u8, _>();

    fn describe<D>(_: &'static str, _: usize) {}

    unsafe fn read(_: &'a (), _: *const u8, _: usize) -> Self {
        Self([0; 4096])
    }
}

fn main() {}
