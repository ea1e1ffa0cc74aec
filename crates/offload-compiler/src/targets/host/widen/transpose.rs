//! Widening [`Neighbours`]: the words of each lane in turn are shuffled into the lanes of each word.

use super::Widener;
use super::wide::Wide;
use crate::ir::{self, edit};
use crate::llvm::{Block, Op, Type, Value};
use crate::targets::host::neighbours::{Neighbours, WINDOW, type_of};

/// The largest stride in bytes at which a row's words are read as one stretch of memory.
const MAX_DENSE: u64 = 64;

/// How the words of some neighbours lie.
#[derive(Clone, Copy)]
struct Words {
    ty: Type,
    size: u64,
    /// How many a lane accesses.
    count: u32,
    /// How far apart the lanes' first ones are, in the vector that holds all.
    pitch: u32,
    /// Whether that vector is just what lies in memory for a row.
    is_dense: bool,
}

impl Widener<'_> {
    pub(super) fn neighbours_in(&self, block: Block) -> Vec<Neighbours> {
        let window = |access: Value| {
            let size = self.b.module.size_of(type_of(access));
            match self.divergence.shape(ir::address_of(access)?).stride() {
                Some(stride) if stride.unsigned_abs() <= size => None,
                Some(stride) if (1..=MAX_DENSE as i64).contains(&stride) => {
                    Some(stride.cast_unsigned())
                }
                _ => Some(WINDOW),
            }
        };
        Neighbours::in_block(self.b.module, block, window, |load| self.is_constant(load))
    }

    /// Makes all the accesses, in the place of their leader.
    pub(super) fn together(&mut self, group: &Neighbours) {
        let (b, words) = (self.b, self.words_of(group));
        if group.leader.op() == Op::Store {
            return self.store_together(group, words);
        }
        let parts = if words.is_dense {
            self.load_rows(group, words)
        } else {
            vec![self.load_lanes(group, words)]
        };
        let parts = Vec::from_iter(parts.into_iter().map(|part| self.deal(part, words.pitch)));
        for &(load, offset) in &group.members {
            let rows = if words.is_dense { self.lanes.layout.rows as usize } else { 1 };
            let word = self.lanes.join(
                parts
                    .iter()
                    .cycle()
                    .take(rows)
                    .map(|part| part[(offset / words.size) as usize])
                    .collect(),
            );
            // Unless it is frozen, LLVM moves arithmetic up through the shuffles, where there is more of it.
            let word = b.freeze(word);
            let mut value = word;
            if words.size > group.size {
                let shifted =
                    b.binary(Op::LShr, word, word.ty().constant(8 * (offset % words.size) as i64));
                value =
                    b.resize(shifted, self.lanes.wide_type(b.cx.int(8 * group.size as u32)), false);
            }
            self.values.insert(
                load,
                Wide::Varying(b.cast(Op::BitCast, value, self.lanes.wide_type(load.ty()))),
            );
        }
    }

    fn words_of(&self, group: &Neighbours) -> Words {
        let stride = self
            .divergence
            .shape(address_of(group))
            .stride()
            .and_then(|stride| u64::try_from(stride).ok());
        let stride = stride
            .filter(|stride| (group.span..=MAX_DENSE).contains(stride) && stride % group.size == 0);
        // Bytes are quicker to shift out of words than to shuffle.
        let is_packed =
            group.leader.op() == Op::Load && (group.span | stride.unwrap_or(0)).is_multiple_of(4);
        let size = if is_packed { group.size.max(4) } else { group.size };
        let stride =
            stride.filter(|&stride| stride == group.span || self.isa.masks_accesses_of(size));
        let count = (group.span / size) as u32;
        let pitch = stride.map_or(count.next_power_of_two(), |stride| (stride / size) as u32);
        let own = type_of(group.leader);
        let ty = if size == group.size { own } else { self.b.cx.int(32) };
        Words { ty, size, count, pitch, is_dense: stride.is_some() }
    }

    /// Where the lowest word is, given the leader's address.
    fn start(&self, group: &Neighbours, address: Value) -> Value {
        self.b.offset(address, self.b.cx.i64(group.offset_of(group.leader).wrapping_neg()))
    }

    /// Where each lane's words start. An idle lane has those of an active one to read, or the sink to write.
    fn starts(&self, group: &Neighbours) -> Vec<Value> {
        let (b, mut address, mut offset) = (self.b, address_of(group), self.b.cx.i64(0));
        let is_load = group.leader.op() == Op::Load;
        // What is left often stays the same through a loop, and need be taken from its vector only once.
        while is_load
            && address.op() == Op::Gep
            && let Some(same) = self.wide(address.operand(1)).as_uniform()
        {
            (address, offset) = (address.operand(0), b.add(offset, same));
        }
        let mut wide = self.wide(address);
        if !self.lanes.is_full(self.mask) {
            let spare = match is_load {
                true => wide.in_lane(
                    &self.lanes,
                    address.ty(),
                    self.lanes.first(self.lanes.bits(self.mask)),
                ),
                false => b.offset(self.tail.scratch, b.cx.i64(group.offset_of(group.leader))),
            };
            wide = Wide::Varying(b.select(
                self.mask,
                wide.vector(&self.lanes),
                self.lanes.splat(spare),
            ));
        }
        let each = |lane: u32| {
            self.start(
                group,
                b.offset(wide.in_lane(&self.lanes, address.ty(), b.cx.i64(lane.into())), offset),
            )
        };
        (0..self.lanes.count()).map(each).collect()
    }

    fn load_lanes(&self, group: &Neighbours, words: Words) -> Value {
        let (b, ty) = (self.b, words.ty.vector(words.count));
        let load = |start| {
            b.shuffle(
                b.load(ty, start).aligned(1),
                ty.poison(),
                (0..words.pitch).map(|at| at.min(words.count)),
            )
        };
        self.lanes.join(self.starts(group).into_iter().map(load).collect())
    }

    /// The rows' own memory if all lanes are active and in line. Otherwise it is a buffer, whose
    /// words `copy` moves for one lane, given their place there and their address.
    fn rows_or_buffer(&self, group: &Neighbours, words: Words) -> (Value, Value, Vec<Value>) {
        let (b, address, layout) = (self.b, self.wide(address_of(group)), self.lanes.layout);
        let is_whole =
            self.both(address.holds().unwrap_or(b.cx.bool(true)), self.lanes.all(self.mask));
        let row_bytes = words.size * u64::from(words.pitch * layout.columns);
        let buffer = edit::variable(b, b.cx.bytes(row_bytes * u64::from(layout.rows))).aligned(64);
        let is_one = is_whole.as_unsigned() == Some(1)
            && group.leader.op() == Op::Load
            && !self.divergence.shape(address_of(group)).is_by_row();
        let row = |row: usize| {
            b.select(
                is_whole,
                self.start(group, address.base(row)),
                b.field(buffer, row * row_bytes as usize),
            )
        };
        (is_whole, buffer, (0..if is_one { 1 } else { layout.rows as usize }).map(row).collect())
    }

    /// Unless the rows `are_whole`, copies each active lane's words between memory and `buffer`.
    fn copy_lanes(&self, group: &Neighbours, words: Words, are_whole: Value, buffer: Value) {
        let (b, address) = (self.b, address_of(group));
        let copy = |lane| {
            let place =
                b.offset(buffer, b.mul(lane, b.cx.i64(words.size * u64::from(words.pitch))));
            let own =
                self.start(group, self.wide(address).in_lane(&self.lanes, address.ty(), lane));
            let (to, from) =
                if group.leader.op() == Op::Load { (place, own) } else { (own, place) };
            b.copy_memory(to, from, group.span, 1);
        };
        let by_lanes = || {
            self.lanes.each(self.mask, copy);
            None
        };
        let by_rows = || {
            self.fill_buffer(group, words, buffer);
            None
        };
        let can_mask = group.leader.op() == Op::Load && self.isa.masks_accesses_of(words.size);
        let are_in_line = self.wide(address).holds().unwrap_or(b.cx.bool(true));
        let partly = || match can_mask && !self.lanes.is_full(self.mask) {
            true => edit::usually(b, are_in_line, by_rows, by_lanes),
            false => by_lanes(),
        };
        edit::usually(b, are_whole, || None, partly);
    }

    /// Copies with a masked load for each row. Lane by lane, `sepia` takes 1.7 times as long on Zen 3.
    fn fill_buffer(&self, group: &Neighbours, words: Words, buffer: Value) {
        let (b, address, layout) = (self.b, self.wide(address_of(group)), self.lanes.layout);
        let ty = words.ty.vector(words.pitch * layout.columns);
        let lane_at =
            |at| if at % words.pitch < words.count { at / words.pitch } else { layout.columns };
        for row in 0..layout.rows {
            let mask = self.lanes.row(self.mask, row);
            let places = b.shuffle(mask, mask.ty().zero(), (0..ty.lanes()).map(lane_at));
            let loaded =
                self.load_masked(ty, self.start(group, address.base(row as usize)), places);
            let place = b.field(buffer, (row * ty.lanes()) as usize * words.size as usize);
            b.store(b.freeze(loaded), place).aligned(1);
        }
    }

    /// The places in a row that are accessed, unless that is all of them.
    fn gaps(&self, words: Words) -> Option<Value> {
        let places = (0..words.pitch * self.lanes.layout.columns)
            .map(|at| self.b.cx.bool(at % words.pitch < words.count));
        (words.count < words.pitch).then(|| Value::vector(&Vec::from_iter(places)))
    }

    fn load_rows(&self, group: &Neighbours, words: Words) -> Vec<Value> {
        let (b, ty) = (self.b, words.ty.vector(words.pitch * self.lanes.layout.columns));
        let (are_whole, buffer, rows) = self.rows_or_buffer(group, words);
        self.copy_lanes(group, words, are_whole, buffer);
        let load = |start: Value| match self.gaps(words) {
            Some(places) => b.freeze(self.load_masked(ty, start, places)),
            None => b.load(ty, start).aligned(1),
        };
        rows.into_iter().map(load).collect()
    }

    fn store_together(&self, group: &Neighbours, words: Words) {
        let (b, ty) = (self.b, self.lanes.wide_type(words.ty));
        let mut values = Vec::from_iter(
            group
                .members
                .iter()
                .map(|(store, _)| b.cast(Op::BitCast, self.vector(store.operand(0)), ty)),
        );
        values.resize(words.pitch as usize, ty.poison());
        if !words.is_dense {
            let all = self.collect(values);
            for (lane, start) in (0..).zip(self.starts(group)) {
                let own = b.shuffle(
                    all,
                    all.ty().poison(),
                    (0..words.count).map(|at| lane * words.pitch + at),
                );
                b.store(own, start).aligned(1);
            }
            return;
        }
        let (are_whole, buffer, rows) = self.rows_or_buffer(group, words);
        for (row, start) in (0..).zip(rows) {
            let all =
                self.collect(values.iter().map(|&value| self.lanes.row(value, row)).collect());
            match self.gaps(words) {
                Some(places) => self.store_masked(all, start, places),
                None => _ = b.store(all, start).aligned(1),
            }
        }
        self.copy_lanes(group, words, are_whole, buffer);
    }

    /// Deals a vector's elements out to so many in turn. By halves, that takes the fewest shuffles.
    fn deal(&self, all: Value, hands: u32) -> Vec<Value> {
        let ways = if hands.is_multiple_of(2) { 2 } else { hands };
        let share = |first| {
            self.b.shuffle(all, all.ty().poison(), (first..all.ty().lanes()).step_by(ways as usize))
        };
        if hands == 1 {
            return vec![all];
        }
        let shares = Vec::from_iter((0..ways).map(|first| self.deal(share(first), hands / ways)));
        (0..hands).map(|hand| shares[(hand % ways) as usize][(hand / ways) as usize]).collect()
    }

    /// The opposite of [`deal`](Self::deal).
    fn collect(&self, mut hands: Vec<Value>) -> Value {
        let count = hands.len();
        if count > 2 && count.is_multiple_of(2) {
            hands =
                Vec::from([0, 1].map(|first| {
                    self.collect(hands.iter().skip(first).step_by(2).copied().collect())
                }));
        }
        let (ways, each) = (hands.len() as u32, hands[0].ty().lanes());
        hands.resize(hands.len().next_power_of_two(), hands[0].ty().poison());
        let all = self.lanes.join(hands);
        self.b.shuffle(
            all,
            all.ty().poison(),
            (0..ways * each).map(|at| at % ways * each + at / ways),
        )
    }
}

fn address_of(group: &Neighbours) -> Value {
    ir::address_of(group.leader).expect("it is a load or a store")
}
