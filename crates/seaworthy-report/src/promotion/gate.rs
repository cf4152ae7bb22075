use seaworthy_model::counted;
use seaworthy_upgrade::gate::{Decision, Plan, Promotion, Route, Verdict};
use seaworthy_upgrade::{length, steps};
use serde_json::{Value, json};

use super::{heading, identity, version};
use crate::layout::paragraphs;
use crate::{JSON_VERSION, pretty};

pub fn text(plan: &Plan<'_>) -> String {
    let gate = &plan.gate;
    let head = vec![
        format!("from {}", heading(gate.from)),
        format!("to {}", heading(gate.to)),
        format!("soak: {}", length(gate.policy.soak)),
    ];
    let pools = plan.decisions.iter().map(|decision| lines(plan, decision));
    let keep = plan.keep.iter().map(|keep| {
        let (image, from) = (&keep.image, &gate.from.name);
        vec![
            format!("keep {image}"),
            format!("  a node pool snapshot keeps it within reach, and can be taken only while {from} runs it"),
            format!("  run: {}", steps::keep(keep)),
        ]
    });
    let mut tail: Vec<_> = plan.warnings.iter().map(|own| format!("warning: {own}")).collect();
    tail.push(summary(plan));
    paragraphs([head].into_iter().chain(pools).chain(keep).chain([tail]))
}

/// One pool's part of the text.
pub fn decision(plan: &Plan<'_>, decision: &Decision<'_>) -> String {
    paragraphs([lines(plan, decision)])
}

pub fn json(plan: &Plan<'_>) -> String {
    pretty(&document(plan))
}

pub fn document(plan: &Plan<'_>) -> Value {
    let keep = plan.keep.iter().map(|keep| {
        json!({ "image": keep.image.to_string(), "snapshot": keep.id, "command": steps::keep(keep) })
    });
    json!({
        "version": JSON_VERSION,
        "outcome": plan.outcome().name(),
        "from": identity(plan.gate.from),
        "to": identity(plan.gate.to),
        "soak_seconds": plan.gate.policy.soak.as_secs(),
        "pools": plan.decisions.iter().map(|own| pool(plan, own)).collect::<Vec<_>>(),
        "keep": keep.collect::<Vec<_>>(),
        "warnings": plan.warnings,
    })
}

fn pool(plan: &Plan<'_>, Decision { pool, verdict, warnings, .. }: &Decision<'_>) -> Value {
    let promotion = verdict.promotion().map(|promotion| {
        let run = &promotion.proof.run;
        json!({
            "image": run.image.to_string(),
            "proved_by": promotion.proof.pool,
            "since": run.since.to_string(),
            "until": run.until.to_string(),
            "evidence": run.evidence.name(),
            "route": promotion.route.name(),
            "snapshot": promotion.route.snapshot(),
            "commands": steps::promotion(plan.gate.to, &pool.name, promotion),
        })
    });
    let reasons = verdict.reasons().iter();
    let reasons = reasons
        .map(|own| json!({ "cause": own.cause.name(), "message": own.message, "help": own.help }));
    json!({
        "name": pool.name,
        "verdict": verdict.name(),
        "image": version(Some(&pool.image)),
        "newest": version(pool.newest.as_ref()),
        "promotion": promotion,
        "reasons": reasons.collect::<Vec<_>>(),
        "warnings": warnings,
    })
}

fn lines(plan: &Plan<'_>, decision: &Decision<'_>) -> Vec<String> {
    let Decision { pool, verdict, warnings, .. } = decision;
    let image = version(Some(&pool.image)).unwrap_or_else(|| "an unknown image".into());
    let mut lines = vec![match verdict {
        Verdict::Promote(to) => {
            format!("promote {}: {image} to {}", pool.name, to.image().number())
        }
        Verdict::UpToDate => format!("up to date {}: {image}", pool.name),
        Verdict::Hold(_) => format!("hold {}: {image}", pool.name),
    }];
    if let Some(promotion) = verdict.promotion() {
        let (proof, from) = (&promotion.proof, &plan.gate.from.name);
        let (run_for, evidence) = (length(proof.run.length()), proof.run.evidence.phrase());
        lines.push(format!(
            "  pool {} in {from} ran it for at least {run_for}, going by {evidence}",
            proof.pool
        ));
        lines.push(format!("  route: {}", route(decision, promotion)));
        let commands = steps::promotion(plan.gate.to, &pool.name, promotion);
        lines.extend(commands.iter().map(|command| format!("  run: {command}")));
    }
    for reason in verdict.reasons() {
        lines.push(format!("  {}: {}", reason.cause.name(), reason.message));
        lines.extend(reason.help.iter().map(|help| format!("    {help}")));
    }
    lines.extend(warnings.iter().map(|warning| format!("  warning: {warning}")));
    lines
}

fn route(decision: &Decision<'_>, promotion: &Promotion) -> String {
    let way = match &promotion.route {
        Route::Newest => return "it is the newest on offer".into(),
        Route::Snapshot(_) | Route::NewSnapshot(_) => {
            "a node pool snapshot (forward only, in the image's first 90 days, within a VM family)"
                .into()
        }
        Route::Release { .. } => "its release version".into(),
        Route::Template { version, .. } => format!("version {version} of the launch template"),
    };
    match &decision.pool.newest {
        Some(Ok(newest)) if newest != promotion.image() => {
            format!("{way}, since the newest on offer is {}", newest.number())
        }
        _ => way,
    }
}

fn summary(plan: &Plan<'_>) -> String {
    let count = |name| plan.decisions.iter().filter(|own| own.verdict.name() == name).count();
    format!(
        "{}: {} to promote, {} up to date, {} held",
        counted(plan.decisions.len(), "pool"),
        count("promote"),
        count("up-to-date"),
        count("hold")
    )
}
