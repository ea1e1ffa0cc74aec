//! Reading and writing cells: in buffers, in shared memory and in a private array.
//!
//! A thread owns four elements of each buffer and two of shared memory, and may reach each by
//! several names. Where threads meet in one cell, they use atomic operations whose order is no matter.

use fastrand::Rng;

use super::Writer;
use super::values::Type;

pub(super) const BUFFERS: [(&str, Type); 5] = [
    ("cells", Type::Word),
    ("smalls", Type::Byte),
    ("longs", Type::Long),
    ("reals", Type::Real),
    ("pairs", Type::Pair),
];

/// Where a thread's four elements are, in terms of `COLUMN`.
#[derive(Clone, Copy)]
pub(super) struct Placement(&'static str);

impl Placement {
    pub(super) fn draw(rng: &mut Rng) -> Self {
        Self(match rng.u32(..9) {
            0 => "COLUMN * n + (n - 1 - i)",
            1 => "4 * i + COLUMN",
            2 => "COLUMN / 2 * 2 * n + 2 * i + COLUMN % 2",
            3 => "COLUMN * n + if i < n / 8 * 8 { i ^ 5 } else { i }",
            4 | 5 => "COLUMN * n + order[i] as usize",
            _ => "COLUMN * n + i",
        })
    }
}

/// A variable that refers to a cell.
#[derive(Clone)]
pub(super) struct Reference {
    name: String,
    ty: Type,
}

impl Writer {
    fn cell_type(&mut self) -> Type {
        match self.rng.choice(&self.references) {
            Some(reference) if self.rng.u32(..4) != 0 => reference.ty,
            _ if self.rng.bool() => Type::Word,
            _ => BUFFERS[self.rng.usize(..BUFFERS.len())].1,
        }
    }

    /// One of the thread's own cells, through a reference if there is one.
    pub(super) fn cell(&mut self, ty: Type) -> String {
        let fitting = Vec::from_iter(self.references.iter().filter(|it| it.ty == ty));
        match self.rng.choice(fitting) {
            Some(reference) if self.rng.u32(..5) != 0 => reference.name.clone(),
            _ => self.indexed_cell(ty),
        }
    }

    fn indexed_cell(&mut self, ty: Type) -> String {
        let column = match self.rng.u32(..5) {
            0 => "(u as usize % 4)".into(),
            1 => format!("({} as usize % 4)", self.variable(Type::Word)),
            _ => format!("{}usize", self.rng.u32(..2)),
        };
        match self.rng.u32(..5) {
            0 if ty == Type::Word => format!("owned[{column} % 2][s]"),
            1 if ty == Type::Word => format!("private[({column} + {}) % 6]", self.rng.u32(..2)),
            _ => {
                let buffer = BUFFERS.iter().position(|it| it.1 == ty).expect("it has a buffer");
                let index = self.placements[buffer].0.replace("COLUMN", &column);
                format!("{}[{index}]", BUFFERS[buffer].0)
            }
        }
    }

    pub(super) fn on_cells(&mut self) -> String {
        let ty = self.cell_type();
        let (cell, other, variable) = (self.cell(ty), self.cell(ty), self.variable(ty));
        let value = self.typed(ty, 1);
        match self.rng.u32(..8) {
            0 => format!("{cell}.set({value});"),
            1 => format!("{variable} = {cell}.get();"),
            2 => format!("{cell}.set({});", self.combined(ty, &format!("{cell}.get()"), &value)),
            3 => format!("{variable} = {cell}.get(); {other}.set({value});"),
            4 => format!("{cell}.set({value}); {variable} = {other}.get();"),
            5 => format!("swap_cells(&{cell}, &{other});"),
            _ => format!("{variable} = replace_cell(&{cell}, {value});"),
        }
    }

    /// A branch in which cells are used with no bounds check, so that it stays in one piece.
    pub(super) fn branch_with_references(&mut self, depth: u32) -> String {
        let (ty, outer, mut bindings) = (self.cell_type(), self.references.len(), String::new());
        for _ in 0..self.rng.u32(1..3) {
            let (name, mut cell) = (format!("r{}", self.new_name()), self.indexed_cell(ty));
            if self.rng.u32(..5) == 0 {
                let (condition, other) = (self.condition(0), self.indexed_cell(ty));
                cell = format!("*if {condition} {{ &{cell} }} else {{ &{other} }}");
            }
            bindings += &format!("let {name} = &{cell}; ");
            self.references.push(Reference { name, ty });
        }
        let (condition, yes) = (self.condition(0), self.on_cells());
        let more = if self.rng.bool() { self.block(depth - 1, false, 2) } else { String::new() };
        let no = if self.rng.u32(..3) == 0 { self.on_cells() } else { String::new() };
        self.references.truncate(outer);
        format!("{{ {bindings} if {condition} {{ {yes} {more} }} else {{ {no} }} }}")
    }

    pub(super) fn atomic(&mut self) -> String {
        let (variable, value) = (self.variable(Type::Word), self.value(1));
        let ty = if self.rng.bool() { Type::Word } else { Type::Long };
        let (cell, old, new) = (self.cell(ty), self.variable(ty), self.typed(ty, 0));
        let order =
            self.pick(&["", "", ".ordered(Ordering::AcqRel)", ".ordered(Ordering::SeqCst)"]);
        let updates = ["add", "xor", "min", "max", "or", "and"];
        let update = self.rng.usize(..updates.len());
        let name = updates[update];
        match self.rng.u32(..9) {
            0 => format!("{old} = {cell}{order}.fetch_{name}({new});"),
            1 => format!("{old} = {cell}{order}.swap({new});"),
            2 => format!("{variable} ^= {cell}.compare_exchange({old}, {new}).is_ok() as u32;"),
            3 => format!("_ = {cell}.fetch_update(|it| (it % 3 != 0).then_some(it ^ {new}));"),
            4 => {
                let (cell, name) = (self.cell(Type::Real), self.pick(&["add", "max"]));
                format!("real_value = {cell}.fetch_{name}(({value} % 9 + 1) as f32);")
            }
            5 => format!("totals[{update}].fetch_{name}({value});"),
            6 => format!("totals[8 + {} % 8]{order}.fetch_add({value});", self.index()),
            // The tickets are the same ones, whoever gets which.
            7 => {
                "totals[7].fetch_add(totals[6].fetch_add(1).wrapping_mul(2654435761) >> 9);".into()
            }
            _ => format!("tallies[{} % threads].fetch_add({value});", self.index()),
        }
    }

    /// Statements with barriers, by which threads see what others wrote.
    pub(super) fn exchange_in_block(&mut self) -> String {
        let (variable, value, index) = (self.variable(Type::Word), self.value(1), self.index());
        match self.rng.u32(..4) {
            0 => format!(
                "SYNC; s = (s + {}) % threads; c ^= owned[0][s].get();",
                self.rng.u32(1..40)
            ),
            1 => format!("SYNC; {variable} ^= tallies[{index} % threads].get(); SYNC;"),
            _ => format!(
                "shared[t].set({value}); SYNC; {variable} ^= shared[{index} % threads].get(); SYNC;"
            ),
        }
    }
}
