//! Reads the `type` of a variable.

use std::sync::Arc;

use super::{Context, Error, Evaluator, Outcome};
use crate::syntax::{Expression, Form};
use crate::{AttributeType, Type, Value};

impl Evaluator {
    pub(crate) fn type_expression(&self, written: &Expression) -> Outcome<Type> {
        let invalid = || Error::new(written.span, "this is not a type");
        let Form::Call(call) = &written.form else {
            // Bare and quoted `list` and `map` are the spellings of Terraform 0.11.
            return match written.dotted_name().as_deref() {
                Some("string") => Ok(Type::String),
                Some("number") => Ok(Type::Number),
                Some("bool") => Ok(Type::Bool),
                Some("any") => Ok(Type::Any),
                Some("list") => Ok(Type::List(Type::Any.into())),
                Some("map") => Ok(Type::Map(Type::Any.into())),
                _ => Err(invalid()),
            };
        };
        let [argument] = call.arguments.as_slice() else { return Err(invalid()) };
        let element = || self.type_expression(argument).map(Arc::new);
        match (&*call.name, &argument.form) {
            ("list", _) => element().map(Type::List),
            ("set", _) => element().map(Type::Set),
            ("map", _) => element().map(Type::Map),
            ("tuple", Form::Tuple(items)) => {
                let items = items.iter().map(|item| self.type_expression(item));
                items.collect::<Outcome<_>>().map(Type::Tuple)
            }
            ("object", Form::Object(entries)) => {
                let attributes = entries.iter().map(|(key, of)| self.attribute_type(key, of));
                let mut attributes = attributes.collect::<Outcome<Vec<_>>>()?;
                attributes.sort_by(|a, b| a.name.cmp(&b.name));
                Ok(Type::Object(attributes.into()))
            }
            _ => Err(invalid()),
        }
    }

    fn attribute_type(&self, key: &Expression, written: &Expression) -> Outcome<AttributeType> {
        let constants = Context::sealed(&self.root);
        let (name, _) = self.key(key, &constants)?;
        let (of, default) = match &written.form {
            Form::Call(call) if &*call.name == "optional" => match call.arguments.as_slice() {
                [of] => (of, Some(Value::null())),
                [of, default] => (of, Some(self.evaluate(default, &constants)?)),
                _ => return Err(Error::new(written.span, "`optional` takes a type and a default")),
            },
            _ => (written, None),
        };
        Ok(AttributeType { name, of: self.type_expression(of)?, default })
    }
}
