//! What is left out, what is damaged, and what is too large.

use fastrand::Rng;
use offload_core::image::Image;

use crate::{by_hand, compile};

const HEADER: &str = ".version 8.0\n.target sm_90\n.address_size 64\n";

/// A file whose kernel `bad` has `code` on line 8, beside one that is fine.
fn file_with(declarations: &str, code: &str) -> String {
    let registers = ".reg .b16 h; .reg .b32 r; .reg .b64 d; .reg .pred p;";
    format!(
        "{HEADER}{declarations}\n.entry good() {{ ret; }}\n.entry bad() {{\n{registers}\n{code}\n}}\n"
    )
}

fn error_of(ptx: impl AsRef<[u8]>) -> String {
    compile(ptx, |kernels| kernels.targets("checked")).expect_err("it is refused").to_string()
}

#[test]
fn what_cannot_be_built_is_named_with_its_line_and_its_kernel() {
    let faults = [
        (
            ".global .texref t;",
            "tex.2d.v4.f32.f32 {r, r, r, r}, [t, {r, r}];",
            "textures and surfaces are left out",
        ),
        (".global .surfref s;", "mov.u64 d, s;", "textures and surfaces are left out"),
        ("", "barrier.cluster.arrive;", "clusters are left out"),
        ("", "mov.u32 r, %cluster_ctarank;", "clusters are left out"),
        ("", "ld.shared::cluster.u32 r, [r];", "clusters are left out"),
        (
            "",
            "cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [d, {r}], [r];",
            "tensor maps are left out",
        ),
        ("", "mov.u64 d, good;", "device-side launches are left out"),
        (
            ".extern .func cudaLaunchDeviceV2();",
            "call cudaLaunchDeviceV2;",
            "device-side launches are left out",
        ),
        ("", "wgmma.fence.sync.aligned;", "`sm_90a` and later are left out"),
        ("", "mma.sp.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 r;", "sparse matrices are left"),
        ("", "mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4 r;", "`.kind` are left out"),
        ("", "mma.sync.aligned.m8n8k4.row.col.rz.f64.f64.f64.f64 d;", "nearest are left out"),
        ("", "mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f16 r;", "differ in type is left out"),
        ("", "ldmatrix.sync.aligned.m16n16.x1.trans.b8 {r, r}, [d];", "16 bits are left out"),
        ("", "mma.sync.aligned.m16n8k0.row.col.f32.f16.f16.f32 r;", "no `.m16n8k0` has these"),
        ("", "mma.sync.aligned.m16n8k8.row.col.f32.f16.bf16.f32 r;", "no `.m16n8k8` has these"),
        ("", "mma.sync.aligned.m16n8k8.col.col.f32.f16.f16.f32 r;", "only `.row.col`"),
        ("", "mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {r, r}, r, r, {r};", "2 elements"),
        ("", "wmma.load.a.sync.aligned.col.m8n8k32.s4 {r}, [d];", "A must be `.row`"),
        ("", "wmma.load.c.sync.aligned.row.m16n16k16.pred {r}, [d];", "has these types"),
        ("", "ldmatrix.sync.aligned.m8n8.x1.global.b16 {r}, [d];", "must be in `.shared`"),
        ("", "bar.sync 1, 64;", "part of a block"),
        ("", "mov.u32 r, %pm0;", "counters are left out"),
        (
            ".extern .func vprintf(.param .b64 a, .param .b64 b); .global .b8 s[3] = {37, 115};",
            "call vprintf, (s, 0);",
            "no arguments",
        ),
        (".extern .global .u32 x;", "ld.global.u32 r, [x];", "`x` is not defined"),
        (
            ".extern .func vprintf(.param .b64 a, .param .b64 b);",
            "call vprintf, (d, d);",
            "must be a constant",
        ),
        ("", "frob.u32 r, r;", "is not known"),
        ("", "add.rn.u32 r, r, r;", "`.rn` is not known"),
        ("", "add.u32 r, r;", "takes 3 operands"),
        ("", "add.u32 h, r, r;", "16 bits cannot hold 32"),
        ("", "add.u32 r, r, q;", "`q` is not declared"),
        ("", "@r ret;", "predicate"),
        ("", "bra nowhere;", "`nowhere` is not a label"),
    ];
    for (declarations, code, reason) in faults {
        let error = error_of(file_with(declarations, code));
        for part in ["kernel `bad`", reason, "in.ptx:8\n", code, "--keep-going"] {
            assert!(error.contains(part), "{part:?} is not in:\n{error}");
        }
    }
}

#[test]
fn with_line_information_a_fault_names_the_source_too() {
    let error = error_of(file_with(".file 1 \"blur.cu\"", ".loc 1 12 5\ntxq.width.b32 _, [_];"));
    assert!(error.contains("at blur.cu:12") && error.contains("in.ptx:9\n"), "{error}");
}

#[test]
fn a_fault_in_a_function_is_that_of_each_kernel_that_calls_it() {
    let error = error_of(file_with(".func f() { txq.width.b32 _, [_]; }", "call f;"));
    assert!(
        error.contains("kernel `bad`") && error.contains("in `f`") && error.contains("in.ptx:4\n"),
        "{error}"
    );
    let error = error_of(file_with(".func f() { call f; bar.sync 0; }", "call f;"));
    assert!(error.contains("kernel `bad` cannot be built: `f` is recursive"), "{error}");
}

#[test]
fn a_lock_beside_a_warps_operation_gets_a_warning() {
    let lock = "again: atom.global.cas.b32 r, [x], 0, 1; setp.ne.u32 p, r, 0; @p bra again;";
    let ptx = file_with(".global .u32 x;", &format!("bar.warp.sync -1; {lock}"));
    let warnings = compile(ptx, |kernels| kernels.targets("host")).unwrap().warnings;
    assert!(
        warnings.iter().any(|it| it.contains("`bad`") && it.contains("never ends")),
        "{warnings:?}"
    );
}

#[test]
fn a_flag_that_stops_a_search_is_no_lock_and_a_turn_is_one() {
    let warnings = |test: &str| {
        let code = format!(
            "{{ .reg .b32 seen; .reg .pred q; mov.u32 r, %tid.x;
            again: ld.volatile.global.u32 seen, [x]; {test} @p bra again; st.volatile.global.u32 [x], r; }}"
        );
        compile(file_with(".global .u32 x;", &code), |kernels| kernels.targets("host"))
            .unwrap()
            .warnings
    };
    let search = "mad.lo.u32 r, r, 5, 1; setp.ne.u32 q, r, 77; setp.eq.and.u32 p, seen, 0, q;";
    assert_eq!(warnings(search), [""; 0]);
    for turn in ["setp.ne.u32 p, seen, r;", "setp.eq.u32 q, r, 1; setp.ne.xor.u32 p, seen, 0, q;"] {
        assert!(warnings(turn).iter().any(|it| it.contains("for a lock")), "{turn}");
    }
}

#[test]
fn a_wait_may_have_two_ways_in() {
    let code =
        "mov.u32 r, %tid.x; setp.eq.u32 p, r, 0; @p bra other; st.global.u32 [x + 4], 1; bra look;
        other: st.global.u32 [x + 8], 2; bra note;
        look: ld.volatile.global.u32 r, [x]; setp.ne.u32 p, r, 0; @p ret;
        note: st.volatile.global.u32 [x + 12], r; bra look;";
    compile(file_with(".global .u32 x[4];", code), |kernels| kernels.targets("host,checked"))
        .unwrap();
}

#[test]
fn the_other_kernels_can_still_be_built() {
    let ptx = file_with(
        ".func f() { call f; bar.sync 0; } .entry worse() { call f; }",
        "mapa.u64 d, d, r;",
    );
    let names = |image: &[u8]| {
        Vec::from_iter(
            Image::parse(image).unwrap().table().kernels.iter().map(|it| it.name.clone()),
        )
    };
    let kept = compile(&ptx, |kernels| kernels.keep_going(true)).unwrap();
    assert_eq!((names(&kept.image), kept.warnings.len()), (vec!["good".into()], 2));
    let chosen = compile(&ptx, |kernels| kernels.kernel("good")).unwrap();
    assert_eq!((names(&chosen.image), chosen.warnings.len()), (vec!["good".into()], 0));

    let error = |name| {
        compile(&ptx, |kernels| kernels.kernel(name).keep_going(true)).unwrap_err().to_string()
    };
    assert!(
        error("bad").contains("clusters")
            && error("absent").contains("has no kernel `absent`; it has `worse`, `good`")
    );
}

#[test]
fn what_is_damaged_or_huge_is_an_error_that_says_so() {
    let doubling = (1..40).map(|n| format!(".func f{n}() {{ call f{0}; call f{0}; }}", n - 1));
    let doubling =
        String::from_iter([".func f0() { bar.sync 0; }".into()].into_iter().chain(doubling));
    let chain = String::from_iter((0..600).map(|n| format!(".func f{n}() {{ call f{}; }}", n + 1)));
    let utf16 =
        Vec::from_iter(format!("\u{feff}{HEADER}").encode_utf16().flat_map(u16::to_le_bytes));
    let faults: [(Vec<u8>, &str); _] = [
        (Vec::new(), "starts with `.version`"),
        (utf16, "ASCII or UTF-8"),
        (HEADER.replace("64", "32").into(), "only addresses of 64 bits"),
        (by_hand::PTX[..by_hand::PTX.len() - 9].into(), "the file ends before this `{` does"),
        (format!("{HEADER}/* never").into(), "cannot be read"),
        (file_with(".entry good() {}", "").into(), "`good` is defined twice"),
        (file_with("", "a: a: ret;").into(), "`a` is defined twice"),
        (file_with(".global .u32 x[1] = {1, 2};", "").into(), "expected `}`"),
        (
            file_with(".global .b8 x[4000000000][4000000000];", "").into(),
            "more than 1073741824 bytes",
        ),
        (
            file_with(".global .b8 x[500000000] = {1};", "").into(),
            "initialised variables have over",
        ),
        (file_with("", ".local .b8 x[200000];").into(), "bytes of local variables"),
        (
            file_with("", &format!("{}{}", "{".repeat(100_000), "}".repeat(100_000))).into(),
            "levels deep",
        ),
        (file_with("", &format!("mov.u32 r, {};", "(".repeat(100_000))).into(), "levels deep"),
        (file_with(&doubling, "call f39;").into(), "more than 5000000 instructions once"),
        (file_with(&doubling, "call f18;").into(), "cannot be built: it has more than 250000"),
        (file_with(&format!("{chain} .func f600() {{}}"), "call f0;").into(), "levels deep"),
        (file_with("", &"ret;".repeat(2_000_001)).into(), "more than 4000000 tokens"),
        (vec![b' '; (64 << 20) + 1], "more than 67108864 bytes"),
    ];
    for (ptx, reason) in faults {
        let error = error_of(ptx);
        assert!(error.contains(reason) && error.len() < 1000, "{reason:?}: {error:.1000}");
    }
    let error = crate::kernels("/dev/zero".as_ref()).compile().unwrap_err();
    assert!(error.to_string().contains("more than 67108864 bytes"));
    compile(file_with("", ".reg .b32 %r<4000000000>; mov.u32 %r3999999999, 1;"), |kernels| kernels)
        .unwrap();
}

/// Each change puts one word or mark in another's place. `OFFLOAD_TEST_SCALE` multiplies their number.
#[test]
fn no_change_of_a_few_words_upsets_the_compiler() {
    const MORE: &str = "u8 s16 b64 b128 f16x2 bf16 f32 f64 pred e4m3x2 v4 rz sat wide hi cc local param shared \
        volatile acquire cta 0 -1 64 1.5 0f7FC00000 _ atom red cvt selp set prmt bfe vadd4 redux match ret";
    let is_mark = |c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '%';
    let code =
        String::from_iter(by_hand::PTX.split_inclusive('\n').filter(|line| !line.starts_with('/')));
    let words = Vec::from_iter(
        code.split_inclusive(is_mark).flat_map(|it| <[_; 2]>::from(it.split_at(it.len() - 1))),
    );
    let names = Vec::from_iter(
        words
            .iter()
            .copied()
            .filter(|it| !it.is_empty() && !it.starts_with(is_mark))
            .chain(MORE.split(' ')),
    );
    let scale = std::env::var("OFFLOAD_TEST_SCALE").map_or(1, |text| text.parse().unwrap());
    let mut built = 0;
    for seed in 0..40 * scale {
        let (mut rng, mut changed) = (Rng::with_seed(seed), words.clone());
        for _ in 0..rng.usize(1..5) {
            let at = rng.usize(..words.len());
            let pool = if names.contains(&words[at]) { &names } else { &words };
            changed[at] = pool[rng.usize(..pool.len())];
        }
        match compile(changed.concat(), |kernels| {
            kernels.targets("x86-64,checked").keep_going(true)
        }) {
            Ok(_) => built += 1,
            Err(error) => {
                assert!(!error.to_string().contains("internal error"), "seed {seed}: {error}")
            }
        }
    }
    assert!(built > 5, "{built}");
}
