//! `seaworthy explain`.

use serde_json::{Value, json};

use crate::layout::{paragraphs, wrapped};
use crate::{JSON_VERSION, pretty};

const WIDTH: usize = 96;

/// A rule's page. The prose is Markdown.
pub struct Page {
    pub name: &'static str,
    pub topic: &'static str,
    pub summary: &'static str,
    /// What happens, why, when it is reported and how to fix it, each with its heading.
    pub sections: [(&'static str, &'static str); 4],
    pub symptoms: &'static [&'static str],
    pub sources: &'static [&'static str],
}

pub enum Answer {
    Page(Page),
    List(Vec<Page>),
    /// Best first, each with the symptoms that the message has.
    Matches(Vec<(Page, Vec<&'static str>)>),
}

pub fn json(answer: &Answer) -> String {
    let rules: Vec<_> = match answer {
        Answer::Page(page) => vec![page_json(page, &[])],
        Answer::List(pages) => pages.iter().map(|page| page_json(page, &[])).collect(),
        Answer::Matches(matches) => {
            matches.iter().map(|(page, seen)| page_json(page, seen)).collect()
        }
    };
    pretty(&json!({ "version": JSON_VERSION, "rules": rules }))
}

fn page_json(page: &Page, matched: &[&str]) -> Value {
    let [happens, why, reported, fix] = page.sections.map(|(_, text)| text);
    json!({
        "rule": page.name,
        "topic": page.topic,
        "summary": page.summary,
        "what_happens": happens,
        "why": why,
        "when_reported": reported,
        "how_to_fix": fix,
        "symptoms": page.symptoms,
        "sources": page.sources,
        "matched": matched,
    })
}

pub fn text(answer: &Answer) -> String {
    paragraphs(match answer {
        Answer::Page(own) => page(own),
        Answer::List(pages) => list(pages),
        Answer::Matches(found) => matches(found),
    })
}

fn page(page: &Page) -> Vec<Vec<String>> {
    let prose = page.sections.iter().map(|(heading, text)| {
        let lines = text.lines().flat_map(|line| {
            let plain = line.replace("**", "");
            let hanging = if plain.starts_with("- ") { "    " } else { "  " };
            if plain.is_empty() { vec![plain] } else { indented("  ", hanging, &plain) }
        });
        [(*heading).to_owned()].into_iter().chain(lines).collect()
    });
    let lists = [("Seen as", page.symptoms), ("Sources", page.sources)];
    let lists = lists.into_iter().filter(|(_, items)| !items.is_empty()).map(|(heading, items)| {
        [heading.to_owned()]
            .into_iter()
            .chain(items.iter().map(|item| format!("  {item}")))
            .collect()
    });
    [vec![format!("{}: {}", page.name, page.summary)]]
        .into_iter()
        .chain(prose)
        .chain(lists)
        .collect()
}

fn list(pages: &[Page]) -> Vec<Vec<String>> {
    let width = pages.iter().map(|page| page.name.len()).max().unwrap_or_default();
    let topics = pages.chunk_by(|a, b| a.topic == b.topic).map(|pages| {
        let rules = pages.iter().map(|page| format!("  {:width$}  {}", page.name, page.summary));
        [pages[0].topic.to_owned()].into_iter().chain(rules).collect()
    });
    topics.chain([vec!["`seaworthy explain RULE` prints a rule's page.".into()]]).collect()
}

fn matches(found: &[(Page, Vec<&str>)]) -> Vec<Vec<String>> {
    let title = match found.len() {
        0 => "No rule is known to lead to this message.".into(),
        1 => "One rule leads to this message:".into(),
        count => format!("{count} rules lead to this message, the likeliest first:"),
    };
    let rules = found.iter().map(|(page, seen)| {
        let seen: Vec<_> = seen.iter().map(|symptom| format!("\"{symptom}\"")).collect();
        let [_, (_, why), _, (_, fix)] = page.sections;
        let parts = [("  seen: ", &*seen.join(", ")), ("  why:  ", why), ("  fix:  ", fix)];
        let lines = parts.into_iter().flat_map(|(label, text)| indented(label, "        ", text));
        [format!("{}: {}", page.name, page.summary)].into_iter().chain(lines).collect()
    });
    let next = "`seaworthy check` finds the cause in your files, and `seaworthy doctor` in a running cluster.";
    [vec![title]].into_iter().chain(rules).chain([vec![next.into()]]).collect()
}

fn indented(first: &str, others: &str, text: &str) -> Vec<String> {
    let lines = wrapped(text, WIDTH - others.len()).into_iter().enumerate();
    lines
        .map(|(index, line)| format!("{}{line}", if index == 0 { first } else { others }))
        .collect()
}
