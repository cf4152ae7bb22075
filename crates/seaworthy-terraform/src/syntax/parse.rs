//! Runs `hcl-edit`, and makes up for where it is stricter than we may be: it refuses a repeated
//! object key and some [layouts](layout), and it gives up a whole file at the first error.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;

use hcl_edit::{parser, structure};
use seaworthy_source::{FileId, Problem, SourceFile, Span};

use super::effort::{Effort, MAX_KEYS};
use super::layout::{self, Whole};
use super::template::Quoting;
use super::{Body, Expression};

/// The parser takes some hundred bytes of memory for each byte of a dense file.
const MAX_HCL_BYTES: usize = 4 << 20;
const MAX_REPEATED_KEYS: usize = 256;
/// The error for a repeated key copies the line, which is the whole object once that is laid out again.
const BYTES_COPIED_FOR_ONE_PARSED: usize = 16;
/// As many levels as `hcl-edit` allows the rest of the syntax.
const MAX_SPLATS: usize = 64;
const PAST_A_LIMIT: &str = "this is past the limit of ";

const TOP_LEVEL_BLOCKS: [&str; 8] =
    ["resource", "data", "module", "variable", "output", "locals", "provider", "terraform"];

/// A stretch of a file as it is given to the parser.
pub(super) struct Input<'a> {
    written: &'a str,
    text: Cow<'a, str>,
    place: Place<'a>,
    effort: &'a Effort,
    /// Parsing as written counts no keys, so only a whole file that has few is tried that way first.
    is_tried_as_written: bool,
    /// Where a `!` was put before a repeated key to make it differ, in ascending order.
    insertions: Vec<usize>,
    /// Where lowering met more splats in a row than it may nest.
    too_many_splats: Cell<Option<Span>>,
}

#[derive(Clone, Copy)]
enum Place<'a> {
    File {
        file: FileId,
        start: usize,
    },
    /// In a string that a function parses, with the way from its offsets to the source.
    Embedded(Locate<'a>),
}

pub(crate) type Locate<'a> = &'a dyn Fn(Range<usize>) -> Span;

impl<'a> Input<'a> {
    pub(super) fn new(text: &'a str, file: FileId, start: usize, effort: &'a Effort) -> Self {
        Self::at(text, Place::File { file, start }, effort)
    }

    fn at(text: &'a str, place: Place<'a>, effort: &'a Effort) -> Self {
        let (is_tried_as_written, insertions, too_many_splats) = Default::default();
        Self {
            written: text,
            text: text.into(),
            place,
            effort,
            is_tried_as_written,
            insertions,
            too_many_splats,
        }
    }

    fn whole(file: &'a SourceFile, effort: &'a Effort) -> Self {
        let is_tried_as_written = effort.likely_affords(file.text());
        Self { is_tried_as_written, ..Self::new(file.text(), file.id(), 0, effort) }
    }

    pub(super) fn span(&self, range: Range<usize>) -> Span {
        let own = self.without_insertions(range);
        match self.place {
            Place::File { file, start } => Span::new(file, start + own.start..start + own.end),
            Place::Embedded(locate) => locate(own),
        }
    }

    pub(super) fn written(&self, range: Range<usize>) -> &'a str {
        self.written.get(self.without_insertions(range)).unwrap_or_default()
    }

    fn without_insertions(&self, range: Range<usize>) -> Range<usize> {
        let original = |at| at - self.insertions.partition_point(|&added| added < at);
        original(range.start)..original(range.end)
    }

    pub(super) fn is_insertion(&self, at: usize) -> bool {
        self.insertions.binary_search(&at).is_ok()
    }

    fn parse<T>(
        &mut self,
        whole: Whole,
        parse: fn(&str) -> Result<T, parser::Error>,
    ) -> Result<T, Problem> {
        if self.text.len() > MAX_HCL_BYTES {
            let limit = format!("{} MiB of Terraform's syntax", MAX_HCL_BYTES >> 20);
            return Err(past(self.span(0..0), &limit));
        }
        if self.is_tried_as_written
            && let Ok(parsed) = parse(&self.text)
        {
            return Ok(parsed);
        }
        let mut keys = self.effort.for_keys();
        self.text = layout::plain(self.written, whole, &mut keys).into();
        let too_wide = |at| {
            past(
                self.span(at..at),
                &format!("{MAX_KEYS} object keys, or fewer in each of several objects"),
            )
        };
        let comparisons = keys.spend(self.effort).map_err(too_wide)?;
        loop {
            let error = match parse(&self.text) {
                Ok(parsed) => return Ok(parsed),
                Err(error) => error,
            };
            let at = self.text.floor_char_boundary(error.location().offset());
            let (message, span) = (error.message(), self.span(at..at));
            if let Some((_, limit)) = message.split_once("expected at most ") {
                return Err(past(span, limit));
            }
            if !message.contains("redefined object key") {
                return Err(Problem::at(span, format!("syntax error: {message}")));
            }
            let again = comparisons + at + error.line().len() / BYTES_COPIED_FOR_ONE_PARSED;
            if self.insertions.len() == MAX_REPEATED_KEYS || !self.effort.affords(again) {
                let keys = self.insertions.len();
                return Err(past(
                    span,
                    &format!("{keys} repeated object keys in a file of this size"),
                ));
            }
            self.text.to_mut().insert(at, '!');
            let later = self.insertions.partition_point(|&added| added < at);
            self.insertions[later..].iter_mut().for_each(|added| *added += 1);
            self.insertions.insert(later, at);
        }
    }

    /// Whether a traversal with this many splats may be lowered. If not, parsing will fail.
    pub(super) fn allows_splats(&self, splats: usize, span: Span) -> bool {
        if splats > MAX_SPLATS {
            self.too_many_splats.set(Some(span));
        }
        splats <= MAX_SPLATS
    }

    fn lowered<T>(&self, tree: T) -> Result<T, Problem> {
        let refusal = |span| Err(past(span, &format!("{MAX_SPLATS} nested levels")));
        self.too_many_splats.get().map_or(Ok(tree), refusal)
    }

    fn body(mut self) -> Result<Body, Problem> {
        let body = self.parse(Whole::Body, parser::parse_body)?;
        self.lowered(self.lower_body(&body))
    }

    pub(super) fn expression(mut self) -> Result<Expression, Problem> {
        let expression = self.parse(Whole::Expression, parser::parse_expr)?;
        self.lowered(self.lower(&expression))
    }

    pub(super) fn template(mut self) -> Result<Expression, Problem> {
        let template = self.parse(Whole::Template, parser::parse_template)?;
        self.lowered(self.lower_template(&template, Quoting::Bare, self.span(0..self.text.len())))
    }
}

fn past(span: Span, limit: &str) -> Problem {
    Problem::at(span, format!("{PAST_A_LIMIT}{limit}"))
}

/// Whether Terraform may well parse what was refused.
pub(crate) fn is_past_a_limit(problem: &Problem) -> bool {
    problem.message.starts_with(PAST_A_LIMIT)
}

pub(crate) fn parse_body(file: &SourceFile) -> Result<Body, Problem> {
    Input::whole(file, &Effort::default())
        .body()
        .map_err(|error| error.naming_stray_character(file))
}

/// The parser's own tree, if its spans are those of the file.
pub fn parse_for_editing(file: &SourceFile) -> Option<structure::Body> {
    let effort = Effort::default();
    let mut input = Input::whole(file, &effort);
    input.parse(Whole::Body, parser::parse_body).ok().filter(|_| input.insertions.is_empty())
}

/// Standard input has no name to go by, and a comment may come before the first brace.
pub(crate) fn is_json(file: &SourceFile) -> bool {
    let mut lines = file.text().lines().map(str::trim_start);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with("//"));
    first.is_some_and(|line| line.starts_with('{'))
}

pub(crate) fn parse_expression(file: &SourceFile) -> Result<Expression, Problem> {
    Input::whole(file, &Effort::default()).expression()
}

pub(crate) fn parse_template(file: &SourceFile) -> Result<Expression, Problem> {
    Input::whole(file, &Effort::default()).template()
}

pub(crate) fn parse_embedded_body(
    text: &str,
    locate: Locate<'_>,
    effort: &Effort,
) -> Result<Body, Problem> {
    Input::at(text, Place::Embedded(locate), effort).body()
}

pub(crate) fn parse_embedded_template(
    text: &str,
    locate: Locate<'_>,
    effort: &Effort,
) -> Result<Expression, Problem> {
    Input::at(text, Place::Embedded(locate), effort).template()
}

pub(crate) fn is_identifier(name: &str) -> bool {
    hcl_edit::Ident::try_new(name).is_ok()
}

/// Parses a `.tf` file. After an error, the top-level blocks that are sound are still returned,
/// and the text of the others comes with the problem.
pub(crate) fn parse_module_file(file: &SourceFile) -> (Body, Option<(Problem, String)>) {
    let first_error = match parse_body(file) {
        Ok(body) => return (body, None),
        Err(problem) if file.text().len() > MAX_HCL_BYTES => {
            return (Body::default(), Some((problem, file.text().into())));
        }
        Err(problem) => problem,
    };
    let (mut body, mut lost, effort) = (Body::default(), String::new(), Effort::default());
    for chunk in top_level_chunks(file.text()) {
        let text = &file.text()[chunk.clone()];
        match Input::new(text, file.id(), chunk.start, &effort).body() {
            Ok(sound) => body.blocks.extend(sound.blocks.iter().cloned()),
            Err(_) => lost.push_str(text),
        }
    }
    (body, Some((first_error, lost)))
}

/// Cuts text before each line that looks like the start of a top-level block, outside comments.
fn top_level_chunks(text: &str) -> Vec<Range<usize>> {
    let mut starts = vec![0];
    let (mut offset, mut commented) = (0, false);
    for line in text.split_inclusive('\n') {
        let keyword = line.split([' ', '\t', '{']).next().unwrap_or_default();
        if !commented && TOP_LEVEL_BLOCKS.contains(&keyword) && line.contains('{') {
            starts.push(offset);
        }
        commented = (commented || line.trim_start().starts_with("/*")) && !line.contains("*/");
        offset += line.len();
    }
    starts.push(text.len());
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
