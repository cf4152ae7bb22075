//! Characters that come with text from a web page, a chat or a word processor, and that an editor
//! shows as their plain twins, or not at all.

use crate::{Problem, SourceFile};

impl Problem {
    /// For a syntax error: adds the character that is its likely cause, if there is one.
    pub fn naming_stray_character(mut self, file: &SourceFile) -> Self {
        let Some(at) = self.span().map(|span| span.range().start) else { return self };
        let (text, line) = (file.text(), file.position(at).line);
        let at_the_error = text.get(at..).and_then(|rest| rest.chars().next());
        // A parser may notice a wrong blank only in the line after it.
        let near = || {
            let lines = [line, line - 1].into_iter().flat_map(|own| text[file.line(own)].chars());
            lines.filter(|own| !is_a_quote(*own)).find_map(described)
        };
        if let Some(stray) = at_the_error.and_then(described).or_else(near) {
            self.message = format!("{}; the text has {stray} here", self.message);
        }
        self
    }
}

fn is_a_quote(character: char) -> bool {
    matches!(character, '\u{2018}'..='\u{201f}')
}

fn described(character: char) -> Option<String> {
    let name = match character {
        '\u{a0}' | '\u{202f}' => "a no-break space",
        '\u{3000}' => "a full-width space",
        '\u{200b}' | '\u{2060}' => "a space of no width",
        '\u{feff}' => "a byte order mark",
        _ if is_a_quote(character) => "a typographic quote",
        _ => return None,
    };
    Some(format!("{name} (U+{:04X})", u32::from(character)))
}
