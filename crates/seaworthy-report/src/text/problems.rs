use seaworthy_model::{Report, counted};
use seaworthy_source::{Place, Problem, Sources};

use super::Detail;
use crate::location::Location;

const MAX_PROBLEMS: usize = 5;
const MAX_MODULES: usize = 3;

/// One line each. What makes the run fail is never cut.
pub fn problems(sources: &Sources, report: &Report, detail: Detail) -> Vec<String> {
    let line = |problem: &Problem| {
        let level = if problem.fatal { "error" } else { "problem" };
        match &problem.place {
            Place::Span(span) => {
                format!("{level}: {}: {}", Location::of(sources, *span), problem.message)
            }
            Place::Path(path) => format!("{level}: {} {}", sources.display(path), problem.message),
        }
    };
    let is_a_finding = |problem: &&Problem| {
        report.verdicts.findings.iter().any(|finding| {
            problem.span() == Some(finding.location.span)
                && finding.message.contains(&problem.message)
        })
    };
    let (fatal, others): (Vec<_>, Vec<_>) = report
        .problems
        .iter()
        .filter(|problem| !is_a_finding(problem))
        .partition(|problem| problem.fatal);

    let mut modules: Vec<_> = report.absent_modules.iter().collect();
    modules.sort_by_key(|module| module.may_hold_cluster_of.is_empty());
    let (modules, rest) = detail.cut(&modules, MAX_MODULES);
    let modules = modules.iter().map(|module| line(&module.to_problem()));
    let rest = (rest > 0).then(|| {
        format!("problem: nor are {}; --verbose names them", counted(rest, "more module"))
    });

    let others: Vec<_> = others.into_iter().map(line).collect();
    let others = detail.abridge(&others, MAX_PROBLEMS, "problem: ");
    fatal.into_iter().map(line).chain(others).chain(modules).chain(rest).collect()
}
