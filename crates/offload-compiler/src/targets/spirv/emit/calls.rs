//! Calls: of functions, of the intrinsics that OpenCL's library has, and of lane operations.

use offload_core::abi::spirv::{LANES, Need};
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, Op as Spirv, OpenclStd100Op as Library, Scope};

use super::body::{Body, unknown};
use super::writer::{Id, Scalar, U32, U64};
use super::{Refusal, Result};
use crate::llvm::{Function, Order, Value};
use crate::portable::assembly::Assembly;
use crate::portable::{self, LaneOp};
use crate::targets::spirv::builtins;

/// The function of the library for an intrinsic.
fn in_library(name: &str) -> Option<Library> {
    Some(match name {
        "ceil" => Library::ceil,
        "copysign" => Library::copysign,
        "ctlz" => Library::clz,
        "ctpop" => Library::popcount,
        "cttz" => Library::ctz,
        "fabs" => Library::fabs,
        "floor" => Library::floor,
        "fma" => Library::fma,
        "maxnum" => Library::fmax,
        "minnum" => Library::fmin,
        "nearbyint" | "rint" | "roundeven" => Library::rint,
        "round" => Library::round,
        "sqrt" => Library::sqrt,
        "trunc" => Library::trunc,
        _ => return None,
    })
}

impl Body<'_, '_> {
    pub(super) fn call(&mut self, call: Value) -> Result<Vec<Id>> {
        let callee = call.callee().ok_or_else(|| unknown(call))?;
        if callee.has_body() {
            return self.call_function(callee, call);
        } else if Assembly::of(callee).is_some() {
            return Err(Refusal("it can reach another vendor's inline assembly".into()));
        }
        let name = callee.intrinsic().unwrap_or_else(|| callee.name());
        if let Some(function) = in_library(&name) {
            // That leaves out LLVM's flag for what 0 gives.
            let numbers =
                call.arguments().into_iter().filter(|argument| argument.ty() == call.ty());
            let arguments = numbers.map(|it| self.scalar(it)).collect::<Result<Vec<_>>>()?;
            Ok(vec![self.e.w.call_library(function, &arguments)])
        } else if let Some((builtin, axis)) = builtins::read_by(call) {
            Ok(vec![self.e.builtin(builtin, axis)])
        } else if name == "assume" {
            // The last passes make one of a branch to unreachable code.
            Ok(Vec::new())
        } else if name == portable::SYNC {
            self.barrier();
            Ok(Vec::new())
        } else {
            let op = LaneOp::of(call).ok_or_else(|| unknown(call))?;
            let arguments = call
                .arguments()
                .into_iter()
                .map(|it| self.scalar(it))
                .collect::<Result<Vec<_>>>()?;
            Ok(Vec::from_iter(self.lane_operation(op, &arguments)))
        }
    }

    fn call_function(&mut self, callee: Function, call: Value) -> Result<Vec<Id>> {
        let mut operands = vec![Operand::IdRef(self.e.functions[&callee])];
        for argument in call.arguments() {
            operands.extend(self.generic_parts(argument)?.into_iter().map(Operand::from));
        }
        operands.push(self.data.into());
        let ty = self.returned_type(callee)?;
        let word = self.e.w.compute(Spirv::FunctionCall, ty, operands);
        Ok(match self.scalars(call.ty())?[..] {
            [ty] => vec![Id { word, ty }],
            ref all => {
                (0..).zip(all).map(|(index, &ty)| self.e.w.member(word, index, ty)).collect()
            }
        })
    }

    /// A sub-group runs in step, so a mask only selects among the results.
    fn lane_operation(&mut self, op: LaneOp, arguments: &[Id]) -> Option<Id> {
        self.e.w.needs.insert(Need::Lanes);
        self.e.w.require(Capability::SubgroupDispatch);
        let group = self.scope(Scope::Subgroup);
        let w = &mut self.e.w;
        let condition = match (op, arguments) {
            (LaneOp::Mask, _) => w.constant(Scalar::Bool, 1),
            (LaneOp::Ballot, &[_, condition]) => condition,
            (LaneOp::Shuffle, &[_, lane, value]) => {
                w.require(Capability::GroupNonUniformShuffle);
                let lane = w.with_constant(Spirv::BitwiseAnd, lane, (LANES - 1).into());
                return Some(w.scalar(
                    Spirv::GroupNonUniformShuffle,
                    U32,
                    vec![group, value.into(), lane.into()],
                ));
            }
            _ => {
                self.fence(Scope::Subgroup, Order::AcquireRelease);
                return None;
            }
        };
        w.require(Capability::GroupNonUniformBallot);
        let ty = w.vector_of(U32, 4);
        let words = w.compute(Spirv::GroupNonUniformBallot, ty, vec![group, condition.into()]);
        let lanes = w.member(words, 0, U32);
        let lanes = w.op(Spirv::UConvert, U64, &[lanes]);
        Some(arguments.first().map_or(lanes, |&mask| w.binary(Spirv::BitwiseAnd, lanes, mask)))
    }
}
