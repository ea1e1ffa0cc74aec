//! A value in all the lanes of a group, and variables that hold one.

use super::lanes::Lanes;
use crate::ir::edit::{self, advance};
use crate::llvm::{Builder, Kind, Op, Predicate, Type, Value};
use crate::portable::divergence::Shape;

#[derive(Clone)]
pub(super) enum Wide {
    Linear {
        /// The value in the first lane of each row, or of all rows.
        bases: Vec<Value>,
        stride: i64,
        guess: Option<Guessed>,
    },
    Varying(Value),
}

/// What goes with a value that is only usually linear.
#[derive(Clone, Copy)]
pub(super) struct Guessed {
    /// Whether it is linear in this group.
    pub(super) holds: Value,
    /// The value either way.
    pub(super) vector: Value,
    /// For `i ^ n`, and what is linear in that.
    pub(super) butterfly: Option<Butterfly>,
}

/// A second guess: that the value is linear but for lanes having changed places within each row.
#[derive(Clone, Copy)]
pub(super) struct Butterfly {
    pub(super) holds: Value,
    /// The bits in which a lane's number differs from that of its partner, as an `i32`.
    pub(super) bits: Value,
}

impl Wide {
    pub(super) fn uniform(value: Value) -> Self {
        Self::linear(vec![value], 0)
    }

    pub(super) fn linear(bases: Vec<Value>, stride: i64) -> Self {
        Self::Linear { bases, stride, guess: None }
    }

    /// A vector that is expected to have this stride, and is tested for it in every lane.
    fn guess(lanes: &Lanes<'_>, vector: Value, rows: usize, stride: i64) -> Self {
        let (b, vector) = (lanes.b, lanes.b.freeze(vector));
        let start = |row| b.extract_lane(vector, b.cx.i32(row * lanes.layout.columns));
        let bases = Vec::from_iter((0..rows as u32).map(start));
        let expected = Self::linear(bases.clone(), stride).vector(lanes);
        let holds = lanes.all(b.compare(Predicate::Eq, vector, expected));
        Self::Linear { bases, stride, guess: Some(Guessed { holds, vector, butterfly: None }) }
    }

    /// The scalar, if the value is the same in all lanes.
    pub(super) fn as_uniform(&self) -> Option<Value> {
        match self {
            Self::Linear { bases, stride: 0, guess: None } if bases.len() == 1 => Some(bases[0]),
            _ => None,
        }
    }

    /// A linear value in the first lane of a row.
    pub(super) fn base(&self, row: usize) -> Value {
        match self {
            Self::Linear { bases, .. } => bases[row % bases.len()],
            Self::Varying(_) => unreachable!("the analysis found this value linear"),
        }
    }

    /// The test that a guessed value is linear.
    pub(super) fn holds(&self) -> Option<Value> {
        match self {
            Self::Linear { guess, .. } => guess.map(|guess| guess.holds),
            Self::Varying(_) => None,
        }
    }

    pub(super) fn butterfly(&self) -> Option<Butterfly> {
        match self {
            Self::Linear { guess, .. } => guess.as_ref()?.butterfly,
            Self::Varying(_) => None,
        }
    }

    pub(super) fn vector(&self, lanes: &Lanes<'_>) -> Value {
        let (b, columns) = (lanes.b, lanes.layout.columns);
        let (bases, stride) = match self {
            Self::Varying(vector) | Self::Linear { guess: Some(Guessed { vector, .. }), .. } => {
                return *vector;
            }
            Self::Linear { bases, stride: 0, .. } => return lanes.spread(bases),
            Self::Linear { bases, stride, .. } => (bases, *stride),
        };
        let step = |lane: u32| b.cx.int(64).constant(stride.wrapping_mul((lane % columns).into()));
        let steps = Value::vector(&(0..lanes.count()).map(step).collect::<Vec<_>>());
        match bases[..] {
            // A gather is quicker from one base.
            [base] if base.ty().kind() == Kind::Pointer => b.offset(base, steps),
            _ => advance(b, lanes.spread(bases), steps),
        }
    }

    /// The value, of type `ty`, in one lane.
    pub(super) fn in_lane(&self, lanes: &Lanes<'_>, ty: Type, lane: Value) -> Value {
        let Self::Linear { bases, stride, guess: None } = self else {
            return lanes.extract(self.vector(lanes), ty, lane);
        };
        let (b, columns) = (lanes.b, u64::from(lanes.layout.columns));
        let base = (0..).zip(bases).skip(1).fold(bases[0], |earlier, (row, &base)| {
            b.select(b.compare(Predicate::Uge, lane, b.cx.i64(row * columns)), base, earlier)
        });
        if *stride == 0 {
            return base;
        }
        advance(
            b,
            base,
            b.mul(b.binary(Op::URem, lane, b.cx.i64(columns)), b.cx.i64(*stride as u64)),
        )
    }
}

/// Memory for a value of one shape: a scalar for each row if that is surely linear, and else one vector.
pub(super) struct Variable {
    pub(super) shape: Shape,
    /// The type of each part.
    pub(super) ty: Type,
    pub(super) parts: Vec<Value>,
    pub(super) align: u64,
}

impl Variable {
    /// A variable on the stack, which LLVM will turn into registers.
    pub(super) fn local(lanes: &Lanes<'_>, ty: Type, shape: Shape) -> Self {
        let (ty, count) = if shape.needs_vector() {
            (lanes.wide_type(ty), 1)
        } else {
            (ty, lanes.rows_of(shape))
        };
        let parts: Vec<_> = (0..count).map(|_| edit::variable(lanes.b, ty)).collect();
        Self { shape, ty, align: parts[0].align(), parts }
    }

    pub(super) fn read(&self, lanes: &Lanes<'_>) -> Wide {
        let parts: Vec<_> = self
            .parts
            .iter()
            .map(|&part| lanes.b.load(self.ty, part).aligned(self.align))
            .collect();
        match self.shape {
            Shape::Varying => Wide::Varying(parts[0]),
            Shape::Linear { stride, guessed: false, .. } => Wide::linear(parts, stride),
            Shape::Linear { stride, .. } => {
                Wide::guess(lanes, parts[0], lanes.rows_of(self.shape), stride)
            }
        }
    }

    pub(super) fn write(&self, lanes: &Lanes<'_>, value: &Wide) {
        for (row, &part) in self.parts.iter().enumerate() {
            let value =
                if self.shape.needs_vector() { value.vector(lanes) } else { value.base(row) };
            lanes.b.store(value, part).aligned(self.align);
        }
    }

    /// Says that the contents are no longer needed, so that no loop carries them round.
    pub(super) fn forget(&self, b: &Builder<'_>) {
        self.parts.iter().for_each(|&part| _ = b.store(self.ty.poison(), part));
    }
}
