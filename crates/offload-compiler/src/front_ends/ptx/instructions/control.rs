//! Branches and calls.

use super::{Form, Outcome};
use crate::front_ends::common::{failures, pinned};
use crate::front_ends::ptx::body::{Body, Callers, Memory, Symbol};
use crate::front_ends::ptx::expr::Expr;
use crate::front_ends::ptx::program::Program;
use crate::front_ends::ptx::syntax::{Operand, Signature, Space, Ty, Variable, quote};
use crate::front_ends::ptx::system;
use crate::llvm::{Block, Function, Op, Value};

/// `void (ptr)`: until calls are direct, it makes a variable's functions targets of an indirect one. The
/// host may have read an address from there, and passed it in.
pub(crate) const MAY_CALL: &str = "ptx.may_call";

/// What `stacksave` gives in a kernel with no local variable. The stack grows down from there.
const STACK_TOP: i64 = 1 << 24;

/// What a call takes of the stack besides the caller's variables.
const CALL_BYTES: u64 = 16;

/// The instructions after which a thread is elsewhere.
pub(super) fn leave<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let e = body.e;
    form.has("uni");
    let fail = |message| _ = failures::fail(e, &mut body.program.table.borrow_mut(), message);
    match (form.opcode, form.operands) {
        ("bra", [Operand::Name(name, 0)]) => e.jump(label(body, name)?),
        ("brx", [index, Operand::Name(table, 0)]) if form.has("idx") => {
            let Some(Symbol::Targets(names)) = body.find(table)? else {
                return Err(format!("{} is not a list of labels", quote(table)));
            };
            let beyond = e.new_block("");
            let switch = e.switch(body.bits(index, Ty::U32)?.value, beyond);
            for (index, name) in (0..).zip(names) {
                switch.add_case(e.cx.i32(index), label(body, name)?);
            }
            e.move_to(beyond);
            fail("a branch's index is out of range");
        }
        ("trap" | "brkpt", []) => fail("trapped"),
        ("exit", []) if !body.source.is_kernel => {
            e.call_named(pinned::EXIT, e.cx.void(), &[]);
            e.ret_void();
        }
        ("exit" | "ret", []) => e.ret_void(),
        _ => return Err("its operands are of the wrong kind".into()),
    }
    e.move_to(e.new_block(""));
    Ok(())
}

fn label<'a>(body: &Body<'a>, name: &'a str) -> Outcome<Block> {
    match body.find(name)? {
        Some(Symbol::Label(block)) => Ok(block),
        _ => Err(format!("{} is not a label", quote(name))),
    }
}

/// One of the file's functions, which is to be called.
pub(crate) fn callee(program: &Program<'_>, index: usize) -> Outcome<Function> {
    match &program.file.functions[index] {
        function if function.is_callable() => Ok(program.function(index)),
        function if function.is_kernel => Err("device-side launches are left out".into()),
        function => Err(system::undefined(function.name)),
    }
}

pub(super) fn call<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let (e, program) = (body.e, body.program);
    form.has("uni");
    let results = take_list(form);
    let Some(target @ &Operand::Name(name, 0)) = form.operands.split_off_first() else {
        return Err("it names no function".into());
    };
    let (arguments, direct) =
        (take_list(form), program.file.function(name).filter(|_| form.operands.is_empty()));
    let signature = match direct {
        Some(index) => &program.file.functions[index].signature,
        None => signature_of(body, form, name)?,
    };
    if results.len() != signature.results.len() || arguments.len() != signature.params.len() {
        return Err("its results and arguments are not as many as the function has".into());
    }
    let places =
        results.iter().zip(&signature.results).map(|(to, result)| place_for(body, to, result));
    let places = places.collect::<Outcome<Vec<_>>>()?;
    let arguments =
        arguments.iter().zip(&signature.params).map(|(from, param)| argument(body, from, param));
    let arguments = arguments.collect::<Outcome<Vec<_>>>()?;

    if direct.is_some_and(|index| !program.file.functions[index].has_body()) {
        let result = system::call(name, &arguments, form.line)?.zip(signature.results.first());
        result
            .filter(|(_, declared)| declared.bytes == 4)
            .map(|(value, _)| e.store(value.value, places[0].0));
    } else {
        let function = match direct {
            Some(index) => callee(program, index)?.0,
            None => {
                program
                    .function_tables
                    .borrow()
                    .iter()
                    .for_each(|&it| _ = e.call_named(MAY_CALL, e.cx.void(), &[it]));
                body.bits(target, Ty::U64)?.cast(Op::IntToPtr, e.cx.ptr()).value
            }
        };
        let mut all =
            Vec::from_iter(places.iter().map(|it| it.0).chain(arguments.iter().map(|it| it.value)));
        if program.tracks_frames {
            let Callers { variables, stack_pointer } = own_frames(body);
            all.extend([variables, stack_pointer]);
        }
        e.call_pointer(program.type_of(signature), function, &all);
    }
    for (to, (place, held)) in results.iter().zip(places) {
        held.map(|ty| body.write(to, e.expr(e.load(e.cx.int(ty.width()), place)))).transpose()?;
    }
    Ok(())
}

fn take_list<'a>(form: &mut Form<'a>) -> &'a [Operand<'a>] {
    let [Operand::List(items), rest @ ..] = form.operands else { return &[] };
    form.operands = rest;
    items
}

/// That of an indirect call, whose last operand is a prototype or a list of its targets.
fn signature_of<'a>(body: &Body<'a>, form: &Form<'a>, called: &str) -> Outcome<&'a Signature<'a>> {
    let file = body.program.file;
    let &[Operand::Name(name, 0)] = form.operands else {
        return Err(format!("{} is not declared", quote(called)));
    };
    let listed = match body.find(name)? {
        Some(Symbol::Prototype(signature)) => return Ok(signature),
        Some(Symbol::Targets(names)) => names.first().copied(),
        _ => file
            .variable(name)
            .and_then(|it| Some(file.variables[it].contents().ok()?.addresses.first()?.1)),
    };
    let function = listed.and_then(|name| file.function(name));
    function
        .map(|it| &file.functions[it].signature)
        .ok_or_else(|| format!("{} names no function", quote(name)))
}

/// The variable in `.param` that an operand names, if it does.
fn in_param<'a>(
    body: &Body<'a>,
    operand: &Operand<'a>,
    formal: &Variable<'_>,
) -> Outcome<Option<Value>> {
    let Operand::Name(name, 0) = *operand else { return Ok(None) };
    match body.find(name)? {
        Some(Symbol::Memory(Memory::At(Space::Param, start), Some(bytes)))
            if bytes >= formal.bytes =>
        {
            Ok(Some(start))
        }
        Some(Symbol::Memory(Memory::At(Space::Param, _), _)) => {
            Err(format!("{} is too small", quote(name)))
        }
        _ => Ok(None),
    }
}

const NOT_IN_PARAM: &str = "an array must be passed in `.param`";

/// Where a function is to leave a result, and its type if it must then be moved to a register.
fn place_for<'a>(
    body: &Body<'a>,
    to: &Operand<'a>,
    result: &Variable<'_>,
) -> Outcome<(Value, Option<Ty>)> {
    if let Some(start) = in_param(body, to, result)? {
        return Ok((start, None));
    }
    let ty = result.scalar().ok_or(NOT_IN_PARAM)?;
    Ok((body.entry.alloca(body.e.cx.int(ty.width())), Some(ty)))
}

fn argument<'a>(body: &Body<'a>, from: &Operand<'a>, param: &Variable<'_>) -> Outcome<Expr<'a>> {
    let e = body.e;
    match (in_param(body, from, param)?, param.scalar()) {
        (Some(start), Some(ty)) => Ok(e.expr(e.load(e.cx.int(ty.width()), start).aligned(1))),
        (Some(start), None) => Ok(e.expr(start)),
        (None, Some(ty)) => body.bits(from, ty),
        (None, None) => Err(NOT_IN_PARAM.into()),
    }
}

/// What this function's callees are told: its callers' frames, and its own.
fn own_frames(body: &Body<'_>) -> Callers {
    let (e, none) = (body.e, body.e.cx.ptr().zero());
    let link = |next: Value, &(start, bytes): &(Value, u64)| {
        let link = body.entry.alloca(e.cx.bytes(24)).aligned(8);
        for (offset, value) in [(0, next), (8, body.number_of(start).value), (16, e.cx.i64(bytes))]
        {
            e.store(value, e.field(link, offset));
        }
        link
    };
    let variables =
        body.locals.borrow().iter().fold(body.callers.map_or(none, |it| it.variables), link);
    Callers { variables, stack_pointer: (below_frame(body) - CALL_BYTES as i64).value }
}

fn below_frame<'a>(body: &Body<'a>) -> Expr<'a> {
    let top =
        body.callers.map_or(body.e.integer(64, STACK_TOP), |it| body.e.expr(it.stack_pointer));
    top - body.locals.borrow().iter().map(|&(_, bytes)| bytes as i64).sum::<i64>()
}

/// `stacksave`. Its value is good only for measuring the depth of calls.
pub(super) fn stack_pointer<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let (ty, [to]) = (form.ty(&["u32 u64"])?, form.operands()?);
    body.write(to, below_frame(body).to(ty.bits))
}
