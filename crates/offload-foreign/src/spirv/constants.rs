//! Specialisation constants, which are given their values by a change of their defaults.

use std::collections::{BTreeMap, HashMap};

use super::grammar::{DECORATE, TYPE_FLOAT};
use super::instructions::Instructions;

const SPEC_ID: u32 = 1;
const TRUE: u16 = 48;
const FALSE: u16 = 49;
const NUMBER: u16 = 50;

/// A specialisation constant of a [`Spirv`](super::Spirv) module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpirvConstant {
    /// Its size, which is 1 for a boolean.
    pub bits: u32,
    /// Whether it is a float.
    pub is_float: bool,
    /// The word at which each of its definitions starts.
    starts: Vec<usize>,
}

impl SpirvConstant {
    /// Gives it the low bits of `value`. `code` must be the module that it was read from.
    pub fn set(&self, code: &mut [u8], value: u64) {
        let (words, value) =
            (code.as_chunks_mut::<4>().0, value & u64::MAX >> (64 - self.bits.max(8)));
        for &at in &self.starts {
            if self.bits == 1 {
                words[at][..2]
                    .copy_from_slice(&if value == 0 { FALSE } else { TRUE }.to_le_bytes());
            } else {
                let literal = words[at + 3..][..self.bits.div_ceil(32) as usize].as_flattened_mut();
                literal.copy_from_slice(&value.to_le_bytes()[..literal.len()]);
            }
        }
    }
}

/// By the numbers that a program knows them by.
pub(super) fn find(module: &Instructions<'_>) -> BTreeMap<u32, SpirvConstant> {
    let numbers =
        module.with_opcode(DECORATE).filter_map(|decoration| match *decoration.operands {
            [id, SPEC_ID, number] => Some((id, number)),
            _ => None,
        });
    let (numbers, mut all) = (HashMap::<_, _>::from_iter(numbers), BTreeMap::new());
    for definition in &module.all {
        let Some(&number) = definition.result.and_then(|id| numbers.get(&id)) else { continue };
        let ty = definition.result_type.and_then(|id| module.definition(id));
        let bits = match (definition.opcode, ty.map(|ty| ty.operands), definition.operands.len()) {
            (TRUE | FALSE, ..) => 1,
            (NUMBER, Some(&[_, bits @ (8 | 16 | 32), ..]), 3)
            | (NUMBER, Some(&[_, bits @ 64, ..]), 4) => bits,
            _ => continue,
        };
        let is_float = ty.is_some_and(|ty| ty.opcode == TYPE_FLOAT);
        let constant =
            all.entry(number).or_insert(SpirvConstant { bits, is_float, starts: Vec::new() });
        if constant.bits == bits {
            constant.starts.push(definition.at);
        }
    }
    all
}
