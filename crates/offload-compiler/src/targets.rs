//! What to build code for.

use std::str::FromStr;

use offload_core::abi::checked;
use offload_core::image::{AMDGPU_TRIPLE, NVPTX_TRIPLE};

use crate::gpu::{amdgpu, nvptx};
use crate::host::Isa;
use crate::{Error, Result};

/// What to build code for. The default is the host and the default chips of both GPU vendors.
///
/// It is parsed from the syntax of `OFFLOAD_TARGETS`, a list with commas of:
///
/// | Name | Code for |
/// |---|---|
/// | `host` | Every instruction set of the host's architecture |
/// | `checked` | The checked device |
/// | `native` | The best instruction set of the machine that builds, and both GPU defaults |
/// | `x86-64`, `x86-64-v3`, `x86-64-v4`, `armv8-a` | That instruction set |
/// | `cuda`, or `sm_90` and so on | `sm_70` or the chip named, and every later one |
/// | `amdgpu`, or `gfx942` and so on | Current CDNA and RDNA chips, or the chip named |
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Targets(Vec<Request>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Request {
    EveryIsa,
    BestIsa,
    One(Target),
}

/// One entry of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Host(Isa),
    Checked,
    Nvptx(&'static str),
    Amdgpu(&'static str),
}

impl Target {
    pub(crate) fn triple(self, host: &str) -> &str {
        match self {
            Self::Host(_) | Self::Checked => host,
            Self::Nvptx(_) => NVPTX_TRIPLE,
            Self::Amdgpu(_) => AMDGPU_TRIPLE,
        }
    }

    pub(crate) fn arch(self) -> &'static str {
        match self {
            Self::Host(isa) => isa.name(),
            Self::Checked => checked::ARCH,
            Self::Nvptx(chip) | Self::Amdgpu(chip) => chip,
        }
    }

    fn all() -> impl Iterator<Item = Self> {
        let (hosts, nvidia) = (Isa::ALL.map(Self::Host), nvptx::chips().map(Self::Nvptx));
        [Self::Checked]
            .into_iter()
            .chain(hosts)
            .chain(nvidia)
            .chain(amdgpu::CHIPS.iter().copied().map(Self::Amdgpu))
    }
}

impl Default for Targets {
    fn default() -> Self {
        "host,cuda,amdgpu".parse().expect("these names are known")
    }
}

impl FromStr for Targets {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self> {
        let cuda = [Request::One(Target::Nvptx(nvptx::DEFAULT_CHIP))];
        let amdgpu = amdgpu::DEFAULT_CHIPS.map(|chip| Request::One(Target::Amdgpu(chip)));
        let mut requests = Vec::new();
        for name in list.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            match name {
                "host" => requests.push(Request::EveryIsa),
                "native" => requests.extend([&[Request::BestIsa], &cuda[..], &amdgpu].concat()),
                "cuda" => requests.extend(cuda),
                "amdgpu" => requests.extend(amdgpu),
                _ => {
                    let known = Target::all().find(|target| target.arch() == name);
                    requests.push(Request::One(known.ok_or_else(|| unknown(name))?));
                }
            }
        }
        if requests.is_empty() { Ok(Self::default()) } else { Ok(Self(requests)) }
    }
}

fn unknown(name: &str) -> Error {
    let known: Vec<_> = Target::all().map(Target::arch).collect();
    let known = known.join(", ");
    Error::Target(format!(
        "unknown target {name:?}; the targets are host, native, cuda, amdgpu, {known}"
    ))
}

impl Targets {
    /// These and the checked device.
    #[must_use]
    pub fn with_checked(mut self) -> Self {
        self.0.push(Request::One(Target::Checked));
        self
    }

    /// These and others.
    #[must_use]
    pub fn and(mut self, others: Self) -> Self {
        self.0.extend(others.0);
        self
    }

    /// The distinct entries, for a program that runs on `triple`.
    pub(crate) fn resolve(&self, triple: &str) -> Result<Vec<Target>> {
        let mut targets = Vec::new();
        for &request in &self.0 {
            let wanted = match request {
                Request::EveryIsa => Isa::of(triple)?.iter().copied().map(Target::Host).collect(),
                Request::BestIsa => {
                    let all = Isa::of(triple)?;
                    let best = all.iter().find(|isa| isa.runs_here()).or(all.last());
                    best.copied().map(Target::Host).into_iter().collect()
                }
                Request::One(Target::Host(isa)) if !Isa::of(triple)?.contains(&isa) => {
                    let name = isa.name();
                    return Err(Error::Target(format!("`{triple}` cannot run `{name}` code")));
                }
                Request::One(target) => vec![target],
            };
            for target in wanted {
                if !targets.contains(&target) {
                    targets.push(target);
                }
            }
        }
        Ok(targets)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(list: &str, triple: &str) -> Result<Vec<&'static str>> {
        Ok(list.parse::<Targets>()?.resolve(triple)?.into_iter().map(Target::arch).collect())
    }

    #[test]
    fn a_list_gives_each_entry_once() {
        let entries = resolve(" host, sm_90,gfx942,x86-64,sm_90,", "x86_64-unknown-linux-gnu");
        assert_eq!(entries.unwrap(), ["x86-64-v4", "x86-64-v3", "x86-64", "sm_90", "gfx942"]);
        assert_eq!(resolve("host", "aarch64-unknown-linux-gnu").unwrap(), ["armv8-a"]);
        assert_eq!(resolve("checked", "aarch64-unknown-linux-gnu").unwrap(), ["checked"]);
    }

    #[test]
    fn mistakes_are_named() {
        let error = |list, triple| resolve(list, triple).unwrap_err().to_string();
        assert!(error("sm90", "x86_64-unknown-linux-gnu").contains("\"sm90\""));
        assert!(error("armv8-a", "x86_64-unknown-linux-gnu").contains("cannot run `armv8-a`"));
        assert!(error("host", "x86_64-pc-windows-msvc").contains("x86_64-pc-windows-msvc"));
    }
}
