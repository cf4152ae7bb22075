use std::ops::Range;

use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions, ast, parse_to_ast};

use super::{Content, MAX_DEPTH, Member, Node, too_deep, too_many};
use crate::{Problem, SourceFile, Span};

const MAX_VALUES: usize = 4_000_000;

/// About how many values a text holds, found without building any.
pub fn count_json_values(text: &str) -> usize {
    let (mut values, mut is_quoted, mut bytes) = (1, false, text.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b'\\' if is_quoted => _ = bytes.next(),
            // No string holds one, so a quotation mark in a comment hides nothing beyond its line.
            b'\n' => is_quoted = false,
            b',' | b'[' | b'{' if !is_quoted => values += 1,
            _ => {}
        }
    }
    values
}

/// Parses JSON, forgiving comments and trailing commas.
pub fn parse_json(file: &SourceFile) -> Result<Node, Problem> {
    parse_json_part(file, 0..file.text().len())
}

/// The same for a stretch of the file that holds one value.
pub fn parse_json_part(file: &SourceFile, part: Range<usize>) -> Result<Node, Problem> {
    Parser { file, skipped: part.start, added_in_front: 0 }.parse(&file.text()[part])
}

/// Like [`parse_json`], and also reads the members of an object pasted without its braces.
pub fn parse_json_fragment(file: &SourceFile) -> Result<Node, Problem> {
    if file.text().trim_start().starts_with('"') {
        Parser { file, skipped: 0, added_in_front: 1 }.parse(&format!("{{{}\n}}", file.text()))
    } else {
        parse_json(file)
    }
}

struct Parser<'a> {
    file: &'a SourceFile,
    skipped: usize,
    added_in_front: usize,
}

impl Parser<'_> {
    fn parse(&self, text: &str) -> Result<Node, Problem> {
        if text.len() > MAX_VALUES && count_json_values(text) > MAX_VALUES {
            return Err(too_many(self.file.span(self.skipped..self.skipped), MAX_VALUES));
        }
        let options = ParseOptions {
            allow_comments: true,
            allow_trailing_commas: true,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let parsed = parse_to_ast(text, &CollectOptions::default(), &options).map_err(|error| {
            let span = self.span(&error.range());
            match error.kind() {
                ParseErrorKind::NestingDepthExceeded => too_deep(span),
                kind => Problem::at(span, format!("invalid JSON: {kind}"))
                    .naming_stray_character(self.file),
            }
        })?;
        let empty = || Problem::at(self.file.span(0..0), "invalid JSON: the file is empty");
        self.node(parsed.value.ok_or_else(empty)?, 0)
    }

    fn node(&self, value: ast::Value<'_>, depth: usize) -> Result<Node, Problem> {
        let span = self.span(&value);
        if depth > MAX_DEPTH {
            return Err(too_deep(span));
        }
        let content = match value {
            ast::Value::NullKeyword(_) => Content::Null,
            ast::Value::BooleanLit(literal) => Content::Bool(literal.value),
            ast::Value::NumberLit(literal) => Content::Number(literal.value.to_owned()),
            ast::Value::StringLit(literal) => Content::String(literal.value.into_owned()),
            ast::Value::Array(array) => {
                let items = array.elements.into_iter().map(|item| self.node(item, depth + 1));
                Content::Array(items.collect::<Result<_, _>>()?)
            }
            ast::Value::Object(object) => {
                let members = object.properties.into_iter().map(|property| {
                    Ok(Member {
                        key_span: self.span(&property.name),
                        key: property.name.into_string(),
                        value: self.node(property.value, depth + 1)?,
                    })
                });
                Content::Object(members.collect::<Result<_, Problem>>()?)
            }
        };
        Ok(Node { span, content })
    }

    fn span(&self, ranged: &impl Ranged) -> Span {
        let in_file = |offset: usize| {
            (self.skipped + offset).saturating_sub(self.added_in_front).min(self.file.text().len())
        };
        self.file.span(in_file(ranged.start())..in_file(ranged.end()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Sources;

    #[test]
    fn a_fragment_keeps_the_places_of_the_file() {
        let file = Sources::new("/").add_text("a", r#""a": {"b": 10},"#);
        let root = parse_json_fragment(&file).unwrap();
        let ten = root.get("a").and_then(|a| a.get("b")).unwrap();
        assert_eq!(&file.text()[ten.span.range()], "10");
    }

    #[test]
    fn endless_nesting_is_refused() {
        let file = Sources::new("/").add_text("a", "[".repeat(100_000));
        assert!(parse_json(&file).is_err());
    }
}
