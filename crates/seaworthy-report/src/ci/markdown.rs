//! A comment for a pull request.
//!
//! Whatever comes from the input stands in code spans and code blocks. Backslashes would stop
//! markup, but not the mentions and links that a forge finds in plain text.

use anstream::adapter::strip_str;
use seaworthy_model::{Report, Severity, counted};
use seaworthy_source::Sources;

use crate::location::Location;
use crate::printable;
use crate::text::{self, Detail};

/// GitHub refuses a comment of more than 65,536 characters.
const MAX_FINDINGS_BYTES: usize = 50_000;

pub fn render(sources: &Sources, report: &Report) -> String {
    let mut parts = vec![format!("## seaworthy: {}", text::verdict(report))];
    let findings = &report.verdicts.findings;
    let mut room = MAX_FINDINGS_BYTES;
    let shown = findings.iter().map_while(|finding| {
        let level = match finding.severity {
            Severity::Error => "Error",
            Severity::Warning => "Warning",
            Severity::Note => "Note",
        };
        let place = code_span(&Location::of(sources, finding.location.span).to_string());
        let body = code_block(&strip_str(&text::finding(sources, report, finding)).to_string());
        let part = format!("### {level}: `{}` at {place}\n\n{body}", finding.rule);
        room = room.checked_sub(part.len())?;
        Some(part)
    });
    parts.extend(shown);
    let left_out = findings.len() + 1 - parts.len();
    if left_out > 0 {
        let rest = counted(left_out, "more finding");
        parts.push(format!("There is no room here for {rest}; `seaworthy check` shows all."));
    }
    let closing = code_block(&text::closing(sources, report, Detail::Brief));
    let open = if report.has_fatal_problem() { " open" } else { "" };
    parts.push(format!(
        "<details{open}><summary>What was checked</summary>\n\n{closing}\n\n</details>"
    ));
    parts.join("\n\n") + "\n"
}

fn code_span(text: &str) -> String {
    let fence = fence(text, 1);
    let padding = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", printable(text))
}

fn code_block(text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}text\n{}\n{fence}", text.trim_end())
}

/// More backticks than the text has in a row.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
