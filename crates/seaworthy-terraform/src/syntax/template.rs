//! Lowers templates. Literals are taken again from the source, one line at a time, because
//! Terraform strips `~` and indentation by lines, inside directives too, and `hcl-edit` does not.

use std::ops::Range;

use hcl_edit::Span as _;
use hcl_edit::template::{Directive, Element, Strip};
use seaworthy_source::Span;

use super::parse::Input;
use super::{Expression, Form, Loop, TemplatePart};
use crate::{TextBuilder, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
    /// Between double quotes, where a backslash escapes.
    Quoted,
    /// A template file or a `<<` heredoc.
    Bare,
    /// A `<<-` heredoc, whose common indentation is removed.
    Flush,
}

enum Token {
    Line(String, Span),
    Interpolation(Expression),
    If(Expression),
    For(Loop),
    Else,
    End,
}

struct Tokens<'a> {
    input: &'a Input<'a>,
    quoting: Quoting,
    list: Vec<Token>,
    strip_next: bool,
}

impl Input<'_> {
    pub(super) fn lower_template<'e>(
        &self,
        elements: impl IntoIterator<Item = &'e Element>,
        quoting: Quoting,
        span: Span,
    ) -> Expression {
        let mut tokens = Tokens { input: self, quoting, list: Vec::new(), strip_next: false };
        tokens.flatten(elements);
        if quoting == Quoting::Flush {
            remove_indentation(&mut tokens.list);
        }
        let mut parts = nest(&mut tokens.list.into_iter()).0;
        // A lone interpolation is its value, of whatever type.
        if let [TemplatePart::Interpolation(_)] = parts.as_slice()
            && let Some(TemplatePart::Interpolation(only)) = parts.pop()
        {
            return only;
        }
        match constant(&parts) {
            Some(value) => Expression::literal(span, value),
            None => Expression { span, form: Form::Template(parts) },
        }
    }
}

impl Tokens<'_> {
    fn flatten<'e>(&mut self, elements: impl IntoIterator<Item = &'e Element>) {
        let input = self.input;
        for element in elements {
            match element {
                Element::Literal(literal) => self.lines(literal.span().unwrap_or_default()),
                Element::Interpolation(inner) => {
                    self.control(Token::Interpolation(input.lower(&inner.expr)), inner.strip);
                }
                Element::Directive(directive) => self.directive(directive),
            }
        }
    }

    fn directive(&mut self, directive: &Directive) {
        match directive {
            Directive::If(choice) => {
                let head = &choice.if_expr;
                self.control(Token::If(self.input.lower(&head.cond_expr)), head.strip);
                self.flatten(&head.template);
                if let Some(otherwise) = &choice.else_expr {
                    self.control(Token::Else, otherwise.strip);
                    self.flatten(&otherwise.template);
                }
                self.control(Token::End, choice.endif_expr.strip);
            }
            Directive::For(repeat) => {
                let head = &repeat.for_expr;
                let key = head.key_var.as_ref();
                let over = self.input.lower_loop(key, &head.value_var, &head.collection_expr);
                self.control(Token::For(over), head.strip);
                self.flatten(&head.template);
                self.control(Token::End, repeat.endfor_expr.strip);
            }
        }
    }

    fn control(&mut self, token: Token, strip: Strip) {
        if let (true, Some(Token::Line(line, _))) = (strip.strip_start(), self.list.last_mut()) {
            line.truncate(line.trim_end().len());
        }
        self.list.push(token);
        self.strip_next = strip.strip_end();
    }

    fn lines(&mut self, range: Range<usize>) {
        let mut start = range.start;
        for written in self.input.written(range).split_inclusive('\n') {
            let span = self.input.span(start..start + written.len());
            start += written.len();
            let mut line = unescape(written, self.quoting);
            if std::mem::take(&mut self.strip_next) {
                line.drain(..line.len() - line.trim_start().len());
            }
            self.list.push(Token::Line(line, span));
        }
    }
}

fn unescape(written: &str, quoting: Quoting) -> String {
    if quoting == Quoting::Quoted
        && written.contains('\\')
        && let Ok(quoted) = hcl_edit::parser::parse_expr(&format!("\"{written}\""))
        && let Some(text) = quoted.as_str()
    {
        return text.to_owned();
    }
    written.replace("$${", "${").replace("%%{", "%{")
}

fn remove_indentation(tokens: &mut [Token]) {
    let mut indented = Vec::new();
    let mut least = usize::MAX;
    let mut starts_line = true;
    for token in tokens {
        let Token::Line(line, _) = token else {
            least = if std::mem::take(&mut starts_line) { 0 } else { least };
            continue;
        };
        let ends_line = line.ends_with('\n');
        let blank = ends_line && line.trim_start().is_empty();
        if std::mem::replace(&mut starts_line, ends_line) && !blank {
            least = least.min(line.chars().take_while(|each| each.is_whitespace()).count());
            indented.push(line);
        }
    }
    for line in indented {
        *line = line.chars().skip(least).collect();
    }
}

/// The parts up to the end of the enclosing directive, and whether `else` ended them.
fn nest(tokens: &mut impl Iterator<Item = Token>) -> (Vec<TemplatePart>, bool) {
    let mut parts = Vec::new();
    while let Some(token) = tokens.next() {
        parts.push(match token {
            Token::Line(line, span) => TemplatePart::Literal(line, span),
            Token::Interpolation(expression) => TemplatePart::Interpolation(expression),
            Token::If(condition) => {
                let (then, has_else) = nest(tokens);
                let otherwise = if has_else { nest(tokens).0 } else { Vec::new() };
                TemplatePart::If { condition, then, otherwise }
            }
            Token::For(over) => TemplatePart::For { over, body: nest(tokens).0 },
            Token::Else => return (parts, true),
            Token::End => break,
        });
    }
    (parts, false)
}

fn constant(parts: &[TemplatePart]) -> Option<Value> {
    let mut text = TextBuilder::default();
    for part in parts {
        let TemplatePart::Literal(line, span) = part else { return None };
        text.push_str(line, Some(*span));
    }
    Some(text.finish().into())
}
