//! What to build code for.

use std::str::FromStr;

use super::{ALL, Target, Wish};
use crate::error::{Error, Result};

/// What to build code for. The default is the host and the default chips of NVIDIA and AMD, and SPIR-V.
///
/// It is parsed from the syntax of `OFFLOAD_TARGETS`, a list with commas of:
///
/// | Name | Code for |
/// |---|---|
/// | `host` | Every instruction set of the host's architecture |
/// | `checked` | The checked device |
/// | `native` | The best instruction set of the machine that builds, and the defaults for GPUs |
/// | `x86-64`, `x86-64-v3`, `x86-64-v4`, `armv8-a` | That instruction set |
/// | `cuda`, or `sm_90` and so on | `sm_70` or the chip named, and every later one. `cuda` adds `sm_80` if a kernel needs it |
/// | `amdgpu`, or `gfx942` and so on | Current CDNA and RDNA chips, or the chip named |
/// | `spirv` | OpenCL devices |
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Targets(Vec<Request>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Request {
    /// Its name.
    target: &'static str,
    wish: Wish,
}

/// One entry of an image.
#[derive(Clone, Copy)]
pub(crate) struct Selected {
    pub(crate) target: &'static dyn Target,
    pub(crate) arch: &'static str,
    /// For a [later arch](Target::later_arch), the usual one.
    pub(crate) follows: Option<&'static str>,
}

fn of_defaults(wish: Wish) -> Vec<Request> {
    let defaults = ALL.iter().copied().filter(|target| target.is_default());
    defaults.map(|target| Request { target: target.name(), wish }).collect()
}

fn request(name: &str) -> Option<Request> {
    ALL.iter().copied().find_map(|target| {
        let exact = target.archs().into_iter().find(|&arch| arch == name).map(Wish::Exactly);
        let wish = exact.or((target.name() == name).then_some(Wish::Usual))?;
        Some(Request { target: target.name(), wish })
    })
}

fn unknown(name: &str) -> Error {
    let groups = of_defaults(Wish::Usual).into_iter().map(|request| request.target);
    let archs = ALL.iter().copied().flat_map(Target::archs);
    let known = Vec::from_iter(groups.chain(["native"]).chain(archs)).join(", ");
    Error::Target(format!("unknown target {name:?}; the targets are {known}"))
}

impl Default for Targets {
    fn default() -> Self {
        Self(of_defaults(Wish::Usual))
    }
}

impl FromStr for Targets {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self> {
        let mut requests = Vec::new();
        for name in list.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            match name {
                "native" => requests.extend(of_defaults(Wish::Native)),
                _ => requests.push(request(name).ok_or_else(|| unknown(name))?),
            }
        }
        if requests.is_empty() { Ok(Self::default()) } else { Ok(Self(requests)) }
    }
}

impl Targets {
    /// These and the checked device.
    #[must_use]
    pub fn with_checked(mut self) -> Self {
        self.0.extend(request(offload_core::abi::checked::ARCH));
        self
    }

    /// These and others.
    #[must_use]
    pub fn and(mut self, others: Self) -> Self {
        self.0.extend(others.0);
        self
    }

    /// The distinct entries, for a program that runs on `host`.
    pub(crate) fn resolve(&self, host: &str) -> Result<Vec<Selected>> {
        let mut selected: Vec<Selected> = Vec::new();
        for request in &self.0 {
            let target =
                ALL.iter().copied().find(|it| it.name() == request.target).expect("it is listed");
            for arch in target.choose(request.wish, host)? {
                if selected.iter().all(|other| other.arch != arch) {
                    selected.push(Selected { target, arch, follows: None });
                }
            }
        }
        Ok(selected)
    }

    /// The `selected` entries, and then each [later one](Target::later_arch) that the list leaves open.
    pub(crate) fn with_later(
        &self,
        mut selected: Vec<Selected>,
        host: &str,
    ) -> Result<Vec<Selected>> {
        for &target in ALL {
            let is_usual =
                |it: &Request| it.target == target.name() && !matches!(it.wish, Wish::Exactly(_));
            if let Some(arch) = target.later_arch()
                && self.0.iter().any(is_usual)
                && selected.iter().all(|other| other.arch != arch)
            {
                let follows = target.choose(Wish::Usual, host)?.pop();
                selected.push(Selected { target, arch, follows });
            }
        }
        Ok(selected)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(list: &str, triple: &str) -> Result<Vec<&'static str>> {
        Ok(list.parse::<Targets>()?.resolve(triple)?.into_iter().map(|it| it.arch).collect())
    }

    #[test]
    fn a_list_gives_each_entry_once() {
        let entries = resolve(" host, sm_90,gfx942,x86-64,sm_90,", "x86_64-unknown-linux-gnu");
        assert_eq!(entries.unwrap(), ["x86-64-v4", "x86-64-v3", "x86-64", "sm_90", "gfx942"]);
        assert_eq!(resolve("host", "aarch64-unknown-linux-gnu").unwrap(), ["armv8-a"]);
        assert_eq!(resolve("x86-64", "x86_64-unknown-linux-gnuasan").unwrap(), ["x86-64"]);
        assert_eq!(resolve("checked", "aarch64-unknown-linux-gnu").unwrap(), ["checked"]);
    }

    #[test]
    fn no_two_targets_share_an_arch_or_add_panic_sites() {
        for target in ALL {
            assert!(
                target.archs().iter().all(|arch| request(arch).unwrap().target == target.name())
            );
        }
        assert_eq!(ALL.iter().filter(|it| it.input() == crate::targets::Input::Inlined).count(), 1);
    }

    #[test]
    fn mistakes_are_named() {
        let error = |list, triple| resolve(list, triple).unwrap_err().to_string();
        assert!(error("sm90", "x86_64-unknown-linux-gnu").contains("\"sm90\""));
        assert!(error("armv8-a", "x86_64-unknown-linux-gnu").contains("cannot run `armv8-a`"));
        assert!(error("host", "x86_64-pc-windows-msvc").contains("x86_64-pc-windows-msvc"));
    }
}
