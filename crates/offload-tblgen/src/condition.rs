//! Preconditions, which are written in the part of C that reads almost the same in Rust.

use crate::description::Param;
use crate::types::rust_name;

const OPERATORS: [&str; 9] = ["==", "!=", "<", "<=", ">", ">=", "&&", "||", "%"];

/// Translates a condition on `params`, or says what is wrong with it.
pub(crate) fn to_rust(condition: &str, params: &[Param]) -> Result<String, String> {
    let (words, mut rust) = (Vec::from_iter(condition.split_whitespace()), Vec::new());
    let mut rest = &words[..];
    loop {
        let [operand, after @ ..] = rest else { return Err("it lacks its last operand".into()) };
        let param = params.iter().find(|param| param.name == *operand);
        let (name, is_pointer) = (rust_name(operand), param.is_some_and(|it| it.ty.pointers > 0));
        let (translated, after) = match after {
            ["==", "NULL", after @ ..] if is_pointer => (format!("{name}.is_null()"), after),
            ["!=", "NULL", after @ ..] if is_pointer => (format!("!{name}.is_null()"), after),
            _ if is_pointer => return Err(format!("`{operand}` can only be compared with NULL")),
            _ if param.is_some() => (name, after),
            _ if operand.parse::<u64>().is_ok() => (operand.to_string(), after),
            _ => return Err(format!("`{operand}` is not a parameter or a number")),
        };
        rust.push(translated);
        match after {
            [] => return Ok(rust.join(" ")),
            [operator, after @ ..] if OPERATORS.contains(operator) => {
                rust.push(operator.to_string());
                rest = after;
            }
            [other, ..] => return Err(format!("`{other}` is not an operator")),
        }
    }
}
