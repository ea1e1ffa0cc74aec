//! Splits a module into instructions, and finds what each defines and uses.

use std::collections::HashMap;
use std::fmt::Display;

use offload_core::{Error, Result};

use super::grammar;
use crate::bytes::invalid;

pub(super) const HEADER_WORDS: usize = 5;
/// The specification's limit. Drivers make tables of this size.
const MAX_BOUND: u32 = 4_194_303;

pub(super) fn damaged(reason: impl Display) -> Error {
    invalid(format!("the SPIR-V module is damaged: {reason}"))
}

pub(super) struct Instruction<'a> {
    /// The word at which it starts.
    pub(super) at: usize,
    pub(super) opcode: u16,
    /// There are as many as its grammar asks for.
    pub(super) operands: &'a [u32],
    pub(super) result_type: Option<u32>,
    pub(super) result: Option<u32>,
    /// The ids among its other operands.
    pub(super) uses: Vec<u32>,
}

pub(super) struct Instructions<'a> {
    pub(super) all: Vec<Instruction<'a>>,
    /// The index of the instruction that defines each id.
    definitions: HashMap<u32, usize>,
}

impl<'a> Instruction<'a> {
    pub(super) fn fault(&self, reason: impl Display) -> Error {
        damaged(format_args!("the instruction {} at word {} {reason}", self.opcode, self.at))
    }

    fn read(at: usize, opcode: u16, operands: &'a [u32]) -> Result<Self> {
        let mut this = Self { at, opcode, operands, result_type: None, result: None, uses: vec![] };
        let letters =
            grammar::operands(opcode).or((opcode >= grammar::FIRST_EXTENDED).then_some("N"));
        let mut rest = operands;
        for letter in letters.ok_or_else(|| this.fault("is not one of OpenCL's"))?.chars() {
            let words = match letter {
                'I' | 'N' => Some(rest.len()),
                's' => rest.iter().position(|word| word >> 24 == 0).map(|last| last + 1),
                _ => Some(1),
            };
            let taken = words.and_then(|words| rest.split_off(..words));
            match (letter, taken.ok_or_else(|| this.fault("has too few operands"))?) {
                ('t', &[id]) => this.result_type = Some(id),
                ('r', &[id]) => this.result = Some(id),
                ('i' | 'I', ids) => this.uses.extend(ids),
                _ => {}
            }
        }
        if rest.is_empty() { Ok(this) } else { Err(this.fault("has too many operands")) }
    }

    /// The string that starts at one of its operands.
    pub(super) fn string(&self, first: usize) -> String {
        let bytes = self.operands[first..].iter().flat_map(|word| word.to_le_bytes());
        String::from_utf8_lossy(&Vec::from_iter(bytes.take_while(|&byte| byte != 0))).into()
    }
}

impl<'a> Instructions<'a> {
    /// `words` has a whole header.
    pub(super) fn read(words: &'a [u32]) -> Result<Self> {
        let (bound, mut at) = (words[3], HEADER_WORDS);
        if bound > MAX_BOUND || words[4] != 0 {
            return Err(damaged("its header is not valid"));
        }
        let mut this = Self { all: Vec::new(), definitions: HashMap::new() };
        while let Some(&first) = words.get(at) {
            let end = at + (first >> 16) as usize;
            let cut = || damaged(format_args!("the instruction at word {at} is cut short"));
            let instruction =
                Instruction::read(at, first as u16, words.get(at + 1..end).ok_or_else(cut)?)?;
            if let Some(id) = instruction.result {
                let is_new = this.definitions.insert(id, this.all.len()).is_none();
                if !is_new || !(1..bound).contains(&id) {
                    return Err(instruction.fault(format_args!("cannot define %{id}")));
                }
            }
            this.all.push(instruction);
            at = end;
        }
        this.guess_extended_results(bound)?;
        Ok(this)
    }

    /// An extension's instruction is not known here. If it has a result, that is one of its first two operands.
    fn guess_extended_results(&mut self, bound: u32) -> Result<()> {
        let has_extension = self.with_opcode(grammar::EXTENSION).next().is_some();
        let extended =
            self.all.iter().enumerate().filter(|(_, it)| it.opcode >= grammar::FIRST_EXTENDED);
        for (index, instruction) in extended {
            if !has_extension {
                return Err(instruction.fault("needs an extension, and the module declares none"));
            }
            for &id in instruction.operands.iter().take(2).filter(|id| (1..bound).contains(id)) {
                self.definitions.entry(id).or_insert(index);
            }
        }
        Ok(())
    }

    pub(super) fn with_opcode(&self, opcode: u16) -> impl Iterator<Item = &Instruction<'a>> {
        self.all.iter().filter(move |instruction| instruction.opcode == opcode)
    }

    pub(super) fn definition(&self, id: u32) -> Option<&Instruction<'a>> {
        self.definitions.get(&id).map(|&index| &self.all[index])
    }

    /// The definition of an id, if it has that opcode.
    pub(super) fn defined_as(&self, id: u32, opcode: u16) -> Option<&Instruction<'a>> {
        self.definition(id).filter(|found| found.opcode == opcode)
    }

    /// The parameters that follow the start of a function.
    pub(super) fn parameters(
        &self,
        function: &Instruction<'_>,
    ) -> impl Iterator<Item = &Instruction<'a>> {
        let after = self.all.partition_point(|it| it.at <= function.at);
        let head = self.all[after..].iter().take_while(|it| {
            it.opcode == grammar::FUNCTION_PARAMETER
                || grammar::place(it.opcode) == grammar::Place::Anywhere
        });
        head.filter(|it| it.opcode == grammar::FUNCTION_PARAMETER)
    }
}
