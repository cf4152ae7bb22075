//! The replies that were stored about one cluster, whichever files hold them.

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexSet;
use jiff::Timestamp;
use seaworthy_model::{Gap, stage};
use seaworthy_snapshot::{Call, Cloud, OpenError, Snapshot};
use seaworthy_source::document::{Content, Node, parse_json_part};
use seaworthy_source::{Problem, SourceFile, Span};
use serde::de::DeserializeOwned;

use super::calls::{gap_of, noun};

pub(crate) struct Capture {
    /// The snapshot, or the saved output that names the cluster.
    pub(super) file: Arc<SourceFile>,
    pub(super) name: String,
    pub(super) cloud: Option<Cloud>,
    pub(super) id: Option<String>,
    pub(super) stated_environment: Option<String>,
    /// Nothing for saved output.
    pub(super) taken_at: Option<Timestamp>,
    pub(super) replies: Vec<Reply>,
}

pub(super) struct Reply {
    pub(super) call: Call,
    pub(super) of: String,
    pub(super) place: Span,
    pub(super) items: Result<Vec<Item>, Gap>,
}

/// A snapshot may have a great many, so each stays text until it is wanted.
pub(super) enum Item {
    Stored(Span),
    Parsed(Box<Node>),
}

impl Capture {
    pub(crate) fn open(file: &Arc<SourceFile>) -> Result<Self, Problem> {
        let Snapshot { header, entries } = Snapshot::open(file.text()).map_err(|error| {
            let offset = if let OpenError::Damaged { offset, .. } = error { offset } else { 0 };
            Problem::at(file.span(offset..offset), error.to_string()).fatal()
        })?;
        let replies = entries.into_iter().map(|entry| Reply {
            items: match &entry.result {
                Ok(items) => {
                    Ok(items.iter().map(|item| Item::Stored(file.span(item.place()))).collect())
                }
                Err(failure) => Err(gap_of(entry.call, &entry.of, failure)),
            },
            call: entry.call,
            of: entry.of,
            place: file.span(entry.place),
        });
        Ok(Self {
            file: Arc::clone(file),
            name: header.cluster.name,
            cloud: header.cluster.cloud,
            id: header.cluster.id,
            stated_environment: header.cluster.environment,
            taken_at: Some(header.captured_at),
            replies: replies.collect(),
        })
    }

    /// As it is stated, or else as the name of the file or of the cluster suggests.
    pub(super) fn environment(&self) -> Option<&str> {
        let stem = self.file.path().file_stem().and_then(|stem| stem.to_str());
        let mut names = stem.into_iter().chain([self.name.as_str()]);
        self.stated_environment.as_deref().or_else(|| names.find_map(stage::named_in))
    }

    pub(super) fn address(&self) -> String {
        format!("cluster {}", self.name)
    }

    pub(super) fn place(&self) -> Span {
        self.file.span(0..0)
    }

    pub(super) fn replies(&self, call: Call) -> impl Iterator<Item = &Reply> {
        self.replies.iter().filter(move |reply| reply.call == call)
    }

    /// Azure's ids come in any letter case.
    pub(super) fn reply(&self, call: Call, of: &str) -> Option<&Reply> {
        let exact = self.replies(call).find(|reply| reply.of == of);
        exact.or_else(|| self.replies(call).find(|reply| reply.of.eq_ignore_ascii_case(of)))
    }

    /// Nothing when a call was answered.
    pub(super) fn why_unlisted(&self, call: Call) -> Option<Gap> {
        let mut replies = self.replies(call).peekable();
        let unasked = replies.peek().is_none().then(|| self.unasked(call));
        unasked.or_else(|| replies.find_map(|reply| reply.items.as_ref().err().cloned()))
    }

    pub(super) fn items(&self, call: Call) -> impl Iterator<Item = &Item> {
        self.replies(call).flat_map(|reply| &reply.items).flatten()
    }

    /// The calls that failed, and the parts that hold symptoms and were never asked for.
    pub(super) fn unseen(&self) -> Vec<Gap> {
        let failed = self.replies.iter().filter_map(|reply| reply.items.as_ref().err().cloned());
        let parts = [
            Call::KubernetesObjects,
            Call::KubernetesNodes,
            Call::KubernetesPods,
            Call::KubernetesEvents,
        ];
        let unasked = parts.into_iter().filter(|call| self.replies(*call).next().is_none());
        let gaps: IndexSet<_> = failed.chain(unasked.map(|call| self.unasked(call))).collect();
        gaps.into_iter().collect()
    }

    /// A quick way to pass over items without parsing them.
    pub(super) fn may_mention(&self, item: &Item, word: &str) -> bool {
        match item {
            Item::Stored(span) => self.file.text()[span.range()].contains(word),
            Item::Parsed(_) => true,
        }
    }

    /// Why a call that was never made has no answer.
    pub(super) fn unasked(&self, call: Call) -> Gap {
        let what = noun(call);
        match self.taken_at {
            Some(_) => {
                Gap::needing(format!("the snapshot lacks {what}"), "a snapshot with all parts")
            }
            None => Gap::needing(
                format!("the saved output does not show {what}"),
                "a snapshot: run `seaworthy snapshot`",
            ),
        }
    }

    pub(super) fn node<'i>(&self, item: &'i Item) -> Result<Cow<'i, Node>, Problem> {
        match item {
            Item::Stored(span) => parse_json_part(&self.file, span.range()).map(Cow::Owned),
            Item::Parsed(node) => Ok(Cow::Borrowed(node)),
        }
    }

    /// Reads an item straight into a type, with no tree in between.
    pub(super) fn typed<T: DeserializeOwned>(&self, item: &Item) -> Result<T, Problem> {
        let parsed = match item {
            Item::Stored(span) => serde_json::from_str(&self.file.text()[span.range()]),
            Item::Parsed(node) => serde_json::from_value(plain(node)),
        };
        parsed.map_err(|error| {
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            Problem::at(item.span(), format!("this is not what the API returns: {cause}")).fatal()
        })
    }
}

impl Item {
    pub(super) fn span(&self) -> Span {
        match self {
            Self::Stored(span) => *span,
            Self::Parsed(node) => node.span,
        }
    }
}

/// `kubectl` prints null for some of what is absent.
fn plain(node: &Node) -> serde_json::Value {
    match &node.content {
        Content::Null => serde_json::Value::Null,
        Content::Bool(flag) => (*flag).into(),
        Content::Number(digits) => digits.parse::<u64>().map_or(digits.as_str().into(), Into::into),
        Content::String(text) => text.as_str().into(),
        Content::Array(items) => items.iter().map(plain).collect(),
        Content::Object(members) => (members.iter())
            .filter(|member| !matches!(member.value.content, Content::Null))
            .map(|member| (member.key.clone(), plain(&member.value)))
            .collect(),
    }
}
