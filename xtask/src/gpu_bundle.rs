//! `cargo xtask gpu-bundle`: every test, example and benchmark, for a machine without Rust.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::tools::{OpenCl, Tools, add_to_path};
use crate::workspace::{Built, Program, Workspace, output_of};
use crate::{cuda_c, install_c, openmp};

const MAX_BYTES: u64 = 50 << 20;

/// Cards from Ampere on run code for one of these. Each takes half a minute to compile.
const CUB_CHIPS: [u32; 4] = [80, 90, 100, 120];

/// Programs whose names start like this use no GPU or only stand-ins, repeat a benchmark's checks, or need a C compiler.
/// All others are packed.
const LEFT_OUT: &[&str] = &[
    "cargo-offload.",
    "embeddings.",
    "offload.",
    "offload-amdgpu.",
    "offload-benches.workloads",
    "offload-bindings.",
    "offload-build.",
    "offload-c-api-tests.",
    "offload-c-kernel-tests.",
    "offload-capi.",
    "offload-cc.",
    "offload-checked",
    "offload-compiler.",
    "offload-core.",
    "offload-cuda.",
    "offload-driver-tests.drivers",
    "offload-driver-tests.opencl",
    "offload-foreign.",
    "offload-host.",
    "offload-instance-tests.offload_instance_tests",
    "offload-instance-tests.unmarked",
    "offload-kernel.",
    "offload-library-tests.own_memory",
    "offload-library-tests.ptx_code",
    "offload-library-tests.stacks",
    "offload-macros.",
    "offload-manual-tests.",
    "offload-math.",
    "offload-opencl.",
    "offload-openmp",
    "offload-packaging-tests.",
    "offload-ptx-tests.",
    "offload-released-tests.",
    "offload-runtime-tests.resources",
    "offload-runtime-tests.waiting",
    "offload-sycl",
    "offload-sys.",
    "offload-tblgen.",
    "xtask.",
];

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    let built = workspace.build(&["build", "--workspace", "--all-targets", "--release"])?;
    let bundle = workspace.root().join("gpu-bundle");
    if bundle.exists() {
        fs::remove_dir_all(&bundle).with_context(|| format!("removing {}", bundle.display()))?;
    }

    let staged = tempfile::tempdir_in(workspace.target_dir())?;
    let (stage, mut count) = (staged.path(), 0);
    for program in &built.programs {
        let name = format!("{}.{}", program.package, program.target.name);
        if LEFT_OUT.iter().any(|start| name.starts_with(start)) {
            continue;
        }
        if let Some(folder) = folder(program)? {
            add(&program.path, &stage.join(folder), &name)?;
            count += 1;
        }
    }
    add(&link_c_suite(workspace, &built)?, &stage.join("tests"), "c-api")?;
    add_openmp(workspace, stage)?;
    add_sycl(workspace, stage)?;
    count += openmp::PROGRAMS.len() + 3;
    let archive = pack(stage, &bundle)?;
    let twins = bundle.join("kernels.fatbin");
    let tools = Tools::new(workspace)?;
    cuda_c::compile(workspace, &tools, &cuda_c::CHIPS, &twins)?;
    let cub = bundle.join("libcub_twins.so");
    cuda_c::build_cub(workspace, &tools, &CUB_CHIPS, &cub)?;
    let bytes = archive.metadata()?.len() + twins.metadata()?.len() + cub.metadata()?.len();
    let script = bundle.join("run");
    add_script(&script, include_str!("../gpu-bundle.sh"))?;

    let size = format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20));
    ensure!(bytes < MAX_BYTES, "the bundle takes {size}, and the limit is {} MiB", MAX_BYTES >> 20);
    println!("{}: {count} programs, {size}; start them with its `run`", bundle.display());
    Ok(())
}

/// Builds the C API's suite as one program, with its Rust kernels and the static library.
fn link_c_suite(workspace: &Workspace, built: &Built) -> Result<PathBuf> {
    let image = built.images.iter().find(|(package, _)| package == "offload-c-api-tests");
    let (_, image) = image.context("the C suite's kernels were not built")?;
    let (root, release) = (workspace.root(), workspace.target_dir().join("release"));
    let suite = release.join("c-api-suite");
    let mut cc = Command::new("cc");
    cc.current_dir(image.parent().context("an image is in a folder")?);
    cc.args([r#"-DIMAGE_PATH="image.bin""#, r#"-DKERNEL_PREFIX="offload_c_api_tests::""#]);
    cc.arg("-I").arg(root.join("crates/offload-capi/generated/include"));
    for file in fs::read_dir(root.join("tests/c-api/suite"))? {
        cc.args(Some(file?.path()).filter(|path| path.extension().is_some_and(|it| it == "c")));
    }
    cc.arg(release.join("liboffload_c.a")).args(["-pthread", "-lm", "-ldl", "-Wl,--gc-sections"]);
    output_of(cc.arg("-o").arg(&suite))?;
    Ok(suite)
}

/// Adds OpenMP's tests, its benchmark and their libraries.
fn add_openmp(workspace: &Workspace, stage: &Path) -> Result<()> {
    let compilers = openmp::Compilers::install(workspace)?;
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    for library in compilers.libraries()? {
        add(&library, &stage.join("libraries"), &name(&library))?;
    }
    let tests = openmp::PROGRAMS.map(|source| (source, "tests"));
    for (source, folder) in tests.into_iter().chain([(openmp::LOOPS, "benches")]) {
        let name = format!("openmp.{}", name(source.as_ref()));
        add(&compilers.build(source, "")?, &stage.join(folder), &name)?;
    }
    Ok(())
}

/// Adds the SYCL adapter, its client in C and one module with its image. DPC++'s own runtime is not ours to pack.
fn add_sycl(workspace: &Workspace, stage: &Path) -> Result<()> {
    let (prefix, folder) = (install_c::for_checks(workspace)?, stage.join("sycl"));
    add(&prefix.join("lib/liboffload_sycl.so"), &folder, "liboffload_sycl.so")?;
    let (programs, tools) = (workspace.root().join("tests/sycl/programs"), Tools::new(workspace)?);
    let run = |program: &Path, arguments: &[&str], file: PathBuf| {
        let mut command = Command::new(program);
        // It has Khronos's translator.
        add_to_path(&mut command, tools.opencl(OpenCl::Pocl)?.join("bin"))?;
        command.current_dir(&folder).args(arguments).arg(file);
        anyhow::Ok(command)
    };
    output_of(run("cc".as_ref(), &["-o", "client"], programs.join("client.c"))?.arg("-ldl"))?;
    let arguments = ["--target=spirv64v1.4", "-cl-std=CL3.0", "-O2", "-c", "-o", "module"];
    output_of(&mut run("clang-22".as_ref(), &arguments, programs.join("others.cl"))?)?;
    let compiler = prefix.join("lib/offload/offload-spirv");
    let mut compile = run(&compiler, &["host,cuda,amdgpu,spirv"], "module".into())?;
    output_of(compile.stdout(File::create(folder.join("image"))?))?;
    add_script(&stage.join("tests/sycl"), include_str!("../gpu-bundle-sycl.sh"))
}

fn add_script(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text)?;
    Ok(fs::set_permissions(path, fs::Permissions::from_mode(0o755))?)
}

/// Where a program goes, if it has anything to run.
fn folder(program: &Program) -> Result<Option<&'static str>> {
    if program.target.is_bench() {
        return Ok(Some("benches"));
    }
    if !program.is_test {
        return Ok(Some("examples"));
    }
    // An example checks its own result, and its tests would be a second copy of it.
    if program.target.is_bin() {
        return Ok(None);
    }
    let tests = output_of(Command::new(&program.path).args(["--list", "--format=terse"]))?;
    Ok((!tests.is_empty()).then_some("tests"))
}

/// Copies a program without its symbols.
fn add(program: &Path, folder: &Path, name: &str) -> Result<()> {
    fs::create_dir_all(folder)?;
    let copy = folder.join(name);
    ensure!(!copy.exists(), "two programs would be {}", copy.display());
    output_of(Command::new("strip").arg("-o").args([&copy, program])).map(drop)
}

/// Makes one archive of them all. Each program has the runtime, which one thread with a long window stores once.
fn pack(stage: &Path, bundle: &Path) -> Result<PathBuf> {
    fs::create_dir_all(bundle)?;
    let (archive, mut tar) = (bundle.join("programs.tar.xz"), Command::new("tar"));
    tar.args([
        "--create",
        "--sort=name",
        "--use-compress-program=xz -T1 --lzma2=preset=6,dict=128MiB",
    ]);
    output_of(tar.arg("--file").arg(&archive).arg("--directory").arg(stage).arg("."))?;
    Ok(archive)
}
