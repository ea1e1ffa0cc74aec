//! What each instruction does.
//!
//! The code for one takes the modifiers that it knows from a [`Form`]. Any that is left is an error, so
//! none is ever ignored by accident.

mod atomic;
mod bits;
mod compare;
mod control;
mod convert;
mod float;
mod integer;
mod matrix;
mod memory;
mod special;
mod video;
mod warp;

pub(super) use control::{MAY_CALL, callee};
pub(super) use special::{count_clock_reads, special_register};

use super::body::Body;
use super::expr::Expr;
use super::syntax::{Instruction, Operand, Space, Ty, quote};

/// A failure is the reason why an instruction cannot be built.
pub(super) type Outcome<T = ()> = Result<T, String>;

/// The opcodes of what is left out, by what they are for.
const LEFT_OUT: [(&str, &str); 7] = [
    ("textures and surfaces", "tex tld4 txq istypep suld sust sured suq"),
    ("clusters", "mapa getctarank clusterlaunchcontrol"),
    ("tensor maps", "tensormap"),
    ("the matrix instructions of `sm_90a` and later", "wgmma tcgen05"),
    ("barriers in memory", "mbarrier"),
    ("multiply-adds for video", "vmad"),
    ("local arrays of no fixed size", "alloca stackrestore"),
];

/// The opcodes of hints, which change no result.
const HINTS: &str =
    "applypriority discard griddepcontrol nanosleep pmevent prefetch prefetchu setmaxnreg";

const INTEGERS: &str = "u16 u32 u64 s16 s32 s64";
const FLOATS: &str = "f32 f64 f16 f16x2 bf16 bf16x2 f32x2";

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|it| it == word)
}

pub(super) fn build<'a>(body: &Body<'a>, instruction: &'a Instruction<'a>) -> Outcome {
    let &Instruction { opcode, line, .. } = instruction;
    if let Some(what) = left_out(instruction) {
        return Err(format!("{what} are left out"));
    }
    let operands = instruction.operands.as_deref().map_err(Clone::clone)?;
    let form = &mut Form { opcode, line, modifiers: instruction.modifiers.clone(), operands };
    let is_float = form.modifiers.iter().any(|it| Ty::named(it).is_some_and(Ty::is_float));
    match opcode {
        "mov" => memory::mov(body, form),
        "ld" | "ldu" => memory::load(body, form),
        "st" => memory::store(body, form),
        "cvta" => memory::convert_address(body, form),
        "isspacep" => memory::is_in_space(body, form),
        "cp" => memory::copy(body, form),
        "atom" | "red" => atomic::update(body, form),
        "fence" | "membar" => atomic::fence(body, form),
        "cvt" if form.has("pack") => convert::pack(body, form),
        "cvt" => convert::convert(body, form),
        "set" | "setp" => compare::set(body, form),
        "selp" | "slct" => compare::select(body, form),
        "testp" => compare::test(body, form),
        "bra" | "brx" | "ret" | "exit" | "trap" | "brkpt" => control::leave(body, form),
        "call" => control::call(body, form),
        "stacksave" => control::stack_pointer(body, form),
        "bar" | "barrier" => warp::barrier(body, form),
        "shfl" => warp::shuffle(body, form),
        "activemask" | "vote" | "elect" => warp::vote(body, form),
        "match" => warp::matching(body, form),
        "redux" => warp::reduce(body, form),
        "mma" => matrix::mma(body, form),
        "wmma" => matrix::wmma(body, form),
        "ldmatrix" | "stmatrix" => matrix::move_rows(body, form),
        "movmatrix" => matrix::movmatrix(body, form),
        "and" | "or" | "xor" | "not" | "cnot" | "lop3" => bits::logic(body, form),
        "shl" | "shr" | "shf" => bits::shift(body, form),
        "popc" | "clz" | "brev" | "bfind" | "fns" => bits::count(body, form),
        "bfe" | "bfi" | "bmsk" | "szext" => bits::field(body, form),
        "prmt" => bits::permute(body, form),
        "dp4a" | "dp2a" => integer::dot(body, form),
        "createpolicy" => {
            return body.write(operands.first().unwrap_or(&Operand::Sink), body.e.integer(64, 0));
        }
        _ if is_among(HINTS, opcode) => return Ok(()),
        _ if is_float => float::arithmetic(body, form),
        _ if opcode.starts_with('v') => video::arithmetic(body, form),
        _ => integer::arithmetic(body, form),
    }?;
    match form.modifiers.first() {
        Some(modifier) => {
            Err(format!("the modifier {} is not known here", quote(&format!(".{modifier}"))))
        }
        None => Ok(()),
    }
}

fn left_out(Instruction { opcode, modifiers, .. }: &Instruction<'_>) -> Option<&'static str> {
    let has = |wanted| modifiers.contains(&wanted);
    match *opcode {
        _ if has("tensor") || has("tensormap") || has("proxy") && has("tensormap::generic") => {
            Some("tensor maps")
        }
        "cp" if has("bulk") => Some("bulk copies"),
        "cp" if has("mbarrier") => Some("barriers in memory"),
        "mma" if has("sp") || has("sp::ordered_metadata") => Some("sparse matrices"),
        "mma" if modifiers.iter().any(|it| it.starts_with("kind::")) => {
            Some("matrix products with a `.kind`")
        }
        "barrier" if has("cluster") => Some("clusters"),
        _ if has("shared::cluster") => Some("clusters"),
        _ => LEFT_OUT.iter().find(|(_, opcodes)| is_among(opcodes, opcode)).map(|&(what, _)| what),
    }
}

fn unknown<T>() -> Outcome<T> {
    Err("this instruction is not known".into())
}

/// An instruction, less the modifiers that have been taken.
struct Form<'a> {
    opcode: &'a str,
    line: u32,
    modifiers: Vec<&'a str>,
    operands: &'a [Operand<'a>],
}

impl<'a> Form<'a> {
    /// Takes the first modifier that `meaning` knows.
    fn take<T>(&mut self, meaning: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (at, found) =
            self.modifiers.iter().enumerate().find_map(|(at, it)| Some((at, meaning(it)?)))?;
        self.modifiers.remove(at);
        Some(found)
    }

    fn has(&mut self, modifier: &str) -> bool {
        self.word(modifier).is_some()
    }

    /// Takes one of some `words`, which have spaces between them.
    fn word(&mut self, words: &str) -> Option<&'a str> {
        self.take(|modifier| is_among(words, modifier).then_some(modifier))
    }

    fn needed_word(&mut self, words: &str) -> Outcome<&'a str> {
        self.word(words)
            .ok_or_else(|| format!("it needs one of `.{}`", words.replace(' ', "`, `.")))
    }

    fn meaning<T: Copy>(&mut self, meanings: &[(&str, T)]) -> Option<T> {
        self.take(|modifier| meanings.iter().find(|(name, _)| *name == modifier).map(|it| it.1))
    }

    /// Takes the first type, which must be one of those in the lists.
    fn ty(&mut self, lists: &[&str]) -> Outcome<Ty> {
        match self.take(|name| Ty::named(name).map(|ty| (name, ty))) {
            Some((name, ty)) if lists.iter().any(|list| is_among(list, name)) => Ok(ty),
            Some((name, _)) => Err(format!("it does not take the type `.{name}`")),
            None => Err("it lacks a type that is known".into()),
        }
    }

    fn space(&mut self) -> Option<Space> {
        self.take(|name| Space::named(name).filter(|&space| space != Space::Register))
    }

    /// The elements of its vector, or 1.
    fn lanes(&mut self) -> usize {
        self.meaning(&[("v2", 2), ("v4", 4), ("v8", 8)]).unwrap_or(1)
    }

    fn operands<const N: usize>(&self) -> Outcome<&'a [Operand<'a>; N]> {
        self.operands.try_into().map_err(|_| format!("it takes {N} operands"))
    }

    /// The first operand, and the bits of the `N` others, which have one type.
    fn read<const N: usize>(
        &self,
        body: &Body<'a>,
        ty: Ty,
    ) -> Outcome<(&'a Operand<'a>, [Expr<'a>; N])> {
        let wrong = || format!("it takes {} operands", N + 1);
        let (result, inputs) = self.operands.split_first().ok_or_else(wrong)?;
        let inputs: &[_; N] = inputs.try_into().map_err(|_| wrong())?;
        Ok((result, body.all_bits(inputs.each_ref(), ty)?))
    }
}

/// The two sides of `a|b`. An operand with no `|` has a sink for its second.
fn both<'a>(operand: &'a Operand<'a>) -> [&'a Operand<'a>; 2] {
    match operand {
        Operand::Both(both) => both.each_ref(),
        first => [first, &Operand::Sink],
    }
}

/// Applies `operation` to each part of some packed values, and packs its results.
fn by_parts<'a>(
    ty: Ty,
    inputs: &[Expr<'a>],
    operation: impl Fn(&[Expr<'a>]) -> Expr<'a>,
) -> Expr<'a> {
    let part = |index| operation(&Vec::from_iter(inputs.iter().map(|it| it.field(index, ty.bits))));
    Expr::pack(&Vec::from_iter((0..ty.parts).map(part)))
}
