//! Reads a kernel's definition, and refuses what no device could run.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::{Error, Expr, FnArg, Generics, LitStr, Pat, Result, ReturnType, Safety, Signature, Type};

use crate::function::Function;
use crate::instances::Instance;
use crate::package::Access;
use crate::passing::{NAMED_LIFETIME, Passing, refuse, ungroup};
use crate::syntax;

/// The longest tuple that `offload_kernel::signature` covers.
pub(crate) const MAX_PARAMS: usize = 32;

pub(crate) struct Kernel {
    pub(crate) function: Function,
    /// The function's own, and then one for each parameter that is an `impl Trait`.
    pub(crate) generics: Generics,
    /// The declared block's `x`, `y` and `z`.
    pub(crate) block: Option<[Expr; 3]>,
    pub(crate) math: Math,
    pub(crate) params: Vec<Param>,
}

/// What a kernel lets the compiler do to its float arithmetic.
#[derive(Clone, Copy)]
pub(crate) enum Math {
    Exact,
    Fused,
    Fast,
}

/// What stands in `#[kernel(...)]`.
#[derive(Default)]
struct Options {
    block: Option<Expr>,
    math: Option<Math>,
    instances: Vec<Instance>,
}

pub(crate) struct Param {
    pub(crate) name: String,
    pub(crate) passing: Passing,
}

/// A function whose signature no kernel can have.
pub(crate) struct Refused {
    pub(crate) function: Function,
    pub(crate) error: Error,
}

type Outcome = std::result::Result<Kernel, Box<Refused>>;

/// The kernels that a function defines, and the function itself if it is generic.
pub(crate) fn parse(
    options: TokenStream,
    item: TokenStream,
) -> Result<(Option<TokenStream>, Vec<Outcome>)> {
    let function = Function::parse(item.clone())?;
    let Options { block, math, instances } = Options::parse(options)?;
    let (block, math) = (block.map(block_sizes).transpose()?, math.unwrap_or(Math::Exact));
    if instances.is_empty() {
        return Ok((None, vec![Kernel::new(function, block, math)]));
    }
    let kernel = |instance: &Instance| {
        let mut block = block.clone();
        for size in block.iter_mut().flatten() {
            *size = instance.bind(&function.sig, size)?;
        }
        Ok(Kernel::new(instance.define(&function)?, block, math))
    };
    let kernels = instances.iter().map(kernel).collect::<Result<_>>()?;
    Ok((Some(item), kernels))
}

impl Kernel {
    fn new(function: Function, block: Option<[Expr; 3]>, math: Math) -> Outcome {
        let signature = with_types_named(function.sig.clone());
        match check_signature(&signature).and_then(|()| Param::parse_all(&signature)) {
            Ok(params) => Ok(Self { function, generics: signature.generics, block, math, params }),
            Err(error) => Err(Box::new(Refused { function, error })),
        }
    }

    pub(crate) fn is_generic(&self) -> bool {
        !self.generics.params.is_empty()
    }

    pub(crate) fn access(&self) -> Access {
        match self.function.sig.safety {
            Safety::Unsafe(_) => Access::Unsafe,
            _ => Access::Safe,
        }
    }

    pub(crate) fn name(&self) -> String {
        self.function.sig.ident.unraw().to_string()
    }
}

impl Options {
    fn parse(tokens: TokenStream) -> Result<Self> {
        let mut options = Self::default();
        syn::meta::parser(|option| options.add(&option)).parse2(syntax::prepare(tokens)?)?;
        Ok(options)
    }

    fn add(&mut self, option: &ParseNestedMeta<'_>) -> Result<()> {
        match option.path.get_ident().map(ToString::to_string).as_deref() {
            Some("block") if self.block.is_some() => {
                return Err(option.error("the block is declared twice"));
            }
            Some("math") if self.math.is_some() => {
                return Err(option.error("`math` is given twice"));
            }
            Some("block") => {
                let block = option.value()?.parse::<Expr>()?;
                self.block = Some(syntax::read(block.into_token_stream())?);
            }
            Some("math") => self.math = Some(Math::named(&option.value()?.parse()?)?),
            Some("instances") => option.parse_nested_meta(|one| {
                Instance::parse(&one).map(|one| self.instances.push(one))
            })?,
            _ => {
                let known = "`block = ...`, `math = ...` and `instances(...)`";
                return Err(option.error(format!("unknown option: a kernel takes {known}")));
            }
        }
        Ok(())
    }
}

impl Math {
    fn named(name: &LitStr) -> Result<Self> {
        match name.value().as_str() {
            "exact" => Ok(Self::Exact),
            "fused" => Ok(Self::Fused),
            "fast" => Ok(Self::Fast),
            _ => refuse(name, r#"`math` is "exact", "fused" or "fast""#),
        }
    }
}

fn block_sizes(block: Expr) -> Result<[Expr; 3]> {
    let sizes = match block {
        Expr::Paren(inner) => return block_sizes(*inner.expr),
        Expr::Tuple(tuple) if !(1..=3).contains(&tuple.elems.len()) => {
            return refuse(tuple, "a block has one, two or three dimensions");
        }
        Expr::Tuple(tuple) => tuple.elems.into_iter().collect(),
        size => vec![size],
    };
    Ok(std::array::from_fn(|axis| sizes.get(axis).cloned().unwrap_or_else(|| syn::parse_quote!(1))))
}

/// Turns each parameter that is an `impl Trait` into one of a generic type.
fn with_types_named(mut signature: Signature) -> Signature {
    for (index, input) in signature.inputs.iter_mut().enumerate() {
        if let FnArg::Typed(input) = input
            && let Type::ImplTrait(unnamed) = ungroup(&input.ty)
        {
            let (name, bounds) = (format_ident!("ImplParameter{index}"), &unnamed.bounds);
            signature.generics.params.push(syn::parse_quote!(#name: #bounds));
            *input.ty = syn::parse_quote!(#name);
        }
    }
    signature
}

fn check_signature(signature: &Signature) -> Result<()> {
    if let Some(token) = &signature.asyncness {
        return refuse(token, "a kernel cannot be `async`");
    }
    if let Some(token) = &signature.constness {
        return refuse(token, "a kernel cannot be `const`");
    }
    if let Some(abi) = &signature.abi {
        return refuse(abi, "a kernel cannot declare an ABI");
    }
    if let Some(variadic) = &signature.variadic {
        return refuse(variadic, "a kernel cannot be variadic");
    }
    if let Some(lifetime) = signature.generics.lifetimes().next() {
        return refuse(lifetime, NAMED_LIFETIME);
    }
    if let ReturnType::Type(_, ty) = &signature.output
        && !matches!(ungroup(ty), Type::Tuple(unit) if unit.elems.is_empty())
    {
        return refuse(ty, "a kernel returns nothing: write results to a `&[Slot<T>]` parameter");
    }
    if let Some(extra) = signature.inputs.iter().nth(MAX_PARAMS) {
        return refuse(extra, "a kernel has at most 32 parameters: group values in a struct");
    }
    Ok(())
}

impl Param {
    /// The error has one message for each that is refused.
    fn parse_all(signature: &Signature) -> Result<Vec<Self>> {
        let (mut params, mut errors) = (Vec::new(), None::<Error>);
        for (index, input) in signature.inputs.iter().enumerate() {
            match (Self::parse(index, input), &mut errors) {
                (Ok(param), _) => params.push(param),
                (Err(error), Some(earlier)) => earlier.combine(error),
                (Err(error), None) => errors = Some(error),
            }
        }
        errors.map_or(Ok(params), Err)
    }

    fn parse(index: usize, input: &FnArg) -> Result<Self> {
        let FnArg::Typed(input) = input else {
            return refuse(input, "a kernel cannot be a method: make it a free function");
        };
        if let Some(cfg) = input.attrs.iter().find(|attribute| attribute.path().is_ident("cfg")) {
            return refuse(cfg, "a kernel's parameter cannot have `#[cfg]`: put it on the kernel");
        }
        let name = match &*input.pat {
            Pat::Ident(binding) => binding.ident.unraw().to_string(),
            _ => format!("arg{index}"),
        };
        Ok(Self { name, passing: Passing::of_parameter(&input.ty)? })
    }
}
