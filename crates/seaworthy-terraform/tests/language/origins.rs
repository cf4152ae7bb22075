//! Values point to where they were written.

use seaworthy_source::Span;

use crate::support::{check_beyond, evaluate_beyond};

#[test]
fn functions_pass_origins_on() {
    check_beyond("origins.txt", |_, value, evaluator| {
        let written = |span: Option<Span>| {
            let span = span.or(value.origin.span()).unwrap();
            evaluator.loader().sources().file(span.file()).text()[span.range()].trim().to_owned()
        };
        let parts: Vec<_> = match value.as_text() {
            Some(text) => text.segments().map(|segment| written(segment.span)).collect(),
            None => vec![written(None)],
        };
        parts.join(" | ").trim().into()
    });
}

#[test]
fn what_is_made_sensitive_is_kept_out_of_excerpts() {
    let (value, evaluator) = evaluate_beyond(r#"sensitive("swordfish")"#);
    let file = evaluator.loader().sources().file(value.origin.span().unwrap().file());
    let hidden: Vec<_> = file.secrets().into_iter().map(|range| &file.text()[range]).collect();
    assert!(hidden.contains(&r#""swordfish""#), "{hidden:?}");
}
