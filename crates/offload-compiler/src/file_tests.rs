//! Runs the small IR files under `file-tests/`, each of which states one property of one pass.
//!
//! A file starts with `; run: STEP`, where the step is one of those in [`run`], followed by `fails`
//! if it must give an error. The file's [`filecheck`] lines are matched against that error, or else
//! against the IR that the step leaves, without its declarations, its warnings, and the kernel table.
//!
//! Past the Rust front end a file has one kernel, `@kernel(PARAMS)`, for blocks of 64 threads. Its
//! parameters are `%in`, `%in.len`, `%out` and `%out.len`, and then the answers to the queries:
//! `%thread_id_x` and so on.

use std::path::Path;
use std::{env, fs};

use filecheck::{CheckerBuilder, NO_VARIABLES};
use offload_core::abi::spirv::{self, ARCH, Contents};
use offload_core::image::{AMDGPU_TRIPLE, KernelInfo, KernelTable, Param, ParamKind, TypeInfo};
use rspirv::binary::Disassemble;
use rspirv::dr::load_bytes;

use crate::error::{Error, Result};
use crate::front_ends::rust;
use crate::llvm::{FileKind, Machine, Module};
use crate::portable::divergence::Divergence;
use crate::portable::{self, Answers, Query};
use crate::settings::Settings;
use crate::targets::common::cpu::Isa;
use crate::targets::{Code, Selected, Targets};
use crate::toolchain::Toolchain;

/// Host code is never run here, so it is for this target on every machine.
const TRIPLE: &str = "x86_64-unknown-linux-gnu";

/// Patterns that every file can use: any value, and the lanes of any vector type.
const PATTERNS: &str = r"
    regex: V=%[\w.]+
    regex: N=\d+ x
";

#[test]
fn rust() {
    check_directory("rust");
}

#[test]
fn portable() {
    check_directory("portable");
}

#[test]
fn gpu() {
    check_directory("gpu");
}

#[test]
fn host() {
    check_directory("host");
}

#[test]
fn spirv() {
    check_directory("spirv");
}

#[test]
fn workarounds() {
    check_directory("workarounds");
}

#[test]
fn checked() {
    check_directory("checked");
}

fn check_directory(name: &str) {
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let toolchain = Toolchain::of_rustc(rustc.as_ref(), TRIPLE).unwrap();
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("file-tests").join(name);
    let files: Vec<_> = fs::read_dir(directory).unwrap().map(|file| file.unwrap().path()).collect();
    assert!(!files.is_empty());
    let failure = |file: &Path| {
        let why = check(&toolchain, &fs::read_to_string(file).unwrap()).err()?;
        Some(format!("{}:\n{why}", file.display()))
    };
    let failures: Vec<_> = files.iter().filter_map(|file| failure(file)).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn check(toolchain: &Toolchain, file: &str) -> Result<(), Box<dyn std::error::Error>> {
    let first = file.lines().next().and_then(|line| line.strip_prefix("; run: "));
    let words: Vec<_> = first.ok_or("the first line names no step")?.split(' ').collect();
    let (step, must_fail) = words.strip_suffix(&["fails"]).map_or((&*words, false), |s| (s, true));

    let directory = tempfile::tempdir()?;
    let settings =
        Settings { keep_ir: true, ..Settings::new(toolchain.clone(), directory.path().into()) };
    let output = match (run(&settings, step, file), must_fail) {
        (Ok(output), false) => output,
        (Err(error), true) => error.to_string(),
        (Ok(_), true) => return Err("the step did not fail".into()),
        (Err(error), false) => return Err(error.into()),
    };
    let lines: Vec<_> = output.lines().filter(|line| !line.starts_with("declare ")).collect();
    let output = lines.join("\n");

    if CheckerBuilder::new().text(file)?.finish().is_empty() {
        return Err("the file checks nothing".into());
    }
    let checker = CheckerBuilder::new().text(PATTERNS)?.text(file)?.finish();
    match checker.explain(&output, NO_VARIABLES)? {
        (true, _) => Ok(()),
        (false, explanation) => Err(format!("{checker}{explanation}").into()),
    }
}

/// Runs one step on a file. A `stage` is the name of a [checkpoint](Settings::checkpoint), or of a
/// form of the target's code.
fn run(settings: &Settings, step: &[&str], file: &str) -> Result<String> {
    let module = Module::parse(file.replace("PARAMS", &params()).as_bytes())?;
    module.verify("input")?;
    let mut table = KernelTable::default();
    if let Some(function) = module.function("kernel") {
        table.kernels.push(kernel());
        portable::describe_params(function, &table.kernels[0]);
    }
    let kept = |stage: &str| {
        let path = settings.work_dir.join(format!("{stage}.ll"));
        fs::read_to_string(&path).map_err(Error::io(&path))
    };
    portable::panic_flag::record(&module, &mut table)?;
    let mut step = step;
    if let ["finish", "and", rest @ ..] = step {
        portable::finish(&module, &mut table)?;
        step = rest;
    }
    let output = match *step {
        ["rust", stage] => {
            table = rust::read_whole(settings, &module, "describe")?;
            portable::finish(&module, &mut table)?;
            settings.checkpoint(&module, "portable")?;
            kept(stage)?
        }
        ["portable", "divergence"] => {
            let kernel = portable::function_of(&module, &table.kernels[0]);
            let divergence = Divergence::given_varying(kernel, &Answers::of(kernel).thread_id);
            let named = kernel.instructions().into_iter().filter(|it| !it.name().is_empty());
            let word = |value| if divergence.is_uniform(value) { "uniform" } else { "varying" };
            named.map(|value| format!("{} is {}\n", value.name(), word(value))).collect()
        }
        ["portable", pass] => {
            match pass {
                "inline" => portable::inline(&module, &table, |_, _| true)?,
                "finish" => portable::finish(&module, &mut table)?,
                _ => return Err(Error::Input(format!("there is no pass `{pass}`"))),
            }
            module.verify(pass)?;
            module.to_text()
        }
        ["nvptx", chip, stage] => {
            let code = compile(settings, &module, &mut table, chip)?;
            match stage {
                "ptx" => String::from_utf8_lossy(&code.bytes).into(),
                _ => kept(&format!("{chip}.{stage}"))?,
            }
        }
        ["amdgpu", chip, stage] => {
            let code = compile(settings, &module, &mut table, chip)?;
            match stage {
                "object" => String::from_utf8_lossy(&code.bytes).into(),
                "assembly" => {
                    assembly(&kept(&format!("{chip}.optimised"))?, AMDGPU_TRIPLE, (chip, ""))?
                }
                _ => kept(&format!("{chip}.{stage}"))?,
            }
        }
        ["spirv", stage] => {
            let code = compile(settings, &module, &mut table, ARCH)?;
            let contents =
                Contents::parse(&code.bytes).map_err(|error| Error::Internal(error.to_string()))?;
            let modules = contents.kernels.iter().flat_map(|kernel| &kernel.modules);
            let listing = |module: &spirv::Module| {
                Some(load_bytes(contents.bytes(&module.code)).ok()?.disassemble())
            };
            match stage {
                "modules" => format!(
                    "{:?}\n{}",
                    contents.kernels,
                    String::from_iter(modules.filter_map(listing))
                ),
                "data" => format!("{:?}", contents.data_at(0x1000)),
                _ => kept(&format!("{ARCH}.{stage}"))?,
            }
        }
        ["host", name, stage] if let Some(&isa) = Isa::ALL.iter().find(|i| i.name() == name) => {
            let warnings = compile(settings, &module, &mut table, name)?.warnings;
            match stage {
                "assembly" => {
                    assembly(&kept(&format!("{name}.optimised"))?, TRIPLE, isa.processor())?
                }
                _ => kept(&format!("{name}.{stage}"))? + &warnings.join("\n"),
            }
        }
        ["checked"] => {
            let described = compile(settings, &module, &mut table, "checked")?.description.table;
            String::from_utf8_lossy(&described.to_bytes()).into_owned() + &kept("checked")?
        }
        _ => return Err(Error::Input(format!("there is no step `{}`", step.join(" ")))),
    };
    Ok(format!("{output}\n{table:?}"))
}

fn compile(
    settings: &Settings,
    module: &Module,
    table: &mut KernelTable,
    arch: &str,
) -> Result<Code> {
    let Selected { target, arch, .. } = arch.parse::<Targets>()?.resolve(TRIPLE)?[0];
    let code = target.compile(settings, module, table, arch)?;
    // Linking host code needs the standard library for `TRIPLE`.
    if target.triple(TRIPLE) == TRIPLE && !cfg!(target_arch = "x86_64") {
        return Ok(code);
    }
    Ok(Code { bytes: target.link(settings, &[&code])?, ..code })
}

fn assembly(ir: &str, triple: &str, (cpu, features): (&str, &str)) -> Result<String> {
    let (machine, module) = (Machine::new(triple, cpu, features)?, Module::parse(ir.as_bytes())?);
    let text = machine.emit(&module, FileKind::Assembly).map_err(Error::Internal)?;
    Ok(String::from_utf8_lossy(&text).into())
}

fn kernel() -> KernelInfo {
    let slice = |name, kind, offset| Param::new(name, kind, offset, TypeInfo::new("u32", 4, 4, 0));
    let mut kernel = KernelInfo::new("kernel", "kernel");
    kernel.block = Some([64, 1, 1]);
    kernel.params = vec![slice("in", ParamKind::Slice, 0), slice("out", ParamKind::Slots, 16)];
    kernel
}

fn params() -> String {
    let answers = Query::all().map(|query| query.intrinsic().replace("__gpu_", ", i64 %"));
    format!("ptr %in, i64 %in.len, ptr %out, i64 %out.len{}", answers.collect::<String>())
}
