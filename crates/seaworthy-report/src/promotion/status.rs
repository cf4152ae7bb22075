use seaworthy_model::Gap;
use seaworthy_model::nodes::ImageVersion;
use seaworthy_upgrade::status::{self, PoolStatus};
use seaworthy_upgrade::{Environment, Health, instant, length};
use serde_json::json;

use super::{heading, identity, unknown, version};
use crate::layout::{paragraphs, table};
use crate::{JSON_VERSION, pretty};

pub fn text(environments: &[Environment]) -> String {
    paragraphs(environments.iter().map(|environment| {
        let pools = status::pools(environment);
        let titles =
            ["POOL", "NODES", "IMAGE", "SINCE AT LEAST", "NEWEST ON OFFER"].map(String::from);
        let rows: Vec<_> = [titles].into_iter().chain(pools.iter().map(row)).collect();
        let mut lines = vec![heading(environment)];
        match &environment.latest.pools.all() {
            Ok([]) => lines.push("  it has no pools".into()),
            Err(_) if pools.is_empty() => {}
            _ => lines.extend(table("  ", &rows)),
        }
        lines.extend(notes(environment, &pools).iter().map(|note| format!("  note: {note}")));
        lines
    }))
}

pub fn json(environments: &[Environment]) -> String {
    let environments = environments.iter().map(|environment| {
        let pools = status::pools(environment);
        let shown = pools.iter().map(|PoolStatus { pool, health, run }| {
            json!({
                "name": pool.name,
                "nodes": pool.size,
                "health": health.name(),
                "kubernetes": pool.kubernetes,
                "image": version(Some(&pool.image)),
                "family": pool.image.as_ref().ok().map(ImageVersion::family),
                "since": run.as_ref().map(|run| run.since.to_string()),
                "evidence": run.as_ref().map(|run| run.evidence.name()),
                "newest": version(pool.newest.as_ref()),
            })
        });
        let mut document = identity(environment);
        document["pools"] = shown.collect();
        document["notes"] = json!(notes(environment, &pools));
        document
    });
    pretty(&json!({ "version": JSON_VERSION, "environments": environments.collect::<Vec<_>>() }))
}

fn row(PoolStatus { pool, run, .. }: &PoolStatus<'_>) -> [String; 5] {
    let since = run.as_ref().map_or("unknown".into(), |run| {
        format!("{} ({})", instant(run.since), length(run.length()))
    });
    let newest = match (&pool.newest, &pool.image) {
        (None, _) => "none".into(),
        (Some(Err(_)), _) => "unknown".into(),
        (Some(Ok(newest)), Ok(own)) if newest == own => "the same".into(),
        (Some(Ok(newest)), Ok(own)) if newest.has_family_of(own) => newest.number().into(),
        (Some(Ok(newest)), _) => newest.to_string(),
    };
    let image = pool.image.as_ref().map_or("unknown".into(), |image| {
        if image.number() == image.to_string() && !image.is_custom() {
            format!("{} {image}", image.family())
        } else {
            image.to_string()
        }
    });
    [pool.name.clone(), pool.size.to_string(), image, since, newest]
}

fn notes(environment: &Environment, pools: &[PoolStatus<'_>]) -> Vec<String> {
    let cluster = &environment.latest;
    let mut notes =
        Vec::from_iter(cluster.pools.more.as_ref().map(|gap| unknown("which pools it has", gap)));
    notes.extend(cluster.channel.iter().map(|channel| format!("it has the {channel}")));
    for PoolStatus { pool, health, .. } in pools {
        let name = &pool.name;
        let of_pool = |what: &str, gap: &Gap| unknown(&format!("{what} pool {name}"), gap);
        notes.extend(pool.image.as_ref().err().map(|gap| of_pool("the image of", gap)));
        if let Some(Err(gap)) = &pool.newest {
            notes.push(of_pool("the newest image for", gap));
        }
        notes.extend(match health {
            Health::Running => None,
            Health::Unseen(gap) => Some(of_pool("the health of", gap)),
            _ => Some(format!("pool {name} {health}")),
        });
    }
    notes
}
