//! Finds the references in syntax without evaluating it.

use seaworthy_source::Span;

use super::{Body, Expression, Form, Step, TemplatePart};

/// Receives a reference's first name, its steps and its place.
pub(crate) type Visitor<'v, 'a> = &'v mut dyn FnMut(&'a str, &'a [Step], Span);

impl Body {
    pub(crate) fn visit_references<'a>(&'a self, visit: Visitor<'_, 'a>) {
        self.attributes.iter().for_each(|attribute| attribute.value.visit_references(visit));
        self.blocks.iter().for_each(|block| block.body.visit_references(visit));
    }
}

impl Expression {
    pub(crate) fn visit_references<'a>(&'a self, visit: Visitor<'_, 'a>) {
        match &self.form {
            Form::Literal(_) => {}
            Form::Template(parts) => in_template(parts, visit),
            Form::Tuple(items) => in_each(items, visit),
            Form::Object(entries) => {
                in_each(entries.iter().flat_map(|(key, value)| [key, value]), visit);
            }
            Form::Reference(name, steps) => {
                visit(name, steps, self.span);
                in_steps(steps, visit);
            }
            Form::Traversal(base, steps) => {
                base.visit_references(visit);
                in_steps(steps, visit);
            }
            Form::Call(call) => in_each(&call.arguments, visit),
            Form::Not(operand) | Form::Negate(operand) => operand.visit_references(visit),
            Form::Binary(_, operands) => in_each(&**operands, visit),
            Form::Conditional(parts) => in_each(&**parts, visit),
            Form::For(each) => {
                in_each([&each.over.collection, &each.value], visit);
                in_each(each.key.iter().chain(&each.condition), visit);
            }
        }
    }
}

fn in_each<'a>(expressions: impl IntoIterator<Item = &'a Expression>, visit: Visitor<'_, 'a>) {
    for expression in expressions {
        expression.visit_references(visit);
    }
}

fn in_steps<'a>(steps: &'a [Step], visit: Visitor<'_, 'a>) {
    for step in steps {
        match step {
            Step::Attribute(_) => {}
            Step::Index(key) => key.visit_references(visit),
            Step::Splat(inner) => in_steps(inner, visit),
        }
    }
}

fn in_template<'a>(parts: &'a [TemplatePart], visit: Visitor<'_, 'a>) {
    for part in parts {
        match part {
            TemplatePart::Literal(..) => {}
            TemplatePart::Interpolation(inner) => inner.visit_references(visit),
            TemplatePart::If { condition, then, otherwise } => {
                condition.visit_references(visit);
                in_template(then, visit);
                in_template(otherwise, visit);
            }
            TemplatePart::For { over, body } => {
                over.collection.visit_references(visit);
                in_template(body, visit);
            }
        }
    }
}
