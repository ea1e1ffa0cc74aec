//! Functions, their blocks and their attributes.

use std::cell::RefCell;
use std::collections::BTreeMap;

use llvm_sys::prelude::{LLVMAttributeRef, LLVMBasicBlockRef};

use super::{Context, Global, Op, Type, Value, c_string, linked_list};

/// Where an attribute goes.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    Function,
    Return,
    Param(usize),
}

impl Place {
    pub(super) fn index(self) -> u32 {
        match self {
            Self::Function => u32::MAX,
            Self::Return => 0,
            Self::Param(index) => index as u32 + 1,
        }
    }
}

pub(super) fn attribute_kind(name: &str) -> u32 {
    llvm!(core.LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()))
}

pub(super) fn attribute(cx: Context, name: &str, value: u64) -> LLVMAttributeRef {
    llvm!(core.LLVMCreateEnumAttribute(cx.0, attribute_kind(name), value))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Function(pub(crate) Value);

impl Function {
    pub(crate) fn global(self) -> Global {
        Global(self.0)
    }

    pub(crate) fn name(self) -> String {
        self.0.name()
    }

    pub(crate) fn context(self) -> Context {
        self.0.ty().context()
    }

    pub(crate) fn signature(self) -> Type {
        self.global().value_type()
    }

    pub(crate) fn has_body(self) -> bool {
        !self.global().is_declaration()
    }

    /// The name of an LLVM intrinsic, without `llvm.` and without its types.
    pub(crate) fn intrinsic(self) -> Option<String> {
        thread_local!(static NAMES: RefCell<BTreeMap<u32, String>> = const { RefCell::new(BTreeMap::new()) });
        let id = llvm!(core.LLVMGetIntrinsicID(self.0.0));
        let look_up = || {
            let mut name = self.name();
            let same = |name: &str| {
                llvm!(core.LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len())) == id
            };
            while let Some(dot) = name.rfind('.').filter(|&dot| same(&name[..dot])) {
                name.truncate(dot);
            }
            name.split_off("llvm.".len())
        };
        (id != 0)
            .then(|| NAMES.with_borrow_mut(|names| names.entry(id).or_insert_with(look_up).clone()))
    }

    pub(crate) fn params(self) -> Vec<Value> {
        let count = llvm!(core.LLVMCountParams(self.0.0));
        (0..count).map(|index| Value(llvm!(core.LLVMGetParam(self.0.0, index)))).collect()
    }

    pub(crate) fn blocks(self) -> Vec<Block> {
        let first = llvm!(core.LLVMGetFirstBasicBlock(self.0.0));
        linked_list(first, |block| llvm!(core.LLVMGetNextBasicBlock(block))).map(Block).collect()
    }

    pub(crate) fn entry(self) -> Block {
        Block(llvm!(core.LLVMGetEntryBasicBlock(self.0.0)))
    }

    pub(crate) fn instructions(self) -> Vec<Value> {
        self.blocks().into_iter().flat_map(Block::instructions).collect()
    }

    pub(crate) fn add_block(self, name: &str) -> Block {
        let name = c_string(name);
        Block(llvm!(core.LLVMAppendBasicBlockInContext(self.context().0, self.0.0, name.as_ptr())))
    }

    /// The direct calls of this function.
    pub(crate) fn calls(self) -> Vec<Value> {
        let mut calls = self.0.users();
        calls.dedup();
        calls.retain(|user| user.callee() == Some(self));
        calls
    }

    /// Moves a block of another function to the end of this one.
    pub(crate) fn adopt(self, block: Block) {
        llvm!(core.LLVMRemoveBasicBlockFromParent(block.0));
        llvm!(core.LLVMAppendExistingBasicBlock(self.0.0, block.0));
    }

    /// Moves the blocks and the debug scope of `other` into this function.
    pub(crate) fn take_body(self, other: Function) {
        other.blocks().into_iter().for_each(|block| self.adopt(block));
        self.set_scope(other.scope());
        llvm!(core.LLVMGlobalClearMetadata(other.0.0));
    }

    pub(crate) fn erase(self) {
        llvm!(core.LLVMDeleteFunction(self.0.0));
    }

    pub(crate) fn calling_convention(self) -> u32 {
        llvm!(core.LLVMGetFunctionCallConv(self.0.0))
    }

    pub(crate) fn set_calling_convention(self, number: u32) {
        llvm!(core.LLVMSetFunctionCallConv(self.0.0, number));
    }

    /// Says that the function has no landing pads.
    pub(crate) fn clear_personality(self) {
        llvm!(core.LLVMSetPersonalityFn(self.0.0, std::ptr::null_mut()));
    }

    pub(crate) fn add_attributes(self, place: Place, names: &[&str]) -> Self {
        for name in names {
            self.add_number_attribute(place, name, 0);
        }
        self
    }

    pub(crate) fn add_number_attribute(self, place: Place, name: &str, value: u64) {
        self.attach(place, attribute(self.context(), name, value));
    }

    pub(crate) fn add_type_attribute(self, place: Place, name: &str, ty: Type) {
        let kind = attribute_kind(name);
        self.attach(place, llvm!(core.LLVMCreateTypeAttribute(self.context().0, kind, ty.0)));
    }

    /// Says that a 64-bit parameter is at least `start` and below `end`.
    pub(crate) fn add_range(self, param: usize, start: u64, end: u64) {
        let (cx, kind) = (self.context().0, attribute_kind("range"));
        let (start, end) = (&raw const start, &raw const end);
        let range = llvm!(core.LLVMCreateConstantRangeAttribute(cx, kind, 64, start, end));
        self.attach(Place::Param(param), range);
    }

    /// Says that the function touches no memory.
    pub(crate) fn set_pure(self) -> Self {
        self.add_attributes(Place::Function, &["memory", "nounwind", "willreturn", "nosync"])
    }

    pub(crate) fn add_text_attribute(self, key: &str, value: &str) {
        let attribute = llvm!(core.LLVMCreateStringAttribute(
            self.context().0,
            key.as_ptr().cast(),
            key.len() as u32,
            value.as_ptr().cast(),
            value.len() as u32,
        ));
        self.attach(Place::Function, attribute);
    }

    pub(crate) fn text_attribute(self, key: &str) -> Option<String> {
        let (place, start, mut len) = (Place::Function.index(), key.as_ptr().cast(), 0);
        let attribute =
            llvm!(core.LLVMGetStringAttributeAtIndex(self.0.0, place, start, key.len() as u32));
        (!attribute.is_null()).then(|| {
            let value = llvm!(core.LLVMGetStringAttributeValue(attribute, &raw mut len));
            super::copy_text(value, len as usize)
        })
    }

    fn attach(self, place: Place, attribute: LLVMAttributeRef) {
        llvm!(core.LLVMAddAttributeAtIndex(self.0.0, place.index(), attribute));
    }

    fn attributes(self, place: Place) -> Vec<LLVMAttributeRef> {
        let count = llvm!(core.LLVMGetAttributeCountAtIndex(self.0.0, place.index()));
        let mut attributes = vec![std::ptr::null_mut(); count as usize];
        llvm!(core.LLVMGetAttributesAtIndex(self.0.0, place.index(), attributes.as_mut_ptr()));
        attributes
    }

    pub(crate) fn copy_attributes(self, from: Function, place: Place) {
        for attribute in from.attributes(place) {
            self.attach(place, attribute);
        }
    }

    pub(crate) fn has_attribute(self, name: &str) -> bool {
        self.has_attribute_at(Place::Function, name)
    }

    pub(crate) fn has_attribute_at(self, place: Place, name: &str) -> bool {
        self.attribute_at(place, name).is_some()
    }

    fn attribute_at(self, place: Place, name: &str) -> Option<LLVMAttributeRef> {
        let (place, kind) = (place.index(), attribute_kind(name));
        Some(llvm!(core.LLVMGetEnumAttributeAtIndex(self.0.0, place, kind)))
            .filter(|it| !it.is_null())
    }

    /// The number in an attribute such as `align`.
    pub(crate) fn number_attribute(self, place: Place, name: &str) -> Option<u64> {
        self.attribute_at(place, name).map(|it| llvm!(core.LLVMGetEnumAttributeValue(it)))
    }

    /// The type in an attribute such as `byval`.
    pub(crate) fn type_attribute(self, place: Place, name: &str) -> Option<Type> {
        self.attribute_at(place, name).map(|it| Type(llvm!(core.LLVMGetTypeAttributeValue(it))))
    }

    pub(crate) fn remove_attributes(self, names: &[&str]) {
        names.iter().for_each(|name| self.remove_attribute_at(Place::Function, name));
    }

    pub(crate) fn remove_attribute_at(self, place: Place, name: &str) {
        let (place, kind) = (place.index(), attribute_kind(name));
        llvm!(core.LLVMRemoveEnumAttributeAtIndex(self.0.0, place, kind));
    }

    /// Removes `target-cpu`, `probe-stack` and all others that are written as text.
    pub(crate) fn remove_text_attributes(self) {
        for attribute in self.attributes(Place::Function) {
            if llvm!(core.LLVMIsStringAttribute(attribute)) != 0 {
                let mut len = 0;
                let key = llvm!(core.LLVMGetStringAttributeKind(attribute, &raw mut len));
                llvm!(core.LLVMRemoveStringAttributeAtIndex(self.0.0, u32::MAX, key, len));
            }
        }
    }
}

#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Block(pub(super) LLVMBasicBlockRef);

impl Block {
    pub(crate) fn as_value(self) -> Value {
        Value(llvm!(core.LLVMBasicBlockAsValue(self.0)))
    }

    pub(crate) fn function(self) -> Function {
        Function(Value(llvm!(core.LLVMGetBasicBlockParent(self.0))))
    }

    pub(crate) fn instructions(self) -> Vec<Value> {
        let first = llvm!(core.LLVMGetFirstInstruction(self.0));
        linked_list(first, |item| llvm!(core.LLVMGetNextInstruction(item))).map(Value).collect()
    }

    pub(crate) fn first(self) -> Option<Value> {
        Value::new(llvm!(core.LLVMGetFirstInstruction(self.0)))
    }

    pub(crate) fn phis(self) -> Vec<Value> {
        std::iter::successors(self.first(), |item| item.next())
            .take_while(|item| item.op() == Op::Phi)
            .collect()
    }

    pub(crate) fn terminator(self) -> Value {
        Value(llvm!(core.LLVMGetLastInstruction(self.0)))
    }

    /// Where the terminator can go. For a conditional branch, the true side is first.
    pub(crate) fn successors(self) -> Vec<Block> {
        let end = self.terminator().0;
        (0..llvm!(core.LLVMGetNumSuccessors(end)))
            .map(|index| Block(llvm!(core.LLVMGetSuccessor(end, index))))
            .collect()
    }

    /// Makes every edge from this block to `old` go to `new`. Phis are left as they are.
    pub(crate) fn retarget(self, old: Block, new: Block) {
        for (index, _) in self.successors().into_iter().enumerate().filter(|&(_, to)| to == old) {
            llvm!(core.LLVMSetSuccessor(self.terminator().0, index as u32, new.0));
        }
    }

    /// Takes its address, so that LLVM will not merge it with the block before it.
    pub(crate) fn keep_apart(self) {
        llvm!(core.LLVMBlockAddress(self.function().0.0, self.0));
    }

    pub(crate) fn erase(self) {
        llvm!(core.LLVMDeleteBasicBlock(self.0));
    }
}
