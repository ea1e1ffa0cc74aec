//! Where a package that this tool writes gets Offload from.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::builder::NonEmptyStringValueParser;
use offload_build::GitSource;
use toml_edit::{DocumentMut, InlineTable};

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    /// A Git repository of Offload
    #[arg(long, value_name = "URL", value_parser = NonEmptyStringValueParser::new())]
    git: Option<String>,
    /// The branch to use, with --git
    #[arg(long, requires = "git", group = "reference")]
    branch: Option<String>,
    /// The tag to use, with --git
    #[arg(long, requires = "git", group = "reference")]
    tag: Option<String>,
    /// The commit to use, with --git
    #[arg(long, requires = "git", group = "reference")]
    rev: Option<String>,
    /// A checkout of Offload
    #[arg(long, value_name = "DIR", conflicts_with_all = ["git", "reference"])]
    path: Option<PathBuf>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Source {
    Git {
        url: String,
        /// `branch`, `tag` or `rev`, and its value.
        reference: Option<(String, String)>,
    },
    /// The directory that holds Offload's crates.
    Crates(String),
}

impl Options {
    pub(crate) fn are_given(&self) -> bool {
        self.git.is_some() || self.path.is_some()
    }

    pub(crate) fn choose(&self) -> Result<Source> {
        if let Some(url) = &self.git {
            ensure!(
                url.contains("://"),
                "Cargo takes a Git repository as a URL, such as `ssh://git@host/repository` or \
                 `file:///directory`, and {url:?} is not one"
            );
            let references = [("branch", &self.branch), ("tag", &self.tag), ("rev", &self.rev)];
            let reference =
                references.into_iter().find_map(|(kind, name)| Some((kind.into(), name.clone()?)));
            return Ok(Source::Git { url: url.clone(), reference });
        }
        match &self.path {
            Some(path) => Source::in_checkout(path),
            None => Source::of_this_tool().context(
                "this tool's own source is not to be found, so give --git URL or --path DIR",
            ),
        }
    }
}

impl Source {
    /// What `cargo install` recorded beside the `bin` directory, or else where this was compiled.
    fn of_this_tool() -> Result<Self> {
        let recorded = || {
            let record = env::current_exe().ok()?.parent()?.with_file_name(".crates.toml");
            let record: DocumentMut = fs::read_to_string(record).ok()?.parse().ok()?;
            record.get("v1")?.as_table()?.iter().find_map(|(id, _)| {
                let version_and_source = id.strip_prefix(concat!(env!("CARGO_PKG_NAME"), " "))?;
                Self::from_id(version_and_source.split_once(" (")?.1.strip_suffix(')')?)
            })
        };
        recorded().unwrap_or_else(|| Self::in_checkout(env!("CARGO_MANIFEST_DIR").as_ref()))
    }

    /// Reads a source in the notation of Cargo's lock files, unless it is a registry.
    fn from_id(id: &str) -> Option<Result<Self>> {
        if let Some(path) = id.strip_prefix("path+file://") {
            let path: Vec<_> = percent_encoding::percent_decode_str(path).collect();
            return Some(Self::in_checkout(OsStr::from_bytes(&path).as_ref()));
        }
        let GitSource { url, reference, .. } = GitSource::from_id(id)?;
        Some(Ok(Self::Git { url, reference }))
    }

    /// `dir` is a checkout, its `crates`, or one of those.
    fn in_checkout(dir: &Path) -> Result<Self> {
        let whole = dir.canonicalize().with_context(|| format!("cannot open {}", dir.display()))?;
        let has = |crates: &Path, name| crates.join(name).join("Cargo.toml").is_file();
        let crates = [whole.join("crates"), whole.clone(), whole.with_file_name("")]
            .into_iter()
            .find(|crates| has(crates, "offload") && has(crates, "offload-build"))
            .with_context(|| format!("{} is not a checkout of Offload", dir.display()))?;
        let text = crates.to_str().with_context(|| {
            format!("{} is not valid UTF-8, so a Cargo manifest cannot name it", crates.display())
        })?;
        Ok(Self::Crates(text.trim_end_matches('/').into()))
    }

    /// Makes a manifest depend on `libraries`, and on `offload-build` for its build script.
    pub(crate) fn add_to(&self, manifest: &mut DocumentMut, libraries: &[&str]) {
        for (table, names) in
            [("dependencies", libraries), ("build-dependencies", &["offload-build"])]
        {
            let table = manifest.entry(table).or_insert_with(toml_edit::table);
            names.iter().for_each(|&name| table[name] = toml_edit::value(self.dependency(name)));
        }
    }

    fn dependency(&self, name: &str) -> InlineTable {
        match self {
            Self::Git { url, reference } => {
                [("git".into(), url.clone())].into_iter().chain(reference.clone()).collect()
            }
            Self::Crates(crates) => [("path", format!("{crates}/{name}"))].into_iter().collect(),
        }
    }
}
