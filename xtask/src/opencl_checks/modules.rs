//! Has Khronos's validator read every module, and Intel's compiler build what each of its chips would be given.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use offload_core::abi::spirv::{Contents, EXTRA_PARAMETER_BYTES, Kernel, Need};
use offload_core::image::{Image, KernelTable, SPIRV_TRIPLE};

use super::fusion;
use super::ocloc::{CHIPS, Ocloc};
use crate::tools::Tools;
use crate::workspace::{on_all_cores, output_of};

/// The one reason for which a kernel may have no module.
const ALLOWED_REFUSAL: &str = "it recurses";

/// What Intel's GPUs take. The backend refuses a kernel with more, on which their compiler crashes.
const MAX_ARGUMENT_BYTES: usize = 2048 - EXTRA_PARAMETER_BYTES;

/// A kernel in which a compiler that may fuse does so.
const CONTROL: &str = "quickstart__saxpy";

struct Checker {
    validator: PathBuf,
    ocloc: Ocloc,
    /// The symbols of the kernels whose arguments no chip takes.
    oversized: HashSet<String>,
}

/// Each image has the name of its package. Without `all_chips`, the kernels take the chips in turn.
pub(super) fn check(tools: &Tools, images: &[(String, PathBuf)], all_chips: bool) -> Result<()> {
    let (mut all, mut oversized) = (Vec::new(), HashSet::new());
    for (package, path) in images {
        let (contents, table) = read(path).with_context(|| package.clone())?;
        let large = table.kernels.into_iter().filter(|it| it.argument_bytes() > MAX_ARGUMENT_BYTES);
        oversized.extend(large.map(|kernel| kernel.symbol));
        all.push(contents);
    }
    let (validator, ocloc) = (tools.spirv_validator()?, Ocloc(tools.ocloc_libraries()?));
    let checker = Checker { validator, ocloc, oversized };
    let kernels = || {
        all.iter().flat_map(|contents| {
            let turns = (0..).map(move |turn| (!all_chips).then_some(turn));
            contents.kernels.iter().zip(turns).map(move |(kernel, turn)| (contents, kernel, turn))
        })
    };

    let (contents, control, _) =
        kernels().find(|(_, it, _)| it.symbol == CONTROL).context("there is no `saxpy`")?;
    let free = fusion::with_leave(contents.bytes(&control.modules[0].code))?;
    for chip in CHIPS {
        let assembly = checker.ocloc.compile(&free, chip)?;
        ensure!(
            fusion::first_in(&assembly).is_some(),
            "this would not notice a fused multiply-add on {}",
            chip.name
        );
    }

    on_all_cores(kernels(), |(contents, kernel, turn)| {
        checker.check(contents, kernel, turn).with_context(|| kernel.symbol.clone())
    })?;

    let count = |is_counted: fn(&Kernel) -> bool| {
        kernels().filter(|(_, kernel, _)| is_counted(kernel)).count()
    };
    let doubles =
        count(|kernel| kernel.modules.iter().any(|module| module.needs.contains(&Need::Doubles)));
    let (built, refused) =
        (count(|kernel| kernel.refusal.is_none()), count(|kernel| kernel.refusal.is_some()));
    let chips = CHIPS.map(|chip| chip.name).join(", ");
    let oversized = checker.oversized.len();
    println!("{built} kernels are valid, and {refused} more recurse");
    let share = if all_chips { "each of" } else { "one of" };
    println!(
        "they compile unfused for {share} {chips}, but for {doubles} that need f64 and {oversized} with too many arguments"
    );
    Ok(())
}

fn read(path: &Path) -> Result<(Contents<'static>, KernelTable)> {
    let bytes = fs::read(path).with_context(|| path.display().to_string())?;
    let image = Image::parse(&bytes)?;
    let entry = image.entries().iter().find(|entry| entry.triple == SPIRV_TRIPLE);
    let contents = Contents::parse(entry.context("the image has no SPIR-V")?.code)?;
    ensure!(contents.kernels.len() == image.table().kernels.len(), "the SPIR-V lacks a kernel");
    Ok((contents.into_owned(), image.table().clone()))
}

impl Checker {
    /// With a `turn`, only one of the chips that can run the kernel compiles it.
    fn check(&self, contents: &Contents<'_>, kernel: &Kernel, turn: Option<usize>) -> Result<()> {
        for module in &kernel.modules {
            let file = tempfile::NamedTempFile::new()?;
            fs::write(&file, contents.bytes(&module.code))?;
            output_of(
                Command::new(&self.validator).args(["--target-env", "spv1.3"]).arg(file.path()),
            )?;
        }
        let module = match (&kernel.refusal, kernel.modules.first()) {
            _ if self.oversized.contains(&kernel.symbol) => return Ok(()),
            (None, Some(module)) => module,
            (Some(why), _) if why.starts_with(ALLOWED_REFUSAL) => return Ok(()),
            (why, _) => bail!("it has no module: {}", why.as_deref().unwrap_or_default()),
        };
        let code = contents.bytes(&module.code);
        let plain = fusion::without_reasons(code)?;
        let mut chips = CHIPS.to_vec();
        chips.retain(|chip| chip.has_doubles || !module.needs.contains(&Need::Doubles));
        for &chip in turn.map_or(&chips[..], |turn| &chips[turn % chips.len()..][..1]) {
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
