//! The content of a Kubernetes object, in which any part may be unknown.

use std::borrow::Cow;
use std::sync::Arc;

use seaworthy_source::Span;

use crate::{Gap, Origin};

/// Cloning is cheap, and a change copies only the collections that lead to it.
#[derive(Clone, Debug)]
pub struct Tree {
    pub content: Content,
    /// The line to edit. What nobody wrote has the place of what holds it.
    pub span: Span,
    /// It, or something in it, must not be printed.
    pub sensitive: bool,
}

#[derive(Clone, Debug)]
pub enum Content {
    Null,
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(Arc<str>),
    List(Arc<Vec<Tree>>),
    /// Each key once.
    Map(Arc<Vec<(Arc<str>, Tree)>>),
    /// It may be anything, or absent.
    Unknown(Arc<Gap>),
}

impl Tree {
    pub fn new(content: Content, span: Span) -> Self {
        Self { content, span, sensitive: false }
    }

    pub fn origin(&self) -> Origin {
        Origin { sensitive: self.sensitive, ..Origin::at(self.span) }
    }

    /// Nothing when the member is absent or null. A member of an unknown is that unknown.
    pub fn get(&self, key: &str) -> Option<&Self> {
        match &self.content {
            Content::Map(members) => (members.iter())
                .find_map(|(own, member)| (**own == *key).then_some(member))
                .filter(|member| !matches!(member.content, Content::Null)),
            Content::Unknown(_) => Some(self),
            _ => None,
        }
    }

    pub fn at(&self, path: &[&str]) -> Option<&Self> {
        path.iter().try_fold(self, |tree, key| tree.get(key))
    }

    /// Nothing when it is of another type; likewise for the other scalars.
    pub fn text(&self) -> Result<Option<&str>, Gap> {
        Ok(if let Content::Text(text) = self.known()? { Some(text) } else { None })
    }

    pub fn flag(&self) -> Result<Option<bool>, Gap> {
        Ok(if let Content::Bool(flag) = self.known()? { Some(*flag) } else { None })
    }

    pub fn integer(&self) -> Result<Option<i64>, Gap> {
        Ok(if let Content::Integer(number) = self.known()? { Some(*number) } else { None })
    }

    /// Any scalar as text.
    pub fn spelling(&self) -> Result<Option<Cow<'_, str>>, Gap> {
        Ok(match self.known()? {
            Content::Text(text) => Some(Cow::Borrowed(text)),
            Content::Bool(flag) => Some(flag.to_string().into()),
            Content::Integer(number) => Some(number.to_string().into()),
            Content::Float(number) => Some(number.to_string().into()),
            _ => None,
        })
    }

    pub fn items(&self) -> Result<&[Self], Gap> {
        Ok(if let Content::List(items) = self.known()? { items } else { &[] })
    }

    pub fn members(&self) -> Result<&[(Arc<str>, Self)], Gap> {
        Ok(if let Content::Map(members) = self.known()? { members } else { &[] })
    }

    /// Why it is not wholly known, if it is not.
    pub fn gap(&self) -> Option<&Gap> {
        match &self.content {
            Content::Unknown(gap) => Some(gap),
            Content::List(items) => items.iter().find_map(Self::gap),
            Content::Map(members) => members.iter().find_map(|(_, member)| member.gap()),
            _ => None,
        }
    }

    /// Whether a change has left its content as it was. Unknowns count as alike.
    pub fn is_same_as(&self, other: &Self) -> bool {
        match (&self.content, &other.content) {
            (Content::Null, Content::Null) | (Content::Unknown(_), Content::Unknown(_)) => true,
            (Content::Bool(a), Content::Bool(b)) => a == b,
            (Content::Integer(a), Content::Integer(b)) => a == b,
            (Content::Float(a), Content::Float(b)) => a.to_bits() == b.to_bits(),
            (Content::Text(a), Content::Text(b)) => a == b,
            (Content::List(a), Content::List(b)) => {
                let mut pairs = a.iter().zip(b.iter());
                Arc::ptr_eq(a, b) || (a.len() == b.len() && pairs.all(|(a, b)| a.is_same_as(b)))
            }
            (Content::Map(a), Content::Map(b)) => {
                let mut pairs = a.iter().zip(b.iter());
                Arc::ptr_eq(a, b)
                    || (a.len() == b.len()
                        && pairs.all(|(a, b)| a.0 == b.0 && a.1.is_same_as(&b.1)))
            }
            _ => false,
        }
    }

    fn known(&self) -> Result<&Content, Gap> {
        match &self.content {
            Content::Unknown(gap) => Err(Gap::clone(gap)),
            content => Ok(content),
        }
    }
}
