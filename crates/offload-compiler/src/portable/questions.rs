//! What kernels ask about their target.
//!
//! A module that asks is [finished](super::finish) once for each target, after [`answer`] has dropped the code
//! that is for others.

use super::{fix_lane_count, inline, matrices};
use crate::error::Result;
use crate::llvm::Module;

/// `i32 ()` each: the fields of an [`Identity`]. Any function may call them.
pub(super) const QUESTIONS: [&str; 3] =
    ["__offload_target_kind", "__offload_target_chip", "__offload_target_vector_bytes"];

/// A kind of device, numbered as `offload_kernel::target` reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DeviceKind {
    Host = 0,
    Checked = 1,
    Nvidia = 2,
    Amd = 3,
    Spirv = 4,
}

/// One arch's answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Identity {
    pub(crate) kind: DeviceKind,
    /// The number in a GPU's name, or 0.
    pub(crate) chip: u32,
    /// The size of one of the host's vector registers, or 0.
    pub(crate) vector_bytes: u32,
    /// The size of a lane group, unless the device decides that.
    pub(crate) lanes: Option<u32>,
    /// The IR that defines its products of [`matrices`], if it has units for them.
    pub(crate) matrices: &'static [&'static str],
}

pub(crate) fn are_asked(module: &Module) -> bool {
    QUESTIONS.iter().any(|question| !module.calls_to(question).is_empty())
}

/// Puts the answers in [inlined](inline) kernels, and drops what can then never run.
pub(crate) fn answer(module: &Module, identity: Identity) -> Result<()> {
    let Identity { kind, chip, vector_bytes, lanes, matrices } = identity;
    for (question, answer) in QUESTIONS.into_iter().zip([kind as u32, chip, vector_bytes]) {
        let answer = module.cx.i32(answer);
        module.calls_to(question).into_iter().for_each(|call| call.replace_with(answer));
    }
    lanes.inspect(|&count| fix_lane_count(module, count));
    module.run(&format!("function(sccp),{},globaldce", inline::TIDY), None)?;
    matrices::define(module, matrices)
}
