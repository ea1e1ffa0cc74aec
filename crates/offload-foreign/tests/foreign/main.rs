//! Each format is read as it was written, and no damage gets past the checks or makes them panic.

mod compilers;
mod damage;
mod samples;
mod spirv;
mod spirv_samples;

use offload_core::Result;
use offload_foreign::{Package, Parameters};
use samples::{bundle, code_object, cubin, fatbin, offload_binary, ptx, words};

fn scale() -> Option<Parameters> {
    Some(vec![0..4, 8..16, 16..18])
}

/// What each module is, and the parameters of its `scale`.
fn read(bytes: &[u8]) -> Result<Vec<(String, Option<Parameters>)>> {
    let package = Package::open(bytes)?;
    let describe = |module: &offload_foreign::Module<'_>| {
        Ok((module.to_string(), module.check()?.kernels.remove("scale").flatten()))
    };
    package.modules()?.iter().map(describe).collect()
}

fn compressed_bundle(version: usize, is_zstd: bool, plain: &[u8]) -> Vec<u8> {
    let data = match is_zstd {
        true => {
            ruzstd::encoding::compress_to_vec(plain, ruzstd::encoding::CompressionLevel::Fastest)
        }
        false => miniz_oxide::deflate::compress_to_vec_zlib(plain, 6),
    };
    let sizes = match version {
        1 => (plain.len() as u32).to_le_bytes().into(),
        2 => words(&[(24 + data.len()) | plain.len() << 32]),
        _ => words(&[32 + data.len(), plain.len()]),
    };
    [&b"CCOB"[..], &[version as u8, 0, is_zstd.into(), 0], &sizes, &[0; 8], &data].concat()
}

fn lz4_fatbin(ptx: &[u8]) -> Vec<u8> {
    let packed = lz4_flex::block::compress(ptx);
    let mut file = fatbin(&[(70, &packed)]);
    for (at, value) in [(16, 1 | 64 << 32), (32, packed.len()), (56, 0x2011), (72, ptx.len())] {
        file[at..][..8].copy_from_slice(&words(&[value]));
    }
    file
}

/// A file of each format, and the modules that it has.
fn files() -> Vec<(Vec<u8>, Vec<&'static str>)> {
    const PTX: &str = "PTX for sm_70";
    const CUBIN: &str = "a cubin for sm_90";
    const AMD: &str = "a code object for gfx90a:xnack+";
    let (ptx, cubin, amd) = (ptx("7.0", "sm_70", ""), cubin(90), code_object("gfx90a:xnack+", &[]));
    let (fatbin, bundle) = (fatbin(&[(90, &cubin), (70, &ptx)]), bundle(&[&amd, &amd]));
    let mut files = vec![
        (lz4_fatbin(&ptx), vec![PTX]),
        (offload_binary(1, &[&ptx]), vec![PTX]),
        (offload_binary(2, &[&amd, &fatbin]), vec![AMD, CUBIN, PTX]),
    ];
    for (version, is_zstd) in [(1, false), (2, true), (3, false), (3, true)] {
        files.push((compressed_bundle(version, is_zstd, &bundle), vec![AMD, AMD]));
    }
    files.extend([(cubin, vec![CUBIN]), (amd, vec![AMD]), (fatbin, vec![CUBIN, PTX])]);
    files.extend([(bundle, vec![AMD, AMD]), (ptx, vec![PTX])]);
    files.push((spirv_samples::bytes(&spirv_samples::module()), vec!["SPIR-V for OpenCL"]));
    files
}

#[test]
fn every_format_gives_its_modules_and_their_parameters() {
    for (file, modules) in files() {
        let expected = Vec::from_iter(modules.iter().map(|&name| (name.into(), scale())));
        assert_eq!(read(&file).unwrap(), expected);
    }
}

#[test]
fn containers_may_lie_end_to_end_and_hold_what_cannot_be_loaded() {
    let file = [offload_binary(1, &[b"BC\xc0\xde"]), vec![0; 3], offload_binary(2, &[&cubin(80)])]
        .concat();
    let package = Package::open(&file).unwrap();
    let [bitcode, cubin] = &package.modules().unwrap()[..] else { panic!() };
    let refusal = bitcode.check().unwrap_err().to_string();
    assert_eq!(refusal, "no driver loads unfinished or unknown code for any");
    assert_eq!(cubin.target(), "sm_80");
}

#[test]
fn the_driver_is_given_a_whole_fatbin_and_nothing_after_it() {
    let fatbin = fatbin(&[(90, &cubin(90)), (80, &cubin(80))]);
    let file = [&fatbin, &b"more"[..]].concat();
    assert_eq!(Package::open(&file).unwrap().modules().unwrap()[1].check().unwrap().image, fatbin);
}

#[test]
fn ptx_declarations_are_read_in_every_spelling() {
    let more = r#"
        .file 1 "a { .entry fake() // b"
        /* .entry hidden() } */
        .const .u64 __init_array_object_late_ab_65535 = late;
        .visible .const .align 8 .u64 __init_array_object_early_ab_101 = early;
        .const .u64 __fini_array_object_end_ab_7 = end;
        .entry nvptx$device$init { { ret; } }
        .entry mixed(.param .u8 a, .param .align 0x10 .b8 b[3][010], .param .u16 c,
                     .param .u64 .ptr.global.align 256 d, .param .v2 .f32 e) .maxntid 1, 1, 1 {}
        .entry opaque(.param .texref t) {}
    "#;
    let file = [ptx("8.0", "texmode_independent, sm_90a", more), vec![0]].concat();
    let package = Package::open(&file).unwrap();
    let module = &package.modules().unwrap()[0];
    let checked = module.check().unwrap();
    assert_eq!((module.target(), checked.ptx_version.as_deref()), ("sm_90a", Some("8.0")));
    let mixed = Some(vec![0..1, 16..40, 40..42, 48..56, 56..64]);
    let expected = [
        ("mixed", mixed),
        ("nvptx$device$init", Some(vec![])),
        ("opaque", None),
        ("scale", scale()),
    ];
    assert_eq!(checked.kernels, expected.map(|(name, found)| (name.into(), found)).into());
    assert_eq!(
        checked.constructors,
        ["__init_array_object_early_ab_101", "__init_array_object_late_ab_65535"]
    );
    assert_eq!(checked.destructors, ["__fini_array_object_end_ab_7"]);
}
