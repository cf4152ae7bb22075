use seaworthy_source::Span;

use super::comprehension::Iteration;
use super::{Context, Error, Evaluator, MAX_VALUE_BYTES, Outcome};
use crate::syntax::{Expression, TemplatePart};
use crate::value::BYTES_PER_STEP;
use crate::{Cause, Marks, Origin, TextBuilder, Type, Unknown, Value};

const MAX_TEMPLATE_DEPTH: usize = 32;

#[derive(Default)]
struct Rendering {
    text: TextBuilder,
    operands: Vec<Value>,
}

impl Evaluator {
    pub(super) fn template(
        &self,
        parts: &[TemplatePart],
        span: Span,
        context: &Context,
    ) -> Outcome {
        let mut rendering = Rendering::default();
        self.render(parts, &mut rendering, span, context)?;
        let Rendering { text, operands } = rendering;
        let marks = operands.iter().map(|operand| operand.marks).collect::<Marks>().inherited();
        Ok(Value { origin: Origin::derived(span, &operands), marks, ..text.finish().into() })
    }

    /// Renders a template of its own, which sees `variables` and nothing else.
    pub(crate) fn render_with<'a>(
        &self,
        template: &Expression,
        variables: impl IntoIterator<Item = (&'a str, Value)>,
        caller: &Context,
    ) -> Outcome {
        if caller.template_depth == MAX_TEMPLATE_DEPTH {
            let message = format!("templates nest past the limit of {MAX_TEMPLATE_DEPTH} levels");
            return Err(Error::uncatchable(template.span, message));
        }
        let mut context = Context::sealed(&caller.scope);
        context.template_depth = caller.template_depth + 1;
        for (name, value) in variables {
            context = context.with(&name.into(), value);
        }
        self.evaluate(template, &context)
    }

    fn render(
        &self,
        parts: &[TemplatePart],
        into: &mut Rendering,
        span: Span,
        context: &Context,
    ) -> Outcome<()> {
        for part in parts {
            match part {
                TemplatePart::Literal(text, own) => {
                    self.budget.spend(1 + text.len() / BYTES_PER_STEP, span)?;
                    into.text.push_str(text, Some(*own));
                }
                TemplatePart::Interpolation(inner) => {
                    let value = self.primitive(inner, &Type::String, context)?;
                    if let Some(text) = value.to_text() {
                        into.text.push(&text, value.origin.span());
                    }
                    into.operands.push(value);
                }
                TemplatePart::If { condition, then, otherwise } => {
                    let condition = self.condition(condition, context)?;
                    match &condition.holds {
                        Ok(true) => self.render(then, into, span, context)?,
                        Ok(false) => self.render(otherwise, into, span, context)?,
                        Err(unknown) => self.leave_hole(unknown, into, span),
                    }
                    into.operands.push(condition.value);
                }
                TemplatePart::For { over, body } => {
                    let collection = self.evaluate(&over.collection, context)?;
                    match self.iterate(&collection, over.collection.span)? {
                        Iteration { items, more: None, disorder: None } => {
                            for item in items {
                                self.render(body, into, span, &item.bind(over, context))?;
                            }
                        }
                        Iteration { more: Some(unknown), .. }
                        | Iteration { disorder: Some(unknown), .. } => {
                            self.leave_hole(&unknown, into, span);
                        }
                    }
                    into.operands.push(collection);
                }
            }
            if into.text.weight() > MAX_VALUE_BYTES {
                return Err(Error::too_large(span));
            }
        }
        Ok(())
    }

    /// What a directive would have written depends on more than the unknown that stopped it.
    fn leave_hole(&self, because: &Unknown, into: &mut Rendering, span: Span) {
        let fresh = self.fresh_unknown(Cause::Broken, span);
        into.text.push_hole(because.derive(fresh), Some(span));
    }
}
