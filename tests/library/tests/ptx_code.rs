//! What NVIDIA's assembler is given for each way of writing a loop.

use std::f32::consts::FRAC_2_PI;

use offload_core::image::{Image, NVPTX_TRIPLE};
use offload_kernel::KernelDescriptor;
use offload_library_tests::forms;

/// The instructions of each of a kernel's basic blocks.
fn blocks<S>(kernel: KernelDescriptor<S>) -> Vec<Vec<&'static str>> {
    let image = Image::parse(kernel.image()).unwrap();
    let info = image.table().kernels.iter().find(|info| info.name == kernel.name()).unwrap();
    let entry = image.entries().iter().find(|entry| entry.triple == NVPTX_TRIPLE).unwrap();
    let (_, code) = str::from_utf8(entry.code)
        .unwrap()
        .split_once(&format!(".entry {}(", info.symbol))
        .unwrap();
    let lines = Vec::from_iter(code.lines().take_while(|&line| line != "}").map(str::trim));
    let blocks = lines.split_inclusive(|line| line.ends_with(':') || line.contains("bra"));
    blocks.map(|block| block.iter().copied().filter(|line| line.ends_with(';')).collect()).collect()
}

fn loads(block: &[&str]) -> usize {
    block.iter().filter(|line| line.starts_with("ld.global")).count()
}

/// The loads and the instructions of the block with the most loads.
fn busiest<S>(kernel: KernelDescriptor<S>) -> (usize, usize) {
    blocks(kernel).iter().map(|block| (loads(block), block.len())).max().unwrap()
}

#[test]
fn each_form_of_loop_is_unrolled_with_no_check() {
    let forms = [
        forms::plain,
        forms::inclusive,
        forms::stepped,
        forms::reversed,
        forms::signed,
        forms::zipped,
    ];
    for form in forms {
        // A turn is two loads, a product and a sum. The rest is for the pointers and the counter.
        let (loads, instructions) = busiest(form());
        assert!(
            loads == 8 && instructions <= 4 * 4 + 5,
            "{}: {:#?}",
            form().name(),
            blocks(form())
        );
    }
}

#[test]
fn a_loop_is_unrolled_as_it_asks() {
    let turns = [forms::by_one, forms::by_eight].map(|form| busiest(form()).0 / 2);
    assert_eq!(turns, [1, 8]);
    let products =
        |block: &Vec<&str>| block.iter().filter(|line| line.starts_with("mul.rn.f32")).count();
    assert_eq!(blocks(forms::in_full()).iter().map(products).max(), Some(200));
}

#[test]
fn an_array_that_constant_loops_index_stays_in_registers() {
    for code in [blocks(forms::windowed()).concat(), blocks(forms::permuted()).concat()] {
        assert!(
            loads(&code) >= 10 && !code.iter().any(|line| line.contains(".local")),
            "{code:#?}"
        );
    }
}

#[test]
fn an_angle_is_reduced_once_for_its_sine_and_its_cosine() {
    let (code, factor) = (blocks(forms::turned()).concat(), format!("0f{:X}", FRAC_2_PI.to_bits()));
    assert_eq!(code.iter().filter(|line| line.contains(&factor)).count(), 1, "{code:#?}");
}

#[test]
fn indexing_by_dimensions_costs_no_more_than_by_hand() {
    let (ours, by_hand) = (busiest(forms::by_dimensions()), busiest(forms::by_hand()));
    assert!(
        ours.0 >= by_hand.0 && ours.1 / ours.0 <= by_hand.1 / by_hand.0,
        "{ours:?} and {by_hand:?}"
    );
    assert!(
        blocks(forms::by_dimensions()).concat().len() <= blocks(forms::by_hand()).concat().len()
    );
}

#[test]
fn an_array_of_four_is_one_access() {
    let code = blocks(forms::wide()).concat();
    for access in ["ld.global.nc.b32", "ld.global.v4.b32", "st.global.v4.b32"] {
        assert!(code.iter().any(|line| line.starts_with(access)), "{access}: {code:#?}");
    }
}
