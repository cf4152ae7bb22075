//! Lowers `hcl-edit`'s tree into ours.

use std::iter::Peekable;
use std::ops::Range;
use std::sync::Arc;

use hcl_edit::expr::{self as hcl, TraversalOperator, UnaryOperator};
use hcl_edit::{Decorated, Ident, Span as _, structure};
use seaworthy_source::Span;

use super::parse::Input;
use super::template::Quoting;
use super::{Attribute, Block, Body, Comprehension, Expression, Form, FunctionCall, Loop, Step};
use crate::{Number, Value};

impl Input<'_> {
    pub(super) fn lower_body(&self, body: &structure::Body) -> Body {
        let attributes = body.attributes().map(|attribute| Attribute {
            name: attribute.key.as_str().into(),
            name_span: self.span_of(attribute.key.span()),
            value: self.lower(&attribute.value),
        });
        let blocks = body.blocks().map(|block| {
            let kind = self.span_of(block.ident.span());
            Block {
                kind: block.ident.as_str().into(),
                labels: block.labels.iter().map(|label| label.as_str().into()).collect(),
                header: block.labels.last().map_or(kind, |last| kind.to(self.span_of(last.span()))),
                body: self.lower_body(&block.body),
            }
        });
        Body {
            attributes: attributes.map(Arc::new).collect(),
            blocks: blocks.map(Arc::new).collect(),
        }
    }

    pub(super) fn lower(&self, expression: &hcl::Expression) -> Expression {
        let span = self.span_of(extent(expression));
        let literal = |value: Value| Form::Literal(value.at(span));
        let form = match expression {
            hcl::Expression::Null(_) => literal(Value::null()),
            hcl::Expression::Bool(truth) => literal((*truth.value()).into()),
            hcl::Expression::String(text) => literal(text.as_str().into()),
            hcl::Expression::Number(number) => {
                // The digits as written, because the parser keeps only 64 bits.
                let written = number.as_repr().map(|written| without_gap(written));
                let digits = written.unwrap_or_else(|| number.value().to_string());
                literal(Number::parse(&digits).map_or_else(|| digits.into(), Value::from))
            }
            hcl::Expression::StringTemplate(template) => {
                return self.lower_template(&**template, Quoting::Quoted, span);
            }
            hcl::Expression::HeredocTemplate(heredoc) => {
                let flush = self.written(extent(expression).unwrap_or_default()).starts_with("<<-");
                let quoting = if flush { Quoting::Flush } else { Quoting::Bare };
                return self.lower_template(&heredoc.template, quoting, span);
            }
            hcl::Expression::Parenthesis(inner) => return self.lower(inner.inner()),
            hcl::Expression::Array(items) => {
                Form::Tuple(items.iter().map(|item| self.lower(item)).collect())
            }
            hcl::Expression::Object(object) => Form::Object(
                (object.iter())
                    .map(|(key, value)| (self.lower_key(key, span), self.lower(value.expr())))
                    .collect(),
            ),
            hcl::Expression::Variable(name) => Form::Reference(name.as_str().into(), Vec::new()),
            hcl::Expression::Traversal(traversal)
                if !self.allows_splats(splats(traversal), span) =>
            {
                literal(Value::null())
            }
            hcl::Expression::Traversal(traversal) => {
                let steps = self.lower_steps(&mut traversal.operators.iter().peekable(), false);
                match &traversal.expr {
                    hcl::Expression::Variable(name) => Form::Reference(name.as_str().into(), steps),
                    base => Form::Traversal(Box::new(self.lower(base)), steps),
                }
            }
            hcl::Expression::FuncCall(call) => Form::Call(Box::new(self.lower_call(call))),
            hcl::Expression::UnaryOp(unary) => match unary.operator.value() {
                UnaryOperator::Not => Form::Not(Box::new(self.lower(&unary.expr))),
                UnaryOperator::Neg => Form::Negate(Box::new(self.lower(&unary.expr))),
            },
            hcl::Expression::BinaryOp(binary) => Form::Binary(
                *binary.operator.value(),
                Box::new([&binary.lhs_expr, &binary.rhs_expr].map(|side| self.lower(side))),
            ),
            hcl::Expression::Conditional(choice) => Form::Conditional(Box::new(
                [&choice.cond_expr, &choice.true_expr, &choice.false_expr]
                    .map(|part| self.lower(part)),
            )),
            hcl::Expression::ForExpr(comprehension) => {
                Form::For(Box::new(self.lower_comprehension(comprehension)))
            }
        };
        Expression { span, form }
    }

    pub(super) fn lower_loop(
        &self,
        key: Option<&Decorated<Ident>>,
        value: &Decorated<Ident>,
        collection: &hcl::Expression,
    ) -> Loop {
        Loop {
            key: key.map(|key| key.as_str().into()),
            value: value.as_str().into(),
            collection: self.lower(collection),
        }
    }

    fn lower_comprehension(&self, written: &hcl::ForExpr) -> Comprehension {
        let intro = &written.intro;
        Comprehension {
            over: self.lower_loop(intro.key_var.as_ref(), &intro.value_var, &intro.collection_expr),
            key: written.key_expr.as_ref().map(|key| self.lower(key)),
            value: self.lower(&written.value_expr),
            groups: written.grouping,
            condition: written.cond.as_ref().map(|condition| self.lower(&condition.expr)),
        }
    }

    fn lower_call(&self, call: &hcl::FuncCall) -> FunctionCall {
        let path = call.name.namespace.iter().chain([&call.name.name]);
        FunctionCall {
            name: path.map(|part| part.as_str()).collect::<Vec<_>>().join("::").into(),
            arguments: call.args.iter().map(|argument| self.lower(argument)).collect(),
            spreads: call.args.expand_final(),
        }
    }

    fn lower_key(&self, key: &hcl::ObjectKey, object: Span) -> Expression {
        let place = key.span().map_or(object, |range| self.span(range));
        let mut written = match key {
            hcl::ObjectKey::Ident(name) => return Expression::literal(place, name.as_str()),
            hcl::ObjectKey::Expression(expression) => expression,
        };
        while let hcl::Expression::UnaryOp(unary) = written
            && unary.operator.span().is_some_and(|at| self.is_insertion(at.start))
        {
            written = &unary.expr;
        }
        match written {
            hcl::Expression::Variable(name) => Expression::literal(place, name.as_str()),
            hcl::Expression::Null(_) => Expression::literal(object, "null"),
            computed => self.lower(computed),
        }
    }

    /// The legacy splat `.*` takes only the dotted steps after it; `[*]` takes them all.
    fn lower_steps<'a>(
        &self,
        operators: &mut Peekable<impl Iterator<Item = &'a Decorated<TraversalOperator>>>,
        dotted_only: bool,
    ) -> Vec<Step> {
        let dotted = |operator: &TraversalOperator| {
            matches!(operator, TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_))
        };
        let mut steps = Vec::new();
        while let Some(operator) = operators.next_if(|next| !dotted_only || dotted(next.value())) {
            steps.push(match operator.value() {
                TraversalOperator::GetAttr(name) => Step::Attribute(name.as_str().into()),
                TraversalOperator::Index(key) => Step::Index(self.lower(key)),
                TraversalOperator::LegacyIndex(index) => {
                    let index = i64::try_from(*index.value()).unwrap_or(i64::MAX);
                    Step::Index(Expression::literal(self.span_of(operator.span()), index))
                }
                TraversalOperator::AttrSplat(_) => Step::Splat(self.lower_steps(operators, true)),
                TraversalOperator::FullSplat(_) => Step::Splat(self.lower_steps(operators, false)),
            });
        }
        steps
    }

    fn span_of(&self, range: Option<Range<usize>>) -> Span {
        self.span(range.unwrap_or_default())
    }
}

/// Space and comments may stand between a sign and its digits.
fn without_gap(number: &str) -> String {
    match number.rsplit_once([' ', '\t', '/']) {
        Some((_, digits)) => format!("-{digits}"),
        None => number.into(),
    }
}

fn splats(traversal: &hcl::Traversal) -> usize {
    let operators = traversal.operators.iter().map(Decorated::value);
    operators.filter(|own| matches!(own, TraversalOperator::FullSplat(_))).count()
}

/// The parser leaves the span off an operation that it regrouped by precedence.
fn extent(expression: &hcl::Expression) -> Option<Range<usize>> {
    let between = |first, last| Some(extent(first)?.start..extent(last)?.end);
    expression.span().or_else(|| match expression {
        hcl::Expression::BinaryOp(binary) => between(&binary.lhs_expr, &binary.rhs_expr),
        hcl::Expression::Conditional(choice) => between(&choice.cond_expr, &choice.false_expr),
        hcl::Expression::UnaryOp(unary) => {
            Some(unary.operator.span()?.start..extent(&unary.expr)?.end)
        }
        hcl::Expression::Traversal(traversal) => {
            Some(extent(&traversal.expr)?.start..traversal.operators.last()?.span()?.end)
        }
        _ => None,
    })
}
