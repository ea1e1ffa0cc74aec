//! Reading constant memory.

use crate::llvm::{Global, Kind, Module, Op, Value};

/// A place in the initialiser of a constant variable.
#[derive(Clone, Copy)]
pub(crate) struct Constant<'m> {
    module: &'m Module,
    whole: Value,
    offset: u64,
}

impl<'m> Constant<'m> {
    /// What a constant pointer points to.
    pub(crate) fn at(module: &'m Module, pointer: Value) -> Option<Self> {
        if pointer.op() == Op::Gep {
            let [base, index] = pointer.operands()[..] else { return None };
            let step = module.size_of(pointer.indexed_type());
            return Some(Self::at(module, base)?.skip(index.as_unsigned()?.checked_mul(step)?));
        }
        Self::initially_in(module, pointer.as_variable().filter(|it| it.is_read_only())?.0)
    }

    /// What a variable starts with, even if it may change.
    pub(crate) fn initially_in(module: &'m Module, variable: Value) -> Option<Self> {
        Some(Self { module, whole: variable.as_variable()?.initialiser()?, offset: 0 })
    }

    pub(crate) fn skip(self, bytes: u64) -> Self {
        Self { offset: self.offset.saturating_add(bytes), ..self }
    }

    /// The innermost member of a struct that holds this place, and the offset in it.
    fn leaf(self) -> Option<(Value, u64)> {
        let (mut value, mut offset) = (self.whole, self.offset);
        while value.ty().kind() == Kind::Struct {
            let ty = value.ty();
            let start = |field| self.module.offset_of(ty, field);
            let field = (0..ty.members().len()).rfind(|&field| start(field) <= offset)?;
            (value, offset) = (value.member(field)?, offset - start(field));
        }
        Some((value, offset))
    }

    /// The bytes from here to the next pointer or the end.
    pub(crate) fn bytes(self) -> Option<Vec<u8>> {
        let (leaf, offset) = self.leaf()?;
        let zeros = || leaf.is_zero().then(|| vec![0; self.module.size_of(leaf.ty()) as usize]);
        Some(leaf.as_bytes().or_else(zeros)?.get(offset as usize..)?.to_vec())
    }

    pub(crate) fn number(self, size: usize) -> Option<u64> {
        self.bytes()?.get(..size).map(little_endian)
    }

    /// The address that is stored here.
    pub(crate) fn pointer(self) -> Option<Value> {
        self.leaf()
            .filter(|&(leaf, offset)| offset == 0 && leaf.ty().kind() == Kind::Pointer)
            .map(|(leaf, _)| leaf)
    }

    /// The `&str` that is stored here.
    pub(crate) fn text(self) -> Option<String> {
        text(self.module, self.pointer()?, self.skip(8).number(8)?)
    }
}

/// The bytes that a `getelementptr` adds, if its indices are constant.
pub(crate) fn offset_of(module: &Module, gep: Value) -> Option<i64> {
    let (mut ty, mut offset) = (gep.indexed_type(), 0i64);
    for (depth, index) in gep.operands().into_iter().skip(1).enumerate() {
        let index = index.as_signed()?;
        if depth > 0 && ty.kind() == Kind::Struct {
            offset = offset.wrapping_add_unsigned(module.offset_of(ty, index as usize));
            ty = ty.members()[index as usize];
            continue;
        } else if depth > 0 {
            ty = ty.element();
        }
        offset = offset.wrapping_add(index.wrapping_mul(module.size_of(ty).cast_signed()));
    }
    Some(offset)
}

/// A constant address as a variable and an offset, or as a plain number.
pub(crate) fn place_of(module: &Module, address: Value) -> Option<(Option<Global>, i64)> {
    let moved = |by: i64| {
        place_of(module, address.operand(0)).map(|(base, offset)| (base, offset.wrapping_add(by)))
    };
    match address.op() {
        Op::Gep => moved(offset_of(module, address)?),
        Op::Add => moved(address.operand(1).as_signed()?),
        Op::PtrToInt | Op::IntToPtr | Op::AddrSpaceCast => moved(0),
        _ if address.is_zero() => Some((None, 0)),
        _ => address
            .as_variable()
            .map(|it| (Some(it), 0))
            .or_else(|| Some((None, address.as_signed()?))),
    }
}

/// The number in up to eight bytes.
pub(crate) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// The text at a constant pointer.
pub(crate) fn text(module: &Module, pointer: Value, len: u64) -> Option<String> {
    if len == 0 {
        return Some(String::new());
    }
    let bytes = Constant::at(module, pointer)?.bytes()?;
    String::from_utf8(bytes.get(..len as usize)?.to_vec()).ok()
}

/// The text at a constant pointer, up to its NUL.
pub(crate) fn c_text(module: &Module, pointer: Value) -> Option<String> {
    let bytes = Constant::at(module, pointer)?.bytes()?;
    Some(String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next()?).into_owned())
}
