//! The enum and the two functions that a query stands for.

use heck::ToSnakeCase;

use crate::description::{Body, Direction, Enum, Failure, Function, Param, Query, Value};
use crate::types::Type;

impl Query {
    pub(crate) fn keys_name(&self) -> String {
        format!("ol_{}_info_t", self.name.to_snake_case())
    }

    pub(crate) fn keys_enum(&self) -> Enum {
        let values = self.keys.iter().map(|key| Value {
            name: key.name.clone(),
            doc: format!("`{}`. {}", key.ty, key.doc),
            value: key.value,
            kinds: Vec::new(),
        });
        let doc = format!("The properties that `olGet{}Info` gives, with their types.", self.name);
        Enum { name: self.keys_name(), doc, bits: false, values: values.collect() }
    }

    pub(crate) fn functions(&self) -> [Function; 2] {
        use Direction::{In, Out};
        let param = |name: &str, ty, direction, doc: &str| Param {
            name: name.into(),
            doc: doc.into(),
            ty,
            direction,
            optional: false,
        };
        let invalid_size = |condition: Option<&str>, doc: &str| Failure {
            code: "INVALID_SIZE".into(),
            doc: doc.into(),
            condition: condition.map(Into::into),
        };
        let key = param("PropName", Type::named(&self.keys_name()), In, "The property.");
        let sizes = [
            invalid_size(Some("PropSize == 0"), "There is no room for a value."),
            invalid_size(None, "The value is larger than `PropSize`. Nothing is written."),
        ];
        let answer = Function {
            name: format!("olGet{}Info", self.name),
            doc: format!("Gives one of the properties in `{}`.", self.keys_name()),
            needs_init: None,
            params: vec![
                self.subject.clone(),
                key.clone(),
                param("PropSize", Type::named("size_t"), In, "The bytes that `PropValue` holds."),
                param("PropValue", Type::named("void").pointer(), Out, "The value."),
            ],
            errors: [&sizes[..], &self.errors].concat(),
            body: Body::Answer(self.name.clone()),
        };
        let size = param("PropSizeRet", Type::named("size_t").pointer(), Out, "Its bytes.");
        let answer_size = Function {
            name: format!("{}Size", answer.name),
            doc: format!("Gives the size of what `{}` writes, with the NUL of text.", answer.name),
            needs_init: None,
            params: vec![self.subject.clone(), key, size],
            errors: self.errors.clone(),
            body: Body::AnswerSize(self.name.clone()),
        };
        [answer, answer_size]
    }
}
