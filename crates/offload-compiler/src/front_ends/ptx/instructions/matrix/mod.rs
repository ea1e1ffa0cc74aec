//! Matrix instructions, in which each lane of a warp holds a *fragment* of each matrix.
//!
//! [`fragment`] says which elements those are. Lanes get each other's by shuffles, so no shared memory is taken.

mod element;
mod fragment;
mod product;
mod transfer;

pub(super) use product::mma;
pub(super) use transfer::{move_rows, movmatrix};

use super::{Form, Outcome};
use crate::front_ends::ptx::body::Body;

pub(super) fn wmma<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    match form.needed_word("load store mma")? {
        "mma" => mma(body, form),
        direction => transfer::move_fragment(body, form, direction == "store"),
    }
}

/// Takes the modifiers by which all of a warp's lanes run an instruction together.
fn take_sync(form: &mut Form<'_>) -> Outcome {
    form.has("aligned");
    form.needed_word("sync").map(drop)
}

/// Takes a layout, and says whether it is by rows.
fn take_is_row_major(form: &mut Form<'_>) -> Outcome<bool> {
    Ok(form.needed_word("row col")? == "row")
}
