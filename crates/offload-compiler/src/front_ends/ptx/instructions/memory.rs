//! Moves, loads, stores and addresses.

use super::atomic;
use super::{Form, INTEGERS, Outcome};
use crate::front_ends::common::ordering::Ordering;
use crate::front_ends::common::pinned;
use crate::front_ends::ptx::body::Body;
use crate::front_ends::ptx::expr::Expr;
use crate::front_ends::ptx::pointers;
use crate::front_ends::ptx::syntax::{Class, Operand, Space, Ty};
use crate::ir::edit;
use crate::llvm::{Op, Value};
use crate::portable::CONTINUES_READ;

const TYPES: [&str; 2] = [INTEGERS, "b8 b16 b32 b64 b128 u8 s8 f32 f64"];

pub(super) fn mov<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let (ty, lanes, [to, from]) =
        (form.ty(&[&TYPES[..], &["pred"]].concat())?, form.lanes(), form.operands()?);
    let field = |items: &[Operand<'_>]| match items.len() as u32 {
        count @ (1 | 2 | 4) if ty.bits / count >= 8 => Ok(Ty::new(Class::Bits, ty.bits / count)),
        count => Err(format!("its type cannot be cut into {count} parts")),
    };
    match (to, from) {
        _ if lanes > 1 => {
            let values = body
                .elements(from, lanes)?
                .iter()
                .map(|it| body.bits(it, ty))
                .collect::<Outcome<Vec<_>>>()?;
            body.elements(to, lanes)?
                .iter()
                .zip(values)
                .try_for_each(|(to, value)| body.write(to, value))
        }
        (_, Operand::List(items)) => {
            let ty = field(items)?;
            body.write(
                to,
                Expr::pack(&items.iter().map(|it| body.bits(it, ty)).collect::<Outcome<Vec<_>>>()?),
            )
        }
        (Operand::List(items), _) => {
            let (bits, whole) = (field(items)?.bits, body.bits(from, ty)?);
            (0..).zip(items).try_for_each(|(index, to)| body.write(to, whole.field(index, bits)))
        }
        _ => body.write(to, body.bits(from, ty)?),
    }
}

/// Takes the modifiers that are about caches, and the operand that one of them brings.
pub(super) fn drop_hints(form: &mut Form<'_>) {
    if form.has("L2::cache_hint") {
        form.operands.split_off_last();
    }
    form.modifiers.retain(|it| !it.starts_with("L1::") && !it.starts_with("L2::"));
    while form.word("weak nc mmio ca cg cs lu cv wb wt").is_some() {}
}

/// The elements of one load or store.
struct Access<'a> {
    ty: Ty,
    start: Value,
    elements: Vec<Operand<'a>>,
    ordering: Option<Ordering>,
    is_volatile: bool,
}

impl<'a> Access<'a> {
    fn new(body: &Body<'a>, form: &mut Form<'a>, is_store: bool) -> Outcome<Self> {
        drop_hints(form);
        let (space, lanes, ty) = (form.space(), form.lanes(), form.ty(&TYPES)?);
        let orders = if is_store { "volatile relaxed release" } else { "volatile relaxed acquire" };
        let order = form.word(orders);
        let ordering = order.map(|order| atomic::ordering(form, order));
        if ordering.is_some() && ty.bits > 64 {
            return Err("atomic accesses of 128 bits are left out".into());
        }
        let [first, second] = form.operands()?;
        let (address, data) = if is_store { (first, second) } else { (second, first) };
        Ok(Self {
            ty,
            start: body.pointer(address, space)?,
            elements: body.elements(data, lanes)?,
            ordering,
            is_volatile: order == Some("volatile"),
        })
    }

    /// Builds an element's access. That of the first is aligned as the whole vector must be.
    fn build(&self, body: &Body<'a>, index: usize, access: impl FnOnce(Value) -> Value) -> Value {
        let (e, bytes) = (body.e, self.ty.bytes());
        let address =
            if index == 0 { self.start } else { e.field(self.start, index * bytes as usize) };
        let align = if index == 0 { bytes * self.elements.len() as u64 } else { bytes };
        let access = access(address).aligned(align);
        access.set_volatile(self.is_volatile);
        self.ordering.inspect(|ordering| ordering.apply(e.module, access));
        access
    }
}

pub(super) fn load<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let (e, access) = (body.e, Access::new(body, form, false)?);
    if let (Some(&pointer), [to], 64) =
        (body.pointers.get(&access.start), &access.elements[..], access.ty.bits)
    {
        return body.write(to, pointers::address_of(e, pointer, 1));
    }
    let ty = if access.ty.is_float() {
        e.integer(access.ty.bits, 0).float().ty()
    } else {
        e.cx.int(access.ty.bits)
    };
    access.elements.iter().enumerate().try_for_each(|(index, to)| {
        let value = access.build(body, index, |address| e.load(ty, address));
        if index > 0 && value.is_plain_access() {
            let before = e.cx.i64(index as u64 * access.ty.bytes());
            value.set_metadata(CONTINUES_READ, Some("after"), &[before]);
        }
        body.write_extended(to, e.expr(value), access.ty.is_signed())
    })
}

pub(super) fn store<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let access = Access::new(body, form, true)?;
    for (index, from) in
        access.elements.iter().enumerate().filter(|(_, from)| **from != Operand::Sink)
    {
        let value = body
            .bits(from, access.ty)
            .map(|it| if access.ty.is_float() { it.float() } else { it })?;
        access.build(body, index, |address| body.e.store(value.value, address));
    }
    Ok(())
}

/// `cp.async`, which is done at once. So there is never a group to wait for.
pub(super) fn copy<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    form.needed_word("async")?;
    if form.word("commit_group wait_group wait_all").is_some() {
        return Ok(());
    }
    drop_hints(form);
    let given = if form.operands.len() == 4 { form.operands.split_off_last() } else { None };
    let (e, [to, from, size]) = (body.e, form.operands()?);
    let (to, from) = (body.pointer(to, form.space())?, body.pointer(from, form.space())?);
    let size = body.bits(size, Ty::U32)?;
    let Some(bytes @ (4 | 8 | 16)) = size.value.as_unsigned() else {
        return Err("it copies 4, 8 or 16 bytes".into());
    };
    let each_word = |value: &dyn Fn(usize) -> Value| {
        (0..bytes as usize)
            .step_by(4)
            .for_each(|offset| _ = e.store(value(offset), e.field(to, offset)));
    };
    let whole = || each_word(&|offset| e.load(e.cx.int(32), e.field(from, offset)));
    let Some(given) = given else {
        whole();
        return Ok(());
    };
    // The last operand is how much of the source there is, or else whether to ignore it. The rest is zero.
    let ignoring = body.bits(given, Ty::PRED).ok().filter(|_| !matches!(given, Operand::Number(_)));
    let given = ignoring
        .map_or_else(|| body.bits(given, Ty::U32), |ignores| Ok(size.unless(ignores, 0)))?;
    let partly = || {
        each_word(&|_| e.cx.i32(0));
        edit::repeat(e, given.to(64).value, |at| {
            _ = e.store(e.load(e.cx.int(8), e.offset(from, at)), e.offset(to, at))
        });
    };
    edit::usually(e, (!given.below(size)).value, || (whole(), None).1, || (partly(), None).1);
    Ok(())
}

pub(super) fn convert_address<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let (is_from_generic, space) = (form.has("to"), form.space().ok_or("it lacks a state space")?);
    let (to, [address]) = form.ty(&["u64"]).and_then(|ty| form.read(body, ty))?;
    let converted = match space {
        Space::Shared if is_from_generic => body.to_window(address),
        _ => body.generic(address, Some(space))?,
    };
    body.write(to, converted)
}

pub(super) fn is_in_space<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let (e, (to, [address])) = (body.e, form.read(body, Ty::U64)?);
    let is_within = |all: &[(Value, u64)]| {
        let holds =
            |&(start, bytes): &(Value, u64)| (address - body.number_of(start)).below(bytes as i64);
        all.iter().map(holds).fold(e.integer(1, 0), |any, one| any | one)
    };
    let is_local = || is_within(&body.locals.borrow()) | is_in_callers(body, address);
    let is_shared = || {
        let pointer = address.cast(Op::IntToPtr, e.cx.ptr());
        e.call_named(pinned::IS_SHARED, e.cx.int(1), &[pointer.value])
    };
    let answer = match form.space() {
        Some(Space::Local) => is_local(),
        Some(Space::Shared) => is_shared(),
        Some(Space::Const) => is_within(&body.program.constants.borrow()),
        Some(Space::Global) => !(is_local() | is_shared()),
        _ => return Err("it needs one of `.local`, `.shared`, `.const` and `.global`".into()),
    };
    body.write(to, answer)
}

/// Whether an address is in a local variable of a function that has led to this one.
fn is_in_callers<'a>(body: &Body<'a>, address: Expr<'a>) -> Expr<'a> {
    let (e, no) = (body.e, body.e.integer(1, 0));
    let Some(callers) = body.callers else { return no };
    let is_last = |link: Expr<'a>| link.equals(e.expr(e.cx.ptr().zero()));
    let search = || {
        let [_, found] = e.iterate([e.expr(callers.variables), no], |[link, _]| {
            let [start, bytes] =
                [8, 16].map(|offset| e.expr(e.load(address.ty(), e.field(link.value, offset))));
            let (next, found) =
                (e.expr(e.load(link.ty(), link.value)), (address - start).below(bytes));
            ([next, found], !found & !is_last(next))
        });
        found
    };
    e.either(!is_last(e.expr(callers.variables)), search, || no)
}
