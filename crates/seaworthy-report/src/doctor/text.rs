//! `doctor` for someone in an incident: one block for each symptom, with its cause and its cure.

use annotate_snippets::renderer::{AnsiColor, Style};
use rustc_hash::FxHashMap;
use seaworthy_model::live::{Diagnosis, Explanation, Suspect};
use seaworthy_model::{Finding, Severity, counted, listed};
use seaworthy_source::Sources;

use super::Examination;
use crate::printable;
use crate::text::{Detail, problems};

const MAX_OF_A_KIND: usize = 5;
const MAX_CAUSES: usize = 3;
const MAX_LATENT: usize = 6;
const MAX_UNSEEN: usize = 6;
/// In characters. Azure's complaints run to thousands.
const MAX_QUOTE: usize = 280;
const LONG_LINE: usize = 160;

const BOLD: Style = Style::new().bold();
const ALARM: Style = AnsiColor::BrightRed.on_default().bold();
const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
const CURE: Style = AnsiColor::BrightGreen.on_default().bold();
const QUIET: Style = Style::new().dimmed();

struct Page<'a> {
    detail: Detail,
    lines: Vec<String>,
    /// The number of the symptom under which each fault has been shown in full.
    shown: FxHashMap<(&'a str, &'a str, &'a str), usize>,
}

pub fn render(sources: &Sources, examination: &Examination<'_>, detail: Detail) -> String {
    let mut page = Page { detail, lines: Vec::new(), shown: FxHashMap::default() };
    page.line(BOLD, &heading(examination));
    let mut numbers = 1..;
    for alike in examination.diagnoses.chunk_by(|a, b| a.symptom.kind == b.symptom.kind) {
        let (shown, rest) = detail.cut(alike, MAX_OF_A_KIND);
        for (diagnosis, number) in shown.iter().zip(&mut numbers) {
            page.diagnosis(number, diagnosis);
        }
        page.rest(rest, "\n");
    }
    page.latent(&examination.latent());
    page.unseen(examination);
    let problems = problems(sources, examination.report, detail);
    if !problems.is_empty() {
        page.blank();
        for line in &problems {
            page.line(Style::new(), line);
        }
    }
    page.blank();
    page.line(BOLD, &tally(examination));
    page.lines.join("\n") + "\n"
}

impl<'a> Page<'a> {
    fn diagnosis(&mut self, number: usize, diagnosis: &Diagnosis<'a>) {
        self.blank();
        self.line(ALARM, &format!("{number}. {}", diagnosis.symptom.message));
        for said in &diagnosis.symptom.evidence {
            let words = said.split_whitespace().collect::<Vec<_>>().join(" ");
            let end = words.char_indices().nth(MAX_QUOTE).filter(|_| self.detail == Detail::Brief);
            self.field(
                QUIET,
                "seen",
                &end.map_or_else(|| words.clone(), |(end, _)| format!("{}...", &words[..end])),
            );
        }
        let (shown, rest) = self.detail.cut(&diagnosis.explanations, MAX_CAUSES);
        for explanation in shown {
            self.explanation(number, &diagnosis.symptom.subject, explanation);
        }
        self.rest(rest, "          ");
        if diagnosis.explanations.is_empty() {
            self.field(CAUTION, "cause", "not proved");
        }
        for suspect in &diagnosis.suspects {
            self.suspect(suspect);
        }
    }

    fn explanation(
        &mut self,
        number: usize,
        subject: &str,
        Explanation { fault, is_proved }: &Explanation<'a>,
    ) {
        let (style, label) = if *is_proved { (ALARM, "cause") } else { (CAUTION, "maybe") };
        let first =
            *self.shown.entry((fault.rule, &fault.subject, &fault.message)).or_insert(number);
        if first < number {
            return self.field(
                style,
                label,
                &format!("as for {first}: {} [{}]", fault.message, fault.rule),
            );
        }
        self.field(style, label, &format!("{} [{}]", fault.message, fault.rule));
        for note in fault.notes.iter().filter(|note| !is_of_a_sibling(note, subject)) {
            self.field(QUIET, "", &by_clause(note));
        }
        self.cure(fault);
    }

    fn cure(&mut self, fault: &Finding) {
        self.field(CURE, "fix", &by_clause(&fault.help));
        if let Some(command) = &fault.command {
            self.field(CURE, "run", command);
        }
    }

    fn suspect(&mut self, Suspect { rule, summary, was_checked, gap }: &Suspect<'_>) {
        self.field(CAUTION, "likely", &format!("{summary} [{rule}]"));
        let verdict = match (gap, was_checked) {
            (Some(gap), _) => format!("undecided: {}\nit needs {}", gap.reason, gap.need),
            (None, true) => "checked: nothing that was captured proves it".into(),
            (None, false) => "not checked: nothing that was captured bears on it".into(),
        };
        self.field(QUIET, "", &verdict);
    }

    fn latent(&mut self, findings: &[&Finding]) {
        if !findings.is_empty() {
            self.blank();
            self.line(BOLD, "Also found, with no symptom so far:");
        }
        let (shown, rest) = self.detail.cut(findings, MAX_LATENT);
        for finding in shown {
            let (style, label) = if finding.severity == Severity::Error {
                (ALARM, "error")
            } else {
                (CAUTION, "warn")
            };
            let subject = Some(&finding.subject)
                .filter(|own| own.contains('/') && !finding.message.contains(*own));
            let subject = subject.map(|own| format!("{own}: ")).unwrap_or_default();
            self.field(style, label, &format!("{subject}{} [{}]", finding.message, finding.rule));
            self.cure(finding);
        }
        self.rest(rest, "   ");
    }

    fn unseen(&mut self, examination: &Examination<'_>) {
        let gaps: Vec<_> = examination.unseen().collect();
        if !gaps.is_empty() {
            self.blank();
            self.line(BOLD, "Not seen, so a symptom or a cause may be missing:");
        }
        let (shown, rest) = self.detail.cut(&gaps, MAX_UNSEEN);
        for gap in shown {
            self.line(Style::new(), &format!("   {}; it needs {}", gap.reason, gap.need));
        }
        self.rest(rest, "   ");
    }

    fn rest(&mut self, count: usize, lead: &str) {
        if count > 0 {
            self.lines
                .push(format!("{lead}... and {count} more of the kind; --verbose shows them"));
        }
    }

    fn blank(&mut self) {
        self.lines.push(String::new());
    }

    fn line(&mut self, style: Style, text: &str) {
        self.lines.push(format!("{style}{}{style:#}", printable(text)));
    }

    fn field(&mut self, style: Style, label: &str, text: &str) {
        for (line, label) in text.lines().zip([label].into_iter().chain(std::iter::repeat(""))) {
            self.lines.push(format!("   {style}{label:<6}{style:#} {}", printable(line)));
        }
    }
}

fn by_clause(text: &str) -> String {
    if text.len() > LONG_LINE { text.replace("; ", "\n") } else { text.into() }
}

/// A fault that hits many objects names one of them, which need not be this one.
fn is_of_a_sibling(note: &str, subject: &str) -> bool {
    let mut words = note.split(' ');
    let named = words.next().zip(words.next());
    named.zip(subject.split_once(' ')).is_some_and(|((kind, name), (own_kind, own_name))| {
        name.contains('/') && kind == own_kind && name != own_name
    })
}

fn heading(examination: &Examination<'_>) -> String {
    let cluster = examination.cluster;
    let service =
        cluster.cloud().map_or("Kubernetes API only".into(), |_| cluster.service().to_uppercase());
    let parts = [
        Some(service),
        examination.first(|live| live.nodes).map(|nodes| counted(nodes, "node")),
        examination.first(|live| live.pods).map(|pods| counted(pods, "pod")),
        examination.first(|live| live.taken_at.as_ref()).map(|time| format!("captured {time}")),
    ];
    format!(
        "Cluster {} ({})",
        cluster.subject.name,
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    )
}

fn tally(examination: &Examination<'_>) -> String {
    let (all, report) = (examination.diagnoses.len(), examination.report);
    let proved = examination.diagnoses.iter().filter(|own| own.is_proved()).count();
    let symptoms = match all {
        0 if examination.unseen().next().is_some() => "No symptoms in what could be seen".into(),
        0 => "No symptoms".into(),
        _ => format!("{}, {proved} with a proved cause", counted(all, "symptom")),
    };
    let others = [
        (examination.latent().len(), "other finding"),
        (report.verdicts.undecided.len(), "undecided check"),
    ];
    let others: Vec<_> = others
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| counted(*count, noun))
        .collect();
    if others.is_empty() {
        return format!("{symptoms}.");
    }
    format!("{symptoms}; {}, which `seaworthy check` shows in full on a snapshot.", listed(others))
}
