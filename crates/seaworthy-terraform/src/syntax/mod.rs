//! One syntax tree for Terraform's native and JSON syntaxes.

mod effort;
mod json;
mod layout;
mod members;
mod native;
mod parse;
mod references;
mod template;

use std::sync::Arc;

pub(crate) use effort::Effort;
pub(crate) use json::json_body;
pub(crate) use members::Members;
pub use parse::parse_for_editing;
pub(crate) use parse::{
    Locate, is_identifier, is_json, is_past_a_limit, parse_body, parse_embedded_body,
    parse_embedded_template, parse_expression, parse_module_file, parse_template,
};
use seaworthy_source::Span;

use crate::Value;

pub(crate) type Name = Arc<str>;

#[derive(Debug, Default)]
pub(crate) struct Body {
    pub(crate) attributes: Members<Attribute>,
    pub(crate) blocks: Members<Block>,
}

#[derive(Debug)]
pub(crate) struct Attribute {
    pub(crate) name: Name,
    pub(crate) name_span: Span,
    pub(crate) value: Expression,
}

#[derive(Debug)]
pub(crate) struct Block {
    pub(crate) kind: Name,
    pub(crate) labels: Vec<Name>,
    /// The kind and the labels.
    pub(crate) header: Span,
    pub(crate) body: Body,
}

#[derive(Debug)]
pub(crate) struct Expression {
    pub(crate) span: Span,
    pub(crate) form: Form,
}

#[derive(Debug)]
pub(crate) enum Form {
    Literal(Value),
    Template(Vec<TemplatePart>),
    Tuple(Vec<Expression>),
    Object(Vec<(Expression, Expression)>),
    /// A bare name, and the steps that follow it.
    Reference(Name, Vec<Step>),
    Traversal(Box<Expression>, Vec<Step>),
    Call(Box<FunctionCall>),
    Not(Box<Expression>),
    Negate(Box<Expression>),
    Binary(Operator, Box<[Expression; 2]>),
    /// The condition, then the results for true and for false.
    Conditional(Box<[Expression; 3]>),
    For(Box<Comprehension>),
}

#[derive(Debug)]
pub(crate) enum Step {
    Attribute(Name),
    Index(Expression),
    /// Applies its own steps to every item.
    Splat(Vec<Step>),
}

#[derive(Debug)]
pub(crate) struct FunctionCall {
    pub(crate) name: Name,
    pub(crate) arguments: Vec<Expression>,
    /// The last argument is followed by `...`.
    pub(crate) spreads: bool,
}

pub(crate) use hcl_edit::expr::BinaryOperator as Operator;

/// `for key, value in collection`
#[derive(Debug)]
pub(crate) struct Loop {
    pub(crate) key: Option<Name>,
    pub(crate) value: Name,
    pub(crate) collection: Expression,
}

#[derive(Debug)]
pub(crate) struct Comprehension {
    pub(crate) over: Loop,
    /// With a key the result is an object, and otherwise a tuple.
    pub(crate) key: Option<Expression>,
    pub(crate) value: Expression,
    pub(crate) groups: bool,
    pub(crate) condition: Option<Expression>,
}

#[derive(Debug)]
pub(crate) enum TemplatePart {
    Literal(String, Span),
    Interpolation(Expression),
    If { condition: Expression, then: Vec<TemplatePart>, otherwise: Vec<TemplatePart> },
    For { over: Loop, body: Vec<TemplatePart> },
}

impl Body {
    pub(crate) fn attribute(&self, name: &str) -> Option<&Expression> {
        self.attributes.first_named(name).map(|attribute| &attribute.value)
    }

    /// What its attributes and blocks set, as often as it is written.
    pub(crate) fn names(&self) -> impl Iterator<Item = &Name> {
        let attributes = self.attributes.iter().map(|attribute| &attribute.name);
        attributes.chain(self.blocks.iter().map(|block| block.yields()))
    }

    /// Those that are written out, and not `dynamic`.
    pub(crate) fn blocks_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Arc<Block>> {
        self.blocks.named(kind).filter(move |block| &*block.kind == kind)
    }

    /// An attribute that is written as a plain string.
    pub(crate) fn literal(&self, name: &str) -> Option<&str> {
        self.attribute(name)?.as_literal()?.as_str()
    }

    /// An attribute that is written as `true` or `false`, quoted or not.
    pub(crate) fn flag(&self, name: &str) -> Option<bool> {
        self.attribute(name)?.as_literal()?.to_text()?.as_str()?.parse().ok()
    }
}

impl Block {
    /// The kind of block that this one adds to its parent: for `dynamic`, its label.
    pub(crate) fn yields(&self) -> &Name {
        self.labels.first().filter(|_| &*self.kind == "dynamic").unwrap_or(&self.kind)
    }
}

impl Expression {
    pub(crate) fn literal(span: Span, value: impl Into<Value>) -> Self {
        Self { span, form: Form::Literal(value.into().at(span)) }
    }

    pub(crate) fn as_literal(&self) -> Option<&Value> {
        if let Form::Literal(value) = &self.form { Some(value) } else { None }
    }

    /// Something like `aws.west`, which names a thing instead of being evaluated.
    pub(crate) fn dotted_name(&self) -> Option<String> {
        match &self.form {
            Form::Literal(value) => value.as_str().map(str::to_owned),
            Form::Reference(first, steps) => {
                let names = steps.iter().map_while(Step::name);
                Some(std::iter::once(&**first).chain(names).collect::<Vec<_>>().join("."))
            }
            _ => None,
        }
    }
}

impl Step {
    /// The name in `.name` or `["name"]`.
    pub(crate) fn name(&self) -> Option<&str> {
        match self {
            Self::Attribute(name) => Some(name),
            Self::Index(Expression { form: Form::Literal(key), .. }) => key.as_str(),
            Self::Index(_) | Self::Splat(_) => None,
        }
    }
}
