//! `seaworthy upgrade status`, `gate`, `promote` and `history`.

pub mod gate;
pub mod history;
pub mod promote;
pub mod status;

use seaworthy_model::Gap;
use seaworthy_model::nodes::ImageVersion;
use seaworthy_source::{Problem, Sources};
use seaworthy_upgrade::{Environment, instant};
use serde_json::{Value, json};

use crate::location::Location;

/// Trouble with `seaworthy.toml`, as one line.
pub fn problem(sources: &Sources, problem: &Problem) -> String {
    format!("{}: {}", Location::of_place(sources, &problem.place), problem.message)
}

fn heading(environment: &Environment) -> String {
    let cluster = &environment.latest;
    format!(
        "{}: {} in {}, at {}",
        environment.name,
        cluster.name,
        cluster.region,
        instant(cluster.taken)
    )
}

fn identity(environment: &Environment) -> Value {
    let cluster = &environment.latest;
    json!({
        "environment": environment.name,
        "cluster": cluster.name,
        "id": cluster.id,
        "region": cluster.region,
        "seen": cluster.taken.to_string(),
    })
}

fn version(image: Option<&Result<ImageVersion, Gap>>) -> Option<String> {
    Some(image?.as_ref().ok()?.to_string())
}

fn unknown(what: &str, gap: &Gap) -> String {
    format!("{what} is not known: {}; it needs {}", gap.reason, gap.need)
}
