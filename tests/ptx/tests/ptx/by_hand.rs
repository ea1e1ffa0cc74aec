//! `kernels/by_hand.ptx`, which needs no outside tool.

use offload::{Device, Grid, Program};

use crate::{compile, devices, image_of};

pub(crate) const PTX: &str = include_str!("../../kernels/by_hand.ptx");

fn run(device: &Device, image: &[u8], name: &str) -> offload::Result<Vec<i32>> {
    let (queue, kernel) =
        (device.queue()?, unsafe { Program::load(device, image)?.bind::<(*mut i32,)>(name) }?);
    let mut out = queue.zeroed(64)?;
    queue.launch(&kernel, Grid::new(1, 64).dynamic_shared_bytes(256), (&mut out,))?;
    queue.download(&out)
}

#[test]
fn each_kernel_gives_what_its_comment_says() {
    type Model = fn(i32) -> i32;
    let models: [(&str, Model); _] = [
        ("registers", |t| t + 5 + 1000 * ((t + 5) % 2)),
        ("variables", |t| [3, 11, 5][t as usize % 3] + [-1, 0, 0, 8, 16, 32][t as usize % 6]),
        ("indirect", |t| [7, 2 * t, -t][t as usize % 3]),
        ("spaces", |t| t ^ 1),
        ("warps", |t| if t < 40 { (1i32 << (t % 32)).wrapping_sub(1) } else { 0 }),
        ("carries", |t| (t >= 3).into()),
        ("in_step", |t| (t..=t | 31).sum()),
        ("turns", |t| t),
        ("padding", |t| t),
        ("clocks", |_| 1),
    ];
    let image = image_of(PTX);
    for device in devices() {
        for (name, model) in models {
            let found = run(&device, &image, name).unwrap_or_else(|error| panic!("{error}"));
            assert_eq!(found, Vec::from_iter((0..64).map(model)), "{name} on {device}");
        }
    }
}

#[test]
fn the_host_reads_and_writes_a_variable_by_its_name() {
    let (device, image) = (Device::host().unwrap(), image_of(PTX));
    let (queue, program) =
        (device.queue().unwrap(), unsafe { Program::load(&device, &image) }.unwrap());
    let mut grid = unsafe { program.global::<i16>("grid") }.unwrap();
    assert_eq!(queue.download(&grid).unwrap(), [-1, 0, 0, 8, 16, 32]);
    queue.upload_into(&mut grid, &[100; 6]).unwrap();
    let (kernel, mut out) =
        (unsafe { program.bind::<(*mut i32,)>("variables") }.unwrap(), queue.zeroed(2).unwrap());
    queue.launch(&kernel, Grid::new(1, 2), (&mut out,)).unwrap();
    assert_eq!(queue.download(&out).unwrap(), [103, 111]);
}

#[test]
fn a_block_beyond_the_kernels_bound_is_refused_as_on_a_card() {
    let (device, image) = (Device::host().unwrap(), image_of(PTX.replace("32, 2 {", "16, 2 {")));
    let error = run(&device, &image, "clocks").unwrap_err().to_string();
    assert!(error.contains("32 threads in a block of this kernel"), "{error}");
}

#[test]
fn line_endings_a_byte_order_mark_and_a_final_nul_make_no_difference() {
    let build = |ptx: &str| compile(ptx, |kernels| kernels.targets("gfx942")).unwrap().image;
    let code =
        |image: &[u8]| offload_core::image::Image::parse(image).unwrap().entries()[0].code.to_vec();
    assert!(code(&build(&format!("\u{feff}{}\0", PTX.replace('\n', "\r\n")))) == code(&build(PTX)));
}

#[test]
fn a_call_through_a_pointer_to_no_function_is_reported() {
    let image = image_of(PTX.replace("through: call", "through: add.u64 f, f, 4096; call"));
    for device in devices() {
        let error = run(&device, &image, "indirect").unwrap_err();
        assert!(error.to_string().contains("none of the device's functions"), "{error}");
    }
}

#[test]
fn with_no_line_information_a_bug_is_reported_in_the_ptx() {
    let line_of = |text| 1 + PTX.lines().position(|line| line.contains(text)).unwrap() as u32;
    let (device, racy) = (Device::checked(32).unwrap(), image_of(PTX.replace("bar.sync 1;", "")));
    let error = run(&device, &racy, "spaces").unwrap_err();
    assert_eq!(error.finding().unwrap().thread.line, line_of("st.shared"), "{error}");

    let error = run(&device, &image_of(PTX.replace("@global", "@shared")), "spaces").unwrap_err();
    let panic = error.kernel_panic().unwrap();
    assert_eq!((panic.message(), panic.line()), ("trapped", line_of("@global")));
}
