//! Loading, storing and transposing fragments.

use super::element::Element;
use super::fragment::{Fragment, Matrix, Shape, read_registers, write_registers};
use super::{take_is_row_major, take_sync};
use crate::front_ends::ptx::body::Body;
use crate::front_ends::ptx::expr::Expr;
use crate::front_ends::ptx::instructions::warp::Warp;
use crate::front_ends::ptx::instructions::{Form, Outcome};
use crate::front_ends::ptx::syntax::{Space, Ty};
use crate::llvm::Op;

/// Takes the modifiers of an instruction for tiles of 8 by 8 elements of 16 bits.
fn take_tile(form: &mut Form<'_>) -> Outcome {
    take_sync(form)?;
    if form.word("m16n16 m8n16 m16n8").is_some() {
        return Err("tiles whose elements have fewer than 16 bits are left out".into());
    }
    form.needed_word("m8n8").and(form.ty(&["b16"])).map(drop)
}

/// A lane's two elements of the transpose of such a tile.
fn transpose<'a>(warp @ Warp { lane, .. }: Warp<'a>, own: Expr<'a>) -> Expr<'a> {
    let (first_row, column) = ((lane & 3) * 2, lane >> 2);
    Expr::pack(&[0, 1].map(|at| {
        let pair = warp.read_from((first_row + at) * 4 + (column >> 1), own);
        (pair >> ((column & 1) * 16)).to(16)
    }))
}

pub(crate) fn movmatrix<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    take_tile(form).and(form.needed_word("trans"))?;
    let (to, [own]) = form.read(body, Ty::U32)?;
    body.write(to, transpose(Warp::of(body.e), own))
}

/// `ldmatrix` and `stmatrix`. Each eight lanes give the addresses of one tile's rows.
pub(crate) fn move_rows<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    take_tile(form)?;
    let tiles: u32 = form.meaning(&[("x1", 1), ("x2", 2), ("x4", 4)]).ok_or("it lacks a count")?;
    let (is_transposed, space) = (form.has("trans"), form.space());
    if space.is_some_and(|space| space != Space::Shared) {
        return Err("its rows must be in `.shared`".into());
    }
    let (is_store, [first, second]) = (form.opcode == "stmatrix", form.operands()?);
    let (address, data) = if is_store { (first, second) } else { (second, first) };

    let (e, warp @ Warp { lane, .. }) = (body.e, Warp::of(body.e));
    let own_row = body.to_window(body.number_of(body.pointer(address, space)?)).to(32);
    let place = |tile: u32| {
        let word = warp.read_from((lane >> 2) + 8 * tile, own_row) + (lane & 3) * 4;
        body.generic(word, Some(Space::Shared)).map(|it| it.cast(Op::IntToPtr, e.cx.ptr()).value)
    };
    let places = (0..tiles).map(place).collect::<Outcome<Vec<_>>>()?;
    let turn = |register| if is_transposed { transpose(warp, register) } else { register };
    if !is_store {
        let load = |&place| turn(e.expr(e.load(e.cx.int(32), place)));
        return write_registers(body, data, &Vec::from_iter(places.iter().map(load)));
    }
    let registers = read_registers(body, data, places.len(), Element::F16)?;
    registers.into_iter().zip(places).for_each(|(it, place)| _ = e.store(turn(it).value, place));
    Ok(())
}

/// `wmma.load` and `wmma.store`. The warp meets before and after, since CUDA code counts on that to order them with
/// its lanes' own accesses.
pub(super) fn move_fragment<'a>(body: &Body<'a>, form: &mut Form<'a>, is_store: bool) -> Outcome {
    take_sync(form)?;
    let matrix = match form.needed_word(if is_store { "d" } else { "a b c" })? {
        "a" => Matrix::A,
        "b" => Matrix::B,
        _ => Matrix::Sum,
    };
    let are_lines_whole = take_is_row_major(form)? != (matrix == Matrix::B);
    let (shape, space, element) = (Shape::take(form)?, form.space(), Element::take(form)?);
    if matrix == Matrix::Sum {
        shape.check(&[], &[element])
    } else {
        shape.check(&[element], &[])
    }?;
    if element.ty.bits < 8 && !are_lines_whole {
        return Err("with this type, A must be `.row` and B `.col`".into());
    }
    let fragment = Fragment { shape, matrix, element };
    let (e, (lines, length)) = (body.e, fragment.size());
    let stride = match form.operands.len() {
        3 => body.bits(form.operands.split_off_last().expect("there are three"), Ty::U32)?.to(64),
        _ => e.integer(64, if are_lines_whole { length } else { lines }.into()),
    };
    let [first, second] = form.operands()?;
    let (address, data) = if is_store { (first, second) } else { (second, first) };
    let (start, warp @ Warp { lane, .. }) = (body.pointer(address, space)?, Warp::of(e));

    // A register is one access if its elements are neighbours in memory, and otherwise one for each.
    let elements_at_once = if are_lines_whole { element.per_register() } else { 1 };
    let (bits, parts) =
        (element.ty.bits * elements_at_once, element.per_register() / elements_at_once);
    let (own_line, own_start) = ((lane >> 2).to(64), ((lane & 3) * fragment.run()).to(64));
    let mut places = Vec::new();
    for (line, tile_start) in fragment.tiles() {
        for at in (0..fragment.run()).step_by(elements_at_once as usize) {
            let (line, at) = (own_line + line, own_start + (tile_start + at));
            let index = if are_lines_whole { line * stride + at } else { at * stride + line };
            let offset = match element.ty.bits {
                bits @ ..8 => index / (8 / bits),
                bits => index * (bits / 8),
            };
            places.push(e.offset(start, offset.value));
        }
    }
    let places = places.chunks(parts as usize);
    warp.meet();
    if is_store {
        for (register, places) in fragment.read(body, data)?.into_iter().zip(places) {
            (0..).zip(places).for_each(|(at, &it)| _ = e.store(register.field(at, bits).value, it));
        }
    } else {
        let load = |&place| e.expr(e.load(e.cx.int(bits), place));
        let registers = places.map(|places| Expr::pack(&Vec::from_iter(places.iter().map(load))));
        fragment.write(body, data, &Vec::from_iter(registers))?;
    }
    warp.meet();
    Ok(())
}
