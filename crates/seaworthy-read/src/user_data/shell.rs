//! Splits a shell script into simple commands, with quotes removed and plain variables expanded.
//!
//! A word is kept as the stretches of the script that it is made of, so that it can be traced.

use std::ops::Range;

use rustc_hash::FxHashMap;

/// Keeps variables that are made of one another from growing without bound.
const MAX_WORD_BYTES: usize = 1 << 14;
const MAX_STRETCHES: usize = 64;

/// The words that open and close a compound command.
const COMPOUNDS: [(&str, &str); 8] = [
    ("if", "fi"),
    ("case", "esac"),
    ("for", "done"),
    ("while", "done"),
    ("until", "done"),
    ("function", "}"),
    ("{", "}"),
    ("(", ")"),
];
const CONNECTIVES: [&str; 6] = ["then", "else", "elif", "do", "!", ")"];
const DECLARATIONS: [&str; 4] = ["export", "declare", "readonly", "local"];

#[derive(Clone, Default)]
pub(super) struct ShellWord {
    pub(super) stretches: Vec<Range<usize>>,
    /// A part of it is computed in a way that is not followed.
    pub(super) opaque: bool,
    /// It has an unquoted part that is not followed, so it may be any number of words.
    pub(super) splits: bool,
    /// Where it starts in its command.
    pub(super) start: usize,
}

pub(super) struct Command {
    pub(super) words: Vec<ShellWord>,
    /// It is inside a condition, a loop or a function.
    pub(super) conditional: bool,
}

pub(super) struct Shell<'a> {
    text: &'a str,
    at: usize,
    end: usize,
    /// Each with whether it is exported.
    variables: FxHashMap<String, (ShellWord, bool)>,
    /// The variables that are set for the latest command alone.
    prefixed: Vec<(String, ShellWord)>,
    heredocs: Vec<String>,
    /// What closes each compound command that is open.
    open: Vec<&'static str>,
    /// The `&&` or `||` that the next command follows.
    operator: Option<&'static str>,
    /// A command substitution was passed over.
    pub(super) substitutes: bool,
}

impl ShellWord {
    pub(super) fn spelled(&self, text: &str) -> String {
        self.stretches.iter().filter_map(|stretch| text.get(stretch.clone())).collect()
    }

    /// The part of its spelling that is in `range`.
    pub(super) fn part(&self, range: Range<usize>) -> Self {
        let mut offset = 0;
        let stretches = self.stretches.iter().filter_map(|stretch| {
            let own = offset..offset + stretch.len();
            offset = own.end;
            let (start, end) = (range.start.max(own.start), range.end.min(own.end));
            (start < end)
                .then(|| stretch.start + start - own.start..stretch.start + end - own.start)
        });
        Self { stretches: stretches.collect(), ..*self }
    }

    fn push(&mut self, stretch: Range<usize>) {
        let length: usize = self.stretches.iter().map(Range::len).sum();
        let is_full = length > MAX_WORD_BYTES || self.stretches.len() == MAX_STRETCHES;
        match self.stretches.last_mut() {
            _ if is_full => self.opaque = true,
            Some(last) if last.end == stretch.start => last.end = stretch.end,
            _ => self.stretches.push(stretch),
        }
    }
}

impl<'a> Shell<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            end: 0,
            variables: FxHashMap::default(),
            prefixed: Vec::new(),
            heredocs: Vec::new(),
            open: Vec::new(),
            operator: None,
            substitutes: false,
        }
    }

    /// Goes on in another stretch of the text, with the same variables.
    pub(super) fn enter(&mut self, range: &Range<usize>) {
        (self.at, self.end) = (range.start, range.end);
    }

    /// What the latest command finds in its environment.
    pub(super) fn environment(&self, name: &str) -> Option<&ShellWord> {
        let prefixed = self.prefixed.iter().rfind(|(own, _)| own == name).map(|(_, value)| value);
        prefixed.or_else(|| self.variables.get(name).filter(|own| own.1).map(|own| &own.0))
    }

    /// For a command that may have set any of them.
    pub(super) fn doubt_variables(&mut self) {
        for (value, _) in self.variables.values_mut() {
            value.opaque = true;
        }
    }

    pub(super) fn next_command(&mut self) -> Option<Command> {
        while self.peek().is_some() {
            let operator = self.operator;
            let mut words = self.words().into_iter().peekable();
            while let Some(keyword) = words.peek().map(|word| word.spelled(self.text)) {
                if let Some((_, closer)) = COMPOUNDS.iter().find(|(opener, _)| *opener == keyword) {
                    self.open.push(closer);
                } else if self.open.pop_if(|closer| *closer == keyword).is_none()
                    && !CONNECTIVES.contains(&keyword.as_str())
                {
                    break;
                }
                words.next();
            }
            let conditional = !self.open.is_empty() || operator == Some("||");
            let declaration = words.next_if(|own| DECLARATIONS.contains(&&*own.spelled(self.text)));
            let exports = declaration.is_some_and(|own| own.spelled(self.text) == "export");
            self.prefixed.clear();
            while let Some(assignment) =
                words.peek().and_then(|word| self.assignment(word, exports))
            {
                self.prefixed.push(assignment);
                words.next();
            }
            if words.peek().is_some() {
                return Some(Command { words: words.collect(), conditional });
            }
            for (name, mut value) in std::mem::take(&mut self.prefixed) {
                value.opaque |= conditional || operator.is_some();
                let exported = exports || self.variables.get(&name).is_some_and(|own| own.1);
                self.variables.insert(name, (value, exported));
            }
        }
        None
    }

    fn assignment(&self, word: &ShellWord, exports: bool) -> Option<(String, ShellWord)> {
        let spelled = word.spelled(self.text);
        let (name, value) = match spelled.split_once('=') {
            Some((name, _)) => match name.strip_suffix('+') {
                Some(name) => (name, ShellWord { opaque: true, ..word.clone() }),
                None => (name, word.part(name.len() + 1..spelled.len())),
            },
            None if exports => (spelled.as_str(), self.variables.get(&spelled)?.0.clone()),
            None => return None,
        };
        (!name.is_empty() && name.chars().all(is_name)).then(|| (name.into(), value))
    }

    /// The words up to the end of one simple command.
    fn words(&mut self) -> Vec<ShellWord> {
        let mut words = Vec::new();
        while let Some(character) = self.peek() {
            match character {
                ' ' | '\t' | '\r' => self.at += 1,
                '\\' if self.eat("\\\n") || self.eat("\\\r\n") => {}
                '#' => self.at += self.rest().find('\n').unwrap_or(self.rest().len()),
                '<' | '>' => self.redirection(),
                '0'..='9' | '&' if self.rest().get(1..2) == Some(">") => self.at += 1,
                '(' | ')' if words.is_empty() => {
                    let mut bracket = ShellWord { start: self.at, ..ShellWord::default() };
                    self.take(&mut bracket);
                    words.push(bracket);
                }
                '(' | ')' => break,
                '\n' | ';' | '&' | '|' => {
                    self.operator = ["&&", "||"].into_iter().find(|own| self.eat(own));
                    self.at += usize::from(self.operator.is_none());
                    if character == '\n' {
                        self.skip_heredocs();
                    }
                    break;
                }
                _ => self.word(&mut words),
            }
        }
        words
    }

    fn redirection(&mut self) {
        let is_heredoc = !self.eat("<<<") && (self.eat("<<-") || self.eat("<<"));
        self.at = self.end - self.rest().trim_start_matches(['<', '>', '&', ' ']).len();
        let mut target = Vec::new();
        self.word(&mut target);
        self.heredocs
            .extend(target.first().filter(|_| is_heredoc).map(|own| own.spelled(self.text)));
    }

    fn skip_heredocs(&mut self) {
        for delimiter in std::mem::take(&mut self.heredocs) {
            for line in self.rest().split_inclusive('\n') {
                self.at += line.len();
                if line.trim() == delimiter {
                    break;
                }
            }
        }
    }

    /// Reads one word, which an unquoted variable may make into several or none.
    fn word(&mut self, words: &mut Vec<ShellWord>) {
        let fresh = ShellWord { start: self.at, ..ShellWord::default() };
        let (mut word, mut quote, mut quoted) = (fresh.clone(), None, false);
        let is_assignment = self.rest().trim_start_matches(is_name).starts_with('=');
        while let Some(character) = self.peek() {
            match (quote, character) {
                (None, ' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')') => break,
                (Some(open), _) if character == open => (quote, self.at) = (None, self.at + 1),
                (Some('\''), _) => self.take(&mut word),
                (None, '"' | '\'') => {
                    (quote, quoted, self.at) = (Some(character), true, self.at + 1);
                }
                (_, '\\') if self.eat("\\\n") || self.eat("\\\r\n") => {}
                (_, '\\') => {
                    self.at += 1;
                    self.take(&mut word);
                }
                (_, '$' | '`') => {
                    let splits = quote.is_none() && !is_assignment;
                    let Some(value) = self.expansion().filter(|value| !value.opaque) else {
                        (word.opaque, word.splits) = (true, word.splits || splits);
                        continue;
                    };
                    let (spelled, mut offset) = (value.spelled(self.text), 0);
                    for field in spelled.split(|own: char| splits && own.is_ascii_whitespace()) {
                        if offset > 0 && (word.opaque || !word.stretches.is_empty()) {
                            words.push(std::mem::replace(&mut word, fresh.clone()));
                        }
                        for stretch in value.part(offset..offset + field.len()).stretches {
                            word.push(stretch);
                        }
                        offset += field.len() + 1;
                    }
                }
                _ => self.take(&mut word),
            }
        }
        if quoted || word.opaque || !word.stretches.is_empty() {
            words.push(word);
        }
    }

    /// Passes over an expansion, and gives its value if it is a variable that the script has set.
    fn expansion(&mut self) -> Option<ShellWord> {
        let rest = self.rest();
        let (name, length) = if let Some(inner) = rest.strip_prefix("${") {
            let name = inner.split('}').next().unwrap_or(inner);
            (name, name.len() + 3)
        } else if rest.starts_with("$(") {
            self.substitutes = true;
            let mut depth = 0;
            let end = rest.find(|character| {
                depth += i32::from(character == '(') - i32::from(character == ')');
                character == ')' && depth == 0
            });
            ("", end.map_or(rest.len(), |end| end + 1))
        } else if let Some(inner) = rest.strip_prefix('`') {
            self.substitutes = true;
            ("", inner.find('`').map_or(rest.len(), |end| end + 2))
        } else {
            let name = rest.get(1..)?.split(|own| !is_name(own)).next().unwrap_or_default();
            (name, name.len() + 1)
        };
        self.at = (self.at + length).min(self.end);
        self.variables.get(name).map(|(value, _)| value.clone())
    }

    fn take(&mut self, word: &mut ShellWord) {
        let Some(character) = self.peek() else { return };
        // A hole is spelled between two NULs, and must stay in one piece.
        let hole = self.rest().strip_prefix('\0').and_then(|inner| inner.find('\0'));
        let end = self.at + hole.map_or(character.len_utf8(), |length| length + 2);
        word.push(self.at..end);
        self.at = end;
    }

    fn eat(&mut self, expected: &str) -> bool {
        let found = self.rest().starts_with(expected);
        self.at += if found { expected.len() } else { 0 };
        found
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn rest(&self) -> &'a str {
        self.text.get(self.at..self.end).unwrap_or_default()
    }
}

fn is_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
