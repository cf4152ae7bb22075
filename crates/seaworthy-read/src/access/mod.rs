//! What the readers of identities and grants share, whichever cloud they read.

pub(crate) mod iam;
mod unseen;

use rustc_hash::FxHashSet;
use seaworthy_model::access::{Hidden, Term};
use seaworthy_model::{Cluster, Fact, Gap, Listing, Need, Origin};
use seaworthy_terraform::{Handle, Kind, Refinement, Text};
pub(crate) use unseen::Unseen;

use crate::field::Field;
use crate::reader::Reader;
use crate::resource::Resource;
use crate::terraform::is_cluster_type;
use crate::{aws, azure};

/// Whether a resource of this type can give rights to a principal of another root.
pub(crate) fn is_grant_type(kind: &str) -> bool {
    azure::GRANT_TYPES.contains(&kind) || aws::GRANT_TYPES.contains(&kind)
}

pub(crate) fn is_read(kind: &str) -> bool {
    is_grant_type(kind)
        || azure::ACCESS_TYPES.contains(&kind)
        || azure::TEMPLATE_TYPES.contains(&kind)
        || aws::ACCESS_TYPES.contains(&kind)
}

/// Follows the reading of clusters and pools, to which it adds their identities.
pub(crate) fn read(reader: &mut Reader<'_>) {
    if reader.resources.iter().any(|own| is_cluster_type(&own.kind) || is_grant_type(&own.kind)) {
        let unseen = Unseen::of(reader);
        azure::read_access(reader, &unseen);
        aws::read_access(reader, &unseen);
    }
}

impl Reader<'_> {
    pub(crate) fn term_of(&self, text: &Text) -> Term {
        let hidden = text.first_hole().map(|hole| Hidden {
            gap: self.site.gap(hole),
            prefix: text.known_prefix().into(),
            suffix: text.known_suffix().into(),
            allocated: text.as_hole().is_some_and(|id| id.is(Refinement::Allocated)),
        });
        Term::new(text.spelling(), hidden)
    }

    pub(crate) fn term(&self, field: &Field<'_>) -> Fact<Term> {
        text(field).map(|text| self.term_of(&text))
    }

    /// The addresses of the resources that are finished before this one is begun. Nothing for a
    /// plan or state.
    pub(crate) fn created_before(&self, resource: &Resource<'_>) -> Option<FxHashSet<String>> {
        let predecessors = self.site.evaluator?.predecessors(handle(resource)?);
        let earlier = (self.resources.iter())
            .filter(|other| handle(other).is_some_and(|other| predecessors.contains(other)));
        Some(earlier.map(|other| other.address.clone()).collect())
    }

    /// The cluster that was read from a resource.
    pub(crate) fn cluster_of(&mut self, resource: &Resource<'_>) -> Option<&mut Cluster> {
        let mut clusters = self.fragment.clusters.iter_mut().map(|(_, cluster)| cluster);
        clusters.find(|cluster| cluster.subject.address == resource.address)
    }
}

fn handle<'r>(resource: &'r Resource<'_>) -> Option<&'r Handle> {
    if let Kind::Handle(handle) = &resource.body.value()?.kind { Some(handle) } else { None }
}

/// An id is computed where its resource is declared, but a wrong one is changed in the argument.
pub(crate) fn at_argument<T>(fact: Fact<T>, argument: &Field<'_>) -> Fact<T> {
    let written = argument.with(None).origin().written;
    let inputs = [fact.origin.written].into_iter().chain(fact.origin.inputs).collect();
    Fact { value: fact.value, origin: Origin { written, inputs, ..fact.origin } }
}

/// A string with its holes. A plan leaves out what it does not know.
pub(crate) fn text(field: &Field<'_>) -> Fact<Text> {
    let missing = || Gap::new("an id that a grant depends on is not given", Need::Plan);
    Fact { value: field.text().ok_or_else(missing), origin: field.origin() }
}

/// The strings of a list, or a lone one. Those with holes count as further members.
pub(crate) fn strings(field: &Field<'_>) -> Listing<String> {
    let Listing { known, more } = field.items();
    let strings = known.iter().filter_map(|item| Some(item.value()?.as_str()?.to_owned()));
    Listing { known: strings.collect(), more: more.or_else(|| field.gap()) }
}

/// Each item of a list, and for an unknown list the list itself, which reads as unknown.
pub(crate) fn each<'a>(list: &Field<'a>) -> Vec<Field<'a>> {
    let Listing { mut known, more } = list.items();
    known.extend(more.map(|_| list.clone()));
    known
}
