//! The image format: what is written is read back, and damage never goes unnoticed.

use offload_core::image::{
    AMDGPU_TRIPLE, Entry, Format, Image, ImageError, KernelInfo, KernelTable, NVPTX_TRIPLE,
    PanicSite, Param, ParamKind, Piece, Remark, RemarkKind, TypeInfo, ValueType, Vectorisation,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

const TARGETS: [(&str, &str); 3] =
    [(NVPTX_TRIPLE, "sm_70"), (AMDGPU_TRIPLE, "gfx942"), ("aarch64-unknown-linux-gnu", "armv8-a")];

fn table(name: &str) -> KernelTable {
    let float = || TypeInfo::new("f32", 4, 4, u64::MAX);
    let mut kernel = KernelInfo::new(name, "symbol");
    kernel.block = Some([16, 16, 1]);
    kernel.params = vec![
        Param::new("a", ParamKind::Value, 0, float()),
        Param::new("nothing", ParamKind::Value, 4, TypeInfo::new("()", 0, 1, 0)),
        Param::new("y", ParamKind::Slots, 8, float()),
        Param::new("tail", ParamKind::Value, 24, TypeInfo::new("u16", 2, 2, 0)),
    ];
    let gather = Remark::new(name, 7, RemarkKind::Gather, "4-byte load");
    kernel.vectorisation.push(Vectorisation::new("armv8-a", 8, vec![gather]));
    let mut table = KernelTable::default();
    table.kernels.push(kernel);
    let message =
        vec![Piece::Text(name.into()), Piece::Value(ValueType::Unsigned(64), Format::default())];
    table.panic_sites.push(PanicSite::new("src/lib.rs", 3, 9, message));
    table
}

fn image<'a>(name: &str, codes: &'a [Vec<u8>]) -> Image<'a> {
    let entries = TARGETS.iter().zip(codes).map(|((t, arch), code)| Entry::new(t, arch, code));
    Image::new(table(name), entries.collect())
}

fn codes() -> impl Strategy<Value = Vec<Vec<u8>>> {
    vec(vec(any::<u8>(), 0..64), 1..=TARGETS.len())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_image_survives_a_round_trip(name in any::<String>(), codes in codes()) {
        let image = image(&name, &codes);
        let bytes = image.to_bytes();
        prop_assert_eq!(Image::parse(&bytes), Ok(image));
    }

    /// Padding and fields that only LLVM reads are outside the checksum, and harmless to change.
    #[test]
    fn changed_bytes_are_refused_or_change_nothing(
        codes in codes(),
        changes in vec((any::<Index>(), any::<u8>()), 1..4),
    ) {
        let image = image("k", &codes);
        let mut bytes = image.to_bytes();
        for (at, value) in changes {
            *at.get_mut(&mut bytes) = value;
        }
        if let Ok(parsed) = Image::parse(&bytes) {
            prop_assert_eq!(parsed, image);
        }
    }

    #[test]
    fn noise_after_the_magic_number_is_refused(noise in vec(0u8..4, 0..256)) {
        let bytes = [&[0x10, 0xFF, 0x10, 0xAD, 1, 0, 0, 0], &noise[..]].concat();
        prop_assert!(Image::parse(&bytes).is_err());
    }
}

fn sample() -> Vec<u8> {
    image("k", &[vec![1; 13], vec![2; 8], vec![]]).to_bytes()
}

#[test]
fn every_truncation_is_refused() {
    let bytes = sample();
    for len in 0..bytes.len() {
        assert!(Image::parse(&bytes[..len]).is_err(), "{len} of {} bytes", bytes.len());
    }
}

#[test]
fn extreme_offsets_and_sizes_are_refused_or_change_nothing() {
    let bytes = sample();
    let original = Image::parse(&bytes).unwrap();
    for at in (0..bytes.len()).step_by(8) {
        for word in [0, bytes.len() as u64, 1 << 63, u64::MAX - 7, u64::MAX] {
            let mut changed = bytes.clone();
            changed[at..at + 8].copy_from_slice(&word.to_le_bytes());
            if let Ok(parsed) = Image::parse(&changed) {
                assert_eq!(parsed, original, "{word:#x} at {at}");
            }
        }
    }
}

#[test]
fn trailing_bytes_are_refused() {
    let error = Image::parse(&sample().repeat(2)).unwrap_err();
    assert_eq!(error, ImageError::Damaged("bytes follow its last entry".into()));
}

#[test]
fn other_files_are_not_images() {
    assert_eq!(Image::parse(b"\x7fELF"), Err(ImageError::NotAnImage));
}

#[test]
fn a_later_format_is_named() {
    let mut bytes = sample();
    let key = b"offload.version\0";
    let at = bytes.windows(key.len()).position(|window| window == key).unwrap();
    bytes[at + key.len()] = b'9';
    assert_eq!(Image::parse(&bytes), Err(ImageError::TooNew(9)));
}

#[test]
fn a_later_kind_of_remark_does_not_keep_a_table_from_being_read() {
    let json = serde_json::to_string(&table("k")).unwrap().replace("gather", "later");
    let table: KernelTable = serde_json::from_str(&json).unwrap();
    assert_eq!(table.kernels[0].vectorisation[0].remarks[0].kind, RemarkKind::Other);
}

#[test]
fn fields_split_slices_and_skip_empty_values() {
    let table = table("k");
    let kernel = table.kernel("k").unwrap();
    let fields: Vec<_> = kernel.fields().map(|field| (field.offset, field.size)).collect();
    assert_eq!(fields, [(0, 4), (8, 8), (16, 8), (24, 2)]);
    assert_eq!(kernel.argument_bytes(), 26);
}
