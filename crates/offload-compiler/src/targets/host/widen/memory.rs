//! Widening loads and stores.

use super::Widener;
use super::wide::{Butterfly, Guessed, Wide};
use crate::ir::{self, edit};
use crate::llvm::{Op, Place, Type, Value};
use crate::targets::common::workarounds;
use crate::targets::host::remarks;

/// The largest stride, in elements, at which a row is accessed as one vector with gaps.
/// It covers a pixel's channels: with 1, `sepia` takes 2.6 times as long.
const MAX_STEP: i64 = 4;

/// The most lanes for which a gather that the processor lacks is written out. It is a group with AVX2.
/// No workload's time depends on it.
const MAX_WRITTEN_OUT: u32 = 16;

const CACHE_LINE: usize = 64;

/// The lanes' side of one load or store.
#[derive(Clone, Copy)]
struct Access {
    ty: Type,
    size: u64,
    align: u64,
    /// What a store writes.
    stored: Option<Value>,
    /// Whether anything may write the memory during the launch.
    may_change: bool,
    /// See [`Widener::can_blend`].
    can_blend: bool,
}

impl Widener<'_> {
    pub(super) fn load(&self, load: Value) -> Wide {
        let address = self.wide(load.operand(0));
        if let Wide::Linear { bases, stride: 0, guess: None } = &address {
            return Wide::linear(self.load_per_row(load, bases), 0);
        }
        let (vector, shape) = (
            self.access(load, &address, None).expect("a load has a result"),
            self.divergence.shape(load),
        );
        let Some(holds) = address.holds().filter(|_| shape.is_guessed()) else {
            return Wide::Varying(vector);
        };
        // Where the lanes of each row read one address, they all have its first lane's value.
        let first = |row| {
            self.b
                .freeze(self.b.extract_lane(vector, self.b.cx.i32(row * self.lanes.layout.columns)))
        };
        let bases = (0..self.lanes.rows_of(shape) as u32).map(first).collect();
        Wide::Linear { bases, stride: 0, guess: Some(Guessed { holds, vector, butterfly: None }) }
    }

    pub(super) fn store(&self, store: Value) {
        let (value, address) = (store.operand(0), self.wide(store.operand(1)));
        if let Some(address) = address.as_uniform() {
            let lane = self.lanes.last(self.lanes.bits(self.mask));
            self.b
                .store(self.wide(value).in_lane(&self.lanes, value.ty(), lane), address)
                .aligned(store.align());
        } else {
            self.access(store, &address, Some(self.vector(value)));
        }
    }

    /// Asks for the cache lines of each row, if the rows are nearly contiguous.
    pub(super) fn prefetch(&self, address: Value) {
        let (b, columns) = (self.b, i64::from(self.lanes.layout.columns));
        let Wide::Linear { bases, stride: stride @ 1..=16, .. } = self.wide(address) else {
            return;
        };
        for base in bases {
            for offset in (0..stride * columns).step_by(CACHE_LINE) {
                // A read of data, for the second level of cache.
                let options = [0, 2, 1].map(|option| b.cx.i32(option));
                let line = b.field(base, offset as usize);
                b.intrinsic("prefetch", &[line.ty()], &[&[line], &options[..]].concat());
            }
        }
    }

    /// One scalar load for each address. A row with no active lane reads the sink.
    fn load_per_row(&self, load: Value, addresses: &[Value]) -> Vec<Value> {
        let each = |(row, &address): (u32, &Value)| {
            let mut address = address;
            if addresses.len() > 1 && !self.lanes.is_full(self.mask) {
                let is_active = self.lanes.any(self.lanes.row(self.mask, row));
                address = self.b.select(is_active, address, self.tail.scratch);
            }
            self.b.load(load.ty(), address).aligned(load.align())
        };
        (0..).zip(addresses).map(each).collect()
    }

    /// One scalar store for each address, of the last of its active lanes. A row with none writes the sink.
    fn store_per_row(&self, access: Access, addresses: &[Value]) -> Option<Value> {
        let (b, vector) = (self.b, access.stored?);
        for (row, &address) in (0..).zip(addresses) {
            let [mask, values] = [self.mask, vector]
                .map(|all| if addresses.len() > 1 { self.lanes.row(all, row) } else { all });
            let bits = self.lanes.bits(mask);
            let lane = self.lanes.last(b.binary(Op::Or, bits, bits.ty().constant(1)));
            let address = b.select(self.lanes.any(mask), address, self.tail.scratch);
            b.store(b.extract_lane(values, lane), address).aligned(access.align.min(access.size));
        }
        None
    }

    /// Whether an access is of a buffer that nothing writes.
    pub(super) fn is_constant(&self, access: Value) -> bool {
        let origins = ir::address_of(access).map(ir::origins).unwrap_or_default();
        origins.iter().all(|origin| self.inputs.contains(origin))
    }

    fn access(&self, instruction: Value, address: &Wide, stored: Option<Value>) -> Option<Value> {
        let (b, ty) = (self.b, stored.map_or(instruction.ty(), |vector| vector.ty().element()));
        let size = b.module.size_of(ty);
        // Vectors of other sizes are packed, unlike arrays.
        if b.module.bits_of(ty) != 8 * size || size > 8 {
            return self.always_per_lane(instruction);
        }
        let may_change = !self.is_constant(instruction);
        let can_blend = self.can_blend(instruction, address);
        let access = Access { ty, size, align: instruction.align(), stored, may_change, can_blend };
        let (is_native, one_by_one) =
            (self.isa.gathers(size, stored.is_some()), || self.per_lane(instruction));
        let gather = || self.gather(access, address.vector(&self.lanes), is_native);
        // Written out, a short gather beats a loop. Where one is rare, its size matters more.
        let anywhere = || if is_native { gather() } else { one_by_one() };
        let usual = || {
            if self.is_rare {
                return anywhere();
            }
            self.remarks.borrow_mut().push(remarks::scattered(instruction, size));
            if is_native || self.lanes.count() <= MAX_WRITTEN_OUT { gather() } else { one_by_one() }
        };
        let Wide::Linear { bases, stride, .. } = address else { return usual() };
        let holds = address.holds().unwrap_or(b.cx.bool(true));
        let step = (stride % size as i64 == 0).then_some(stride / size as i64);
        let by_rows = |step, mask| self.by_rows(access, address, step, mask);
        let (full, can_mask) =
            (self.mask.ty().constant(-1), can_blend || self.isa.masks_accesses_of(size));
        let scattered = || match address.butterfly().filter(|_| step == Some(1) && can_mask) {
            Some(Butterfly { holds, bits }) => {
                let swap = |vector| self.lanes.swap(vector, bits);
                let access = || Access { stored: stored.map(swap), ..access };
                let swapped = || self.by_rows(access(), address, 1, swap(self.mask)).map(swap);
                edit::usually(b, holds, swapped, anywhere)
            }
            None => anywhere(),
        };
        match step {
            Some(0) if stored.is_none() => edit::usually(
                b,
                holds,
                || Some(self.lanes.spread(&self.load_per_row(instruction, bases))),
                scattered,
            ),
            Some(0) => edit::usually(b, holds, || self.store_per_row(access, bases), scattered),
            Some(step @ (-1 | 1)) if !self.isa.has_cheap_masks() => {
                let partly = || match can_mask && !self.lanes.is_full(self.mask) {
                    true => edit::usually(b, holds, || by_rows(step, self.mask), scattered),
                    false => scattered(),
                };
                edit::usually(
                    b,
                    self.both(holds, self.lanes.all(self.mask)),
                    || by_rows(step, full),
                    partly,
                )
            }
            Some(step @ (-1 | 1..=MAX_STEP))
                if self.isa.has_cheap_masks() || can_blend || can_mask && stored.is_none() =>
            {
                edit::usually(b, holds, || by_rows(step, self.mask), scattered)
            }
            _ => usual(),
        }
    }

    /// Accesses each row as one vector, in which the lanes are `step` elements apart.
    fn by_rows(&self, access: Access, address: &Wide, step: i64, mask: Value) -> Option<Value> {
        let (b, columns) = (self.b, self.lanes.layout.columns);
        let gap = step.unsigned_abs() as u32;
        let ty = access.ty.vector(columns * gap);
        let place_of = |column: u32| if step < 0 { columns - 1 - column } else { column * gap };
        // Moves a row to its places in memory, with `filler` in the gaps.
        let to_memory = |vector: Value, row: u32, filler: fn(Type) -> Value| {
            let vector = self.lanes.row(vector, row);
            let column_at =
                |place| (0..columns).find(|&column| place_of(column) == place).unwrap_or(columns);
            b.shuffle(vector, filler(vector.ty()), (0..columns * gap).map(column_at))
        };
        let is_plain = gap == 1 && self.lanes.is_full(mask);
        let mut loaded = Vec::new();
        for row in 0..self.lanes.layout.rows {
            let back = u64::from(place_of(0)) * access.size;
            let mut start = b.offset(address.base(row as usize), b.cx.i64(back.wrapping_neg()));
            if access.can_blend && self.lanes.layout.rows > 1 && !self.lanes.is_full(mask) {
                start =
                    b.select(self.lanes.any(self.lanes.row(mask, row)), start, self.tail.scratch);
            }
            let places = to_memory(mask, row, Type::zero);
            let align = access.align.min(access.size);
            match access.stored.map(|vector| to_memory(vector, row, Type::poison)) {
                Some(vector) if is_plain => _ = b.store(vector, start).aligned(align),
                Some(vector) if access.can_blend => self.store_blended(vector, start, places),
                Some(vector) => self.store_by_registers(vector, start, places),
                None => {
                    let vector = if is_plain {
                        b.load(ty, start).aligned(align)
                    } else if access.can_blend {
                        b.load(ty, start).aligned(1)
                    } else {
                        self.held_in_place(access, self.load_masked(ty, start, places))
                    };
                    loaded.push(b.shuffle(vector, ty.poison(), (0..columns).map(place_of)));
                }
            }
        }
        (!loaded.is_empty()).then(|| self.lanes.join(loaded))
    }

    /// A gather or a scatter. Where the processor has none, LLVM writes it out lane by lane, and
    /// needs no branches for that if idle lanes use the sink.
    fn gather(&self, access: Access, mut addresses: Value, is_native: bool) -> Option<Value> {
        let (b, ty, mut mask) = (self.b, self.lanes.wide_type(access.ty), self.mask);
        if !is_native {
            addresses = b.select(mask, addresses, self.lanes.splat(self.tail.scratch));
            mask = mask.ty().constant(-1);
        }
        let types = [ty, addresses.ty()];
        let (call, at) = match access.stored {
            Some(vector) => (b.intrinsic("masked.scatter", &types, &[vector, addresses, mask]), 1),
            None => (b.intrinsic("masked.gather", &types, &[addresses, mask, ty.poison()]), 0),
        };
        call.add_call_attribute(Place::Param(at), "align", access.align.min(access.size));
        access.stored.is_none().then(|| self.held_in_place(access, call))
    }

    fn held_in_place(&self, access: Access, load: Value) -> Value {
        if access.may_change { workarounds::keep_in_place(self.b, load) } else { load }
    }
}
