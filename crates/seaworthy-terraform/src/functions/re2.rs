//! Rewrites a pattern in Go's dialect for the `regex` crate.
//!
//! In Go, `\d`, `\s`, `\w` and `\b` know only ASCII, a brace that starts no repetition is a
//! literal, and classes neither nest nor have operators.

use std::fmt::Write;

const MAX_REPETITIONS: u32 = 1000;

/// Nothing when Go would refuse the pattern.
pub(super) fn translate(pattern: &str) -> Option<String> {
    let mut translator = Translator { rest: pattern, out: String::new() };
    let mut repeated = false;
    while let Some(next) = translator.next() {
        let repeats = translator.element(next)?;
        if repeats && translator.skip("?") {
            translator.out.push('?');
        }
        if std::mem::replace(&mut repeated, repeats) && repeats {
            return None;
        }
    }
    Some(translator.out)
}

struct Translator<'a> {
    rest: &'a str,
    out: String,
}

impl Translator<'_> {
    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next()?;
        self.rest = characters.as_str();
        Some(next)
    }

    fn skip(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn copy_through(&mut self, end: &str) -> Option<()> {
        let (copied, rest) = self.rest.split_once(end)?;
        self.out.extend([copied, end]);
        self.rest = rest;
        Some(())
    }

    fn literal(&mut self, character: char) {
        // Writing to a string cannot fail.
        let _ = write!(self.out, r"\x{{{:x}}}", u32::from(character));
    }

    /// Whether the element repeats the one before it.
    fn element(&mut self, first: char) -> Option<bool> {
        match first {
            '\\' if self.skip("Q") => {
                let (quoted, rest) = self.rest.split_once(r"\E").unwrap_or((self.rest, ""));
                self.out.push_str(&regex::escape(quoted));
                self.rest = rest;
            }
            '\\' => self.escape()?,
            '[' => self.class()?,
            '(' if self.skip("?") => {
                let mut flags = self.rest.chars().take_while(|each| !":)<P".contains(*each));
                flags.all(|flag| "imsU-".contains(flag)).then(|| self.out.push_str("(?"))?;
            }
            '{' => return self.brace(),
            _ => self.out.push(first),
        }
        Some("*+?".contains(first))
    }

    fn brace(&mut self) -> Option<bool> {
        let inside = self.rest.split_once('}').map_or("", |(inside, _)| inside);
        let (least, most) = inside.split_once(',').unwrap_or((inside, ""));
        let digits = |bound: &str| bound.bytes().all(|byte| byte.is_ascii_digit());
        if least.is_empty() || !digits(least) || !digits(most) {
            self.literal('{');
            return Some(false);
        }
        let allowed = |bound: &str| {
            bound.is_empty() || bound.parse().is_ok_and(|count: u32| count <= MAX_REPETITIONS)
        };
        (allowed(least) && allowed(most)).then(|| self.out.push('{'))?;
        self.copy_through("}").map(|()| true)
    }

    fn escape(&mut self) -> Option<()> {
        let escaped = self.next()?;
        let translation = match escaped {
            'd' => "[0-9]",
            'D' => "[^0-9]",
            's' => r"[\t\n\f\r ]",
            'S' => r"[^\t\n\f\r ]",
            'w' => "[0-9A-Za-z_]",
            'W' => "[^0-9A-Za-z_]",
            'b' => r"(?-u:\b)",
            'B' => r"(?-u:\B)",
            'a' | 'f' | 'n' | 'r' | 't' | 'v' | 'A' | 'z' | 'x' | 'p' | 'P' => {
                self.out.extend(['\\', escaped]);
                let braced = "xpP".contains(escaped) && self.rest.starts_with('{');
                return if braced { self.copy_through("}") } else { Some(()) };
            }
            '0'..='7' => return self.octal(escaped),
            _ if escaped.is_ascii() && !escaped.is_ascii_alphanumeric() => {
                self.literal(escaped);
                ""
            }
            _ => return None,
        };
        self.out.push_str(translation);
        Some(())
    }

    /// A lone digit other than zero would be a back-reference, which Go does not have.
    fn octal(&mut self, first: char) -> Option<()> {
        let more =
            self.rest.bytes().take(2).take_while(|byte| (b'0'..=b'7').contains(byte)).count();
        let (digits, rest) = self.rest.split_at(more);
        let code = u32::from_str_radix(&format!("{first}{digits}"), 8).ok()?;
        self.rest = rest;
        self.literal(char::from_u32(code).filter(|_| first == '0' || more > 0)?);
        Some(())
    }

    fn class(&mut self) -> Option<()> {
        let opening = if self.skip("^") { "[^" } else { "[" };
        self.out.push_str(opening);
        loop {
            let is_class = self.rest.starts_with("[:")
                || (self.rest.strip_prefix('\\'))
                    .is_some_and(|rest| rest.starts_with(['d', 'D', 's', 'S', 'w', 'W', 'p', 'P']));
            self.class_member()?;
            if !is_class && !self.rest.starts_with("-]") && self.skip("-") {
                self.out.push('-');
                self.class_member()?;
            }
            if self.skip("]") {
                self.out.push(']');
                return Some(());
            }
        }
    }

    fn class_member(&mut self) -> Option<()> {
        if self.rest.starts_with("[:") && self.copy_through(":]").is_some() {
            return Some(());
        }
        match self.next()? {
            '\\' if self.rest.starts_with(['b', 'B']) => return None,
            '\\' => return self.escape(),
            plain if plain.is_alphanumeric() => self.out.push(plain),
            other => self.literal(other),
        }
        Some(())
    }
}
