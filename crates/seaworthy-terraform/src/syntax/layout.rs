//! Lays text out again so that `hcl-edit` reads it as Terraform does. Every byte keeps its offset.
//!
//! That parser ends an expression at a line break within `for`, `%{ }` and after `!`, where
//! Terraform goes on. It goes on after a list or a call in an object, where Terraform ends the item.
//! And it ends a heredoc at any line that begins with the marker.

use super::effort::KeyComparisons;

/// What a whole text is.
#[derive(Clone, Copy)]
pub(super) enum Whole {
    Body,
    Expression,
    Template,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Within<'a> {
    Body,
    /// A line break ends an item.
    Object,
    /// A line break means nothing.
    Brackets,
    Quotes,
    /// With its marker.
    Heredoc(&'a str),
    Template,
}

struct Layout<'a> {
    text: &'a str,
    at: usize,
    /// The last byte of code, with a comma for the end of an item.
    previous: u8,
    outermost: Within<'a>,
    open: Vec<Within<'a>>,
    laid_out: Vec<u8>,
    keys: &'a mut KeyComparisons,
}

/// The text without comments, with line breaks only between attributes and blocks, and with dots
/// for a marker that does not end its heredoc. Literals must therefore be read from the original.
pub(super) fn plain(text: &str, whole: Whole, keys: &mut KeyComparisons) -> String {
    let outermost = match whole {
        Whole::Body => Within::Body,
        Whole::Expression => Within::Brackets,
        Whole::Template => Within::Template,
    };
    let laid_out = text.as_bytes().to_vec();
    let mut layout =
        Layout { text, at: 0, previous: b'\n', outermost, open: Vec::new(), laid_out, keys };
    while let Some(&byte) = text.as_bytes().get(layout.at) {
        match layout.open.last().copied().unwrap_or(layout.outermost) {
            code @ (Within::Body | Within::Object | Within::Brackets) => layout.code(byte, code),
            literal => layout.literal(byte, literal),
        }
    }
    // Only whole characters are overwritten.
    String::from_utf8(layout.laid_out).unwrap_or_else(|_| text.into())
}

impl<'a> Layout<'a> {
    fn code(&mut self, byte: u8, within: Within<'a>) {
        match (byte, self.rest().as_bytes().get(1)) {
            (b' ' | b'\t', _) => self.at += 1,
            (b'\r', Some(b'\n')) => self.replace(1, b' '),
            (b'#', _) | (b'/', Some(b'/')) => self.replace(self.line().len(), b' '),
            (b'/', Some(b'*')) => match self.rest()[2..].find("*/") {
                Some(inner) => self.replace(inner + "/**/".len(), b' '),
                None => self.at = self.text.len(),
            },
            (b'\n', _) if within != Within::Body => {
                let ends_item = within == Within::Object && !b"{,".contains(&self.previous);
                if ends_item {
                    self.count_token(b',');
                    self.previous = b',';
                }
                self.replace(1, if ends_item { b',' } else { b' ' });
            }
            _ => {
                self.count_token(byte);
                self.at += self.token(byte, within);
                self.previous = byte;
            }
        }
    }

    fn count_token(&mut self, first: u8) {
        let next = self.text.as_bytes().get(self.at + 1).copied().unwrap_or_default();
        self.keys.token([self.previous, first, next], self.at, self.open.len());
    }

    /// Follows what the token opens or closes, and gives its length.
    fn token(&mut self, first: u8, within: Within<'a>) -> usize {
        let follows_a_label = self.previous == b'"' || starts_a_word(self.previous);
        match first {
            b'"' => self.open.push(Within::Quotes),
            b'(' | b'[' => self.open.push(Within::Brackets),
            b'{' if within == Within::Body && follows_a_label => self.open.push(Within::Body),
            b'{' => {
                self.open.push(Within::Object);
                self.keys.open_object(self.at, self.open.len());
            }
            b')' | b']' | b'}' => drop(self.open.pop()),
            b'<' if self.rest().starts_with("<<") => {
                let opening = &self.rest()[2..];
                let marker = word(opening.strip_prefix('-').unwrap_or(opening));
                self.open.push(Within::Heredoc(marker));
                return 2;
            }
            _ if starts_a_word(first) => {
                let word = word(self.rest());
                if (word, self.previous, within) == ("for", b'{', Within::Object) {
                    self.open.pop();
                    self.open.push(Within::Brackets);
                }
                return word.len();
            }
            _ => {}
        }
        1
    }

    fn literal(&mut self, byte: u8, within: Within<'a>) {
        self.at += 1;
        match (within, byte, &self.text.as_bytes()[self.at..]) {
            (_, b'$', [b'$', b'{', ..])
            | (_, b'%', [b'%', b'{', ..])
            | (Within::Quotes, b'\\', [b'\\' | b'"', ..]) => self.at += 1,
            (_, b'$' | b'%', [b'{', ..]) => {
                self.at += 1;
                self.open.push(Within::Brackets);
            }
            (Within::Quotes, b'"', _) => self.close_literal(),
            (Within::Heredoc(marker), b'\n', _) => self.line_of_heredoc(marker),
            _ => {}
        }
    }

    fn line_of_heredoc(&mut self, marker: &str) {
        let line = self.line();
        let content = line.trim_start_matches([' ', '\t']);
        if content.starts_with(marker) {
            self.at += line.len() - content.len();
            if content.trim_end() == marker {
                self.at += marker.len();
                self.close_literal();
            } else {
                self.replace(marker.len(), b'.');
            }
        }
    }

    fn close_literal(&mut self) {
        self.open.pop();
        self.previous = b'"';
    }

    fn replace(&mut self, length: usize, with: u8) {
        self.laid_out[self.at..][..length].fill(with);
        self.at += length;
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The rest of the line, without its line feed.
    fn line(&self) -> &'a str {
        self.rest().split('\n').next().unwrap_or_default()
    }
}

fn starts_a_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_' || !byte.is_ascii()
}

fn word(text: &str) -> &str {
    let is_within = |byte: u8| starts_a_word(byte) || byte.is_ascii_digit() || byte == b'-';
    &text[..text.bytes().take_while(|byte| is_within(*byte)).count()]
}
