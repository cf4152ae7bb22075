//! The policy documents of AWS.

use seaworthy_model::access::{Policy, Statement, Trusted};
use seaworthy_model::{Fact, Gap, Listing};
use seaworthy_terraform::{Map, Text, Value};

use super::{each, strings};
use crate::field::Field;

const DOMAINS: [&str; 2] = ["amazonaws.com", "amazonaws.com.cn"];

pub(crate) fn policy(name: &str, document: &Field<'_>) -> Fact<Policy> {
    let statements = statements(document).map(|written| {
        let everywhere = strings(&written.get("Resource")).known.iter().any(|own| own == "*");
        let limited = written.get("Condition").is_set() || !everywhere;
        let reason = format!("{name} has a needed action only under conditions");
        let limit = limited.then(|| Gap::needing(reason, "a policy that allows it outright"));
        let plain = statement(&written);
        Statement { limit: plain.limit.or(limit), ..plain }
    });
    Fact::new(Policy { name: name.into(), statements }, document.origin())
}

/// The policy that an ARN names, taken to be one that AWS manages.
pub(crate) fn managed_policy(arn: &Field<'_>, holder: &str) -> Fact<Policy> {
    let text = arn.text();
    let path = text.as_ref().and_then(|text| text.known_suffix().split_once(":aws:policy/"));
    let policy = match path.and_then(|(_, path)| path.rsplit('/').next()) {
        Some(name) => Policy::managed_by_aws(name).ok_or_else(|| {
            let reason = format!("{holder} names a managed policy that this version does not know");
            Gap::needing(reason, "the policy's right name, or a newer seaworthy")
        }),
        None => Err(arn.gap().filter(|_| !is_customers(text.as_ref())).unwrap_or_else(|| {
            let reason = format!("{holder} names a policy that is not declared beside it");
            Gap::needing(reason, "the policy's document")
        })),
    };
    Fact { value: policy, origin: arn.origin() }
}

fn is_customers(arn: Option<&Text>) -> bool {
    arn.is_some_and(|arn| arn.known_suffix().contains(":policy/"))
}

pub(crate) fn trust(document: &Field<'_>) -> Fact<Listing<Trusted>> {
    let Listing { known, more } = statements(document);
    let trusted = known.iter().flat_map(|written| {
        let (statement, subjects) = (statement(written), subjects(&written.get("Condition")));
        parties(&written.get("Principal")).into_iter().map(move |party| Trusted {
            party,
            statement: statement.clone(),
            subjects: subjects.clone(),
        })
    });
    Fact::new(Listing { known: trusted.collect(), more }, document.origin())
}

fn statements<'a>(document: &Field<'a>) -> Listing<Field<'a>> {
    let statements = document.decoded().get("Statement");
    if statements.is_set() {
        return statements.items();
    }
    Listing::unknown(Gap::needing("a policy has no statements that can be read", "its document"))
}

fn statement(written: &Field<'_>) -> Statement {
    let (effect, except) = (written.get("Effect").keyword_or("allow"), written.get("NotAction"));
    let (actions, everything) = (written.get("Action"), || vec!["*".to_owned()].into());
    Statement {
        denies: effect.as_deref() == Ok("deny"),
        actions: if actions.is_set() || !except.is_set() {
            strings(&actions)
        } else {
            everything()
        },
        except: strings(&except),
        limit: effect.err(),
        ..Statement::default()
    }
}

fn parties(principal: &Field<'_>) -> Vec<Fact<String>> {
    if principal.value().is_some_and(|own| own.as_map().is_none()) {
        return vec![service(principal)];
    }
    let kind = |key: &str| {
        let named = principal.get(key).if_set()?;
        let anyone = strings(&named).known.iter().any(|own| own == "*");
        Some(Fact::new(if anyone { "*" } else { key }.to_owned(), named.origin()))
    };
    let services = each(&principal.get("Service"));
    let others = ["*", "AWS", Trusted::FEDERATED].into_iter().filter_map(kind);
    services.iter().map(service).chain(others).collect()
}

/// A service's domain depends on the partition, which is often not known.
fn service(named: &Field<'_>) -> Fact<String> {
    super::text(named).and_then(|text| {
        let start = text.known_prefix();
        let rest = text.slice(start.len()..text.spelling().len());
        let name = match named.gap() {
            None => DOMAINS.iter().find_map(|domain| start.strip_suffix(domain)),
            Some(_) if start.ends_with('.') && rest.as_hole().is_some() => Some(start),
            Some(gap) => return Err(gap),
        };
        Ok(name.map_or_else(|| start.into(), |name| format!("{name}{}", DOMAINS[0])))
    })
}

fn subjects(condition: &Field<'_>) -> Option<Fact<Listing<String>>> {
    let tests = ["StringEquals", "StringLike"].map(|test| condition.get(test));
    tests.iter().find_map(|test| {
        let mut entries = test.value().and_then(Value::as_map).map(Map::entries)?.iter();
        let wanted = entries.find(|entry| entry.key.known_suffix().ends_with(":sub"))?;
        let patterns = test.with(test.value().map(|own| own.member(&wanted.value)));
        Some(Fact::new(strings(&patterns), patterns.origin()))
    })
}
