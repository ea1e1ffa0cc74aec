//! The syntax of a statement of assembly, which is part of `core::arch::asm!`'s.

use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Error, Expr, LitFloat, LitStr, Result, Token, parenthesized};

use super::Language;

/// The kernel compiler reads these numbers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    In = 1,
    Out = 2,
    InOut = 3,
    Constant = 4,
}

pub(super) struct Operand {
    pub(super) name: Option<Ident>,
    pub(super) direction: Direction,
    /// The type that stands for its kind of register. A constant has none.
    pub(super) class: Option<Ident>,
    pub(super) value: Expr,
}

pub(super) struct Statement {
    pub(super) lines: Vec<LitStr>,
    pub(super) operands: Vec<Operand>,
    pub(super) is_pure: bool,
    pub(super) uses_memory: bool,
    /// The version of PTX that it needs, as 78 for 7.8, or 0.
    pub(super) version: u32,
}

impl Statement {
    pub(super) fn parse(input: ParseStream<'_>, language: Language) -> Result<Self> {
        let (lines, operands) = (vec![input.parse()?], Vec::new());
        let mut this = Self { lines, operands, is_pure: false, uses_memory: true, version: 0 };
        while !input.is_empty() {
            input.parse::<Token![,]>()?;
            if input.is_empty() {
                break;
            } else if input.peek(LitStr) && this.operands.is_empty() {
                this.lines.push(input.parse()?);
            } else if !input.peek2(Token![=])
                && input.cursor().ident().is_some_and(|it| it.0 == "options")
            {
                this.parse_options(input, language)?;
            } else {
                let operand = Operand::parse(input, language)?;
                let is_taken =
                    |name: &&Ident| this.operands.iter().any(|it| it.name.as_ref() == Some(name));
                if let Some(name) = operand.name.as_ref().filter(is_taken) {
                    return Err(Error::new(
                        name.span(),
                        format!("two operands are named `{name}`"),
                    ));
                }
                this.operands.push(operand);
            }
        }
        let is_output = |it: &Operand| matches!(it.direction, Direction::Out | Direction::InOut);
        if this.is_pure && (this.uses_memory || !this.operands.iter().any(is_output)) {
            return Err(Error::new(Span::call_site(), "`pure` needs `nomem` too, and an output"));
        }
        Ok(this)
    }

    fn parse_options(&mut self, input: ParseStream<'_>, language: Language) -> Result<()> {
        input.parse::<Ident>()?;
        let options;
        parenthesized!(options in input);
        while !options.is_empty() {
            let option: Ident = options.parse()?;
            match (&*option.to_string(), language) {
                ("pure", _) => self.is_pure = true,
                ("nomem", _) => self.uses_memory = false,
                ("version", Language::Ptx) => self.version = parse_version(&options)?,
                _ => {
                    let why = "the options are `nomem`, `pure` and, for PTX, `version`";
                    return Err(Error::new(option.span(), why));
                }
            }
            if !options.is_empty() {
                options.parse::<Token![,]>()?;
            }
        }
        Ok(())
    }
}

/// Reads `= 7.8`. The versions are those that LLVM can write.
fn parse_version(input: ParseStream<'_>) -> Result<u32> {
    input.parse::<Token![=]>()?;
    let version: LitFloat = input.parse()?;
    match *version.base10_digits().as_bytes() {
        [major @ b'6', b'.', minor @ b'3'..=b'5']
        | [major @ (b'7' | b'8'), b'.', minor @ b'0'..=b'8']
        | [major @ b'9', b'.', minor @ b'0'] => Ok(u32::from(10 * (major - b'0') + minor - b'0')),
        _ => Err(Error::new(version.span(), "expected a version of PTX from 6.3 to 9.0")),
    }
}

impl Operand {
    fn parse(input: ParseStream<'_>, language: Language) -> Result<Self> {
        const EXPECTED: &str = "expected `in`, `out`, `inout`, `const` or `options`";
        let mut name = None;
        if input.peek2(Token![=]) {
            name = Some(input.parse()?);
            input.parse::<Token![=]>()?;
        }
        let word = Ident::parse_any(input).map_err(|error| Error::new(error.span(), EXPECTED))?;
        let direction = match &*word.to_string() {
            "in" => Direction::In,
            "out" => Direction::Out,
            "inout" => Direction::InOut,
            "const" => Direction::Constant,
            _ => return Err(Error::new(word.span(), EXPECTED)),
        };
        let class = (direction != Direction::Constant).then(|| parse_class(input, language));
        let class = class.transpose()?;
        // LLVM aborts on one whose value it holds in a vector register.
        if direction == Direction::InOut && class.as_ref().is_some_and(|it| it == "Sgpr") {
            return Err(Error::new(
                word.span(),
                "an `sgpr` cannot be `inout`; use an `in` and an `out`",
            ));
        }
        Ok(Self { name, direction, class, value: input.parse()? })
    }
}

/// Reads `(reg)`.
fn parse_class(input: ParseStream<'_>, language: Language) -> Result<Ident> {
    let inner;
    parenthesized!(inner in input);
    let class: Ident = inner.parse()?;
    let name = match (language, &*class.to_string()) {
        (Language::Ptx, "reg") => "Reg",
        (Language::Amdgpu, "vgpr") => "Vgpr",
        (Language::Amdgpu, "sgpr") => "Sgpr",
        (Language::Amdgpu, "agpr") => "Agpr",
        (Language::Ptx, _) => return Err(Error::new(class.span(), "expected `reg`")),
        (Language::Amdgpu, _) => {
            return Err(Error::new(class.span(), "expected `vgpr`, `sgpr` or `agpr`"));
        }
    };
    Ok(Ident::new(name, class.span()))
}
