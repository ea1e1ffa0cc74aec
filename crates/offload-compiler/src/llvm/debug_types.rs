//! Reading the source's types from full debug information.
//!
//! The place of an operand in a node differs between versions of LLVM, so each is found by its kind.

use llvm_sys::debuginfo::LLVMMetadataKind as Kind;
use llvm_sys::prelude::LLVMMetadataRef;

use super::debug::kind_of;
use super::metadata::parts_of;
use super::{Function, Type, Value, copy_text};

/// A type, or a member of one.
#[derive(Clone, Copy)]
pub(crate) struct SourceType(Value);

/// What a [`SourceType`] is.
pub(crate) enum Form {
    Number,
    /// A pointer or a reference that is one word.
    Pointer,
    /// An array of this, or a member that has this type.
    Of(SourceType),
    /// A struct, a union, or an enum or its variants. An enum with no fields has no members.
    Members(Vec<SourceType>),
}

// DWARF's tags.
const ARRAY: u16 = 0x01;
const ENUMERATION: u16 = 0x04;
const MEMBER: u16 = 0x0d;
const POINTER: u16 = 0x0f;
const VARIANTS: u16 = 0x33;

/// A node's file, scope and name come before what it is made of.
const HEAD: usize = 3;

fn raw(node: Value) -> LLVMMetadataRef {
    llvm!(core.LLVMValueAsMetadata(node.0))
}

fn is(node: Value, kind: Kind) -> bool {
    kind_of(raw(node)) == kind as u32
}

pub(super) fn as_type(node: Value) -> Option<SourceType> {
    let is_type = is(node, Kind::LLVMDIBasicTypeMetadataKind)
        || is(node, Kind::LLVMDIDerivedTypeMetadataKind)
        || is(node, Kind::LLVMDICompositeTypeMetadataKind);
    is_type.then_some(SourceType(node))
}

fn lists_in(nodes: Vec<Value>) -> impl Iterator<Item = Vec<Value>> {
    nodes.into_iter().filter(|&node| is(node, Kind::LLVMMDTupleMetadataKind)).map(parts_of)
}

impl Function {
    /// The types that a generic function was instantiated with.
    pub(crate) fn type_arguments(self) -> Vec<SourceType> {
        let Some(scope) = self.scope() else { return Vec::new() };
        let scope = Value(llvm!(core.LLVMMetadataAsValue(self.context().0, scope.0)));
        let items = lists_in(parts_of(scope)).flatten();
        let parameters = items.filter(|&it| is(it, Kind::LLVMDITemplateTypeParameterMetadataKind));
        parameters.filter_map(|it| parts_of(it).into_iter().find_map(as_type)).collect()
    }
}

impl SourceType {
    pub(crate) fn name(self) -> String {
        let mut len = 0;
        let start = llvm!(debuginfo.LLVMDITypeGetName(raw(self.0), &raw mut len));
        copy_text(start, len)
    }

    pub(crate) fn bits(self) -> u64 {
        llvm!(debuginfo.LLVMDITypeGetSizeInBits(raw(self.0)))
    }

    /// Where it starts in its struct, if it is a member.
    pub(crate) fn member_bit(self) -> Option<u64> {
        (self.tag() == MEMBER).then(|| llvm!(debuginfo.LLVMDITypeGetOffsetInBits(raw(self.0))))
    }

    /// The numbers that stand for an enum's variants, or for the variant that this member is, as text.
    pub(crate) fn discriminants(self) -> Vec<String> {
        let parts = parts_of(self.0);
        let listed = lists_in(parts.clone())
            .flatten()
            .filter(|&it| is(it, Kind::LLVMDIEnumeratorMetadataKind));
        // No function gives an enumerator's value, and its text starts with its address.
        let texts = listed
            .chain(parts.into_iter().filter(|part| part.is_constant()))
            .map(|it| format!("{it:?}"));
        texts.map(|text| text.rsplit(" = ").next().unwrap_or_default().into()).collect()
    }

    pub(crate) fn form(self) -> Form {
        let mut operands =
            vec![std::ptr::null_mut(); llvm!(core.LLVMGetMDNodeNumOperands(self.0.0)) as usize];
        llvm!(core.LLVMGetMDNodeOperands(self.0.0, operands.as_mut_ptr()));
        let parts = Vec::from_iter(operands.into_iter().skip(HEAD).filter_map(Value::new));
        if self.tag() == POINTER {
            Form::Pointer
        } else if self.tag() != ARRAY && is(self.0, Kind::LLVMDICompositeTypeMetadataKind) {
            Form::Members(lists_in(parts).flatten().filter_map(as_type).collect())
        } else {
            parts.into_iter().find_map(as_type).map_or(Form::Number, Form::Of)
        }
    }

    /// Its numbers and pointers, each with its offset in bytes, unless it has more than `most`. Those of an enum overlap.
    pub(crate) fn scalars(self, most: usize) -> Option<Vec<(u64, Type)>> {
        let (cx, bits) = (self.0.ty().context(), self.bits());
        let parts = match self.form() {
            _ if bits == 0 && self.tag() != VARIANTS => return Some(Vec::new()),
            Form::Pointer => return Some(vec![(0, cx.ptr())]),
            Form::Of(element) if self.tag() == ARRAY => {
                let count = Some(bits / element.bits()).filter(|&count| count <= most as u64)?;
                Vec::from_iter((0..count).map(|index| (index * element.bits(), element)))
            }
            Form::Of(ty) => vec![(0, ty)],
            Form::Members(members) if self.tag() != ENUMERATION => {
                let tags = parts_of(self.0)
                    .into_iter()
                    .filter_map(as_type)
                    .filter(|it| it.tag() == MEMBER);
                members
                    .into_iter()
                    .chain(tags)
                    .map(|it| (it.member_bit().unwrap_or(0), it))
                    .collect()
            }
            Form::Number if self.name() == "f32" => return Some(vec![(0, cx.float())]),
            Form::Number if self.name() == "f64" => return Some(vec![(0, cx.double())]),
            _ => {
                return Some(Vec::from_iter(
                    (1..=128).contains(&bits).then(|| (0, cx.int(bits as u32))),
                ));
            }
        };
        let mut all = Vec::new();
        for (bit, part) in parts {
            all.extend(part.scalars(most)?.into_iter().map(|(at, ty)| (bit / 8 + at, ty)));
            (all.len() <= most).then_some(())?;
        }
        Some(all)
    }

    fn tag(self) -> u16 {
        llvm!(debuginfo.LLVMGetDINodeTag(raw(self.0)))
    }
}
