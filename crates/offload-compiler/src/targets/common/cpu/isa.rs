//! The host's instruction sets.

use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Isa {
    Avx512,
    Avx2,
    Sse2,
    Neon,
}

impl Isa {
    pub(crate) const ALL: [Self; 4] = [Self::Avx512, Self::Avx2, Self::Sse2, Self::Neon];

    /// The instruction sets of a system, best first. `target-lexicon` would refuse any environment that is
    /// newer than itself, such as `gnuasan`.
    pub(crate) fn of(triple: &str) -> Result<&'static [Self]> {
        match triple.split('-').collect::<Vec<_>>()[..] {
            ["x86_64", _, "linux", ..] => Ok(&Self::ALL[..3]),
            ["aarch64", _, "linux", ..] => Ok(&Self::ALL[3..]),
            _ => Err(Error::Target(format!(
                "Offload runs on x86-64 and AArch64 Linux, and this build is for `{triple}`"
            ))),
        }
    }

    pub(crate) fn named(name: &str) -> Self {
        Self::ALL.into_iter().find(|isa| isa.name() == name).expect("targets are checked")
    }

    /// The name in an image.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Avx512 => "x86-64-v4",
            Self::Avx2 => "x86-64-v3",
            Self::Sse2 => "x86-64",
            Self::Neon => "armv8-a",
        }
    }

    /// LLVM's name for the processor, and the features to add to it.
    pub(crate) fn processor(self) -> (&'static str, &'static str) {
        match self {
            Self::Avx512 => (self.name(), "-prefer-256-bit"),
            Self::Avx2 => (self.name(), "+fast-gather"),
            Self::Sse2 => (self.name(), ""),
            Self::Neon => ("generic", "+neon"),
        }
    }

    /// How many threads run at once. It is two registers of `f32`, which hides some latency.
    pub(crate) fn lanes(self) -> u32 {
        match self {
            Self::Avx512 => 32,
            Self::Avx2 => 16,
            Self::Sse2 | Self::Neon => 8,
        }
    }

    pub(crate) fn vector_bytes(self) -> u32 {
        match self {
            Self::Avx512 => 64,
            Self::Avx2 => 32,
            Self::Sse2 | Self::Neon => 16,
        }
    }

    /// Whether `mul_add` is an instruction.
    pub(crate) fn has_fma(self) -> bool {
        self != Self::Sse2
    }

    /// Whether masked loads and stores cost no more than plain ones.
    pub(crate) fn has_cheap_masks(self) -> bool {
        self == Self::Avx512
    }

    /// Whether there are masked loads and stores for elements of this size.
    pub(crate) fn masks_accesses_of(self, bytes: u64) -> bool {
        self == Self::Avx512 || self == Self::Avx2 && bytes >= 4
    }

    /// Whether there is a gather, or for a store a scatter, for elements of this size.
    pub(crate) fn gathers(self, bytes: u64, is_store: bool) -> bool {
        bytes >= 4 && (self == Self::Avx512 || self == Self::Avx2 && !is_store)
    }

    /// Whether the machine that is building can run this.
    pub(crate) fn runs_here(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        return match self {
            Self::Avx512 => {
                is_x86_feature_detected!("avx512vl") && is_x86_feature_detected!("avx512bw")
            }
            Self::Avx2 => is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma"),
            Self::Sse2 => true,
            Self::Neon => false,
        };
        #[cfg(not(target_arch = "x86_64"))]
        return self == Self::Neon;
    }
}
