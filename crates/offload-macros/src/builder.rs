//! Starting the builder, which compiles the kernels of the crate that rustc is compiling.
//!
//! It is the program `offload/offload-builder` under `OUT_DIR`, and takes rustc's path and arguments. It prints records,
//! each of which is a word, a space, a value and a NUL:
//!
//! | Word | Value |
//! |---|---|
//! | `error`, `refused` | Why there is no image. The second is what rustc said of the source |
//! | `image`, `length`, `symbol` | The image's file, its size, and a name for it that no other crate has |
//! | `safe`, `unsafe` | The path of a kernel or a variable in it |
//! | `instance` | The two words of a `TypeId`, and the name in the image of the instance that has it |
//! | `file`, `variable` | Something that the image was made from |

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

/// The builder's records.
pub(crate) struct Reply(String);

/// Whether this process is a rustc that will generate code. It may be checking, or be rustdoc, Clippy or an editor.
pub(crate) fn is_wanted() -> bool {
    let program = env::current_exe().unwrap_or_default();
    let mut arguments = env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    let mut outputs = Vec::new();
    while let Some(argument) = arguments.next() {
        match argument.strip_prefix("--emit") {
            Some("") => outputs.extend(arguments.next()),
            list => outputs.extend(list.and_then(|list| list.strip_prefix('=')).map(String::from)),
        }
    }
    let is_code = |output: &str| !output.starts_with("dep-info") && !output.starts_with("metadata");
    program.file_name().is_some_and(|name| name.to_string_lossy().contains("rustc"))
        && (outputs.is_empty() || outputs.iter().flat_map(|list| list.split(',')).any(is_code))
}

impl Reply {
    pub(crate) fn ask() -> Self {
        let builder =
            Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("offload/offload-builder");
        let mut command = Command::new(&builder);
        command.arg(env::current_exe().unwrap_or_default()).args(env::args_os().skip(1));
        Self(match command.stderr(Stdio::inherit()).output() {
            Ok(output) if output.status.success() => {
                String::from_utf8_lossy(&output.stdout).into_owned()
            }
            Ok(output) => format!(
                "error Offload's kernel compiler stopped early ({}); please report it",
                output.status
            ),
            Err(error) => format!(
                "error cannot run {}, which the build script left: {error}",
                builder.display()
            ),
        })
    }

    pub(crate) fn all<'a>(&'a self, word: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.split('\0').filter_map(move |record| record.strip_prefix(word)?.strip_prefix(' '))
    }

    pub(crate) fn first<'a>(&'a self, word: &'a str) -> Option<&'a str> {
        self.all(word).next()
    }

    /// Sorted by their ids.
    pub(crate) fn instances(&self) -> Vec<([u64; 2], &str)> {
        let parse = |record| {
            let (first, rest) = str::split_once(record, ' ')?;
            let (second, name) = rest.split_once(' ')?;
            Some(([first.parse().ok()?, second.parse().ok()?], name))
        };
        let mut all = Vec::from_iter(self.all("instance").filter_map(parse));
        all.sort_unstable();
        all
    }
}
