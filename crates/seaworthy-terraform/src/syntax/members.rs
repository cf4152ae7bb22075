//! The attributes or the nested blocks of a body.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::{Attribute, Block, Name};

/// Up to this many, going through them all is as quick as an index.
const FEW: usize = 32;

type Index<T> = FxHashMap<Name, Vec<Arc<T>>>;

pub(crate) trait Named {
    fn name(&self) -> &Name;
}

/// In the order that they are written in, and quick to find by name however many there are.
#[derive(Debug)]
pub(crate) struct Members<T> {
    written: Vec<Arc<T>>,
    by_name: OnceLock<Box<Index<T>>>,
}

impl<T: Named> Members<T> {
    pub(crate) fn named(&self, name: &str) -> impl Iterator<Item = &Arc<T>> {
        self.candidates(name).iter().filter(move |member| &**member.name() == name)
    }

    pub(crate) fn first_named(&self, name: &str) -> Option<&Arc<T>> {
        self.named(name).next()
    }

    fn candidates(&self, name: &str) -> &[Arc<T>] {
        if self.written.len() <= FEW {
            return &self.written;
        }
        let index = self.by_name.get_or_init(|| {
            let mut index = Index::default();
            for member in &self.written {
                index.entry(Arc::clone(member.name())).or_default().push(Arc::clone(member));
            }
            Box::new(index)
        });
        index.get(name).map_or(&[], Vec::as_slice)
    }
}

impl<T> Default for Members<T> {
    fn default() -> Self {
        Self::from_iter([])
    }
}

impl<T> FromIterator<Arc<T>> for Members<T> {
    fn from_iter<I: IntoIterator<Item = Arc<T>>>(members: I) -> Self {
        Self { written: Vec::from_iter(members), by_name: OnceLock::new() }
    }
}

impl<T> Extend<Arc<T>> for Members<T> {
    fn extend<I: IntoIterator<Item = Arc<T>>>(&mut self, members: I) {
        self.by_name.take();
        self.written.extend(members);
    }
}

impl<'a, T> IntoIterator for &'a Members<T> {
    type Item = &'a Arc<T>;
    type IntoIter = std::slice::Iter<'a, Arc<T>>;

    fn into_iter(self) -> Self::IntoIter {
        self.written.iter()
    }
}

impl<T> Deref for Members<T> {
    type Target = [Arc<T>];

    fn deref(&self) -> &[Arc<T>] {
        &self.written
    }
}

impl Named for Attribute {
    fn name(&self) -> &Name {
        &self.name
    }
}

impl Named for Block {
    fn name(&self) -> &Name {
        self.yields()
    }
}
