//! The call of rustc whose macro has started the builder.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::outer::error::{Error, Result};
use crate::outer::flags::{self, Flags};
use crate::script::{self, MACRO_VARIABLE, digest};

pub(super) struct Call {
    rustc: PathBuf,
    options: Vec<(String, String)>,
    source: PathBuf,
    pub(super) crate_name: String,
    pub(super) kind: Kind,
}

/// Which of its package's crates that compiles.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) enum Kind {
    Library,
    /// The library's source, with `cfg(test)`.
    LibraryTests,
    Program,
    /// Any other, all of which have the package's development dependencies.
    Development,
}

/// How much debug information a build has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    Lines,
    Types,
}

impl Detail {
    pub(super) fn flag(self) -> &'static str {
        match self {
            Self::Lines => "-Cdebuginfo=line-tables-only",
            Self::Types => "-Cdebuginfo=full",
        }
    }
}

/// Has rustc instantiate what a library's inline functions use, which it would leave to their callers.
pub(super) const ALL_OF_A_LIBRARY: &str = "-Clink-dead-code";

impl Call {
    /// `arguments` are rustc's path, and then its own.
    pub(super) fn new(arguments: &[&OsStr]) -> Result<Self> {
        let rustc = arguments.first().copied().unwrap_or_default().into();
        let options =
            flags::options(arguments.iter().skip(1).filter_map(|argument| argument.to_str()));
        let mut this = Self {
            rustc,
            options,
            source: PathBuf::new(),
            crate_name: String::new(),
            kind: Kind::Development,
        };
        let source =
            this.values("").find(|path| Path::new(path).is_file()).ok_or(Error::NoSource)?.into();
        this.source = source;
        let named = this.values("--crate-name").next().map(String::from);
        this.kind = this.kind(named.as_deref());
        this.crate_name = named
            .unwrap_or_else(|| this.source.file_stem().unwrap_or_default().display().to_string());
        Ok(this)
    }

    /// rustdoc passes Cargo's variables on to the crates of documentation tests, which have other names.
    fn kind(&self, name: Option<&str>) -> Kind {
        let is_set = |variable| env::var_os(variable).is_some();
        let is_example = self.values("--out-dir").any(|dir| Path::new(dir).ends_with("examples"));
        let is_test = self.has_harness() || self.values("--cfg").any(|cfg| cfg == "test");
        let is_cargos = env::var("CARGO_CRATE_NAME").ok().as_deref() == name;
        match (is_set("CARGO_BIN_NAME"), is_test) {
            _ if is_example || is_set("CARGO_TARGET_TMPDIR") || !is_cargos => Kind::Development,
            (true, true) => Kind::Development,
            (true, false) => Kind::Program,
            (false, true) => Kind::LibraryTests,
            (false, false) => Kind::Library,
        }
    }

    fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.options.iter().filter(move |option| option.0 == name).map(|option| &*option.1)
    }

    fn has_harness(&self) -> bool {
        self.values("--test").next().is_some()
    }

    /// Whether the crate gets the debug information that has its variables.
    pub(super) fn describes_variables(&self) -> bool {
        let level = self.values("-C").filter_map(|option| option.strip_prefix("debuginfo=")).last();
        matches!(level, Some("2" | "full"))
    }

    /// Whether the crate is someone else's, about which Cargo shows no warning.
    pub(super) fn is_quiet(&self) -> bool {
        self.values("--cap-lints").any(|level| level == "allow")
    }

    /// The name of the crate's own directory, in its package's work directory.
    pub(super) fn directory_name(&self) -> String {
        // A documentation test's source has a new name each time.
        let source = Some(&self.source).filter(|source| source.is_relative());
        format!("{}-{}", self.crate_name, digest((self.kind, source)))
    }

    /// No other crate of one program has the same.
    pub(super) fn identity(&self) -> String {
        digest((&self.crate_name, Vec::from_iter(self.values("-C")), &self.source))
    }

    /// The same crate, with the same `TypeId`s, as bitcode in which its kernels and variables have symbols.
    pub(super) fn again_for_host(&self, detail: Detail, prefix: &str, out_dir: &Path) -> Command {
        const OF_OUTPUT: [&str; 8] = [
            "--emit",
            "--out-dir",
            "-o",
            "--error-format",
            "--json",
            "--color",
            "--cap-lints",
            "--print",
        ];
        let is_incremental =
            |name: &str, value: &str| name == "-C" && value.starts_with("incremental=");
        let mut rustc = self.keeping(
            |name, value| !OF_OUTPUT.contains(&name) && !is_incremental(name, value),
            out_dir,
        );
        // `cfg(debug_assertions)` follows the level of optimisation, unless it is given.
        let assertions =
            if Flags::among(&self.options).debug_assertions(true, false) { "on" } else { "off" };
        rustc.args([
            "--cap-lints=allow",
            "-Copt-level=0",
            "-Cno-prepopulate-passes",
            "-Csymbol-mangling-version=v0",
        ]);
        rustc.args([&format!("-Cdebug-assertions={assertions}"), detail.flag()]);
        rustc.args((self.kind == Kind::Library).then_some(ALL_OF_A_LIBRARY));
        rustc.env(MACRO_VARIABLE, script::for_macro(&format!("survey {prefix}")));
        rustc
    }

    /// The same source, with none of the host's dependencies or flags.
    pub(super) fn again_for_devices(&self, prefix: &str, out_dir: &Path) -> Command {
        const OF_SOURCE: [&str; 8] = [
            "",
            "--crate-name",
            "--crate-type",
            "--edition",
            "--cfg",
            "--test",
            "--target",
            "--sysroot",
        ];
        let mut rustc = self.keeping(|name, _| OF_SOURCE.contains(&name), out_dir);
        // rustc builds no harness that aborts.
        rustc.args((!self.has_harness()).then_some("-Cpanic=abort")).arg("-Cmetadata=offload");
        rustc.env(MACRO_VARIABLE, script::for_macro(&format!("device {prefix}")));
        rustc
    }

    /// What such a command writes in its directory has this name, and `o` or `d` after it.
    pub(super) fn output(&self, out_dir: &Path, extension: &str) -> PathBuf {
        out_dir.join(&self.crate_name).with_extension(extension)
    }

    fn keeping(&self, keeps: impl Fn(&str, &str) -> bool, out_dir: &Path) -> Command {
        let mut rustc = Command::new(&self.rustc);
        for (name, value) in self.options.iter().filter(|(name, value)| keeps(name, value)) {
            rustc.args([name, value].into_iter().filter(|word| !word.is_empty()));
        }
        // With these, the object is the crate's bitcode.
        rustc.args([
            "--emit=obj,dep-info",
            "-Clinker-plugin-lto",
            "-Clto=off",
            "-Cembed-bitcode=yes",
            "-Ccodegen-units=1",
        ]);
        rustc.args(["-Cextra-filename=", "--color=never", "--out-dir"]).arg(out_dir);
        rustc
    }
}
