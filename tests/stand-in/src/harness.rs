//! Makes a driver's library, and runs tests against it in child processes.

use std::fmt::{self, Write};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, thread};

use libloading::Library;
use tempfile::TempDir;
use wait_timeout::ChildExt;

use crate::{Controls, driver};

/// Names a call that is to do nothing, as if the backend had left it out.
pub(crate) const IGNORED_VARIABLE: &str = "OFFLOAD_STAND_IN_IGNORES";
/// Is set if PTX is to run on the checked device.
pub(crate) const CHECKED_VARIABLE: &str = "OFFLOAD_STAND_IN_CHECKS";
/// Tells a child which driver it has.
const DRIVER_VARIABLE: &str = "OFFLOAD_STAND_IN";
/// A child that takes longer, for each unit of `OFFLOAD_TEST_SCALE`, has hung.
const PATIENCE: Duration = Duration::from_secs(300);

/// Whose driver it is.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// `libcuda`.
    Cuda,
    /// `libamdhip64`.
    Hip,
}

/// What a driver does where its contract leaves a choice.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Temper {
    /// No call waits unless it must, which exposes a missing wait.
    Lazy,
    /// Every call that may wait does, which exposes a deadlock: copies of pageable memory, frees,
    /// and the loading of modules. A device's callbacks run one at a time.
    Blocking,
    /// A launch does nothing at all, so that its caller can be timed.
    Hollow,
}

/// One version of one driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Driver {
    /// Whose it is.
    pub api: Api,
    /// The major and minor version, from CUDA 11.4 and from HIP 6.0.
    pub version: (u32, u32),
    /// How it behaves.
    pub temper: Temper,
    /// A name that it should export and does not.
    pub lacks: Option<&'static str>,
    /// A call that does nothing, as if the backend had left it out.
    pub ignores: Option<&'static str>,
    /// Whether it runs PTX on the checked device.
    pub is_checked: bool,
}

impl Driver {
    /// Its devices are `sm_80` and `sm_86`.
    pub const CUDA_12: Self = Self::new(Api::Cuda, (12, 0), Temper::Blocking);
    /// Its devices are `sm_90` and `sm_120`.
    pub const CUDA_13: Self = Self::new(Api::Cuda, (13, 0), Temper::Lazy);
    /// The same, but it ends the process at a race or another bug in a kernel.
    pub const CUDA_CHECKED: Self = Self { is_checked: true, ..Self::CUDA_13 };
    /// Its devices are `gfx90a` and `gfx1100`, which has no PCIe atomics.
    pub const HIP_6: Self = Self::new(Api::Hip, (6, 2), Temper::Blocking);
    /// Its devices are `gfx942` and `gfx1201`.
    pub const HIP_7: Self = Self::new(Api::Hip, (7, 1), Temper::Lazy);
    /// Each major version of each.
    pub const ALL: [Self; 4] = [Self::CUDA_12, Self::CUDA_13, Self::HIP_6, Self::HIP_7];
    /// The latest of each.
    pub const LATEST: [Self; 2] = [Self::CUDA_13, Self::HIP_7];

    /// A driver with no defect.
    pub const fn new(api: Api, version: (u32, u32), temper: Temper) -> Self {
        Self { api, version, temper, lacks: None, ignores: None, is_checked: false }
    }

    /// The name of the platform that loads it.
    pub fn platform(self) -> &'static str {
        ["cuda", "amdgpu"][self.api as usize]
    }

    /// The variable that names its library.
    pub fn variable(self) -> &'static str {
        ["OFFLOAD_CUDA_LIBRARY", "OFFLOAD_HIP_LIBRARY"][self.api as usize]
    }

    /// Links a library with exactly this driver's names, which resolve into this crate.
    pub fn install(self) -> Installed {
        let Self { api, version: (major, minor), temper, .. } = self;
        let mut source = format!(
            "void offload_stand_in_start(int, int, int, int), *offload_stand_in_symbol(const char *);
             __attribute__((constructor)) static void start(void) {{
                 offload_stand_in_start({}, {major}, {minor}, {});
             }}
             #define EXPORT(name) \\
                 static void *find_##name(void) {{ return offload_stand_in_symbol(#name); }} \\
                 void name(void) __attribute__((ifunc(\"find_\" #name)));\n",
            api as u32, temper as u32,
        );
        for name in driver::names(api, self.version).filter(|&name| Some(name) != self.lacks) {
            writeln!(source, "EXPORT({name})").expect("a string takes any text");
        }
        let folder = tempfile::tempdir().expect("a temporary folder");
        let library = folder.path().join(["libcuda.so", "libamdhip64.so"][api as usize]);
        fs::write(folder.path().join("exports.c"), source).expect("a temporary file");
        let mut cc = Command::new("cc");
        cc.current_dir(&folder).args(["-shared", "-fPIC", "exports.c", "-o"]);
        assert!(cc.args([&library, &engine()]).status().expect("a C compiler").success());
        Installed { driver: self, library, folder }
    }

    /// Runs the body of the calling test once on each driver, each time in a new process.
    pub fn each(drivers: &[Self], body: impl FnOnce(Self)) {
        for outcome in Self::outcomes(drivers, body) {
            outcome.unwrap_or_else(|printed| panic!("{printed}"));
        }
    }

    /// Like [`each`](Self::each), but gives what each process printed if it failed. In those
    /// processes the result is empty.
    pub fn outcomes(drivers: &[Self], body: impl FnOnce(Self)) -> Vec<Result<(), String>> {
        if let Ok(name) = env::var(DRIVER_VARIABLE) {
            drivers.iter().find(|driver| driver.to_string() == name).copied().map(body);
            return Vec::new();
        }
        let test = thread::current().name().expect("a test's thread has its name").to_owned();
        let arguments = ["--exact", &test, "--include-ignored", "--nocapture"];
        drivers.iter().map(|driver| driver.install().run_tests(&arguments)).collect()
    }

    /// [`run_again`](Self::run_again) must succeed on every one of these drivers.
    pub fn run_again_on(drivers: &[Self]) {
        let failures = Vec::from_iter(drivers.iter().filter_map(|driver| driver.run_again().err()));
        assert!(failures.is_empty(), "{}", failures.join("\n"));
    }

    /// Runs this program's tests on the driver's second device, but for those named `again_...`.
    pub fn run_again(self) -> Result<(), String> {
        self.install().run_tests(&["--skip", "again_", "--nocapture", "--test-threads", "4"])
    }
}

impl fmt::Display for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { api, version: (major, minor), temper, lacks, ignores, is_checked } = self;
        write!(
            f,
            "{api:?} {major}.{minor}, {temper:?}{}",
            if *is_checked { ", checked" } else { "" }
        )?;
        lacks.iter().chain(ignores).try_for_each(|name| write!(f, ", without {name}"))
    }
}

/// A driver's library, in a temporary folder.
#[derive(Debug)]
pub struct Installed {
    driver: Driver,
    library: PathBuf,
    folder: TempDir,
}

impl Installed {
    /// The folder that holds the library, under the name that `-lcuda` or `-lamdhip64` would find.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// This program, set to use the driver's second device, which a thread does not start with.
    pub fn command(&self) -> Command {
        let mut command = Command::new(env::current_exe().expect("this program's path"));
        command.env(self.driver.variable(), &self.library);
        command.env("OFFLOAD_DEVICE", format!("{}:1", self.driver.platform()));
        command.env(DRIVER_VARIABLE, self.driver.to_string());
        command.envs(self.driver.ignores.map(|name| (IGNORED_VARIABLE, name)));
        command.envs(self.driver.is_checked.then_some((CHECKED_VARIABLE, "1")));
        command
    }

    fn run_tests(&self, arguments: &[&str]) -> Result<(), String> {
        let run = || {
            let (path, mut command) = (self.folder().join("output"), self.command());
            let file = File::create(&path)?;
            // The C library then overwrites memory as it is freed.
            command.env("MALLOC_PERTURB_", "90").stdout(file.try_clone()?).stderr(file);
            let mut child = command.args(arguments).spawn()?;
            let scale = env::var("OFFLOAD_TEST_SCALE").ok().and_then(|it| it.parse().ok());
            let status = child.wait_timeout(PATIENCE * scale.unwrap_or(1))?;
            if status.is_none() {
                child.kill().and(child.wait())?;
            }
            fs::read(path).map(|printed| (status, String::from_utf8_lossy(&printed).into_owned()))
        };
        match run().expect("a child process") {
            (Some(status), printed) if status.success() && !printed.contains(" 0 passed") => Ok(()),
            (Some(status), printed) => Err(format!("on {}: {status}\n{printed}", self.driver)),
            (None, printed) => Err(format!("on {}: the tests hung\n{printed}", self.driver)),
        }
    }
}

/// This crate as a shared library. Cargo puts it beside the tests that depend on the crate.
fn engine() -> PathBuf {
    let path = env::current_exe().expect("this program's path");
    let path = path.with_file_name("liboffload_stand_in.so");
    assert!(path.exists(), "{} is missing", path.display());
    path
}

/// The controls of the driver that this process has been given.
pub fn controls() -> &'static Controls {
    // SAFETY: it is this crate, from the same build, and it stays loaded.
    unsafe {
        let library = Box::leak(Box::new(Library::new(engine()).expect("the stand-in loads")));
        &**library.get::<*const Controls>("OFFLOAD_STAND_IN_CONTROLS").expect("its controls")
    }
}
