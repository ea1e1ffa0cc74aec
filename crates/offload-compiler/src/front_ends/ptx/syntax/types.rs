//! Types and state spaces.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Predicate,
    Bits,
    Unsigned,
    Signed,
    /// IEEE's formats, and `e5m2`, which follows them.
    Float,
    /// `bf16` and `tf32`: the upper bits of an `f32`.
    CutSingle,
    /// `e4m3`, which has no infinity.
    FiniteFloat,
}

/// A scalar type, or a pair that is packed into one register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ty {
    pub(crate) class: Class,
    /// Of each part.
    pub(crate) bits: u32,
    pub(crate) parts: u32,
}

impl Ty {
    pub(crate) const PRED: Self = Self::new(Class::Predicate, 1);
    pub(crate) const U32: Self = Self::new(Class::Unsigned, 32);
    pub(crate) const U64: Self = Self::new(Class::Unsigned, 64);
    pub(crate) const F32: Self = Self::new(Class::Float, 32);

    pub(crate) const fn new(class: Class, bits: u32) -> Self {
        Self { class, bits, parts: 1 }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        let (part, parts) = name.strip_suffix("x2").map_or((name, 1), |part| (part, 2));
        let (class, bits) = match part {
            "pred" => (Class::Predicate, 1),
            "bf16" => (Class::CutSingle, 16),
            "tf32" => (Class::CutSingle, 32),
            "e4m3" => (Class::FiniteFloat, 8),
            "e5m2" => (Class::Float, 8),
            "b128" => (Class::Bits, 128),
            _ => match part.split_at_checked(1)? {
                ("b", bits @ ("8" | "16" | "32" | "64")) => (Class::Bits, bits.parse().ok()?),
                ("u", bits @ ("8" | "16" | "32" | "64")) => (Class::Unsigned, bits.parse().ok()?),
                ("s", bits @ ("8" | "16" | "32" | "64")) => (Class::Signed, bits.parse().ok()?),
                ("f", bits @ ("16" | "32" | "64")) => (Class::Float, bits.parse().ok()?),
                _ => return None,
            },
        };
        (parts == 1 || (8..=32).contains(&bits)).then_some(Self { class, bits, parts })
    }

    /// The bits of all its parts.
    pub(crate) fn width(self) -> u32 {
        self.bits * self.parts
    }

    pub(crate) fn bytes(self) -> u64 {
        self.width().div_ceil(8).into()
    }

    pub(crate) fn part(self) -> Self {
        Self { parts: 1, ..self }
    }

    pub(crate) fn is_signed(self) -> bool {
        self.class == Class::Signed
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self.class, Class::Float | Class::CutSingle | Class::FiniteFloat)
    }

    /// Whether it is one `f32` or one `f64`, which every device computes with.
    pub(crate) fn is_native_float(self) -> bool {
        self.class == Class::Float && self.bits >= 32 && self.parts == 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Register,
    Param,
    Local,
    Shared,
    Const,
    Global,
}

impl Space {
    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "reg" => Self::Register,
            "param" | "param::entry" | "param::func" => Self::Param,
            "local" => Self::Local,
            "shared" | "shared::cta" => Self::Shared,
            "const" => Self::Const,
            "global" => Self::Global,
            _ => return None,
        })
    }
}
