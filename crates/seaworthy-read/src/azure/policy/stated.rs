//! `[azure_policy]` in `seaworthy.toml`: what Terraform does not record, or does not declare.

use std::collections::BTreeMap;
use std::sync::Arc;

use seaworthy_model::access::{Scope, Term};
use seaworthy_model::azure_policy::{Assignment, Members, Override, Setting, Spelling};
use seaworthy_model::kubernetes::{Content, Tree};
use seaworthy_model::{Estate, Fact, Origin, Subject, is_guid};
use seaworthy_source::{Problem, Span, closest};
use serde::Deserialize;
use toml::{Spanned, Value};

use super::definitions::{Library, Reference};
use super::major_of;
use crate::config::Config;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    versions: BTreeMap<Spanned<String>, Major>,
    /// Nothing when the user has not said; an empty list says that there are none.
    pub(super) management_groups: Option<Vec<String>>,
    pub(super) assignments: Option<Vec<StatedAssignment>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StatedAssignment {
    name: Spanned<String>,
    definition: Spanned<String>,
    scope: Option<String>,
    version: Option<Spanned<Major>>,
    enforce: Option<bool>,
    environments: Option<Vec<Spanned<String>>>,
    #[serde(default)]
    parameters: BTreeMap<String, Spanned<Value>>,
    /// The effect of members of an initiative, by their reference ids.
    #[serde(default)]
    overrides: BTreeMap<String, Spanned<String>>,
}

/// A number, or a version as Azure prints it, such as `7.*.*`.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Value")]
struct Major(u32);

impl TryFrom<Value> for Major {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::String(text) => major_of(&text),
            Value::Integer(number) => major_of(&number.to_string()),
            Value::Float(number) => major_of(&number.to_string()),
            _ => Err("a version is a number, or a text such as \"7.*.*\"".into()),
        }
        .map(Self)
    }
}

/// A name that is like none here may be that of a root that is not being checked.
pub(super) fn misspelt_environments(config: &Config, estate: &Estate) -> Vec<Problem> {
    let known = || estate.deployments.iter().map(|own| own.environment.as_str());
    let assignments = config.settings.azure_policy.assignments.iter().flatten();
    let names = assignments.flat_map(|own| own.environments.iter().flatten());
    let problems = names.filter_map(|name| {
        let meant = closest(name.get_ref(), known()).filter(|own| *own != name.get_ref())?;
        let message = format!("no cluster here has this environment; did you mean `{meant}`?");
        Some(Problem::at(config.span(name)?, message))
    });
    problems.collect()
}

pub(super) fn versions(config: &Config, problems: &mut Vec<Problem>) -> Vec<(String, Fact<u32>)> {
    let stated = config.settings.azure_policy.versions.iter().filter_map(|(guid, major)| {
        let (span, guid) = (config.span(guid)?, guid.get_ref());
        if !is_guid(guid) {
            let message = format!("`{guid}` is not the GUID of a policy definition");
            problems.push(Problem::at(span, message).fatal());
            return None;
        }
        Some((guid.clone(), Fact::new(major.0, Origin::at(span))))
    });
    stated.collect()
}

impl StatedAssignment {
    pub(super) fn is_in(&self, environment: &str) -> bool {
        self.environments
            .as_ref()
            .is_none_or(|names| names.iter().any(|own| own.get_ref() == environment))
    }

    pub(super) fn read(&self, config: &Config, library: &Library<'_>) -> Option<Assignment> {
        let span = config.span(&self.name)?;
        let origin = |own: Option<Span>| Origin::at(own.unwrap_or(span));
        let subject = Subject {
            deployment: None,
            address: format!("assignment {}", self.name.get_ref()),
            name: self.name.get_ref().clone(),
            origin: Origin::at(span),
            uncertainty: None,
        };
        let reference =
            Reference::stated(self.definition.get_ref(), origin(config.span(&self.definition)));
        let parameters = self.parameters.iter().map(|(name, value)| {
            // Azure's own spelling, `{ value = ... }`, is read too.
            let bare = value.get_ref().get("value").unwrap_or(value.get_ref());
            (name.as_str().into(), tree(bare, config.span(value).unwrap_or(span)))
        });
        let overrides = self.overrides.iter().map(|(member, effect)| Override {
            setting: Fact::new(
                Setting::Effect(effect.get_ref().clone()),
                origin(config.span(effect)),
            ),
            members: Ok(Members::Only(vec![member.clone()])),
        });
        let path =
            |id: &String| id.split('/').filter(|part| !part.is_empty()).map(Term::from).collect();
        Some(Assignment {
            spelling: Spelling::Stated,
            scope: self.scope.as_ref().map(path).map(Scope::Path),
            definition: library.resolve(&reference, &subject),
            version: (self.version.as_ref())
                .map(|major| Fact::new(major.get_ref().0, origin(config.span(major)))),
            parameters: Tree::new(Content::Map(Arc::new(parameters.collect())), span),
            enforced: Fact::new(self.enforce.unwrap_or(true), Origin::at(span)),
            overrides: overrides.collect::<Vec<_>>().into(),
            has_overrides_by_location: false,
            exemptions: Vec::new(),
            subject,
        })
    }
}

fn tree(value: &Value, span: Span) -> Tree {
    let content = match value {
        Value::String(text) => Content::Text(text.as_str().into()),
        Value::Datetime(time) => Content::Text(time.to_string().into()),
        Value::Integer(number) => Content::Integer(*number),
        Value::Float(number) => Content::Float(*number),
        Value::Boolean(flag) => Content::Bool(*flag),
        Value::Array(items) => {
            Content::List(Arc::new(items.iter().map(|item| tree(item, span)).collect()))
        }
        Value::Table(members) => {
            let members =
                members.iter().map(|(key, member)| (key.as_str().into(), tree(member, span)));
            Content::Map(Arc::new(members.collect()))
        }
    };
    Tree::new(content, span)
}
