//! How a value varies across the lanes of a group.

use crate::llvm::{Kind, Op, Type, Value};
use crate::portable::LaneOp;
use crate::portable::loops::MAY_SKIP_CHECKS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Along a row, each lane's value is `stride` more than the last, with wrapping.
    Linear {
        stride: i64,
        /// Whether the rows start at different values.
        by_row: bool,
        /// Whether this holds only usually, as for `i % n`, and is tested as the kernel runs.
        guessed: bool,
    },
    Varying,
}

/// An operation that is linear for most groups.
///
/// It is monotonic, or has a slope of 1 between drops. So it is linear over a row if its operand
/// does not wrap there and its results at the two ends are the right distance apart.
#[derive(Clone, Copy)]
pub(crate) struct Guess {
    /// The operand that has a stride.
    pub(crate) operand: usize,
    /// Whether the operation reads it as signed.
    pub(crate) signed: bool,
    pub(crate) stride: i64,
}

impl Shape {
    pub(crate) const UNIFORM: Self = Self::Linear { stride: 0, by_row: false, guessed: false };

    pub(crate) fn stride(self) -> Option<i64> {
        match self {
            Self::Linear { stride, .. } => Some(stride),
            Self::Varying => None,
        }
    }

    pub(crate) fn is_by_row(self) -> bool {
        matches!(self, Self::Linear { by_row: true, .. })
    }

    pub(crate) fn is_guessed(self) -> bool {
        matches!(self, Self::Linear { guessed: true, .. })
    }

    /// The shape of a variable that holds values of both shapes.
    pub(crate) fn join(self, other: Self) -> Self {
        let (by_row, guessed) =
            (self.is_by_row() || other.is_by_row(), self.is_guessed() || other.is_guessed());
        match self.stride().filter(|&stride| other.stride() == Some(stride)) {
            Some(stride) if stride != 0 || !guessed => Self::Linear { stride, by_row, guessed },
            _ => Self::Varying,
        }
    }

    /// The shape of a variable that lanes write at different times. A stride is then only a guess.
    pub(crate) fn scattered(self) -> Self {
        match self {
            Self::Linear { stride, by_row, .. } if stride != 0 => {
                Self::Linear { stride, by_row, guessed: true }
            }
            _ => Self::Varying,
        }
    }

    /// Whether a variable of this shape must hold each lane's own value.
    pub(crate) fn needs_vector(self) -> bool {
        self == Self::Varying || self.is_guessed()
    }
}

/// The operands that an instruction computes with.
pub(crate) fn inputs(instruction: Value) -> Vec<Value> {
    if instruction.op() == Op::Call { instruction.arguments() } else { instruction.operands() }
}

/// Whether each lane must run an instruction by itself.
pub(crate) fn is_per_lane(instruction: Value) -> bool {
    match instruction.op() {
        Op::Call => instruction.intrinsic().is_none(),
        Op::Load | Op::Store => !instruction.is_plain_access(),
        op => matches!(op, Op::AtomicRmw | Op::CmpXchg),
    }
}

fn bits(ty: Type) -> Option<u32> {
    if ty.kind() == Kind::Pointer {
        Some(64)
    } else {
        ty.int_bits().filter(|bits| (2..=64).contains(bits))
    }
}

/// The distance between the ends of a row, if that is less than half the range of `ty`.
pub(crate) fn span(ty: Type, stride: i64, columns: u32) -> Option<i64> {
    let span = stride.checked_mul(i64::from(columns) - 1)?;
    (span.unsigned_abs() < 1 << (bits(ty)? - 1)).then_some(span)
}

/// The shape of an instruction other than a phi, from those of its [`inputs`].
pub(crate) fn transfer(instruction: Value, shapes: &[Shape], columns: u32) -> Shape {
    if let Some(op) = LaneOp::of(instruction) {
        return of_lane_operation(op, shapes);
    }
    if instruction.is_call_to(MAY_SKIP_CHECKS) {
        return Shape::UNIFORM;
    }
    if is_per_lane(instruction) || instruction.op() == Op::Alloca {
        return Shape::Varying;
    }
    if shapes.iter().all(|&shape| shape == Shape::UNIFORM) {
        return Shape::UNIFORM;
    }
    let linear = |stride: i64, sources: &[Shape], guessed: bool| {
        let spare = 64 - bits(instruction.ty()).unwrap_or(64);
        Shape::Linear {
            stride: stride << spare >> spare,
            by_row: sources.iter().any(|shape| shape.is_by_row()),
            guessed: guessed || sources.iter().any(|shape| shape.is_guessed()),
        }
    };
    if let Some(stride) = exact_stride(instruction, shapes) {
        linear(stride, shapes, false)
    } else if let Some(guess) = guess(instruction, shapes, columns) {
        linear(guess.stride, shapes, true)
    } else if butterfly_operand(instruction, shapes).is_some() {
        linear(1, shapes, true)
    } else if let Some(arm) = likely_arm(instruction, shapes) {
        linear(shapes[arm].stride().unwrap_or(0), &shapes[arm..=arm], true)
    } else {
        Shape::Varying
    }
}

/// The shape of a lane operation's result, from those of its arguments.
fn of_lane_operation(op: LaneOp, arguments: &[Shape]) -> Shape {
    let deciding = match (op, arguments) {
        (LaneOp::Ballot, &[mask, _condition]) => mask,
        (LaneOp::Shuffle, &[_mask, lane, value]) if value != Shape::UNIFORM => lane,
        (LaneOp::Id, _) => Shape::Varying,
        _ => Shape::UNIFORM,
    };
    if deciding == Shape::UNIFORM { deciding } else { Shape::Varying }
}

/// The stride of an operation that is linear in its operands.
pub(crate) fn exact_stride(instruction: Value, shapes: &[Shape]) -> Option<i64> {
    let (op, ty) = (instruction.op(), instruction.ty());
    let strides = shapes.iter().map(|shape| shape.stride()).collect::<Option<Vec<_>>>()?;
    if strides.iter().all(|&stride| stride == 0) {
        let is_worth_rows = match op {
            Op::Load => !shapes[0].is_guessed() || matches!(ty.int_bits(), Some(8 | 16 | 32 | 64)),
            // An idle lane's divisor may be 0.
            _ if op.is_division() => shapes[1] == Shape::UNIFORM,
            _ => {
                ty.kind() != Kind::Float
                    && inputs(instruction).iter().all(|input| input.ty().kind() != Kind::Float)
            }
        };
        return is_worth_rows.then_some(0);
    }
    bits(ty)?;
    let constant = || instruction.operand(1).as_signed();
    Some(match op {
        Op::Add | Op::Gep => strides[0].wrapping_add(strides[1]),
        Op::Or if instruction.is_disjoint() => strides[0].wrapping_add(strides[1]),
        Op::Sub => strides[0].wrapping_sub(strides[1]),
        Op::Mul => strides[0].wrapping_mul(constant()?),
        Op::Shl => strides[0].checked_shl(constant()?.try_into().ok()?)?,
        Op::Xor if constant() == Some(-1) => strides[0].wrapping_neg(),
        Op::Trunc | Op::Freeze | Op::PtrToInt | Op::PtrToAddr => strides[0],
        Op::IntToPtr if bits(instruction.operand(0).ty()) == Some(64) => strides[0],
        Op::Select if strides[0] == 0 && strides[1] == strides[2] => strides[1],
        _ => return None,
    })
}

pub(crate) fn guess(instruction: Value, shapes: &[Shape], columns: u32) -> Option<Guess> {
    let operand = shapes.iter().position(|shape| shape.stride() != Some(0))?;
    let stride = shapes[operand].stride()?;
    bits(instruction.ty())?;
    let span = span(instruction.operand(operand).ty(), stride, columns)?.unsigned_abs();
    if shapes.iter().skip(operand + 1).any(|shape| shape.stride() != Some(0)) {
        return None;
    }
    let op = instruction.op();
    let constant = (shapes.len() == 2).then(|| instruction.operand(1).as_unsigned()).flatten();
    let divided = |divisor: Option<u64>| match divisor {
        Some(divisor @ 1..) if stride.unsigned_abs() % divisor == 0 => {
            Some(stride / divisor as i64)
        }
        _ => divisor.is_none_or(|divisor| divisor > span).then_some(0),
    };
    let (signed, stride) = match (op, operand) {
        (Op::ZExt | Op::SExt, _) => (op == Op::SExt, stride),
        (Op::LShr | Op::AShr, 0) if shapes[1] == Shape::UNIFORM => {
            (op == Op::AShr, divided(constant.map(|shift| 1 << shift.min(62)))?)
        }
        (Op::UDiv, 0) if shapes[1] == Shape::UNIFORM => (false, divided(constant)?),
        // Rounding towards zero is not linear across it.
        (Op::SDiv, 0) if shapes[1] == Shape::UNIFORM && constant.is_none_or(|it| it > span) => {
            (true, 0)
        }
        (Op::URem | Op::SRem, 0) if shapes[1] == Shape::UNIFORM => {
            (op == Op::SRem, constant.is_none_or(|divisor| divisor > span).then_some(stride)?)
        }
        (Op::Or, _) => (false, stride),
        (Op::And, _) => (false, constant.map_or(Some(stride), |mask| masked(mask, stride, span))?),
        (Op::Call, _) => match instruction.intrinsic()?.as_str() {
            "umin" | "umax" | "uadd.sat" => (false, stride),
            "usub.sat" if operand == 0 => (false, stride),
            "smin" | "smax" | "abs" => (true, stride),
            _ => return None,
        },
        _ => return None,
    };
    Some(Guess { operand, signed, stride })
}

/// The usual stride of `value & mask`.
fn masked(mask: u64, stride: i64, span: u64) -> Option<i64> {
    let lowest = mask & mask.wrapping_neg();
    let is_one_run = mask & mask.wrapping_add(lowest) == 0;
    if lowest > span {
        Some(0)
    } else {
        (is_one_run && mask >= span && stride.unsigned_abs().is_multiple_of(lowest))
            .then_some(stride)
    }
}

/// The operand that a `select` is guessed to give all lanes: the one that has a stride, where the
/// other is a value for the edges.
pub(crate) fn likely_arm(instruction: Value, shapes: &[Shape]) -> Option<usize> {
    let arms = [1, 2].into_iter().filter(|_| instruction.op() == Op::Select);
    let strides =
        arms.filter_map(|arm| Some((arm, shapes[arm].stride().filter(|&stride| stride != 0)?)));
    // An index that falls is mirrored at an edge.
    strides.min_by_key(|&(_, stride)| stride < 0).map(|(arm, _)| arm)
}

/// The `i` of `i ^ n`, where it counts along the row and `n` is uniform. That is how the threads of
/// a sorting network or of a Fourier transform find their partners.
pub(crate) fn butterfly_operand(instruction: Value, shapes: &[Shape]) -> Option<usize> {
    let is_wide = instruction.op() == Op::Xor && instruction.ty().int_bits()? >= 8;
    let counts =
        |&index: &usize| shapes[index].stride() == Some(1) && shapes[1 - index] == Shape::UNIFORM;
    (is_wide && bits(instruction.ty()).is_some()).then(|| (0..2).find(counts))?
}
