//! What the readers of filters and routes share.

use seaworthy_model::traffic::{
    AllowList, Carried, Entry, Fabric, Filter, Link, Route, RouteTable,
};
use seaworthy_model::{Gap, Id, Listing};
use seaworthy_terraform::Value;

use crate::field::Field;
use crate::reader::Reader;

impl Reader<'_> {
    pub(crate) fn fabric(&mut self) -> &mut Fabric {
        &mut self.fragment.estate.fabric
    }

    /// A plan alone tells what an expression refers to, but not which instance it picks.
    pub(crate) fn note_guessed_links(&mut self) {
        let bodies = self.resources.iter().filter(|_| self.site.evaluator.is_none());
        let mut marked = bodies.filter_map(|own| {
            let marks = own.body.value()?.deep_marks();
            own.body.with(Some(Value::from(true).marked(marks))).origin().assumption
        });
        if let Some(assumption) = marked.next() {
            let deployment = self.deployment;
            self.fabric().assumptions.insert(deployment, assumption);
        }
    }

    pub(crate) fn add_entries(
        &mut self,
        filter: &Link<Filter>,
        entries: Listing<Entry>,
        uncertainty: Option<&Gap>,
    ) {
        let deployment = self.deployment;
        let unknown = entries.more.map(|gap| Entry::unknown(filter.origin.clone(), &gap));
        for entry in entries.known.into_iter().chain(unknown) {
            self.fabric().entries.add(deployment, filter, entry, uncertainty.cloned());
        }
    }

    pub(crate) fn add_routes(
        &mut self,
        table: &Link<RouteTable>,
        routes: Listing<Route>,
        uncertainty: Option<&Gap>,
    ) {
        let deployment = self.deployment;
        let unknown = routes.more.map(|gap| Route::unknown(table.origin.clone(), gap));
        for route in routes.known.into_iter().chain(unknown) {
            self.fabric().routes.add(deployment, table, route, uncertainty.cloned());
        }
    }
}

pub(crate) fn protocol(field: &Field<'_>) -> Result<Carried, Gap> {
    Ok(Carried::parse(&field.keyword_or("all")?))
}

/// Whether a list has an item, or may have one.
pub(crate) fn may_have_items(list: &Field<'_>) -> bool {
    !list.items().is_surely_empty()
}

/// The values of some fields, where one that is unknown is a reason for more.
pub(crate) fn gathered<'a, T>(
    fields: Listing<Field<'a>>,
    read: impl Fn(&Field<'a>) -> Result<Option<T>, Gap>,
) -> Listing<T> {
    let mut values = Listing { known: Vec::new(), more: fields.more };
    for field in fields.known.iter().filter(|field| field.is_set()) {
        match read(field) {
            Ok(value) => values.known.extend(value),
            Err(gap) => values.more = Some(gap),
        }
    }
    values
}

/// Nothing for an empty list, which admits everybody.
pub(crate) fn allow_list(list: &Field<'_>) -> Option<AllowList> {
    let items = list.items();
    let spellings = items.known.iter().filter_map(Field::text);
    let references = spellings.map(|own| Id::of(own.spelling().trim_end_matches("/32"))).collect();
    let ranges = items.filter_map(|item| {
        // Azure takes a bare address too.
        let is_bare = item.text().is_some_and(|own| !own.spelling().contains('/'));
        if is_bare { Some(item.address()?.map(Into::into)) } else { item.range() }
    });
    may_have_items(list).then(|| AllowList { origin: list.origin(), ranges, references })
}

/// How a list would refer to these attributes.
pub(crate) fn references<T>(attributes: &[Field<'_>]) -> Vec<Id<T>> {
    attributes.iter().filter_map(|own| Some(Id::of(own.text()?.spelling()))).collect()
}

pub(crate) fn proxied() -> Gap {
    Gap::needing("the nodes go out through an HTTP proxy", "a test on the running cluster")
}
