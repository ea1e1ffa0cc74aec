//! Debug records, which stand between instructions and say what a variable of the source holds from there on.

use std::ops::Range;

use llvm_sys::LLVMDbgRecordKind;
use llvm_sys::prelude::{LLVMDbgRecordRef, LLVMMetadataRef};

use super::{Block, Builder, Context, DebugInfo, Location, Module, Value, Variable, linked_list};

/// One step in finding a variable's memory, from an address.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Step {
    Add(u64),
    /// Reads the address that is there.
    Follow,
}

#[derive(Clone)]
pub(crate) enum Content {
    /// This value, which if it is a pointer is moved on by so many bytes.
    Value(Value, u64),
    /// Whatever is in memory, at the end of these steps from an address.
    Memory(Value, Vec<Step>),
    /// The optimiser has dropped it, or has left a formula for it.
    Lost,
}

#[derive(Clone)]
pub(crate) struct Record {
    pub(crate) variable: Variable,
    /// Says which inlined copy of the variable this is.
    pub(crate) location: Location,
    /// The bytes that it is about, unless that is all.
    pub(crate) part: Option<Range<u64>>,
    pub(crate) content: Content,
}

// DWARF's operations, and LLVM's own.
const DEREF: u64 = 0x06;
const PLUS_UCONST: u64 = 0x23;
const STACK_VALUE: u64 = 0x9f;
const FRAGMENT: u64 = 0x1000;

impl Value {
    /// Those just before an instruction, for the variables that are `wanted`.
    pub(crate) fn records(self, mut wanted: impl FnMut(Variable) -> bool) -> Vec<Record> {
        let first = llvm!(core.LLVMGetFirstDbgRecord(self.0));
        let all = linked_list(first, |record| llvm!(core.LLVMGetNextDbgRecord(record)));
        all.filter_map(|record| read(self.ty().context(), record, &mut wanted)).collect()
    }

    pub(crate) fn has_records(self) -> bool {
        !llvm!(core.LLVMGetFirstDbgRecord(self.0)).is_null()
    }
}

fn read(
    cx: Context,
    raw: LLVMDbgRecordRef,
    wanted: impl FnOnce(Variable) -> bool,
) -> Option<Record> {
    let is_address = match llvm!(core.LLVMDbgRecordGetKind(raw)) {
        LLVMDbgRecordKind::LLVMDbgRecordLabel => return None,
        kind => matches!(kind, LLVMDbgRecordKind::LLVMDbgRecordDeclare),
    };
    let variable = Variable::new(cx, llvm!(core.LLVMDbgVariableRecordGetVariable(raw)));
    wanted(variable).then_some(())?;

    // The C API has no other way to read an expression.
    let expression = llvm!(core.LLVMDbgVariableRecordGetExpression(raw));
    let text = format!("{:?}", Value(llvm!(core.LLVMMetadataAsValue(cx.0, expression))));
    let words = Vec::from_iter(text.split(['(', ')', ',', ' ']).filter(|word| !word.is_empty()));
    let words = &words[words.iter().position(|&word| word == "!DIExpression")? + 1..];
    let (words, part) = match *words {
        [ref rest @ .., "DW_OP_LLVM_fragment", start, bits] => {
            let (start, bits) = (start.parse::<u64>().ok()?, bits.parse::<u64>().ok()?);
            (rest, Some(start / 8..(start + bits).div_ceil(8)))
        }
        _ => (words, None),
    };
    let value = || {
        let value = Value::new(llvm!(core.LLVMDbgVariableRecordGetValue(raw, 0)));
        value.filter(|&value| value != value.ty().poison())
    };
    let content = match *words {
        _ if is_address => steps(words).and_then(|steps| Some(Content::Memory(value()?, steps))),
        [] => value().map(|value| Content::Value(value, 0)),
        ["DW_OP_plus_uconst", bytes, "DW_OP_stack_value"] => {
            value().zip(bytes.parse().ok()).map(|(value, bytes)| Content::Value(value, bytes))
        }
        _ => None,
    };
    let location = Location(llvm!(core.LLVMDbgRecordGetDebugLoc(raw)));
    Some(Record { variable, location, part, content: content.unwrap_or(Content::Lost) })
}

fn steps(words: &[&str]) -> Option<Vec<Step>> {
    let (step, rest) = match *words {
        [] => return Some(Vec::new()),
        ["DW_OP_deref", ref rest @ ..] => (Step::Follow, rest),
        ["DW_OP_plus_uconst", bytes, ref rest @ ..] => (Step::Add(bytes.parse().ok()?), rest),
        _ => return None,
    };
    Some([vec![step], steps(rest)?].concat())
}

impl DebugInfo<'_> {
    /// Puts a record after any others that are before an instruction.
    pub(crate) fn insert(&self, record: &Record, before: Value) {
        let words = |step: &Step| match *step {
            Step::Add(bytes) => vec![PLUS_UCONST, bytes],
            Step::Follow => vec![DEREF],
        };
        let (value, mut operations) = match record.content {
            Content::Value(value, 0) => (value, Vec::new()),
            Content::Value(value, bytes) => (value, vec![PLUS_UCONST, bytes, STACK_VALUE]),
            Content::Memory(address, ref steps) => {
                (address, steps.iter().flat_map(words).collect())
            }
            Content::Lost => (self.module.cx.ptr().poison(), Vec::new()),
        };
        if let Some(Range { start, end }) = record.part {
            operations.extend([FRAGMENT, 8 * start, 8 * (end - start)]);
        }
        let (raw, start, len) = (self.raw, operations.as_mut_ptr(), operations.len());
        let expression: LLVMMetadataRef =
            llvm!(debuginfo.LLVMDIBuilderCreateExpression(raw, start, len));
        let (variable, location) = (record.variable.raw(), record.location.0);
        if matches!(record.content, Content::Memory(..)) {
            llvm!(debuginfo.LLVMDIBuilderInsertDeclareRecordBefore(
                raw, value.0, variable, expression, location, before.0
            ));
        } else {
            llvm!(debuginfo.LLVMDIBuilderInsertDbgValueRecordBefore(
                raw, value.0, variable, expression, location, before.0
            ));
        }
    }
}

impl Block {
    /// Drops its records, and gives the block that takes its place.
    ///
    /// The C API cannot erase a record, and one stays behind in its block when an instruction is moved.
    pub(crate) fn without_records(self, module: &Module) -> Self {
        let new = self.function().add_block("");
        llvm!(core.LLVMMoveBasicBlockAfter(new.0, self.0));
        let b = Builder::at_end(module, new);
        // Only the phis of its successors learn of the change, and it may be one of those.
        self.phis().into_iter().for_each(|phi| b.adopt(phi));
        self.as_value().replace_uses_with(new.as_value());
        let instructions = self.instructions();
        // Forwards, each instruction would hand all the records so far to the next.
        instructions.iter().rev().for_each(|it| llvm!(core.LLVMInstructionRemoveFromParent(it.0)));
        instructions.iter().for_each(|it| llvm!(core.LLVMInsertIntoBuilder(b.raw, it.0)));
        // A terminator takes what was left, which would otherwise outlive the block.
        Builder::at_end(module, self).unreachable();
        self.erase();
        new
    }
}
