//! Rewrites a template so that Helm fails when it compares a stand-in with something.
//!
//! No stand-in would hit the value that a comparison is after, so rendering with several tells
//! nothing. A trap sees the operand itself, however it came there: through a helper, a variable,
//! `with` or `range`.

use std::fmt::Write;
use std::ops::Range;

use crate::manifests::holes::MARKER_PATTERN;

/// A second stand-in for an unknown, which is also a number.
pub(super) const NUMBER: &str = "7919";

/// What the complaint of a trap holds, and the name of its helper.
pub(super) const SIGNAL: &str = "zqtrap";

/// Functions that tell one value from another. Orderings are not among them: a large and an empty
/// stand-in lie on either side of a threshold.
const COMPARISONS: [&str; 16] = [
    "contains",
    "deepEqual",
    "dig",
    "eq",
    "has",
    "hasPrefix",
    "hasSuffix",
    "mustHas",
    "mustRegexFind",
    "mustRegexMatch",
    "ne",
    "pluck",
    "regexFind",
    "regexFindAll",
    "regexMatch",
    "semverCompare",
];

/// Functions that take a collection, and then keys to look for in it.
const LOOKUPS: [&str; 3] = ["get", "hasKey", "index"];
const TYPE_TESTS: [&str; 3] = ["kindIs", "typeIs", "typeIsLike"];

/// What may stand before a pipeline, beside the variables that it sets.
const KEYWORDS: [&str; 5] = ["-", "else", "if", "range", "with"];

/// What a trap looks for in its operand.
#[derive(Clone, Copy)]
enum Trap {
    /// A stand-in, anywhere.
    Part,
    /// Nothing but a stand-in: the type of whatever holds one is known.
    Whole,
    /// A comparison, in a text that is run as a template and so has no traps.
    Template,
}

/// The helper that traps call. A map is only ever asked for its keys.
pub(super) fn helper() -> String {
    format!(
        "{{{{ define `{SIGNAL}` }}}}{{{{ if not (kindIs `map` (last .)) }}}}\
         {{{{ with regexFind (first .) (toString (last .)) }}}}{{{{ fail (print `{SIGNAL} ` .) }}}}\
         {{{{ end }}}}{{{{ end }}}}{{{{ end }}}}"
    )
}

pub(super) fn with_traps(template: &str) -> String {
    let mut scanner = Scanner { template, at: 0, traps: Vec::new() };
    while let Some(offset) = template[scanner.at..].find("{{") {
        scanner.at += offset + 2;
        scanner.action();
    }
    let mut edges = Vec::new();
    // Inner traps come first, so the outer ones open before them and close after them.
    edges.extend(scanner.traps.iter().map(|(range, trap)| (range.end, Some(*trap))));
    edges.extend(scanner.traps.iter().map(|(range, _)| (range.start, None)));
    edges.sort_by_key(|(at, _)| *at);
    let (mut trapped, mut done) = (String::new(), 0);
    for (at, closing) in edges {
        trapped.push_str(&template[done..at]);
        done = at;
        match closing.map(Trap::pattern) {
            None => trapped.push_str("(first (list ($zq := "),
            Some(pattern) => {
                // Writing to a string cannot fail.
                let _ = write!(trapped, ") (include `{SIGNAL}` (list `{pattern}` $zq))))");
            }
        }
    }
    trapped + &template[done..]
}

impl Trap {
    fn pattern(self) -> String {
        match self {
            Self::Part => format!("(?i){MARKER_PATTERN}|{NUMBER}"),
            Self::Whole => format!("^{MARKER_PATTERN}$"),
            Self::Template => format!(r"\{{\{{[^}}]*\b({})\s", COMPARISONS.join("|")),
        }
    }

    /// For the operand at that place, counted from 0.
    fn of(function: &str, place: usize) -> Option<Self> {
        match function {
            "tpl" if place == 0 => Some(Self::Template),
            _ if TYPE_TESTS.contains(&function) => Some(Self::Whole),
            _ if COMPARISONS.contains(&function) => Some(Self::Part),
            _ => (LOOKUPS.contains(&function) && place > 0).then_some(Self::Part),
        }
    }
}

/// Comparisons that need no trap.
fn is_harmless(command: &[&str]) -> bool {
    matches!(
        command,
        // The empty stand-in tries the other side.
        ["eq" | "ne", "\"\""] | ["eq" | "ne", "\"\"", _] | ["eq" | "ne", _, "\"\""]
        // The name helper that `helm create` writes, which chooses between two names.
        | ["contains", "$name", ".Release.Name" | "$releaseName"]
        // Whether to pass a value through `tpl`.
        | ["contains", "\"{{\"", _]
    )
}

struct Scanner<'t> {
    template: &'t str,
    at: usize,
    traps: Vec<(Range<usize>, Trap)>,
}

impl Scanner<'_> {
    fn rest(&self) -> &str {
        &self.template[self.at..]
    }

    fn action(&mut self) {
        if self.rest().trim_start_matches(['-', ' ', '\t', '\r', '\n']).starts_with("/*") {
            self.at += self.rest().find("*/").unwrap_or(0);
        } else {
            self.pipeline(0);
        }
    }

    /// Up to the `)` or `}}` that ends it. Helm refuses a template in which those do not match.
    fn pipeline(&mut self, depth: usize) {
        let mut piped: Option<Range<usize>> = None;
        loop {
            let mut operands: Vec<Range<usize>> = Vec::new();
            while let Some(operand) = self.operand(depth) {
                match &self.template[operand.clone()] {
                    ":=" | "=" => operands.clear(),
                    // The name of the template comes first.
                    "block" | "template" => drop(self.operand(depth)),
                    word if KEYWORDS.contains(&word) => {}
                    _ => operands.push(operand),
                }
            }
            let (Some(first), Some(last)) = (operands.first(), operands.last()) else { return };
            let so_far = piped.as_ref().unwrap_or(first).start..last.end;
            self.command(&operands, piped.replace(so_far));
            if !self.rest().starts_with('|') {
                return;
            }
            self.at += 1;
        }
    }

    /// What is piped into a function is its last operand.
    fn command(&mut self, operands: &[Range<usize>], piped: Option<Range<usize>>) {
        let words: Vec<_> = operands.iter().map(|own| &self.template[own.clone()]).collect();
        if is_harmless(&words) {
            return;
        }
        let is_computed =
            |own: &Range<usize>| self.template[own.clone()].starts_with(['.', '$', '(']);
        let written = operands[1..].iter().map(|own| Some(own.clone()).filter(is_computed));
        let all = written.chain([piped]).enumerate();
        let traps = all.filter_map(|(place, own)| own.zip(Trap::of(words[0], place)));
        self.traps.extend(traps);
    }

    fn operand(&mut self, depth: usize) -> Option<Range<usize>> {
        const MAX_DEPTH: usize = 100;
        self.at = self.template.len() - self.rest().trim_start().len();
        let start = self.at;
        match self.rest().chars().next()? {
            ')' | '|' | '}' => return None,
            quote @ ('"' | '`' | '\'') => self.at += quoted_length(self.rest(), quote),
            '(' if depth < MAX_DEPTH => {
                self.at += 1;
                self.pipeline(depth + 1);
                self.at += usize::from(self.rest().starts_with(')'));
                self.at += word_length(self.rest());
            }
            '=' | '(' => self.at += 1,
            ':' => self.at += if self.rest().starts_with(":=") { 2 } else { 1 },
            _ => self.at += word_length(self.rest()),
        }
        Some(start..self.at)
    }
}

fn word_length(text: &str) -> usize {
    text.find(|own: char| own.is_whitespace() || "()|}:=".contains(own)).unwrap_or(text.len())
}

fn quoted_length(text: &str, quote: char) -> usize {
    let mut letters = text.char_indices().skip(1);
    while let Some((at, letter)) = letters.next() {
        if letter == quote {
            return at + 1;
        }
        if letter == '\\' && quote != '`' {
            letters.next();
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With each trap as `<…>`.
    fn trapped(template: &str) -> String {
        let text = with_traps(template).replace("(first (list ($zq := ", "<");
        [Trap::Part, Trap::Whole, Trap::Template].iter().fold(text, |text, trap| {
            text.replace(&format!(") (include `{SIGNAL}` (list `{}` $zq))))", trap.pattern()), ">")
        })
    }

    #[test]
    fn the_operands_of_a_comparison_get_traps() {
        for expected in [
            r#"{{- else if and .a (not (eq <$m> "}}")) -}}"#,
            "{{ $a, $b:=has\n<(lower .x).y> <(list 1 (ne <.> 2))>}}",
            r#"{{ if <<.a | lower> | eq "x"> | ne true }}"#,
            r#"{{ template "t" (eq <.a> 1) }}"#,
            "{{ index .Values <.key> }} {{ tpl <.text> $ }}",
            r#"eq .a {{/* eq .a */}} {{ "eq .a" }} {{ ne .a "" }} {{ gt .a 1 }}"#,
        ] {
            assert_eq!(trapped(&expected.replace(['<', '>'], "")), expected);
        }
    }

    #[test]
    fn a_broken_template_is_only_added_to() {
        for text in
            ["{{", "{{ eq (.a", "{{ eq .a \"é\\", "{{ | ) eq .a }", "{{/*", "{{ eq :é .a | }}"]
        {
            assert_eq!(trapped(text).replace(['<', '>'], ""), text);
        }
    }
}
