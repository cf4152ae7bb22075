//! Bounds the work of `hcl-edit` that grows faster than the text.
//!
//! It compares each key of an object with all before it, and must start again at a repeated one.

use std::cell::Cell;

const MAX_BYTES: usize = 2 << 20;
const COMPARISONS_FOR_ONE_PARSED_BYTE: usize = 24;
const BYTES_FOR_ONE_COMPARISON: usize = 64;

/// How many plain keys in one object take all the effort.
pub(super) const MAX_KEYS: usize = 10_000;
const _: () = assert!(MAX_KEYS * MAX_KEYS / 2 / COMPARISONS_FOR_ONE_PARSED_BYTE <= MAX_BYTES);

/// That work so far, as the bytes that could be parsed in its time. The parts of a file share one.
#[derive(Default)]
pub(crate) struct Effort(Cell<usize>);

impl Effort {
    pub(crate) fn spent(&self) -> usize {
        self.0.get()
    }

    /// Spends the bytes if that many are left.
    pub(super) fn affords(&self, bytes: usize) -> bool {
        let affords = bytes <= self.left();
        if affords {
            self.spend(bytes);
        }
        affords
    }

    /// Whether the text has too few keys to need a closer look, which spares most files a pass.
    /// At worst, with long lists for keys, such a text takes twice what is left.
    pub(super) fn likely_affords(&self, text: &str) -> bool {
        let affords = |keys: usize| {
            keys.saturating_mul(text.len()) / 4 / COMPARISONS_FOR_ONE_PARSED_BYTE <= self.left()
        };
        affords(text.len() / "k=1,".len())
            || affords(text.matches('=').count() + text.matches(':').count())
    }

    pub(super) fn for_keys(&self) -> KeyComparisons {
        let most = self.left() * COMPARISONS_FOR_ONE_PARSED_BYTE;
        KeyComparisons { most, ..KeyComparisons::default() }
    }

    fn spend(&self, bytes: usize) {
        self.0.set(self.spent() + bytes);
    }

    fn left(&self) -> usize {
        MAX_BYTES - self.spent()
    }
}

/// Counts from the tokens of a text what its keys will cost, before the parser is given it.
#[derive(Default)]
pub(super) struct KeyComparisons {
    most: usize,
    total: usize,
    tokens: usize,
    open: Vec<Object>,
    passed_at: Option<usize>,
}

struct Object {
    depth: usize,
    earlier_keys: usize,
    /// Nothing while a value is read.
    key: Option<Mark>,
    /// Then a colon may be no end of the key.
    key_has_a_condition: bool,
}

#[derive(Clone, Copy)]
struct Mark {
    at: usize,
    work: usize,
}

impl KeyComparisons {
    /// Gives the bytes that were spent, or the place where the keys become too many.
    pub(super) fn spend(self, effort: &Effort) -> Result<usize, usize> {
        if let Some(at) = self.passed_at {
            return Err(at);
        }
        let bytes = self.total / COMPARISONS_FOR_ONE_PARSED_BYTE;
        effort.spend(bytes);
        Ok(bytes)
    }

    pub(super) fn open_object(&mut self, at: usize, depth: usize) {
        let key = Some(self.mark(at));
        self.open.push(Object { depth, earlier_keys: 0, key, key_has_a_condition: false });
    }

    /// Takes a token's first byte between its neighbours, within `depth` brackets of any kind.
    pub(super) fn token(&mut self, around: [u8; 3], at: usize, depth: usize) {
        while self.open.pop_if(|object| object.depth > depth).is_some() {}
        let object = self.open.last_mut().filter(|object| object.depth == depth);
        match (object, around) {
            (Some(object), [_, b'?', _]) => object.key_has_a_condition = true,
            (Some(_), [_, b',', _]) => return self.end_item(at),
            _ if is_within_an_operator(around) => {}
            (Some(_), [_, b'=', _])
            | (Some(Object { key_has_a_condition: false, .. }), [_, b':', _]) => self.end_key(at),
            (_, [b'0'..=b'9', b'0'..=b'9', _]) => return,
            _ => {}
        }
        self.tokens += 1;
    }

    fn end_key(&mut self, at: usize) {
        let end = self.mark(at);
        let Some(object) = self.open.last_mut() else { return };
        let Some(start) = object.key.take() else { return };
        let weight = end.work - start.work + (end.at - start.at) / BYTES_FOR_ONE_COMPARISON;
        self.total = self.total.saturating_add(weight.saturating_mul(object.earlier_keys));
        object.earlier_keys += 1;
        if self.total > self.most {
            self.passed_at.get_or_insert(at);
        }
    }

    fn end_item(&mut self, at: usize) {
        self.end_key(at);
        let key = Some(self.mark(at));
        if let Some(object) = self.open.last_mut() {
            (object.key, object.key_has_a_condition) = (key, false);
        }
    }

    /// An object within a key is compared key by key, so its own comparisons weigh too.
    fn mark(&self, at: usize) -> Mark {
        Mark { at, work: self.tokens + self.total.min(self.most) }
    }
}

/// Such as `==`, `<=` and the `::` in the name of a function.
fn is_within_an_operator(around: [u8; 3]) -> bool {
    around.windows(2).any(|pair| matches!(pair, [b'=' | b'!' | b'<' | b'>', b'='] | b"::"))
}
