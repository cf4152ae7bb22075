//! Reads a spec: one tree of settings for each environment, in which every value has its place.

pub(crate) mod aks;
mod cursor;
mod deserializer;
pub(crate) mod eks;
mod layers;
mod schema;
pub(crate) mod values;
pub(crate) mod window;

pub(crate) use cursor::Cursor;
pub(crate) use deserializer::Complaint;
pub use schema::schema;
use schemars::JsonSchema;
use seaworthy_source::document::{Content, Node, parse_yaml};
use seaworthy_source::{SourceFile, Span};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use values::Name;

use crate::Refusal;

const VERSION: u32 = 1;
const ONLY_AT_THE_TOP: [&str; 4] = ["version", "name", "cloud", "environments"];

/// What `check` calls the environment of a root that has none.
const SOLE_ENVIRONMENT: &str = "default";

/// Leaves room for the suffixes of subnets and roles, whose names end at 63 and 64 characters.
const LONGEST_CLUSTER_NAME: usize = 44;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Service {
    Aks,
    Eks,
}

/// A spec whose version and cloud are known.
pub(crate) struct Spec {
    pub(crate) name: Name,
    pub(crate) service: Service,
    root: Node,
    start: Span,
}

pub(crate) struct Environment<S> {
    pub(crate) name: String,
    pub(crate) cluster: String,
    pub(crate) settings: S,
    tree: Node,
    span: Span,
}

impl<S> Environment<S> {
    pub(crate) fn cursor(&self) -> Cursor<'_> {
        Cursor::new(&self.tree, self.span)
    }

    pub(crate) fn at(&self, path: &str) -> Cursor<'_> {
        self.cursor().at(path)
    }
}

impl Spec {
    pub(crate) fn read(file: &SourceFile) -> Result<Self, Refusal> {
        const START: &str = "`seaworthy init aks` and `seaworthy init eks` write one to start from";
        let top = file.span(0..0);
        let mut documents = parse_yaml(file).map_err(|problem| {
            Refusal::of_problem(
                problem,
                top,
                "check the indentation, brackets and quotes up to here",
            )
        })?;
        documents.retain(|document| !matches!(document.content, Content::Null));
        if let Some(second) = documents.get(1) {
            let help = "put further clusters under `environments`, or into a spec of their own";
            return Err(Refusal::new(second.span, "a spec is one YAML document", help));
        }
        let mut root = (documents.pop().filter(|root| !root.members().is_empty()))
            .ok_or_else(|| Refusal::new(top, "this is not a spec", START))?;
        layers::settle_repeats(&mut root)?;
        let start = root.members()[0].key_span;

        let version: u32 = required(&root, start, "version", "1")?;
        if version != VERSION {
            return Cursor::new(&root, start).at("version").refuse(
                format!(
                    "this seaworthy reads version {VERSION} of the spec's format, not {version}"
                ),
                "use a seaworthy that knows that version",
            );
        }
        let name = required(&root, start, "name", "shop")?;
        let service = required(&root, start, "cloud", "aks")?;
        Ok(Self { name, service, root, start })
    }

    pub(crate) fn cursor(&self) -> Cursor<'_> {
        Cursor::new(&self.root, self.start)
    }

    pub(crate) fn has_environments(&self) -> bool {
        self.cursor().at("environments").keys().next().is_some()
    }

    /// There is at least one.
    pub(crate) fn environments<S: DeserializeOwned>(&self) -> Result<Vec<Environment<S>>, Refusal> {
        let listed = self.root.get("environments");
        if listed.is_some_and(|own| !matches!(own.content, Content::Object(_) | Content::Null)) {
            let help = "write each as a key, such as `staging: {}`";
            return self.cursor().at("environments").refuse("`environments` is a mapping", help);
        }
        if !self.has_environments() {
            let (name, tree) = (self.name.to_string(), self.root.clone());
            return Ok(vec![self.environment(SOLE_ENVIRONMENT, name, tree, self.start)?]);
        }
        let each = listed.into_iter().flat_map(Node::members).map(|member| {
            let name = member.key.parse::<Name>().map_err(|why| why.at(member.key_span))?;
            let mut keys = member.value.members().iter();
            if let Some(key) = keys.find(|own| ONLY_AT_THE_TOP.contains(&own.key.as_str())) {
                let message = format!("`{}` is the same in every environment", key.key);
                return Err(Refusal::new(key.key_span, message, "set it at the top of the spec"));
            }
            let tree = match member.value.content {
                Content::Null => self.root.clone(),
                _ => layers::merged(&self.root, &member.value),
            };
            self.environment(&name.0, format!("{}-{name}", self.name), tree, member.key_span)
        });
        each.collect()
    }

    fn environment<S: DeserializeOwned>(
        &self,
        name: &str,
        cluster: String,
        tree: Node,
        span: Span,
    ) -> Result<Environment<S>, Refusal> {
        if cluster.len() > LONGEST_CLUSTER_NAME {
            return self.cursor().at("name").refuse(
                format!("the cluster's name, {cluster}, is too long for the names made from it"),
                format!("shorten it to {LONGEST_CLUSTER_NAME} characters"),
            );
        }
        let settings = deserializer::read(&tree, span)?;
        Ok(Environment { name: name.into(), cluster, settings, tree, span })
    }
}

fn required<T: DeserializeOwned>(
    root: &Node,
    start: Span,
    key: &str,
    example: &str,
) -> Result<T, Refusal> {
    let node = root.get(key).ok_or_else(|| {
        let mut members = root.members().iter();
        match members
            .find(|own| seaworthy_source::closest(&own.key.to_lowercase(), [key]).is_some())
        {
            Some(near) => Complaint::unknown("key", &near.key, &[key]).at(near.key_span),
            None => Refusal::new(
                start,
                format!("`{key}` is missing"),
                format!("add `{key}: {example}`"),
            ),
        }
    })?;
    deserializer::read(node, Cursor::new(root, start).member(key).span)
}
