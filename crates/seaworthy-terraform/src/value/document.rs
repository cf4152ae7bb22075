use seaworthy_source::document::{Content, Node};

use super::{Number, Value};

impl From<&Node> for Value {
    fn from(node: &Node) -> Self {
        let value = match &node.content {
            Content::Null => Self::null(),
            Content::Bool(truth) => (*truth).into(),
            Content::Number(digits) => {
                Number::parse(digits).map_or_else(|| digits.as_str().into(), Self::from)
            }
            Content::String(text) => text.as_str().into(),
            Content::Array(items) => Self::tuple(items.iter().map(Self::from).collect()),
            Content::Object(members) => Self::object(
                members.iter().map(|member| (member.key.as_str(), Self::from(&member.value))),
            ),
        };
        value.at(node.span)
    }
}
