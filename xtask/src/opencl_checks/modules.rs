//! Has Khronos's validator read every module, and Intel's compiler build what each of its chips would be given.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};
use offload_core::abi::spirv::{Contents, Kernel, Need};
use offload_core::image::{Image, SPIRV_TRIPLE};

use super::fusion;
use super::ocloc::{CHIPS, Ocloc};
use crate::tools::Tools;
use crate::workspace::output_of;

/// The one reason for which a kernel may have no module.
const ALLOWED_REFUSAL: &str = "it recurses";

/// A kernel in which a compiler that may fuse does so.
const CONTROL: &str = "quickstart__saxpy";

struct Checker {
    validator: PathBuf,
    ocloc: Ocloc,
}

/// Each image has the name of its package.
pub(super) fn check(tools: &Tools, images: &[(String, PathBuf)]) -> Result<()> {
    let checker =
        Checker { validator: tools.spirv_validator()?, ocloc: Ocloc(tools.ocloc_libraries()?) };
    let mut all = Vec::new();
    for (package, path) in images {
        all.push(contents_of(path).with_context(|| package.clone())?);
    }
    let kernels = || {
        all.iter()
            .flat_map(|contents| contents.kernels.iter().map(move |kernel| (contents, kernel)))
    };

    let (contents, control) =
        kernels().find(|(_, it)| it.symbol == CONTROL).context("there is no `saxpy`")?;
    let free = fusion::with_leave(contents.bytes(&control.modules[0].code))?;
    for chip in CHIPS {
        let assembly = checker.ocloc.compile(&free, chip)?;
        ensure!(
            fusion::first_in(&assembly).is_some(),
            "this would not notice a fused multiply-add on {}",
            chip.name
        );
    }

    let (waiting, faults) = (Mutex::new(kernels()), Mutex::new(Vec::new()));
    let next = || waiting.lock().expect("no thread panics").next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                for (contents, kernel) in std::iter::from_fn(next) {
                    let fault = checker
                        .check(contents, kernel)
                        .err()
                        .map(|why| format!("{}: {why:#}", kernel.symbol));
                    faults.lock().expect("no thread panics").extend(fault);
                }
            });
        }
    });
    let faults = faults.into_inner()?;
    ensure!(faults.is_empty(), "{}", faults.join("\n"));

    let count = |is_counted: fn(&Kernel) -> bool| {
        kernels().filter(|(_, kernel)| is_counted(kernel)).count()
    };
    let doubles =
        count(|kernel| kernel.modules.iter().any(|module| module.needs.contains(&Need::Doubles)));
    let (built, refused) =
        (count(|kernel| kernel.refusal.is_none()), count(|kernel| kernel.refusal.is_some()));
    let chips = CHIPS.map(|chip| chip.name).join(", ");
    println!(
        "{built} kernels are valid, and compile unfused for {chips}; {doubles} of them need f64, and {refused} more recurse"
    );
    Ok(())
}

fn contents_of(path: &Path) -> Result<Contents<'static>> {
    let bytes = fs::read(path).with_context(|| path.display().to_string())?;
    let image = Image::parse(&bytes)?;
    let entry = image.entries().iter().find(|entry| entry.triple == SPIRV_TRIPLE);
    let contents = Contents::parse(entry.context("the image has no SPIR-V")?.code)?;
    ensure!(contents.kernels.len() == image.table().kernels.len(), "the SPIR-V lacks a kernel");
    Ok(contents.into_owned())
}

impl Checker {
    fn check(&self, contents: &Contents<'_>, kernel: &Kernel) -> Result<()> {
        for module in &kernel.modules {
            let file = tempfile::NamedTempFile::new()?;
            fs::write(&file, contents.bytes(&module.code))?;
            output_of(
                Command::new(&self.validator).args(["--target-env", "spv1.3"]).arg(file.path()),
            )?;
        }
        let module = match (&kernel.refusal, kernel.modules.first()) {
            (None, Some(module)) => module,
            (Some(why), _) if why.starts_with(ALLOWED_REFUSAL) => return Ok(()),
            (why, _) => bail!("it has no module: {}", why.as_deref().unwrap_or_default()),
        };
        let code = contents.bytes(&module.code);
        let plain = fusion::without_reasons(code)?;
        for chip in CHIPS
            .into_iter()
            .filter(|chip| chip.has_doubles || !module.needs.contains(&Need::Doubles))
        {
            let mut assembly = self.ocloc.compile(code, chip)?;
            let Some(plain) = &plain else { continue };
            if fusion::first_in(&assembly).is_some() {
                assembly = self.ocloc.compile(plain, chip)?;
            }
            if let Some(line) = fusion::first_in(&assembly) {
                bail!("on {} it has `{}`", chip.name, line.trim());
            }
        }
        Ok(())
    }
}
