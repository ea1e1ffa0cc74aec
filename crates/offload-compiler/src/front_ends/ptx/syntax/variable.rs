//! Declarations of registers, parameters and variables, with their initialisers.

use super::tokens::{Token, Tokens};
use super::types::{Space, Ty};
use super::{Fault, MAX_DEPTH, quote};

/// The most bytes of one variable. Host code reaches its data by offsets of 32 bits.
const MAX_BYTES: u64 = 1 << 30;

#[derive(Clone, Debug)]
pub(crate) struct Variable<'s> {
    pub(crate) name: &'s str,
    pub(crate) line: u32,
    pub(crate) space: Space,
    /// A texture, a surface or a sampler has none.
    pub(crate) ty: Option<Ty>,
    /// The elements of its vector, or 1.
    pub(crate) lanes: u32,
    /// Those of its nested arrays, outermost first. That of `x[]` is 0.
    pub(crate) lengths: Vec<u64>,
    pub(crate) bytes: u64,
    pub(crate) align: u64,
    /// The `N` of `%r<N>`.
    pub(crate) numbered: Option<u32>,
    pub(crate) is_extern: bool,
    /// Whether a parameter says that it is a pointer.
    pub(crate) is_pointer: bool,
    /// Where its initialiser starts.
    initialiser: Option<Tokens<'s>>,
}

/// The start of a variable's contents. The rest is zero.
#[derive(Debug, Default)]
pub(crate) struct Initialiser<'s> {
    pub(crate) bytes: Vec<u8>,
    /// Each place in `bytes` that holds an address, in order: its offset, a name and what to add to that.
    pub(crate) addresses: Vec<(usize, &'s str, i64)>,
}

impl<'s> Tokens<'s> {
    /// What a statement such as `.reg .b32 a, b;` declares.
    pub(super) fn variables(&mut self) -> Result<Vec<Variable<'s>>, Fault> {
        let kind = self.kind_of_variable()?;
        let all = self.list(|tokens| tokens.declarator(kind.clone()))?;
        self.expect(';').map(|()| all)
    }

    pub(super) fn parameter(&mut self) -> Result<Variable<'s>, Fault> {
        let kind = self.kind_of_variable()?;
        let param = self.declarator(kind)?;
        match (param.space, param.lanes, param.numbered) {
            (Space::Param, _, None) | (Space::Register, 1, None) => Ok(param),
            _ => Err(self.fault("a parameter must be in `.param`, or be one scalar register")),
        }
    }

    /// All that stands before a name.
    fn kind_of_variable(&mut self) -> Result<Variable<'s>, Fault> {
        let (line, mut space, mut ty, mut lanes, mut align) = (self.line, None, None, 1, None);
        let (mut is_extern, mut is_pointer, mut is_opaque) = (false, false, false);
        while let Some(word) = self.dotted() {
            match word {
                "visible" | "weak" | "common" => {}
                "extern" => is_extern = true,
                "ptr" => is_pointer = true,
                // After `.ptr`, these are about what is pointed to.
                "align" if is_pointer => _ = self.count::<u64>()?,
                _ if is_pointer && Space::named(word).is_some() => {}
                "align" => align = Some(self.count::<u64>()?),
                "attribute" => self.skip_attribute()?,
                "v2" => lanes = 2,
                "v4" => lanes = 4,
                "texref" | "surfref" | "samplerref" => is_opaque = true,
                _ if space.is_none() && Space::named(word).is_some() => space = Space::named(word),
                _ if ty.is_none() && Ty::named(word).is_some() => ty = Ty::named(word),
                _ => {
                    return Err(
                        self.fault(format!("{} has no place in a declaration", quote(word)))
                    );
                }
            }
        }
        let space = space.ok_or_else(|| self.wanted("a declaration"))?;
        if ty.is_some() == is_opaque || ty == Some(Ty::PRED) && space != Space::Register {
            return Err(self.wanted("one type that this state space can hold"));
        }
        let bytes = ty.map_or(8, Ty::bytes) * u64::from(lanes);
        let align = align.unwrap_or(bytes);
        if !align.is_power_of_two() {
            return Err(self.fault(format!("the alignment {align} is not a power of two")));
        }
        let (name, lengths, numbered, initialiser) = Default::default();
        Ok(Variable {
            name,
            line,
            space,
            ty,
            lanes,
            lengths,
            bytes,
            align,
            numbered,
            is_extern,
            is_pointer,
            initialiser,
        })
    }

    pub(super) fn skip_attribute(&mut self) -> Result<(), Fault> {
        self.expect('(')?;
        let mut depth = 1usize;
        while depth > 0 {
            match self.take() {
                Token::Mark('(') => depth += 1,
                Token::Mark(')') => depth -= 1,
                Token::End => return Err(self.wanted("`)`")),
                _ => {}
            }
        }
        Ok(())
    }

    fn declarator(&mut self, mut variable: Variable<'s>) -> Result<Variable<'s>, Fault> {
        variable.name = self.name()?;
        if variable.space == Space::Register {
            if self.skip_mark('<') {
                variable.numbered = Some(self.count()?);
                self.expect('>')?;
            }
            return Ok(variable);
        }
        while variable.lengths.len() < MAX_DEPTH && self.skip_mark('[') {
            let is_open = self.next == Token::Mark(']');
            variable.lengths.push(if is_open { 0 } else { self.integer()?.cast_unsigned() });
            self.expect(']')?;
        }
        if self.skip_mark('=') {
            variable.initialiser = Some(self.clone());
            let count = self.skip_initialiser()?;
            variable.lengths.iter_mut().take(1).filter(|it| **it == 0).for_each(|it| *it = count);
        }
        let grow = |bytes: u64, &length| bytes.checked_mul(length).filter(|&it| it <= MAX_BYTES);
        variable.bytes =
            variable.lengths.iter().rev().try_fold(variable.bytes, grow).ok_or_else(|| {
                self.fault(format!("{} has more than {MAX_BYTES} bytes", quote(variable.name)))
            })?;
        Ok(variable)
    }

    /// Gives the number of items in its outermost braces.
    fn skip_initialiser(&mut self) -> Result<u64, Fault> {
        let (mut depth, mut count) = (0usize, 1);
        loop {
            match self.next {
                Token::Mark(',' | ';') if depth == 0 => return Ok(count),
                Token::Mark(',') if depth == 1 => count += 1,
                Token::Mark('{') => depth += 1,
                Token::Mark('}') if depth > 0 => depth -= 1,
                Token::Mark(';' | '}') | Token::End => return Err(self.wanted("an initialiser")),
                _ => {}
            }
            self.take();
        }
    }

    /// Reads what fills `lengths` of `ty` from `offset` on.
    fn items(
        &mut self,
        to: &mut Initialiser<'s>,
        offset: u64,
        ty: Ty,
        lengths: &[u64],
    ) -> Result<(), Fault> {
        let [length, inner @ ..] = lengths else { return self.item(to, offset as usize, ty) };
        let stride = inner.iter().fold(ty.bytes(), |bytes, &length| bytes.saturating_mul(length));
        self.expect('{')?;
        for index in 0..*length {
            if self.next == Token::Mark('}') {
                break;
            }
            self.items(to, offset + index * stride, ty, inner)?;
            if !self.skip_mark(',') {
                break;
            }
        }
        self.expect('}')
    }

    fn item(&mut self, to: &mut Initialiser<'s>, offset: usize, ty: Ty) -> Result<(), Fault> {
        to.bytes.resize(offset, 0);
        let mut bits = 0;
        if matches!(self.next, Token::Name(name) if name != "WARP_SZ") {
            if ty.width() != 64 {
                return Err(self.fault("an address in an initialiser must have 64 bits"));
            }
            let (name, added) = self.address()?;
            to.addresses.push((offset, name, added));
        } else {
            bits = self.number()?.bits_as(ty).map_err(|reason| self.fault(reason))?;
            if self.skip_mark('(') {
                self.byte_of_address(to, offset, bits, ty)?;
                bits = 0;
            }
        }
        to.bytes.extend(&i128::from(bits).to_le_bytes()[..ty.bytes() as usize]);
        Ok(())
    }

    /// Reads the rest of `0xFF00(name)`. Compilers give an address that is not aligned as eight of those.
    fn byte_of_address(
        &mut self,
        to: &mut Initialiser<'s>,
        offset: usize,
        mask: i64,
        ty: Ty,
    ) -> Result<(), Fault> {
        let ((name, added), byte) = (self.address()?, mask.trailing_zeros() as usize / 8);
        if byte == 0 {
            to.addresses.push((offset, name, added));
        }
        let is_in_turn = to.addresses.last() == Some(&(offset.wrapping_sub(byte), name, added));
        if ty.width() != 8 || byte > 7 || mask != 0xff << (8 * byte) || !is_in_turn {
            return Err(self.fault("the bytes of an address must stand together and in order"));
        }
        self.expect(')')
    }

    fn address(&mut self) -> Result<(&'s str, i64), Fault> {
        let mut name = self.name()?;
        if name == "generic" && self.skip_mark('(') {
            name = self.name()?;
            self.expect(')')?;
        }
        Ok((name, self.offset()?))
    }
}

impl<'s> Variable<'s> {
    pub(crate) fn has_initialiser(&self) -> bool {
        self.initialiser.is_some()
    }

    /// Reads its initialiser, which may take as much memory as the variable has bytes.
    pub(crate) fn contents(&self) -> Result<Initialiser<'s>, Fault> {
        let mut contents = Initialiser::default();
        let Some((mut tokens, ty)) = self.initialiser.clone().zip(self.ty) else {
            return Ok(contents);
        };
        let vector = (self.lanes > 1).then_some(self.lanes.into());
        let lengths = Vec::from_iter(self.lengths.iter().copied().chain(vector));
        tokens.items(&mut contents, 0, ty, &lengths)?;
        if !matches!(tokens.next, Token::Mark(',' | ';')) {
            return Err(tokens.wanted("`;`"));
        }
        let starts = contents.addresses.iter().map(|&(offset, ..)| offset);
        let ends = starts.clone().skip(1).chain([contents.bytes.len()]);
        if starts.zip(ends).any(|(start, end)| start + 8 > end) {
            return Err(tokens.fault("an address in the initialiser lacks some of its bytes"));
        }
        Ok(contents)
    }

    /// Its type, if it is no array and no vector.
    pub(crate) fn scalar(&self) -> Option<Ty> {
        self.ty.filter(|_| self.lengths.is_empty() && self.lanes == 1)
    }
}
