//! The user's flags for rustc, as far as they decide what the source says.

use std::{env, fs};

use serde::{Deserialize, Serialize};

/// The flags that the device build repeats. The rest are about the host's code.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Flags {
    /// Those that set a `cfg` or change a file's name.
    pub(crate) source: Vec<String>,
    /// Those that set `cfg(target_feature)`. The kernel compiler chooses processors of its own.
    pub(crate) processor: Vec<String>,
    debug_assertions: Option<bool>,
    optimises: Option<bool>,
}

impl Flags {
    pub(crate) fn current() -> Self {
        let encoded = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
        Self::among(&options(encoded.split('\x1f')))
    }

    pub(crate) fn among(options: &[(String, String)]) -> Self {
        let mut flags = Self::default();
        for (name, value) in options {
            match &**name {
                "--cfg" | "--remap-path-prefix" | "--remap-path-scope" => {
                    flags.source.push(format!("{name}={value}"))
                }
                "-C" | "--codegen" => flags.add_codegen(value),
                "-O" => flags.optimises = Some(true),
                _ => {}
            }
        }
        flags
    }

    fn add_codegen(&mut self, option: &str) {
        let (name, value) = option.split_once('=').unwrap_or((option, "yes"));
        match &*name.replace('_', "-") {
            "target-cpu" | "target-feature" => self.processor.push(format!("-C{option}")),
            "opt-level" => self.optimises = Some(value != "0"),
            "debug-assertions" => {
                self.debug_assertions = Some(matches!(value, "y" | "yes" | "on" | "true"));
            }
            _ => {}
        }
    }

    pub(crate) fn without_processor(&self) -> Self {
        Self { processor: Vec::new(), ..self.clone() }
    }

    /// Whether rustc sets `cfg(debug_assertions)` under a profile with these two settings.
    ///
    /// Its default is to set it if it does not optimise. Cargo passes the profile's setting only
    /// where that is not the default, and the user's flags come after Cargo's.
    pub(crate) fn debug_assertions(&self, in_profile: bool, profile_optimises: bool) -> bool {
        let from_cargo = (in_profile == profile_optimises).then_some(in_profile);
        let by_default = !self.optimises.unwrap_or(profile_optimises);
        self.debug_assertions.or(from_cargo).unwrap_or(by_default)
    }
}

/// The name and the value of each of rustc's options. The name of the source file's is empty.
pub(crate) fn options<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Vec<(String, String)> {
    const WITHOUT_VALUE: [&str; 5] = ["-O", "-g", "-v", "--test", "--verbose"];
    let (mut arguments, mut options) = (arguments.into_iter().flat_map(expand), Vec::new());
    while let Some(argument) = arguments.next() {
        options.push(match split_option(&argument) {
            _ if !argument.starts_with('-') || argument == "-" => (String::new(), argument),
            (name, Some(value)) => (name.into(), value.into()),
            (name, None) if WITHOUT_VALUE.contains(&name) => (argument, String::new()),
            _ => (argument, arguments.next().unwrap_or_default()),
        });
    }
    options
}

/// `@PATH` stands for the lines of that file.
fn expand(argument: &str) -> Vec<String> {
    match argument.strip_prefix('@').and_then(|path| fs::read_to_string(path).ok()) {
        Some(file) => file.lines().map(String::from).collect(),
        None => vec![argument.into()],
    }
}

/// An option's name, and its value if that is in the same argument: `--name=value` or `-Nvalue`.
fn split_option(argument: &str) -> (&str, Option<&str>) {
    let split = match argument.starts_with("--") {
        true => argument.split_once('='),
        false => argument.split_at_checked(2).filter(|(_, value)| !value.is_empty()),
    };
    split.map_or((argument, None), |(name, value)| (name, Some(value)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Flags {
        Flags::among(&options(line.split(' ')))
    }

    #[test]
    fn only_flags_about_the_source_reach_the_device_build() {
        let flags = parse("-C lto --cfg a=\"b\" -Dwarnings -Clink-arg=--cfg --cfg=d");
        assert_eq!(flags.source, ["--cfg=a=\"b\"", "--cfg=d"]);
        assert!(flags.processor.is_empty());
    }

    #[test]
    fn a_codegen_option_is_read_in_every_spelling() {
        for start in ["-C", "-C ", "--codegen=", "--codegen "] {
            for option in ["target-cpu=native", "target_feature=+aes,-avx"] {
                assert_eq!(parse(&format!("{start}{option}")).processor, [format!("-C{option}")]);
            }
        }
    }

    #[test]
    fn flags_override_the_profiles_debug_assertions() {
        // For the dev profile, the release one, and each with the opposite setting.
        for (line, expected) in [
            ("", [true, false, false, true]),
            ("-Cdebug-assertions", [true; 4]),
            ("-Cdebug-assertions=on -C debug_assertions=n", [false; 4]),
            ("-O", [false, false, false, true]),
            ("-O -Copt-level=0", [true, true, false, true]),
        ] {
            let profiles = [(true, false), (false, true), (false, false), (true, true)];
            let found = profiles.map(|(on, optimises)| parse(line).debug_assertions(on, optimises));
            assert_eq!(found, expected, "{line}");
        }
    }
}
