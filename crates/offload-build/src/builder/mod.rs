//! The builder: the build script's program, as a crate's first `#[kernel]` [starts](start) it from within rustc.
//!
//! Only rustc's arguments tell a build from a check, and which crate is wanted. The builder runs the
//! [device build](device_build) of that crate, has the compiler make an image, and [replies](reply) with it.

mod call;
mod consumer;
mod device_build;
mod inputs;
mod mirror;
mod recorder;
mod reply;
mod start;
mod wrapper;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use offload_compiler::{Compiler, Instance, Output, RustCrate, Survey, Toolchain};

use crate::outer::error::{Error, Result, at};
use crate::outer::flags::Flags;
use crate::outer::package::Package;
use crate::script;
use call::{Call, Detail, Kind};
use consumer::Consumer;
use device_build::{Built, DeviceBuild};
use inputs::Inputs;

/// Where rustc writes, in a crate's own directory.
const HOST_DIR: &str = "host";
const DEVICE_DIR: &str = "device";

/// One crate's build.
struct Job<'a> {
    package: &'a Package,
    consumer: &'a Consumer,
    call: Call,
    /// The crate's own files. The library's are the work directory's.
    dir: PathBuf,
    /// Starts the symbols of its kernels.
    prefix: String,
    /// Whether a debugger should be able to follow its kernels.
    is_debugged: bool,
    compiler: Compiler,
}

#[derive(Default)]
struct Compiled {
    output: Output,
    instances: Vec<Instance>,
    inputs: Inputs,
}

/// `arguments` are rustc's path, and then its own. Says whether the macro got its reply.
fn run(package: Result<Package>, arguments: &[&OsStr]) -> bool {
    let package = match package {
        Ok(package) => package,
        Err(error) => return reply::failure(&error, error.to_string()),
    };
    let consumer = Consumer::find(&package);
    let built = Job::new(&package, &consumer, arguments).and_then(|job| job.run());
    built.unwrap_or_else(|error| reply::failure(&error, consumer.shorten_paths(&error.to_string())))
}

impl<'a> Job<'a> {
    fn new(package: &'a Package, consumer: &'a Consumer, arguments: &[&OsStr]) -> Result<Self> {
        let (call, work_dir) = (Call::new(arguments)?, &package.places.work_dir);
        let dir = if call.kind == Kind::Library {
            work_dir.clone()
        } else {
            work_dir.join(call.directory_name())
        };
        for out_dir in [HOST_DIR, DEVICE_DIR].map(|name| dir.join(name)) {
            fs::create_dir_all(&out_dir).map_err(at(&out_dir))?;
        }
        let targets = package.targets.resolve(package.debug_assertions).map_err(Error::Targets)?;
        let toolchain = Toolchain::of_rustc(package.rustc.as_ref(), &package.target)?;
        let is_debugged = !package.profile.is_release && call.describes_variables();
        let compiler = Compiler::new(toolchain, targets, &dir)
            .for_debugger(is_debugged)
            .keep_ir(script::keeps_ir())
            .line_tables(script::wants_line_tables(
                package.profile.has_debug_info && package.profile.is_release,
            ))
            .cache_dir(&work_dir.join("cache"))
            .source_root(consumer.workspace.as_ref().map(|workspace| &*workspace.root));
        Ok(Self {
            package,
            consumer,
            call,
            dir,
            prefix: script::symbol_prefix(),
            is_debugged,
            compiler,
        })
    }

    fn run(&self) -> Result<bool> {
        // The library's tests may take its kernels, and then find them in the cache.
        let shared = if self.call.kind == Kind::LibraryTests {
            &self.package.places.work_dir
        } else {
            &self.dir
        };
        let _turn = lock(&shared.join("turn"))?;
        let compiled =
            self.compile(&self.package.flags).or_else(|error| self.compile_portably(error));
        let mut compiled = compiled.or_else(|error| self.nothing_if_unneeded(error))?;
        let warnings = &mut compiled.output.warnings;
        warnings.extend(
            script::keeps_ir()
                .then(|| format!("the kernels' IR is in {}", self.dir.join("ir").display())),
        );
        for warning in warnings.iter().filter(|_| !self.call.is_quiet()) {
            eprintln!("warning: {}", self.consumer.shorten_paths(warning));
        }
        let places = &self.package.places;
        let is_output = |file: &Path| {
            file.starts_with(&places.work_dir) || file.starts_with(&places.device_dir)
        };
        compiled.inputs.files.retain(|file| !is_output(file) && file.is_file());
        reply::success(&compiled, &self.dir.join("image.bin"), &self.call.identity())
    }

    /// Tries again without the host's target features, which may have chosen code that only its
    /// processor runs. If that is no cure, the first error stands.
    fn compile_portably(&self, first: Error) -> Result<Compiled> {
        let flags = &self.package.flags;
        if flags.processor.is_empty() {
            return Err(first);
        }
        let Ok(mut compiled) = self.compile(&flags.without_processor()) else { return Err(first) };
        compiled.output.warnings.push(format!(
            "the kernels are built without `{}`, so `cfg(target_feature)` in them is not the host's. With it, {first}",
            flags.processor.join(" ")
        ));
        Ok(compiled)
    }

    /// A crate whose marker is not needed need not build for devices.
    fn nothing_if_unneeded(&self, error: Error) -> Result<Compiled> {
        let is_unneeded = matches!(error, Error::Refused(_) | Error::Cargo(_))
            && self.survey_host(Detail::Lines).is_ok_and(|host| host.is_within(&Survey::default()));
        is_unneeded.then(Compiled::default).ok_or(error)
    }

    fn compile(&self, flags: &Flags) -> Result<Compiled> {
        let build = DeviceBuild { job: self, kind: self.call.kind, flags, detail: Detail::Lines };
        let (built, instances) = match self.library_for_tests(build)? {
            Some(library) => (library, Vec::new()),
            None => self.find_instances(build)?,
        };
        let mut own = RustCrate::default();
        (own.path, own.dependencies, own.prefix) =
            (built.path, built.dependencies, self.prefix.clone());
        (own.instances, own.is_library) =
            (instances, matches!(self.call.kind, Kind::Library | Kind::LibraryTests));
        let mut output = self.compiler.compile_crate(&own)?;
        output.warnings.extend(built.warning);
        Ok(Compiled { output, instances: own.instances, inputs: built.inputs })
    }

    /// Tests that add nothing for devices run the library's own kernels, and need not compile for devices themselves.
    fn library_for_tests(&self, build: DeviceBuild<'_>) -> Result<Option<Built>> {
        if self.call.kind != Kind::LibraryTests {
            return Ok(None);
        }
        let host = self.survey_host(Detail::Lines)?;
        if host.has_instances() {
            return Ok(None);
        }
        let library = DeviceBuild { kind: Kind::Library, ..build }.run()?;
        Ok(host.is_within(&self.compiler.survey(&library.path, &self.prefix)?).then_some(library))
    }

    /// Only the device build shows what is needed of the host's. Both start at once with what was needed last time.
    fn find_instances(&self, build: DeviceBuild<'_>) -> Result<(Built, Vec<Instance>)> {
        let memo = self.dir.join("needs");
        let guess = fs::read(&memo)
            .ok()
            .map(|word| if word == b"types" { Detail::Types } else { Detail::Lines });
        let (mut built, mut device, mut host) = self.both_builds(build, guess)?;
        if !device.has_instances() {
            _ = fs::remove_file(&memo);
            return Ok((built, Vec::new()));
        }
        _ = fs::write(&memo, if device.needs_types() { "types" } else { "lines" });
        if device.needs_types() && guess != Some(Detail::Types) {
            (built, device, host) = self.both_builds(build, Some(Detail::Types))?;
        }
        let host = host.unwrap_or_else(|| self.survey_host(Detail::Lines))?;
        Ok((built, device.pair(&host)?))
    }

    /// With no `detail`, the host's is left out.
    fn both_builds(
        &self,
        build: DeviceBuild<'_>,
        detail: Option<Detail>,
    ) -> Result<(Built, Survey, Option<Result<Survey>>)> {
        thread::scope(|scope| {
            let host = detail.map(|detail| scope.spawn(move || self.survey_host(detail)));
            let built = DeviceBuild { detail: detail.unwrap_or(Detail::Lines), ..build }.run()?;
            let device = self.compiler.survey(&built.path, &self.prefix)?;
            Ok((built, device, host.and_then(|host| host.join().ok())))
        })
    }

    fn survey_host(&self, detail: Detail) -> Result<Survey> {
        let out_dir = self.dir.join(HOST_DIR);
        run_rustc(&mut self.call.again_for_host(detail, &self.prefix, &out_dir))?;
        Ok(self.compiler.survey(&self.call.output(&out_dir, "o"), &self.prefix)?)
    }
}

fn run_rustc(rustc: &mut Command) -> Result<()> {
    let output = rustc.output().map_err(at(rustc.get_program().as_ref()))?;
    let errors = || Error::Refused(String::from_utf8_lossy(&output.stderr).into_owned());
    if output.status.success() { Ok(()) } else { Err(errors()) }
}

fn lock(path: &Path) -> Result<File> {
    File::create(path).and_then(|file| file.lock().map(|()| file)).map_err(at(path))
}
