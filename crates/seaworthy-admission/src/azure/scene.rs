//! What the test of a built-in definition is given, and what it finds.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};
use seaworthy_model::Gap;
use seaworthy_model::answer::any;
use seaworthy_model::kubernetes::{Content, Tree};

use crate::request::shown;
use crate::{Cause, Container, FieldPath, Read, Request};

pub(crate) const EXCLUDED_CONTAINERS: &str = "excludedContainers";
pub(crate) const EXCLUDED_IMAGES: &str = "excludedImages";
pub(crate) const EXCLUDED_NAMESPACES: &str = "excludedNamespaces";

pub(super) type Found = Result<Vec<Offence>, Gap>;

pub(super) const NOTHING: Found = Ok(Vec::new());

#[derive(Clone, Copy)]
pub(super) enum Test {
    /// Run on each container of a pod that the assignment does not exclude.
    Container(fn(&Scene<'_>, &Container<'_>) -> Found),
    Object(fn(&Scene<'_>) -> Found),
    /// It needs what no file shows.
    Unavailable,
}

pub(super) struct Scene<'s> {
    pub(super) request: &'s Request<'s>,
    /// The definition's parameters, each with its default unless it was given.
    pub(super) parameters: &'s Tree,
    pub(super) pattern: &'s OnceLock<Result<Regex, Gap>>,
}

pub(super) struct Offence {
    pub(super) message: String,
    pub(super) causes: Vec<Cause>,
    /// Azure has published the condition, in the template or in the definition's own words.
    pub(super) is_confirmed: bool,
}

impl Offence {
    pub(super) fn new(message: String, cause: Cause) -> Self {
        Self { message, causes: vec![cause], is_confirmed: true }
    }

    pub(super) fn confirmed_if(self, is_confirmed: bool) -> Self {
        Self { is_confirmed: self.is_confirmed && is_confirmed, ..self }
    }
}

impl Scene<'_> {
    pub(super) fn body(&self) -> &Tree {
        &self.request.body
    }

    /// The object's name, for a message.
    pub(super) fn name(&self) -> &str {
        self.body().at(&["metadata", "name"]).map_or("", shown)
    }

    pub(super) fn cause(&self, path: &[&str]) -> Cause {
        self.request.cause(&FieldPath::of(path))
    }

    pub(super) fn cause_in(&self, container: &Container<'_>, path: &[&str]) -> Cause {
        self.request.cause(&container.path.keys(path))
    }

    pub(super) fn list(&self, parameter: &str) -> Result<Vec<&str>, Gap> {
        self.parameters.texts_at(&[parameter])
    }

    /// A parameter, as Rego prints it.
    pub(super) fn printed(&self, parameter: &[&str]) -> String {
        self.parameters.at(parameter).map_or_else(|| "[]".into(), printed)
    }

    /// A member of the container's security context, or else of the pod's, and where it is.
    pub(super) fn inherited<'t>(
        &'t self,
        container: &Container<'t>,
        key: &str,
    ) -> Option<(&'t Tree, FieldPath)> {
        let own = container.body.at(&["securityContext", key]);
        let own = own.map(|value| (value, container.path.keys(&["securityContext", key])));
        let way = ["spec", "securityContext", key];
        own.or_else(|| Some((self.body().at(&way)?, FieldPath::of(&way))))
    }

    /// Azure's templates know a Windows pod by its node selector alone.
    pub(super) fn is_windows(&self) -> Result<bool, Gap> {
        Ok(self.body().text_at(&["spec", "nodeSelector", "kubernetes.io/os"])? == Some("windows"))
    }

    pub(super) fn excludes(&self, container: &Container<'_>) -> Result<bool, Gap> {
        let has = |parameter, field, covers: fn(&str, &str) -> bool| {
            any(self.parameters.items_at(&[parameter])?.iter().map(|entry| {
                let pair = entry.text()?.zip(container.body.text_at(&[field])?);
                Ok(pair.is_some_and(|(entry, own)| covers(entry, own)))
            }))
        };
        any([
            has(EXCLUDED_CONTAINERS, "name", |entry, own| entry == own),
            has(EXCLUDED_IMAGES, "image", is_or_starts),
        ])
    }

    /// Whether the regular expression in a parameter matches any part of the text.
    pub(super) fn matches(&self, parameter: &str, text: &str) -> Result<bool, Gap> {
        let compiled = self.pattern.get_or_init(|| {
            let source = self.parameters.text_at(&[parameter])?.unwrap_or_default();
            let invalid = |_| Gap::malformed(format!("{parameter} is no regular expression"));
            RegexBuilder::new(source).unicode(false).build().map_err(invalid)
        });
        Ok(compiled.as_ref().map_err(Gap::clone)?.is_match(text.as_bytes()))
    }
}

/// An entry is the whole text, or its start and a star.
pub(super) fn is_or_starts(entry: &str, text: &str) -> bool {
    entry.strip_suffix('*').map_or(entry == text, |start| text.starts_with(start))
}

pub(super) fn text(text: &str) -> Content {
    Content::Text(text.into())
}

/// The list without the items that `is_barred` picks; nothing when it picks none.
pub(super) fn without(
    items: &[Tree],
    is_barred: impl Fn(&Tree) -> Result<bool, Gap>,
) -> Result<Option<Content>, Gap> {
    let kept = items
        .iter()
        .filter_map(|item| is_barred(item).map(|own| (!own).then(|| item.clone())).transpose());
    let kept: Vec<_> = kept.collect::<Result<_, _>>()?;
    Ok((kept.len() < items.len()).then(|| Content::List(kept.into())))
}

/// As Rego's `%v` prints a value inside a collection.
pub fn printed(tree: &Tree) -> String {
    match &tree.content {
        Content::List(items) => {
            format!("[{}]", items.iter().map(printed).collect::<Vec<_>>().join(", "))
        }
        Content::Map(members) => {
            let mut members: Vec<_> = members
                .iter()
                .map(|(key, member)| format!("{key:?}: {}", printed(member)))
                .collect();
            members.sort();
            format!("{{{}}}", members.join(", "))
        }
        _ if tree.sensitive => shown(tree).into(),
        Content::Unknown(_) => shown(tree).into(),
        Content::Null => "null".into(),
        Content::Bool(flag) => flag.to_string(),
        Content::Integer(number) => number.to_string(),
        Content::Float(number) => number.to_string(),
        Content::Text(text) => format!("{text:?}"),
    }
}

/// As it prints a set of strings.
pub(super) fn printed_set(mut members: Vec<&str>) -> String {
    members.sort_unstable();
    members.dedup();
    format!("{{{}}}", members.iter().map(|own| format!("{own:?}")).collect::<Vec<_>>().join(", "))
}
