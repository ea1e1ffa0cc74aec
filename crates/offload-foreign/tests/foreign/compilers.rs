//! What the vendors' own compilers write.

use std::fs;
use std::process::Command;

use offload_foreign::{CLayouts, Package};

use crate::{read, scale};

const CUDA_C: &str = r#"
    __device__ int unset[1 << 20];
    extern "C" __global__ void scale(float a, float *y, short n) {
        __shared__ float tile[8192];
        tile[threadIdx.x] = a + unset[n];
        __syncthreads();
        y[n] = tile[n];
    }"#;

const C_WITH_CONSTRUCTORS: &str = "
    volatile int state;
    __attribute__((constructor(300))) void late(void) { state *= 3; }
    __attribute__((constructor(200))) void early(void) { state = 2; }
    __attribute__((destructor)) void end(void) { state = 0; }
    __attribute__((device_kernel, visibility(\"protected\")))
    void scale(float a, float *y, short n) { y[n] *= a + state; }";

/// Runs each command line in a folder that has the source, and gives the file `out`.
fn build(file: &str, source: &str, commands: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(file), source).unwrap();
    for command in commands {
        let mut words = command.split_whitespace();
        let output = Command::new(words.next().unwrap()).args(words).current_dir(&folder).output();
        let output = output.expect(command);
        assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    }
    fs::read(folder.path().join("out")).unwrap()
}

fn assert_has(file: &[u8], modules: &[&str]) {
    assert_eq!(
        read(file).unwrap(),
        Vec::from_iter(modules.iter().map(|&name| (name.into(), scale())))
    );
}

#[test]
#[ignore = "needs nvcc"]
fn nvcc_writes_what_is_read() {
    let nvcc = |options| build("k.cu", CUDA_C, &[&format!("nvcc k.cu -o out {options}")]);
    assert_has(&nvcc("-ptx -arch=sm_90a"), &["PTX for sm_90a"]);
    assert_has(&nvcc("-cubin -arch=sm_80"), &["a cubin for sm_80"]);
    assert_has(&nvcc("-cubin -arch=sm_120 -rdc=true"), &["a cubin for sm_120"]);
    for options in
        ["-fatbin -arch=sm_86 --compress-mode=speed", "-fatbin -arch=sm_86 --compress-mode=size"]
    {
        let mut found = read(&nvcc(options)).unwrap();
        found.sort_by_key(|(name, _)| name.clone());
        assert_eq!(
            found,
            ["PTX for sm_86", "a cubin for sm_86"].map(|name| (name.into(), scale()))
        );
    }
}

#[test]
#[ignore = "needs clang 22, its tools and ptxas"]
fn clang_writes_what_is_read() {
    let clang = "clang-22 k.c -O2 -nogpulib -nostdlib";
    let ptx =
        format!("{clang} --target=nvptx64-nvidia-cuda -march=sm_80 --cuda-feature=+ptx70 -S -o");
    let amd = format!("{clang} --target=amdgcn-amd-amdhsa -mcpu=gfx90a:xnack+ -o");
    let build = |commands: &[&str]| build("k.c", C_WITH_CONSTRUCTORS, commands);

    let cubin = build(&[&format!("{ptx} k.ptx"), "ptxas -arch sm_80 k.ptx -o out"]);
    for file in [build(&[&format!("{ptx} out")]), cubin] {
        let package = Package::open(&file).unwrap();
        let checked = package.modules().unwrap()[0].check().unwrap();
        let [early, late] = &checked.constructors[..] else { panic!("{:?}", checked.constructors) };
        assert!(early.contains("early") && late.contains("late") && checked.destructors.len() == 1);
        assert_eq!(checked.kernels["nvptx$device$init"], Some(vec![]));
    }

    let object = build(&[&format!("{amd} out")]);
    let checked = Package::open(&object).unwrap().modules().unwrap()[0].check().unwrap().kernels;
    assert_eq!(
        [&checked["amdgcn.device.init"], &checked["amdgcn.device.fini"]],
        [&Some(vec![]); 2]
    );
    let bundler = "clang-offload-bundler-22 --type=o --input=/dev/null --input=k.co --output=out \
                   --targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+";
    let packager = "llvm-offload-binary-22 -o out --image=file=k.co,triple=amdgcn-amd-amdhsa";
    for wrap in [bundler, &format!("{bundler} --compress"), packager] {
        assert_has(&build(&[&format!("{amd} k.co"), wrap]), &["a code object for gfx90a:xnack+"]);
    }
}

/// The C struct of each of many random kernels is found from its size, or is said to be ambiguous.
#[test]
#[ignore = "needs ptxas"]
fn ptxas_lays_out_what_is_traced_back_to_c() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut ptx = String::from(".version 8.8\n.target sm_70\n.address_size 64\n");
    let mut aligns = Vec::new();
    for kernel in 0..300 {
        let own = Vec::from_iter((0..random.usize(1..6)).map(|_| 1usize << random.u32(0..8)));
        let parameters = Vec::from_iter(own.iter().enumerate().map(|(index, align)| {
            format!(".param .align {align} .b8 p{index}[{}]", align * random.usize(1..5))
        }));
        ptx += &format!(".visible .entry k{kernel}({}) {{ ret; }}\n", parameters.join(", "));
        aligns.push(own.into_iter().max().unwrap());
    }
    let kernels_of =
        |code: &[u8]| Package::open(code).unwrap().modules().unwrap()[0].check().unwrap().kernels;
    let in_c = kernels_of(ptx.as_bytes());

    for chip in ["sm_70", "sm_75", "sm_80", "sm_89", "sm_90", "sm_100", "sm_101", "sm_120"] {
        let in_cubin =
            kernels_of(&build("k.ptx", &ptx, &[&format!("ptxas -arch {chip} k.ptx -o out")]));
        let (mut moved, mut ambiguous) = (0, 0);
        for (kernel, align) in aligns.iter().enumerate() {
            let [c, cubin] =
                [&in_c, &in_cubin].map(|all| all[&format!("k{kernel}")].clone().unwrap());
            let (offsets, end) =
                (Vec::from_iter(c.iter().map(|it| it.start)), c.last().unwrap().end);
            moved += usize::from(c != cubin);
            for (known_as, bytes) in [(chip, end), (chip, end.next_multiple_of(*align)), ("", end)]
            {
                match CLayouts::new(&cubin, known_as).offsets(bytes) {
                    Ok(found) => assert_eq!(found, Some(&*offsets), "{cubin:?} on {chip}"),
                    Err(_) => ambiguous += usize::from(known_as == chip),
                }
            }
        }
        println!("{chip}: {moved} kernels differ from C, and {ambiguous} sizes are ambiguous");
        assert!(ambiguous < aligns.len() / 5);
    }
}
