//! A thread's own data: variables, arrays, structs, enums, and references to them.

use super::Writer;
use super::values::Type;

impl Writer {
    pub(super) fn assignment(&mut self) -> String {
        let ty = if self.rng.bool() { Type::Word } else { self.any_type() };
        format!("{} = {};", self.variable(ty), self.typed(ty, 2))
    }

    pub(super) fn on_private_data(&mut self) -> String {
        let (variable, value) = (self.variable(Type::Word), self.value(1));
        let (index, other, condition) = (self.index(), self.index(), self.condition(0));
        match self.rng.u32(..16) {
            0 => format!("words[{index} % 8] = {value};"),
            1 => format!("bytes[{index} % 20] = {value} as u8;"),
            2 => format!("output[4 * i + {}].set({value});", self.rng.u32(..3)),
            3 => format!("{{ let v = {value}; bytes[{index} % 20] ^= v as u8; }}"),
            4 => format!("words.swap({index} % 8, {other} % 8);"),
            5 => format!(
                "{{ let (v, yes) = ({value}, {condition}); let r = &mut words[{index} % 8];
                if yes {{ {variable} = core::mem::replace(r, v); }} }}"
            ),
            6 => format!(
                "{{ let (v, at) = ({value}, {index} % 8);
                let r = if {condition} {{ &mut {variable} }} else {{ &mut words[at] }};
                *r = r.wrapping_add(v); }}"
            ),
            7 => format!("bytes.copy_within({index} % 5..{other} % 6 + 4, {});", self.rng.u32(..9)),
            8 => format!("words[{index} % 3..].reverse();"),
            9 => format!("core::mem::swap(&mut pair_value, &mut couples[{index} % 3]);"),
            10 => format!("couples[{index} % 3].high = {value} as i16;"),
            11 => format!("tokens[{index} % 3] = {};", self.typed(Type::Token, 1)),
            12 => format!("if let Token::Word(it) = &mut tokens[{index} % 3] {{ *it ^= b; }}"),
            13 => format!(
                "{{ let (v, at) = ({value}, {index} % 8);
                if let Some(r) = words[at..].iter_mut().find(|it| **it % 3 == 0) {{ *r = v; }} }}"
            ),
            14 => format!(
                "{{ let (cell, depth) = (&{}, {value} % 4); descend(cell, &mut {variable}, depth); }}",
                self.cell(Type::Word)
            ),
            _ => format!(
                "{variable} ^= checked_steps({value}, {}).unwrap_or_else(Token::word);",
                self.value(0)
            ),
        }
    }

    pub(super) fn match_token(&mut self, depth: u32) -> String {
        let token = self.typed(Type::Token, 1);
        let [word, both, rest] = [(); 3].map(|()| self.block(depth - 1, false, 1));
        format!(
            "match ({token}) {{
                Token::Word(it) if it % 2 == 0 => {{ a ^= it; {word} }}
                Token::Both {{ small, long }} => {{ long_value = long ^ u64::from(small); {both} }}
                Token::Real(it) => real_value = it,
                _ => {{ {rest} }}
            }}"
        )
    }
}
