use super::{Marks, Text, Type, Unknown, Value, collapsibility, set_order};

/// So many bytes of text are one step of work.
pub(crate) const BYTES_PER_STEP: usize = 32;

#[derive(Clone, Debug)]
pub struct List {
    shape: ListShape,
    items: Vec<Value>,
    summary: Summary,
}

#[derive(Clone, Debug)]
pub enum ListShape {
    Tuple,
    List(Type),
    Set(Type),
}

impl List {
    /// A set's items are sorted, and those that are certainly the same are kept once.
    pub fn new(shape: ListShape, mut items: Vec<Value>) -> Self {
        if matches!(shape, ListShape::Set(_)) {
            set_order::arrange(&mut items);
        }
        let summary = Summary::of(items.iter().map(Value::summary));
        Self { shape, items, summary }
    }

    pub fn shape(&self) -> &ListShape {
        &self.shape
    }

    pub fn is_set(&self) -> bool {
        matches!(self.shape, ListShape::Set(_))
    }

    pub fn items(&self) -> &[Value] {
        &self.items
    }

    pub(crate) fn summary(&self) -> Summary {
        self.summary
    }
}

#[derive(Clone, Debug)]
pub struct Map {
    shape: MapShape,
    entries: Vec<Entry>,
    rest: Option<Value>,
    key_holes: bool,
    summary: Summary,
}

#[derive(Clone, Debug)]
pub enum MapShape {
    Object,
    Map(Type),
}

#[derive(Clone, Debug, Hash)]
pub struct Entry {
    pub key: Text,
    pub value: Value,
}

impl Entry {
    pub fn new(key: impl Into<Text>, value: Value) -> Self {
        Self { key: key.into(), value }
    }
}

impl Map {
    /// Of entries with the same key, the last wins. `rest` is an unknown or a handle that may
    /// hold further entries, under other keys.
    pub fn new(shape: MapShape, mut entries: Vec<Entry>, rest: Option<Value>) -> Self {
        if !entries.is_sorted_by(|a, b| a.key < b.key) {
            entries.reverse();
            entries.sort_by(|a, b| a.key.cmp(&b.key));
            entries.dedup_by(|a, b| a.key == b.key);
        }
        let keys =
            entries.iter().map(|entry| Summary::leaf(entry.key.is_known(), entry.key.weight()));
        let values = entries.iter().map(|entry| &entry.value).chain(&rest).map(Value::summary);
        let summary = Summary::of(keys.chain(values));
        let key_holes = entries.iter().any(|entry| !entry.key.is_known());
        Self { shape, entries, rest, key_holes, summary }
    }

    /// Entries in the order they were assigned, where a key with a hole may be that of another.
    pub(crate) fn assigned(shape: MapShape, mut entries: Vec<Entry>, rest: Option<Value>) -> Self {
        let mut unchecked = entries.as_mut_slice();
        if unchecked.iter().any(|entry| !entry.key.is_known()) {
            while let [earlier, later @ ..] = unchecked {
                for Entry { key, value } in &*later {
                    if let Err(hole) = earlier.key.equals(key) {
                        earlier.value = earlier.value.or(value, hole);
                    }
                }
                unchecked = later;
            }
        }
        Self::new(shape, entries, rest)
    }

    pub fn shape(&self) -> &MapShape {
        &self.shape
    }

    /// Sorted by key.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn rest(&self) -> Option<&Value> {
        self.rest.as_ref()
    }

    /// The entry that is written with exactly this key.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let found = self.entries.binary_search_by(|entry| entry.key.spelling().cmp(key));
        found.ok().map(|index| &self.entries[index].value)
    }

    /// The entry for a key, or the hole that decides which it is. Leaves [`Map::rest`] aside.
    pub fn find<'a>(&'a self, key: &'a Text) -> Result<Option<&'a Value>, &'a Unknown> {
        let found = self.get(key.spelling());
        if found.is_none() && (self.key_holes || !key.is_known()) {
            self.entries.iter().try_for_each(|entry| entry.key.equals(key).map(drop))?;
        }
        Ok(found)
    }

    /// Whether the keys sort as their spellings do, which a hole can upset.
    pub fn is_ordered(&self) -> bool {
        !self.key_holes || self.entries.len() < 2
    }

    /// A hole that may make two of the keys the same.
    pub(crate) fn key_clash(&self) -> Option<&Unknown> {
        let hole = self
            .entries
            .iter()
            .filter(|_| self.key_holes)
            .find_map(|entry| entry.key.first_hole())?;
        let keys: Vec<_> = self.entries.iter().map(|entry| entry.key.clone().into()).collect();
        collapsibility(&keys).has(Marks::COLLAPSIBLE).then_some(hole)
    }

    pub(crate) fn summary(&self) -> Summary {
        self.summary
    }
}

/// What is true of a whole tree of values, kept so that asking costs nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    pub(crate) known: bool,
    pub(crate) marks: Marks,
    /// Roughly its size in bytes if nothing were shared.
    pub(crate) weight: usize,
    pub(crate) depth: u16,
    /// The work of going through all of it.
    pub(crate) steps: u32,
}

impl Summary {
    pub(super) fn leaf(known: bool, bytes: usize) -> Self {
        let steps = u32::try_from(1 + bytes / BYTES_PER_STEP).unwrap_or(u32::MAX);
        Self { known, marks: Marks::NONE, weight: size_of::<Value>() + bytes, depth: 0, steps }
    }

    fn of(members: impl Iterator<Item = Self>) -> Self {
        members.fold(Self::leaf(true, 0), |whole, member| Self {
            known: whole.known && member.known,
            marks: whole.marks | member.marks,
            weight: whole.weight.saturating_add(member.weight),
            depth: whole.depth.max(member.depth.saturating_add(1)),
            steps: whole.steps.saturating_add(member.steps),
        })
    }
}
