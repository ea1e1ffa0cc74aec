//! The operands of the instructions that a module for OpenCL may have, by their numbers in SPIR-V's specification.

pub(super) const EXTENSION: u16 = 10;
pub(super) const MEMORY_MODEL: u16 = 14;
pub(super) const ENTRY_POINT: u16 = 15;
pub(super) const EXECUTION_MODE: u16 = 16;
pub(super) const CAPABILITY: u16 = 17;
pub(super) const TYPE_INT: u16 = 21;
pub(super) const TYPE_FLOAT: u16 = 22;
pub(super) const TYPE_VECTOR: u16 = 23;
pub(super) const TYPE_ARRAY: u16 = 28;
pub(super) const TYPE_STRUCT: u16 = 30;
pub(super) const TYPE_POINTER: u16 = 32;
pub(super) const TYPE_FUNCTION: u16 = 33;
pub(super) const TYPE_FORWARD_POINTER: u16 = 39;
pub(super) const CONSTANT: u16 = 43;
pub(super) const FUNCTION: u16 = 54;
pub(super) const FUNCTION_PARAMETER: u16 = 55;
pub(super) const FUNCTION_END: u16 = 56;
pub(super) const FUNCTION_CALL: u16 = 57;
pub(super) const VARIABLE: u16 = 59;
pub(super) const DECORATE: u16 = 71;
pub(super) const GROUP_DECORATE: u16 = 74;
pub(super) const PHI: u16 = 245;
pub(super) const LOOP_MERGE: u16 = 246;
pub(super) const SELECTION_MERGE: u16 = 247;
pub(super) const LABEL: u16 = 248;
pub(super) const BRANCH: u16 = 249;
pub(super) const BRANCH_CONDITIONAL: u16 = 250;
pub(super) const SWITCH: u16 = 251;
/// Extensions' instructions start here.
pub(super) const FIRST_EXTENDED: u16 = 4096;

/// Where an instruction may stand.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    /// Before the functions. It may refer to anything.
    Preamble,
    /// Before the functions, and after all that it refers to: a type or a constant.
    Declaration,
    Anywhere,
    /// In a block, or one of the instructions that make up functions and blocks.
    Body,
}

pub(super) fn place(opcode: u16) -> Place {
    match opcode {
        2..=7 | 10 | 11 | 14..=17 | 39 | 71..=75 | 330..=332 => Place::Preamble,
        41..=52 | 323 => Place::Declaration,
        _ if is_type(opcode) => Place::Declaration,
        0 | 1 | 8 | 12 | 59 | 317 | FIRST_EXTENDED.. => Place::Anywhere,
        _ => Place::Body,
    }
}

pub(super) fn is_type(opcode: u16) -> bool {
    matches!(opcode, 19..=38 | 322 | 327)
}

pub(super) fn ends_block(opcode: u16) -> bool {
    matches!(opcode, BRANCH..=SWITCH | 253..=255)
}

/// A letter for each operand: `t` for the result's type, `r` for the result, `i` for an id, `n` for a
/// number and `s` for a string. `I` is any number of ids, and `N` any number of words.
pub(super) fn operands(opcode: u16) -> Option<&'static str> {
    Some(match opcode {
        0 | 56 | 253 | 255 | 317 => "",
        1 | 41 | 42 | 46 | 48 | 49 | 55 | 299 | 303 => "tr",
        2 | 4 | 10 | 330 => "s",
        3 => "nnN",
        5 => "is",
        6 => "ins",
        7 | 11 | 31 => "rs",
        8 => "inn",
        12 => "trinN",
        14 => "nn",
        15 => "nisI",
        16 | 71 | 331 | 332 => "inN",
        17 => "n",
        19 | 20 | 26 | 34..=37 | 73 | 248 | 322 | 327 => "r",
        21 => "rnn",
        22 => "rnN",
        23 => "rin",
        25 => "rinnnnnnN",
        27 => "ri",
        28 => "rii",
        30 => "rI",
        32 => "rni",
        33 => "riI",
        38 => "rn",
        39 | 247 | 256 | 257 => "in",
        43 | 50 | 52 => "trnN",
        44 | 51 | 80 | 245 => "trI",
        45 | 323 => "trnnn",
        54 => "trni",
        57 | 65 | 66 => "triI",
        59 => "trnI",
        60 | 78 | 169 | 202 | 203 | 227 | 232 | 233 | 263 | 283 | 284 | 304 | 318 => "triii",
        61 | 81 => "triN",
        62 | 63 | 251 => "iiN",
        64 | 99 | 250 => "iiiN",
        67 | 70 => "triiI",
        69 | 83 | 100..=102 | 104 | 106 | 107 | 109..=115 | 117..=122 | 124 | 126 | 127 => "tri",
        72 => "innN",
        74 => "iI",
        75 => "iN",
        77 | 86 | 103 | 105 | 128..=142 | 148..=152 | 161..=167 | 170..=191 | 194..=199 => "trii",
        79 | 82 | 95 | 98 => "triiN",
        88 => "triinN",
        123 => "trin",
        154..=160 | 168 | 200 | 204 | 205 | 282 | 300 | 321 | 324 | 328 | 333 | 400 => "tri",
        201 | 229 | 234..=242 | 274 | 275 | 278 | 279 | 291 | 295 | 296 | 326 => "triiii",
        224 | 260 | 302 | 319 | 329 => "iii",
        225 | 301 => "ii",
        228 | 280 | 281 => "iiii",
        230 | 231 | 259 | 276 | 277 => "triiiiii",
        246 => "iinN",
        249 | 254 | 297 | 298 => "i",
        261 | 262 | 334..=336 | 338..=340 | 343 | 344 | 401..=403 => "trii",
        264..=271 | 342 => "trini",
        285 | 286 | 293 | 294 | 325 => "triiiii",
        287 | 288 => "iiiii",
        292 => "triiiiiiiiiiI",
        337 | 341 | 345..=348 | 365 | 366 => "triii",
        349..=364 => "triniI",
        _ => return None,
    })
}
