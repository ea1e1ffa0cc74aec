//! Lays a kernel's parameters out as a C struct.

use std::alloc::Layout;
use std::collections::{HashMap, HashSet};

use super::SpirvParameter;
use super::grammar::*;
use super::instructions::{Instruction, Instructions};

const UNIFORM_CONSTANT: u32 = 0;
const WORKGROUP: u32 = 4;
const CROSS_WORKGROUP: u32 = 5;
const FUNCTION_STORAGE: u32 = 7;
/// The operands of the decorations that matter here.
const C_PACKED: [u32; 1] = [10];
const BY_VALUE: [u32; 2] = [38, 2];
/// More than any driver takes. It keeps the work for a module in proportion to its size.
const MAX_PARAMETERS: usize = 1024;

/// What is known of a module whose structure is checked.
pub(super) struct Types<'a> {
    module: &'a Instructions<'a>,
    /// Those of the types that C has.
    layouts: HashMap<u32, Layout>,
    by_value: HashSet<u32>,
}

impl<'a> Types<'a> {
    pub(super) fn new(module: &'a Instructions<'a>) -> Self {
        let packed = decorated(module, &C_PACKED);
        let mut this =
            Self { module, layouts: HashMap::new(), by_value: decorated(module, &BY_VALUE) };
        for instruction in &module.all {
            let Some(&id) = instruction.operands.first() else { continue };
            if let Some(layout) = this.lay_out(instruction, packed.contains(&id)) {
                this.layouts.insert(id, layout);
            }
        }
        this
    }

    fn lay_out(&self, definition: &Instruction<'_>, is_packed: bool) -> Option<Layout> {
        let of = |id: &u32| self.layouts.get(id).copied();
        let natural = |bytes: usize| Layout::from_size_align(bytes, bytes).ok();
        match (definition.opcode, definition.operands) {
            (TYPE_INT | TYPE_FLOAT, &[_, bits @ (8 | 16 | 32 | 64), ..]) => {
                natural(bits as usize / 8)
            }
            (TYPE_POINTER | TYPE_FORWARD_POINTER, _) => natural(8),
            (TYPE_VECTOR, [_, element, count @ 2..=16]) => {
                natural(of(element)?.size().checked_mul(count.next_power_of_two() as usize)?)
            }
            (TYPE_ARRAY, [_, element, length]) => {
                let (element, length) = (of(element)?, self.module.defined_as(*length, CONSTANT)?);
                let (&[_, _, length] | &[_, _, length, 0]) = length.operands else { return None };
                Layout::from_size_align(
                    element.size().checked_mul(length as usize)?,
                    element.align(),
                )
                .ok()
            }
            (TYPE_STRUCT, [_, members @ ..]) => {
                let add = |whole: Layout, member| {
                    let member = of(member)?;
                    let align = if is_packed { 1 } else { member.align() };
                    Some(whole.extend(Layout::from_size_align(member.size(), align).ok()?).ok()?.0)
                };
                Some(members.iter().try_fold(Layout::new::<()>(), add)?.pad_to_align())
            }
            _ => None,
        }
    }

    /// The error says why a struct cannot hold them.
    pub(super) fn parameters(
        &self,
        function: &Instruction<'_>,
    ) -> Result<Vec<SpirvParameter>, String> {
        let (mut all, mut whole) = (Vec::new(), Layout::new::<()>());
        for (index, parameter) in self.module.parameters(function).enumerate() {
            if index == MAX_PARAMETERS {
                return Err(format!("it has more than {MAX_PARAMETERS} parameters"));
            }
            let mut place_of = |own: Layout| {
                let start = whole.size();
                whole = whole.extend(own).ok()?.0;
                Some(start.next_multiple_of(own.align())..whole.size()).filter(|it| !it.is_empty())
            };
            let mut place = |ty: u32| place_of(*self.layouts.get(&ty)?);
            let (ty, id) = (parameter.operands[0], parameter.operands[1]);
            let found = match self.module.definition(ty).map(|it| (it.opcode, it.operands)) {
                Some((TYPE_POINTER, &[_, WORKGROUP, _]))
                    if all.contains(&SpirvParameter::Shared) =>
                {
                    place_of(Layout::new::<u32>()).map(SpirvParameter::SharedAt)
                }
                Some((TYPE_POINTER, &[_, WORKGROUP, _])) => Some(SpirvParameter::Shared),
                Some((TYPE_POINTER, &[_, CROSS_WORKGROUP | UNIFORM_CONSTANT, _])) => {
                    place(ty).map(SpirvParameter::Address)
                }
                Some((TYPE_POINTER, &[_, FUNCTION_STORAGE, value]))
                    if self.by_value.contains(&id) =>
                {
                    place(value).map(SpirvParameter::Value)
                }
                // A struct that is not behind a pointer aborts Intel's CPU runtime.
                Some((TYPE_INT | TYPE_FLOAT | TYPE_VECTOR, _)) => {
                    place(ty).map(SpirvParameter::Value)
                }
                _ => None,
            };
            let reason = || {
                format!("its parameter {index} is no number, vector, pointer or struct by value")
            };
            all.push(found.ok_or_else(reason)?);
        }
        Ok(all)
    }
}

/// The ids that have a decoration, by themselves or through a group.
fn decorated(module: &Instructions<'_>, decoration: &[u32]) -> HashSet<u32> {
    let direct = module.with_opcode(DECORATE).filter(|it| it.operands[1..] == *decoration);
    let mut ids = HashSet::from_iter(direct.map(|it| it.operands[0]));
    for group in module.with_opcode(GROUP_DECORATE) {
        if ids.contains(&group.operands[0]) {
            ids.extend(group.operands);
        }
    }
    ids
}
