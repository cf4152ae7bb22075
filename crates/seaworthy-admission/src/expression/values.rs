//! Lets CEL read a [`Tree`] in place, and watches what it comes across there.

use std::any::Any;
use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use cel::ExecutionError;
use cel::common::traits::{Container, Indexer, Iterable, Iterator as CelIterator, Sizer};
use cel::common::types::{CelBool, CelDouble, CelInt, CelList, CelNull, CelString, MAP_TYPE, Type};
use cel::common::value::{CowVal, StaticVal, Val};
use seaworthy_model::Gap;
use seaworthy_model::kubernetes::{Content, Tree};

use super::{Fault, Outcome, cost};
use crate::envelope::is_surely_text;

/// About what the API server's budget for one expression allows.
pub(super) const MAX_STEPS: usize = 1_000_000;

thread_local! {
    /// The crate gives a value no way to reach the evaluation that reads it.
    static WATCH: RefCell<Watch> = RefCell::default();
}

#[derive(Default)]
pub(super) struct Watch {
    /// An unknown value that was read, and gave an error.
    pub(super) unknown: Option<Gap>,
    /// Why the result is worthless, whatever it is.
    pub(super) spoiled: Option<Gap>,
    pub(super) is_sensitive: bool,
    steps: usize,
}

impl Watch {
    pub(super) fn over<T>(evaluate: impl FnOnce() -> T) -> (T, Self) {
        WATCH.take();
        (evaluate(), WATCH.take())
    }

    pub(super) fn spend(steps: usize) -> Result<(), ExecutionError> {
        WATCH.with_borrow_mut(|watch| {
            watch.steps = watch.steps.saturating_add(steps);
            let spent = || Err(ExecutionError::InternalError("too many steps".into()));
            if watch.is_spent() { spent() } else { Ok(()) }
        })
    }

    pub(super) fn is_spent(&self) -> bool {
        self.steps > MAX_STEPS
    }

    fn meet(gap: &Gap) -> ExecutionError {
        WATCH.with_borrow_mut(|watch| {
            watch.unknown.get_or_insert_with(|| gap.clone());
        });
        ExecutionError::InternalError("unknown".into())
    }

    fn spoil(gap: Option<&Gap>) {
        WATCH.with_borrow_mut(|watch| watch.spoiled = watch.spoiled.take().or(gap.cloned()));
    }

    fn read_secret(is_sensitive: bool) {
        WATCH.with_borrow_mut(|watch| watch.is_sensitive |= is_sensitive);
    }
}

/// `name` is the key that the tree is under.
pub(super) fn value(name: &Arc<str>, tree: &Tree) -> Result<Box<dyn Val>, ExecutionError> {
    if !matches!(tree.content, Content::List(_) | Content::Map(_)) {
        Watch::read_secret(tree.sensitive);
    }
    Ok(match &tree.content {
        Content::Null => Box::new(CelNull),
        Content::Bool(flag) => Box::new(CelBool::from(*flag)),
        Content::Integer(number) => Box::new(CelInt::from(*number)),
        Content::Float(number) => Box::new(CelDouble::from(*number)),
        Content::Text(text) => Box::new(CelString::from(text.to_string())),
        Content::List(items) => {
            let items = items.iter().map(|item| value(name, item));
            Box::new(CelList::from(items.collect::<Result<Vec<_>, _>>()?))
        }
        Content::Map(members) => Box::new(Map::Fields(Fields {
            name: Arc::clone(name),
            members: Arc::clone(members),
            keys: OnceLock::new(),
        })),
        Content::Unknown(gap) => return Err(Watch::meet(gap)),
    })
}

#[derive(Clone, Debug)]
pub(super) enum Map {
    Fields(Fields),
    /// The value of `variables`. One that has failed matters only when it is read.
    Variables(Vec<(Arc<str>, Outcome)>),
}

#[derive(Clone, Debug)]
pub(super) struct Fields {
    name: Arc<str>,
    members: Arc<Vec<(Arc<str>, Tree)>>,
    keys: OnceLock<Vec<CelString<'static>>>,
}

impl Fields {
    fn find(&self, key: &str) -> Option<&(Arc<str>, Tree)> {
        self.members.iter().find(|(own, _)| **own == *key)
    }

    /// Why the member may be absent.
    fn doubt<'t>(&self, (key, member): &'t (Arc<str>, Tree)) -> Option<&'t Gap> {
        match &member.content {
            Content::Unknown(gap) if !is_surely_text(&self.name, key) => Some(gap),
            _ => None,
        }
    }

    fn keys(&self) -> &[CelString<'static>] {
        Watch::spoil(self.members.iter().find_map(|member| self.doubt(member)));
        self.keys
            .get_or_init(|| self.members.iter().map(|(key, _)| key.to_string().into()).collect())
    }
}

impl Map {
    fn keys(&self) -> &[CelString<'static>] {
        if let Self::Fields(fields) = self { fields.keys() } else { &[] }
    }
}

impl StaticVal for Map {}

impl Val for Map {
    fn get_type(&self) -> &Type {
        Self::cel_type()
    }

    fn cel_type() -> &'static Type {
        &MAP_TYPE
    }

    fn equals(&self, other: &dyn Val) -> bool {
        let (Some(theirs), Some(size)) = (other.as_indexer(), other.as_sizer()) else {
            return false;
        };
        let is_equal = |key: &CelString<'_>| {
            Indexer::get(self, key)
                .is_ok_and(|own| theirs.get(key).is_ok_and(|theirs| own == theirs))
        };
        let unknown = WATCH.with_borrow_mut(|watch| watch.unknown.take());
        let answer = other.get_type() == &MAP_TYPE
            && size.size() == self.size()
            && self.keys().iter().all(is_equal);
        // An answer cannot be an error here, so an unknown spoils it.
        let met = WATCH.with_borrow_mut(|watch| std::mem::replace(&mut watch.unknown, unknown));
        Watch::spoil(met.as_ref());
        answer
    }

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v> {
        Box::new(self.clone())
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }

    fn as_container(&self) -> Option<&dyn Container> {
        Some(self)
    }

    fn as_indexer<'b, 'v>(&'b self) -> Option<&'b (dyn Indexer + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn as_iterable<'b, 'v>(&'b self) -> Option<&'b (dyn Iterable + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn as_sizer(&self) -> Option<&dyn Sizer> {
        Some(self)
    }
}

impl Indexer for Map {
    fn get<'b, 'v>(&'b self, key: &dyn Val) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        self.member(key).map(CowVal::Owned)
    }

    fn steal<'v>(self: Box<Self>, key: &dyn Val) -> Result<Box<dyn Val + 'v>, ExecutionError>
    where
        Self: 'v,
    {
        self.member(key)
    }
}

impl Map {
    fn member<'v>(&self, key: &dyn Val) -> Result<Box<dyn Val + 'v>, ExecutionError> {
        let key = text(key)?;
        let missing = || ExecutionError::no_such_key(key);
        match self {
            Self::Fields(fields) => {
                let (name, member) = fields.find(key).ok_or_else(missing)?;
                Ok(value(name, member)?)
            }
            Self::Variables(all) => {
                let (_, outcome) = all.iter().find(|(own, _)| **own == *key).ok_or_else(missing)?;
                Watch::read_secret(outcome.is_sensitive);
                match &outcome.value {
                    Ok(value) => {
                        Watch::spend(cost::steps(value.as_ref())).map(|()| value.clone_as_boxed())
                    }
                    Err(Fault::NoSuchKey(key)) => Err(ExecutionError::no_such_key(key)),
                    Err(Fault::Undecided(gap)) => Err(Watch::meet(gap)),
                }
            }
        }
    }
}

impl Container for Map {
    fn contains(&self, key: &dyn Val) -> Result<bool, ExecutionError> {
        let Self::Fields(fields) = self else { return Ok(self.member(key).is_ok()) };
        let Some(member) = fields.find(text(key)?) else { return Ok(false) };
        fields.doubt(member).map_or(Ok(true), |gap| Err(Watch::meet(gap)))
    }
}

impl Sizer for Map {
    fn size(&self) -> CelInt {
        i64::try_from(self.keys().len()).unwrap_or(i64::MAX).into()
    }
}

impl Iterable for Map {
    fn iter<'b, 'v>(&'b self) -> Box<dyn CelIterator<'b, 'v> + 'b>
    where
        Self: 'v,
    {
        Box::new(Keys(self.keys().iter()))
    }
}

struct Keys<'b>(std::slice::Iter<'b, CelString<'static>>);

impl<'b, 'v> CelIterator<'b, 'v> for Keys<'b> {
    fn next(&mut self) -> Option<&'b (dyn Val + 'v)> {
        self.0.next().map(|key| key as &dyn Val)
    }
}

fn text(key: &dyn Val) -> Result<&str, ExecutionError> {
    key.downcast_ref::<CelString<'_>>().map(CelString::inner).ok_or_else(|| {
        ExecutionError::UnexpectedType { got: key.get_type().name().into(), want: "string".into() }
    })
}
