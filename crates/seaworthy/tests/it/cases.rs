use rayon::prelude::*;

use crate::case::{self, Case};

#[test]
fn every_case_gets_its_verdict() {
    let wanted = std::env::var("SEAWORTHY_CASE").unwrap_or_default();
    let cases: Vec<_> =
        case::all().into_iter().filter(|case| case.name.contains(&wanted)).collect();
    assert!(!cases.is_empty(), "no case is named like {wanted:?}");
    let wrong: Vec<_> = cases.par_iter().filter_map(Case::run).collect();
    assert!(
        wrong.is_empty(),
        "{}\n{} of {} cases are wrong",
        wrong.join("\n"),
        wrong.len(),
        cases.len()
    );
}

#[test]
fn every_rule_is_seen_to_fire_to_hold_and_to_be_undecided() {
    let cases = case::all();
    let mut untested = Vec::new();
    for name in seaworthy_rules::all().map(|rule| rule.name) {
        let listed = |rules: fn(&Case) -> &Vec<String>| {
            cases.iter().flat_map(rules).any(|rule| rule == name)
        };
        let seen = [
            ("fires", cases.iter().flat_map(Case::expected).any(|(_, rule)| rule == name)),
            ("holds", listed(|case| &case.holds)),
            ("is undecided", listed(|case| &case.undecided)),
        ];
        untested.extend(
            seen.iter().filter(|(_, seen)| !seen).map(|(answer, _)| format!("{name} {answer}")),
        );
    }
    assert!(untested.is_empty(), "there is no case where {untested:#?}");
}
