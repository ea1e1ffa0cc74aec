//! The vendors' tools, headers and libraries, installed under the target directory.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::workspace::{Workspace, output_of};

/// What CUDA 12 builds runs on the drivers of both 12 and 13.
const NVCC: &[&str] = &[
    "cuda-cccl_linux-64=12.9.27",
    "cuda-crt-dev_linux-64=12.9.86",
    "cuda-cudart-dev_linux-64=12.9.79",
    "cuda-nvcc-dev_linux-64=12.9.86",
    "cuda-nvcc-impl=12.9.86",
    "cuda-nvcc-tools=12.9.86",
    "cuda-nvvm-dev_linux-64=12.9.86",
    "cuda-nvvm-impl=12.9.86",
    "cuda-nvvm-tools=12.9.86",
    "--no-deps",
];
const NVCC_13: &[&str] = &[
    "cuda-cccl_linux-64=13.0.85",
    "cuda-crt-dev_linux-64=13.0.88",
    "cuda-cudart-dev_linux-64=13.0.96",
    "cuda-nvcc-dev_linux-64=13.0.88",
    "cuda-nvcc-impl=13.0.88",
    "cuda-nvcc-tools=13.0.88",
    "cuda-nvvm-dev_linux-64=13.0.88",
    "cuda-nvvm-impl=13.0.88",
    "cuda-nvvm-tools=13.0.88",
    "--no-deps",
];
const CUDA_RUNTIME: &[&str] = &["cuda-cudart-static_linux-64=12.9.79", "--no-deps"];
const DISASSEMBLERS: &[&str] = &["cuda-cuobjdump=12.9", "cuda-nvdisasm=12.9", "--no-deps"];
const AMD_LIBRARIES: &[&str] = &["rocm-device-libs=6.4.3", "--no-deps"];
/// Triton, and the linter for its kernels.
const TRITON: &[&str] = &["triton==3.5.1", "ruff==0.14.0"];
const CUDA_DRIVER: &[&str] =
    &["cuda-compat-impl=595.45.04", "cuda-driver-dev_linux-64=13.0.96", "--no-deps"];
const HIP_RUNTIME: &[&str] = &["hip-runtime-amd=6.3.3"];
/// PoCL brings SPIR-V's tools.
const POCL: &[&str] = &["pocl-cpu=7.1", "ocl-icd"];
const INTEL_OPENCL: &[&str] = &["intel-opencl-rt=2026.2.0"];
const DPCPP: &[&str] = &["dpcpp_impl_linux-64=2025.3.2"];

/// Debian's package of Intel's GPU compiler, and the disassembler that comes with it.
const OCLOC_PACKAGE: &str = "intel-opencl-icd";
const DISASSEMBLER: &str = "/usr/lib/x86_64-linux-gnu/libiga64.so.1";

/// Python packages, and the folder of headers in each. Triton's are those of HIP 6.1 and 7.1.
const CUDA_HEADERS: [(&str, &str); 2] = [
    ("nvidia-cuda-runtime-cu12==12.9.79", "nvidia/cuda_runtime/include"),
    ("nvidia-cuda-runtime==13.0.96", "nvidia/cu13/include"),
];
const HIP_HEADERS: [(&str, &str); 2] = [
    ("triton==3.2.0", "triton/backends/amd/include"),
    ("triton==3.9.0", "triton/backends/amd/include"),
];

/// An OpenCL driver for the processor.
#[derive(Clone, Copy)]
pub(crate) enum OpenCl {
    Pocl,
    Intel,
}

/// Has a command look for programs in a folder first.
pub(crate) fn add_to_path(command: &mut Command, folder: PathBuf) -> Result<()> {
    let path = env::var_os("PATH").unwrap_or_default();
    command.env("PATH", env::join_paths([folder].into_iter().chain(env::split_paths(&path)))?);
    Ok(())
}

/// Each thing is installed when it is first asked for.
pub(crate) struct Tools(PathBuf);

impl Tools {
    pub(crate) fn new(workspace: &Workspace) -> Result<Self> {
        let dir = workspace.target_dir().join("vendor-tools");
        fs::create_dir_all(&dir).with_context(|| dir.display().to_string())?;
        Ok(Self(dir))
    }

    /// The folder that has `nvcc` and `ptxas`.
    pub(crate) fn cuda_bin(&self) -> Result<PathBuf> {
        Ok(self.conda("nvcc-12.9", NVCC)?.join("bin"))
    }

    /// The static library of that `nvcc`'s runtime.
    pub(crate) fn cuda_runtime(&self) -> Result<PathBuf> {
        Ok(self
            .conda("cudart-12.9", CUDA_RUNTIME)?
            .join("targets/x86_64-linux/lib/libcudart_static.a"))
    }

    /// The folder that has `cuobjdump` and `nvdisasm`.
    pub(crate) fn disassemblers(&self) -> Result<PathBuf> {
        Ok(self.conda("disassemblers-12.9", DISASSEMBLERS)?.join("bin"))
    }

    /// The folder that has the bitcode of AMD's maths and OpenCL libraries.
    pub(crate) fn amd_libraries(&self) -> Result<PathBuf> {
        Ok(self.conda("rocm-device-libs-6.4", AMD_LIBRARIES)?.join("lib/amdgcn/bitcode"))
    }

    /// The source of that version of Rust's standard library.
    pub(crate) fn rust_library(&self, version: &str) -> Result<PathBuf> {
        let package = format!("rust-src={version}");
        let prefix = self.conda(&format!("rust-src-{version}"), &[&package, "--no-deps"])?;
        Ok(prefix.join("lib/rustlib/src/rust/library"))
    }

    /// Where a driver is installed. PoCL's prefix has a loader and its headers too.
    pub(crate) fn opencl(&self, driver: OpenCl) -> Result<PathBuf> {
        match driver {
            OpenCl::Pocl => self.conda("pocl-7.1", POCL),
            OpenCl::Intel => self.conda("intel-opencl-2026.2", INTEL_OPENCL),
        }
    }

    /// Makes a driver's device the only OpenCL one of a command, and its best.
    pub(crate) fn run_on(&self, driver: OpenCl, command: &mut Command) -> Result<()> {
        command.env("OFFLOAD_DEVICE", "opencl").envs([
            ("OCL_ICD_VENDORS", self.opencl(driver)?.join("etc/OpenCL/vendors")),
            ("OFFLOAD_OPENCL_LIBRARY", self.opencl(OpenCl::Pocl)?.join("lib/libOpenCL.so.1")),
            ("XDG_CACHE_HOME", self.0.join("opencl-cache")),
        ]);
        Ok(())
    }

    /// The prefix of the release of DPC++ that the SYCL adapter supports.
    pub(crate) fn dpcpp(&self) -> Result<PathBuf> {
        self.conda("dpcpp-2025.3", DPCPP)
    }

    pub(crate) fn spirv_validator(&self) -> Result<PathBuf> {
        Ok(self.opencl(OpenCl::Pocl)?.join("bin/spirv-val"))
    }

    /// Installs `ocloc`, and gives a folder that has its disassembler under the name that it looks for.
    pub(crate) fn ocloc_libraries(&self) -> Result<PathBuf> {
        if !Path::new(DISASSEMBLER).exists() {
            eprintln!("installing {OCLOC_PACKAGE}");
            let apt = |arguments: &[&str]| output_of(Command::new("apt-get").args(arguments));
            let installed = apt(&["update"]).and(apt(&[
                "install",
                "--yes",
                "--no-install-recommends",
                OCLOC_PACKAGE,
            ]));
            ensure!(
                installed.is_ok(),
                "a Debian package is missing: run `apt-get install {OCLOC_PACKAGE}`"
            );
        }
        let folder = self.0.join("ocloc");
        fs::create_dir_all(&folder)?;
        fs::copy(DISASSEMBLER, folder.join("libiga64.so"))?;
        Ok(folder)
    }

    /// Tells the `#[ignore]` tests where everything is.
    pub(crate) fn provide(&self, tests: &mut Command) -> Result<()> {
        add_to_path(tests, self.cuda_bin()?)?;
        for (variable, packages) in
            [("OFFLOAD_TEST_CUDA_HEADERS", CUDA_HEADERS), ("OFFLOAD_TEST_HIP_HEADERS", HIP_HEADERS)]
        {
            let [old, new] = packages.map(|(package, folder)| self.headers(package, folder));
            tests.env(variable, env::join_paths([old?, new?])?);
        }
        let (cuda, hip) =
            (self.conda("libcuda-595", CUDA_DRIVER)?, self.conda("hip-6.3", HIP_RUNTIME)?);
        tests.envs([
            ("OFFLOAD_TEST_NVCC_12", self.cuda_bin()?.join("nvcc")),
            ("OFFLOAD_TEST_NVCC_13", self.conda("nvcc-13.0", NVCC_13)?.join("bin/nvcc")),
            ("OFFLOAD_TEST_TRITON", self.triton()?),
            ("OFFLOAD_TEST_CUDA_LIBRARY", cuda.join("cuda-compat/libcuda.so.1")),
            ("OFFLOAD_TEST_CUDA_STUB", cuda.join("targets/x86_64-linux/lib/stubs/libcuda.so")),
            ("OFFLOAD_TEST_HIP_LIBRARY", hip.join("lib/libamdhip64.so.6")),
        ]);
        Ok(())
    }

    fn conda(&self, name: &str, packages: &[&str]) -> Result<PathBuf> {
        // An environment cannot be moved, so a file tells a whole one from an interrupted one.
        let (prefix, done) = (self.0.join(name), self.0.join(name).join(".installed"));
        // Two tasks may want it at once.
        fs::create_dir_all(&self.0)?;
        let turn = fs::File::create(self.0.join("turn"))?;
        turn.lock()?;
        if !done.exists() {
            eprintln!("installing {name}");
            _ = fs::remove_dir_all(&prefix);
            let mut micromamba = Command::new("micromamba");
            micromamba.args(["create", "-qy", "-c", "conda-forge", "-p"]).arg(&prefix);
            output_of(micromamba.args(packages))
                .with_context(|| format!("installing {name}, which needs micromamba"))?;
            fs::write(done, "")?;
        }
        Ok(prefix)
    }

    /// Keeps one folder of a Python package, which need not suit this machine's Python.
    fn headers(&self, requirement: &str, folder: &str) -> Result<PathBuf> {
        self.pip(
            &requirement.replace("==", "-headers-"),
            &["--python-version=3.12", requirement],
            folder,
        )
    }

    /// The folder that has Triton for this machine's Python, and `bin/ruff`.
    pub(crate) fn triton(&self) -> Result<PathBuf> {
        self.pip("triton-3.5", TRITON, "")
    }

    /// OpenBLAS's library, as SciPy builds it.
    pub(crate) fn openblas(&self) -> Result<PathBuf> {
        let installed = self.pip("openblas-0.3.34", &["scipy-openblas32==0.3.34.*"], "")?;
        Ok(installed.join("scipy_openblas32/lib/libscipy_openblas.so"))
    }

    /// ONNX Runtime's library.
    pub(crate) fn onnxruntime(&self) -> Result<PathBuf> {
        let installed =
            self.pip("onnxruntime-1.32", &["onnxruntime==1.32.0"], "onnxruntime/capi")?;
        Ok(installed.join("libonnxruntime.so.1.32.0"))
    }

    fn pip(&self, name: &str, arguments: &[&str], folder: &str) -> Result<PathBuf> {
        let installed = self.0.join(name);
        if !installed.exists() {
            eprintln!("installing {name}");
            let (staging, mut pip) = (tempfile::tempdir_in(&self.0)?, Command::new("python3"));
            pip.args(["-m", "pip", "install", "--no-deps", "--no-compile", "--only-binary=:all:"]);
            output_of(pip.args(arguments).arg("--target").arg(staging.path()))
                .with_context(|| format!("installing {name}, which needs Python 3 and pip"))?;
            fs::rename(staging.path().join(folder), &installed)?;
        }
        Ok(installed)
    }
}
