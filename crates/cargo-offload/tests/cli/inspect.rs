use std::fs;

use offload_core::image::{
    AMDGPU_TRIPLE, Entry, Image, KernelInfo, KernelTable, Param, ParamKind, TypeInfo,
};
use serde_json::json;

use crate::{Place, assert_fails, assert_mentions, checkout, json, output};

/// A place with `new.image`, from this compiler, and `old.image`, which has no report.
fn place() -> Place {
    let place = Place::new();
    place.write("new.image", offload_inspected::scale().image());
    fs::copy(
        checkout().join("tests/runtime/tests/runtime/format-1.image"),
        place.path("old.image"),
    )
    .unwrap();
    place
}

fn line_marked(comment: &str) -> usize {
    1 + offload_inspected::SOURCE
        .lines()
        .position(|line| line.ends_with(&format!("// {comment}")))
        .unwrap()
}

#[test]
fn arguments_shared_memory_and_globals_are_shown() {
    let place = place();
    let image = json(&mut place.tool("inspect new.image --json"));
    let [permute, _, scale, _] = &image["kernels"].as_array().unwrap()[..] else {
        panic!("{image}")
    };
    let y = json!({ "name": "y", "kind": "slots", "type": "f32", "offset": 24, "bytes": 16 });
    assert_eq!((&scale["params"][2], &scale["argument_bytes"]), (&y, &json!(40)));
    assert_eq!((&permute["block"], &permute["shared_bytes"]), (&json!([64, 1, 1]), &json!(256)));
    assert_eq!(permute["globals"], json!(["offload_inspected::SEEN"]));
    assert_eq!(image["globals"][0]["bytes"], 16);

    let text = output(&mut place.tool("inspect new.image --kernel scale"));
    assert_mentions(&text, &["at 24  16 bytes  y: &[Slot<f32>]", "SEEN  [u32; 4]"]);
    assert!(!text.contains("permute"), "{text}");
}

#[test]
fn slow_operations_are_traced_to_their_lines() {
    let place = place();
    let reports = |kernel: &str| {
        let image = json(place.tool("inspect new.image --json --kernel").arg(kernel));
        let reports = image["kernels"][0]["vectorisation"].as_array().unwrap().clone();
        assert!(!reports.is_empty(), "{image}");
        reports
    };
    for report in reports("scale") {
        assert!(report["lanes"].as_u64() >= Some(8) && report["remarks"] == json!([]), "{report}");
    }
    for report in reports("reduce") {
        assert!(
            report["lanes"] == 1 && report["remarks"][0]["kind"] == "not_vectorised",
            "{report}"
        );
    }
    let kinds = ["gather", "scatter", "scalar"];
    for report in reports("permute") {
        let remarks = report["remarks"].as_array().unwrap().iter();
        let found = Vec::from_iter(remarks.map(|it| json!([it["kind"], it["file"], it["line"]])));
        assert_eq!(
            found,
            kinds.map(|kind| json!([kind, "tests/inspected/src/lib.rs", line_marked(kind)]))
        );
    }
    let scatter = format!("scatter  tests/inspected/src/lib.rs:{}", line_marked("scatter"));
    assert_mentions(
        &output(&mut place.tool("inspect new.image")),
        &[&scatter, "vectorised     no"],
    );
}

#[test]
fn a_slow_operation_in_a_loop_comes_with_its_cause_and_a_remedy() {
    let text = output(&mut place().tool("inspect new.image --kernel tally"));
    for (marker, kind, cause) in [
        ("strided", "gather", "a row or a struct apart"),
        ("looked up", "gather", "comes from memory"),
        ("spill", "spill", "is not a constant"),
    ] {
        let place = format!("src/lib.rs:{} ", line_marked(marker));
        let mut lines =
            text.lines().skip_while(|line| !(line.contains(kind) && line.contains(&place)));
        let [why, remedy] = [lines.nth(1), lines.next()].map(Option::unwrap_or_default);
        assert!(why.contains(cause) && remedy.contains("try: "), "{marker}: {text}");
    }
}

#[test]
fn an_image_with_no_report_says_so() {
    let text = output(&mut place().tool("inspect old.image"));
    assert_mentions(
        &text,
        &["sm_70", "gfx1100", "quickstart::block_sums", "1024 bytes", "no report"],
    );
}

#[test]
fn code_is_printed_for_each_platform() {
    let place = place();
    let all = output(&mut place.tool("inspect old.image --ptx"));
    assert_mentions(&all, &[".target sm_70", "barrier.sync", "fma.rn.f32"]);
    for (target, barrier, last) in [
        ("cuda", "barrier.sync", "ret;"),
        ("gfx942", "s_barrier", "s_endpgm"),
        ("gfx1100", "s_barrier", "s_endpgm"),
    ] {
        let code = |kernel| {
            output(&mut place.tool(&format!("inspect old.image --asm {target} -k {kernel}")))
        };
        let (saxpy, block_sums) = (code("saxpy"), code("block_sums"));
        assert_mentions(&block_sums, &[barrier, last]);
        assert!(
            saxpy.contains(last) && !saxpy.contains(barrier) && !saxpy.contains(".byte"),
            "{saxpy}"
        );
    }
    let host = output(&mut place.tool("inspect old.image --asm host -k block_sums"));
    assert_mentions(&host, &[".run:", "addps", "retq"]);
    assert!(!host.contains("saxpy") && !host.contains(".byte"), "{host}");
}

#[test]
fn what_the_image_lacks_is_named() {
    let place = place();
    assert_fails(&mut place.tool("inspect old.image --asm sm_90"), 1, "sm_70");
    assert_fails(&mut place.tool("inspect old.image -k axpy"), 1, "quickstart::saxpy");
    assert_fails(&mut place.tool("inspect old.image --ptx --json"), 2, "cannot be used with");
}

#[test]
fn damaged_input_is_an_error() {
    let place = place();
    let mut bytes = fs::read(place.path("old.image")).unwrap();
    place.write("cut", &bytes[..bytes.len() / 2]);
    let code = bytes.windows(4).position(|window| window == b"\x7fELF").unwrap();
    bytes[code + 100] ^= 1;
    place.write("changed", bytes);
    place.write("empty", "");
    for (file, phrase) in [
        ("cut", "damaged"),
        ("changed", "checksum"),
        ("empty", "not a kernel image"),
        ("/dev/zero", "not a kernel image"),
        ("gone", "gone: No such file"),
        (".", "directory"),
    ] {
        assert_fails(place.tool("inspect").arg(file), 1, phrase);
    }
}

#[test]
fn nonsense_under_a_right_checksum_does_no_harm() {
    let place = place();
    let old = fs::read(place.path("old.image")).unwrap();
    let amd = *Image::parse(&old).unwrap().entries().iter().find(|it| it.arch == "gfx942").unwrap();
    let mut kernel = KernelInfo::new("\x1b[2J", "k");
    kernel.params.push(Param::new("p", ParamKind::Slice, usize::MAX, TypeInfo::new("t", 1, 0, 0)));
    kernel.globals.push(9);
    let mut table = KernelTable::default();
    table.kernels.push(kernel);
    let entries = vec![
        Entry::new(AMDGPU_TRIPLE, "gfx0", amd.code),
        Entry::new(AMDGPU_TRIPLE, "gfx942", b"no"),
        Entry::new("later64-unknown-unknown", "later", b"no"),
    ];
    place.write("odd", Image::new(table, entries).to_bytes());

    assert!(!output(&mut place.tool("inspect odd")).contains('\x1b'));
    assert_eq!(json(&mut place.tool("inspect odd --json"))["kernels"][0]["name"], "\x1b[2J");
    assert_eq!(json(&mut place.tool("inspect odd --json"))["targets"][2]["platform"], "unknown");
    assert_fails(&mut place.tool("inspect odd --asm gfx0"), 1, "cannot be disassembled");
    assert_fails(&mut place.tool("inspect odd --asm gfx942"), 1, "cannot list the code");
}

#[test]
fn the_hosts_code_has_the_kernels_name() {
    let listing = output(&mut place().tool("inspect new.image --asm host -k scale"));
    assert_mentions(&listing, &["::scale:\n", "mul"]);
}

#[test]
fn the_images_in_a_program_are_found() {
    let place = place();
    let [old, new] = ["old.image", "new.image"].map(|name| fs::read(place.path(name)).unwrap());
    place.write("one", [&b"\x7fELF"[..], &old[..7], &new, b"more"].concat());
    let of_image = output(&mut place.tool("inspect new.image --json"));
    assert_eq!(output(&mut place.tool("inspect one --json")), of_image);

    place.write("two", [&b"\x7fELF"[..], &old, &new].concat());
    assert_fails(&mut place.tool("inspect two"), 1, "has 2 images; choose a kernel");
    assert_mentions(
        &output(&mut place.tool("inspect two -k block_sums")),
        &["quickstart::block_sums"],
    );
    place.write("none", b"\x7fELF");
    assert_fails(&mut place.tool("inspect none"), 1, "has no kernel image");
}

#[test]
fn spirv_is_printed_with_what_it_needs() {
    let place = place();
    let listing = output(&mut place.tool("inspect new.image --asm spirv -k scale"));
    assert_mentions(
        &listing,
        &["for a device with exact f32", "OpEntryPoint Kernel", "ContractionOff", "OpFMul"],
    );
    assert_eq!(listing.matches("OpEntryPoint").count(), 1);
    assert_mentions(
        &output(&mut place.tool("inspect new.image")),
        &["spirv64", "SPIR-V         for "],
    );
    let image = json(&mut place.tool("inspect new.image --json -k scale"));
    assert_eq!(image["kernels"][0]["spirv"], json!({ "refusal": null, "needs": [["singles"]] }));
}
