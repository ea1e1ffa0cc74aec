//! Reading the calls that `ptx_asm!` and `amdgpu_asm!` leave, once they are inlined.

use std::collections::BTreeMap;

use crate::error::{Error, Result, diagnostic};
use crate::ir::constant;
use crate::llvm::{Builder, Module, Type, Value};
use crate::portable::assembly::{Assembly, Effects};
use crate::portable::questions::DeviceKind;

/// `i32 (i32 kind, ptr text, i64 len)`: gives the handle that each of the others takes first. These names start with
/// [`KERNEL_ONLY`](crate::portable::KERNEL_ONLY), so that LLVM neither merges their calls nor parts them.
const BEGIN: &str = "__offload_pinned_begin_assembly";

/// `(i32 index, i32 direction, i8 constraint, i32 bytes, i1 is_pointer, ptr place)`
const BIND_REGISTER: &str = "__offload_pinned_bind_register";

/// `(i32 index, i64 value)`
const BIND_CONSTANT: &str = "__offload_pinned_bind_constant";

/// `(i1 is_pure, i1 uses_memory, i32 version)`
const RUN: &str = "__offload_pinned_run_assembly";

/// Stands on each side of an operand's index in the text.
const MARK: char = '\x01';

/// Makes each statement one call of an [`Assembly`], whose operands are values.
pub(super) fn read(module: &Module) -> Result<()> {
    let statements = module.calls_to(BEGIN);
    for &begin in &statements {
        replace(module, begin).ok_or_else(|| {
            let help = "use fewer statements in one function, or write them as a loop";
            Error::Unsupported(diagnostic(
                "a statement of assembly cannot be read",
                &begin.frames(),
                help,
            ))
        })?;
    }
    if statements.is_empty() { Ok(()) } else { module.run("function(sroa),globaldce", None) }
}

struct Register {
    index: u64,
    is_input: bool,
    is_output: bool,
    letter: char,
    ty: Type,
    place: Value,
}

impl Register {
    fn of(module: &Module, call: Value) -> Option<Self> {
        let [index, direction, letter, bytes, is_pointer] =
            [1, 2, 3, 4, 5].map(|at| call.operand(at).as_unsigned());
        let (cx, letter) = (module.cx, char::from(letter? as u8));
        let ty = match (letter, bytes? as u32) {
            _ if is_pointer? != 0 => cx.ptr(),
            ('f', _) => cx.float(),
            ('d', _) => cx.double(),
            (_, bytes @ (2 | 4 | 8)) => cx.int(8 * bytes),
            (_, bytes @ 12..=128) => cx.int(32).vector(bytes / 4),
            _ => return None,
        };
        let (is_input, is_output) = (direction? & 1 != 0, direction? & 2 != 0);
        Some(Self { index: index?, is_input, is_output, letter, ty, place: call.operand(6) })
    }
}

fn replace(module: &Module, begin: Value) -> Option<()> {
    let calls = begin.users();
    let of_kind = |name| calls.iter().copied().filter(move |call| call.is_call_to(name));
    let mut registers =
        of_kind(BIND_REGISTER).map(|it| Register::of(module, it)).collect::<Option<Vec<_>>>()?;
    registers.sort_by_key(|register| register.index);
    let [run] = Vec::from_iter(of_kind(RUN))[..] else { return None };
    (registers.len() + of_kind(BIND_CONSTANT).count() + 1 == calls.len()).then_some(())?;

    // LLVM numbers the outputs first. None shares a register with an input, but for its own.
    let outputs = Vec::from_iter(registers.iter().filter(|it| it.is_output));
    let inputs = Vec::from_iter(registers.iter().filter(|it| it.is_input));
    let (mut constraints, mut spellings) = (Vec::new(), BTreeMap::new());
    for (number, register) in outputs.iter().chain(&inputs).enumerate() {
        constraints.push(match outputs.iter().position(|it| it.index == register.index) {
            Some(own) if own == number => format!("=&{}", register.letter),
            Some(own) => own.to_string(),
            None => register.letter.into(),
        });
        spellings.entry(register.index).or_insert(format!("${{{number}}}"));
    }
    for call in of_kind(BIND_CONSTANT) {
        spellings.insert(call.operand(1).as_unsigned()?, call.operand(2).as_signed()?.to_string());
    }

    let text = constant::text(module, begin.operand(1), begin.operand(2).as_unsigned()?)?;
    let is_ptx = begin.operand(0).as_unsigned()? == DeviceKind::Nvidia as u64;
    let [is_pure, uses_memory, version] = [1, 2, 3].map(|at| run.operand(at).as_unsigned());
    let assembly = Assembly {
        is_ptx,
        text: spell(&text, &spellings, is_ptx)?,
        constraints: constraints.join(","),
        effects: match (is_pure?, uses_memory?) {
            (0, 0) => Effects::BesideMemory,
            (_, 0) => Effects::None,
            _ => Effects::Any,
        },
        version: version? as u32,
    };
    call(&Builder::before(module, run), &assembly, &outputs, &inputs);
    calls.into_iter().chain([begin]).for_each(Value::erase);
    Some(())
}

/// The text in LLVM's form. PTX gets a scope for its names, since a statement may be copied.
fn spell(text: &str, spellings: &BTreeMap<u64, String>, is_ptx: bool) -> Option<String> {
    let piece = |(at, piece): (usize, &str)| match at % 2 {
        0 => Some(piece.replace('$', "$$")),
        _ => spellings.get(&piece.parse().ok()?).cloned(),
    };
    let text = text.split(MARK).enumerate().map(piece).collect::<Option<String>>()?;
    // No line may start as one of the file's own directives does.
    Some(if is_ptx { format!("{{\n{text}\n}}") } else { text }.replace('\n', "\n\t"))
}

fn call(b: &Builder<'_>, assembly: &Assembly, outputs: &[&Register], inputs: &[&Register]) {
    let types = |registers: &[&Register]| Vec::from_iter(registers.iter().map(|it| it.ty));
    let returned = match types(outputs)[..] {
        [] => b.cx.void(),
        [only] => only,
        ref several => b.cx.structure(several),
    };
    // A pointer has no width.
    let size = |it: &&Register| if it.ty == b.cx.ptr() { 0 } else { b.module.size_of(it.ty) };
    let sizes = Vec::from_iter(outputs.iter().chain(inputs).map(size));
    let function = assembly.declare(b.module, returned.function(&types(inputs)), &sizes);
    let result = b.call(
        function,
        &Vec::from_iter(inputs.iter().map(|it| b.load(it.ty, it.place).aligned(1))),
    );
    for (at, output) in (0..).zip(outputs) {
        let value = if outputs.len() == 1 { result } else { b.extract_member(result, at) };
        b.store(value, output.place).aligned(1);
    }
}
