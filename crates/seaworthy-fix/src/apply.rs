//! Makes edits in a text, with its line ends and the columns that `terraform fmt` gave it.

use seaworthy_terraform::spelling::aligned_runs;

use crate::edit::Edit;

/// Nothing when the edits overlap.
pub(crate) fn apply(original: &str, mut edits: Vec<&Edit>) -> Option<String> {
    edits.sort_by_key(|edit| (edit.span.range().start, edit.span.range().end));
    let (mut text, mut done, mut disturbed) = (String::new(), 0, Vec::new());
    for (index, edit) in edits.iter().enumerate() {
        // What an alias or a loop repeats is edited once.
        if edits[..index].contains(edit) {
            continue;
        }
        let range = edit.span.range();
        text.push_str(original.get(done..range.start)?);
        let first = line_of(&text, text.len());
        let line_break = line_break_at(original, range.start);
        text.push_str(&edit.text.replace("\r\n", "\n").replace('\n', line_break));
        // Where the arguments were not lined up, the layout is the user's own.
        let around = line_of(original, range.start)..=line_of(original, range.end) + 1;
        if edit.disturbs_columns && line_up(original, |line| around.contains(&line)) == original {
            disturbed.push(first..=line_of(&text, text.len()));
        }
        done = range.end;
    }
    text.push_str(original.get(done..)?);
    if disturbed.is_empty() {
        return Some(text);
    }
    let is_disturbed = |line: usize| {
        disturbed.iter().any(|lines| (*lines.start()..=lines.end() + 1).contains(&line))
    };
    Some(line_up(&text, is_disturbed))
}

/// Counted from zero.
fn line_of(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count()
}

fn line_break_at(text: &str, offset: usize) -> &'static str {
    let near = text[offset..].find('\n').map(|found| offset + found).or(text.rfind('\n'));
    if near.is_some_and(|at| text[..at].ends_with('\r')) { "\r\n" } else { "\n" }
}

/// Lines up each run of arguments that has a wanted line.
fn line_up(text: &str, is_wanted: impl Fn(usize) -> bool) -> String {
    let mut lines = text.split_inclusive('\n').enumerate();
    let runs = aligned_runs(text).into_iter().map(|run| {
        let (numbers, written): (Vec<_>, Vec<_>) = lines.by_ref().take(run.len()).unzip();
        if numbers.into_iter().any(&is_wanted) { run.concat() } else { written.concat() }
    });
    runs.collect()
}
