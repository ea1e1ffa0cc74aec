//! Input that is cut, changed or made to be slow.

use std::alloc::Layout;
use std::sync::LazyLock;

use offload_core::ErrorKind;
use offload_foreign::{MAX_BYTES, MAX_MODULES, Package};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::samples::{bundle, cubin, fatbin, offload_binary, ptx, words};
use crate::{compressed_bundle, files, read};

fn refusal(bytes: &[u8]) -> String {
    let error = read(bytes).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidImage);
    error.to_string()
}

/// What is accepted must make sense.
fn survives(bytes: &[u8]) {
    for parameters in read(bytes).into_iter().flatten().filter_map(|(_, found)| found) {
        assert!(parameters.is_sorted_by(|a, b| a.end <= b.start));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::with_cases(300) })]

    #[test]
    fn changed_bytes_cause_no_panic(changes in vec((any::<Index>(), any::<u8>()), 1..5)) {
        static FILES: LazyLock<Vec<(Vec<u8>, Vec<&str>)>> = LazyLock::new(files);
        for (mut file, _) in FILES.clone() {
            changes.iter().for_each(|(at, value)| *at.get_mut(&mut file) = *value);
            survives(&file);
        }
    }

    #[test]
    fn any_ptx_parameters_are_laid_out_as_c_would(fields in vec((0..6u32, 1..40usize), 0..12)) {
        let declare = |(power, len): &(u32, usize)| format!(".param .align {} .b8 p[{len}]", 1 << power);
        let list = Vec::from_iter(fields.iter().map(declare)).join(",");
        let file = format!(".version 7.0 .target sm_70 .entry scale({list}) {{}}");
        let mut layout = Layout::new::<()>();
        let expected = fields.iter().map(|&(power, len)| {
            let start;
            (layout, start) = layout.extend(Layout::from_size_align(len, 1 << power).unwrap()).unwrap();
            start..start + len
        });
        prop_assert_eq!(read(file.as_bytes()).unwrap().remove(0).1, Some(expected.collect()));
    }

    #[test]
    fn any_list_of_modules_comes_back_from_each_container(chips in vec(50..130usize, 1..6)) {
        let cubins = Vec::from_iter(chips.iter().map(|&chip| cubin(chip)));
        let codes = Vec::from_iter(cubins.iter().map(|cubin| &cubin[..]));
        let expected = Vec::from_iter(chips.iter().map(|chip| (format!("a cubin for sm_{chip}"), crate::scale())));
        let first = codes.iter().flat_map(|code| offload_binary(1, &[code])).collect();
        let fatbin = fatbin(&Vec::from_iter(chips.iter().copied().zip(codes.clone())));
        for file in [first, offload_binary(2, &codes), bundle(&codes), fatbin] {
            prop_assert_eq!(&read(&file).unwrap(), &expected);
        }
    }
}

#[test]
fn no_truncation_gives_a_kernel() {
    for (file, modules) in files() {
        for len in 0..file.len() {
            // PTX that ends between two declarations is valid, and has fewer of them.
            let is_refused =
                read(&file[..len]).map_or(true, |found| found[0].1.is_none() && file[0] == b'/');
            assert!(is_refused, "{len} bytes of {modules:?}");
        }
    }
}

#[test]
fn extreme_offsets_and_sizes_cause_no_panic() {
    for (file, _) in files() {
        for at in (0..file.len() - 8).step_by(4) {
            for word in [0, file.len(), 1 << 31, 1 << 63, usize::MAX - 7, usize::MAX] {
                let mut changed = file.clone();
                changed[at..][..8].copy_from_slice(&words(&[word]));
                survives(&changed);
            }
        }
    }
}

#[test]
fn each_limit_is_named() {
    // The pages are never touched, so they take no memory.
    let error = Package::open(&vec![0; MAX_BYTES + 1]).err().unwrap();
    assert_eq!(error.to_string(), "the code has 2147483649 bytes, and the limit is 2147483648");

    let mut bomb = compressed_bundle(3, true, &[0; 100]);
    bomb[16..24].copy_from_slice(&words(&[1 << 40]));
    assert!(refusal(&bomb).contains("the limit is 2147483648"));
    bomb[16..24].copy_from_slice(&words(&[99]));
    assert!(refusal(&bomb).contains("does not give 99 bytes"));
    assert!(refusal(&bundle(&[&[][..]; MAX_MODULES])).contains("the limit is 4096"));
}

#[test]
fn each_fault_is_named() {
    let mut overlapping = bundle(&[&cubin(80), b"x"]);
    overlapping.copy_within(84..100, 136);
    let mut far_name = cubin(80);
    let symbol = far_name.windows(6).position(|bytes| bytes == [1, 0, 0, 0, 0x12, 0x10]).unwrap();
    far_name[symbol + 1] = 9;
    for (file, cause) in [
        (overlapping, "entries overlap"),
        (far_name, "it has no name at 2305"),
        (ptx("7.0", "sm_70", "\0 .entry b {}"), "it has a NUL inside it"),
        (ptx("7.0", "sm_70", ".entry b {"), "it is cut short"),
        (ptx("7.0", "debug", ""), "it names no target"),
        (offload_binary(2, &[b"\x7fELF"]), "any: the ELF file is damaged"),
        (
            b"hello".to_vec(),
            "the code is not PTX, SPIR-V, ELF, a fatbin, a bundle or an OffloadBinary",
        ),
    ] {
        assert!(refusal(&file).contains(cause), "{}", refusal(&file));
    }
}
