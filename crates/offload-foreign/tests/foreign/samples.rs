//! Writes small files in each format.

use std::ops::Range;

use serde_json::json;

pub(crate) fn words(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u64).to_le_bytes()).collect()
}

fn put(bytes: &mut [u8], at: usize, width: usize, value: usize) {
    bytes[at..][..width].copy_from_slice(&value.to_le_bytes()[..width]);
}

/// Has `scale(float, float *, short)`, and then `more`.
pub(crate) fn ptx(version: &str, target: &str, more: &str) -> Vec<u8> {
    let head = format!("// A comment\n.version {version}\n.target {target}\n.address_size 64\n");
    let scale = ".visible .entry scale(.param .f32 a, .param .u64 y, .param .u16 n) { ret; }";
    format!("{head}{scale}{more}").into()
}

/// A linked file with a table of names and then `sections`: each a name, a type and contents.
fn elf(machine: usize, flags: usize, sections: &[(&str, usize, Vec<u8>)]) -> Vec<u8> {
    let mut names = b"\0scale\0".to_vec();
    let mut starts = vec![0];
    for (name, ..) in sections {
        starts.push(names.len());
        names.extend(name.bytes().chain([0]));
    }
    let (mut file, mut headers) = (vec![0; 64], vec![0; 64]);
    for ((_, kind, contents), name) in [("", 3, names)].iter().chain(sections).zip(starts) {
        headers.extend(words(&[name | kind << 32, 0, 0, file.len(), contents.len(), 1, 4, 0]));
        file.extend(contents);
        file.resize(file.len().next_multiple_of(8), 0);
    }
    file[..9].copy_from_slice(b"\x7fELF\x02\x01\x01\0\x08");
    let table = file.len();
    let fields = [(16, 2, 3), (18, 2, machine), (40, 8, table), (48, 4, flags), (58, 2, 64)];
    for (at, width, value) in fields.into_iter().chain([(60, 2, headers.len() / 64), (62, 2, 1)]) {
        put(&mut file, at, width, value);
    }
    [file, headers].concat()
}

/// Has the same `scale`.
pub(crate) fn cubin(chip: usize) -> Vec<u8> {
    cubin_taking(chip, &[0..4, 8..16, 16..18])
}

/// Has a `scale` with these parameters.
pub(crate) fn cubin_taking(chip: usize, parameters: &[Range<usize>]) -> Vec<u8> {
    let symbols = words(&[0, 0, 0, 1 | 0x1012 << 32 | 1 << 48, 0, 0]);
    let mut attributes = vec![3, 0x19, 0, 0];
    put(&mut attributes, 2, 2, parameters.last().map_or(0, |last| last.end));
    for place in parameters.iter().rev() {
        attributes.extend(words(&[0x000c_1704, place.start << 16 | place.len() << 50]));
    }
    elf(190, chip << 8, &[(".symtab", 2, symbols), (".nv.info.scale", 0x7000_0000, attributes)])
}

/// Has the same `scale`, and `more` kernels with no parameters.
pub(crate) fn code_object(target: &str, more: &[&str]) -> Vec<u8> {
    let arguments = [
        (0, 4, "by_value"),
        (8, 8, "global_buffer"),
        (16, 2, "by_value"),
        (24, 4, "hidden_block_count_x"),
    ]
    .map(|(offset, size, kind)| json!({".offset": offset, ".size": size, ".value_kind": kind}));
    let mut kernels =
        vec![json!({".name": "scale", ".kernarg_segment_size": 280, ".args": arguments})];
    kernels.extend(more.iter().map(|name| json!({".name": name, ".kernarg_segment_size": 0})));
    let target = format!("amdgcn-amd-amdhsa--{target}");
    let metadata =
        json!({"amdhsa.target": target, "amdhsa.kernels": kernels, "amdhsa.version": [1, 2]});
    let metadata = rmp_serde::to_vec(&metadata).unwrap();
    let head = [7, metadata.len() as u32, 32].map(u32::to_le_bytes).concat();
    elf(224, 0, &[(".note", 7, [&head, &b"AMDGPU\0\0"[..], &metadata].concat())])
}

/// Each entry is a chip, and PTX or a cubin.
pub(crate) fn fatbin(entries: &[(usize, &[u8])]) -> Vec<u8> {
    let mut payload = Vec::new();
    for &(chip, code) in entries {
        let (kind, size) =
            (if code[0] == 0x7f { 2 } else { 1 }, (code.len() + 1).next_multiple_of(8));
        payload.extend(words(&[kind | 64 << 32, size, 0, chip << 32, 0, 0x11, 0, 0]));
        payload.extend(code.iter().chain(&[0; 8]).take(size));
    }
    [words(&[0x0010_0001_ba55_ed50, payload.len()]), payload].concat()
}

/// It starts with the empty entry for the host that clang writes.
pub(crate) fn bundle(codes: &[&[u8]]) -> Vec<u8> {
    const ID: &[u8] = b"hipv4-amdgcn-amd-amdhsa--gfx";
    let mut file = [b"__CLANG_OFFLOAD_BUNDLE__", &words(&[codes.len() + 1])[..]].concat();
    let mut at = file.len() + (codes.len() + 1) * (24 + ID.len());
    for code in [&[][..]].iter().chain(codes) {
        file.extend(words(&[at, code.len(), ID.len()]).iter().chain(ID));
        at += code.len();
    }
    [file, codes.concat()].concat()
}

/// One container. Version 1 takes one code.
pub(crate) fn offload_binary(version: usize, codes: &[&[u8]]) -> Vec<u8> {
    const TEXT: &[u8] = b"arch\0any\0";
    let strings_at = 32 + 40 * codes.len();
    let text_at = strings_at + 8 * (1 + version);
    let (mut entries, mut at) = (Vec::new(), text_at + TEXT.len());
    for code in codes {
        entries.extend(words(&[1, strings_at, 1, at, code.len()]));
        at += code.len();
    }
    let header =
        words(&[0xad10_ff10 | version << 32, at, 32, if version == 1 { 40 } else { codes.len() }]);
    let string = words(&[text_at, text_at + 5, 3][..1 + version]);
    [header, entries, string, TEXT.into(), codes.concat()].concat()
}
