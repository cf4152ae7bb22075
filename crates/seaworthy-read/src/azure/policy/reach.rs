//! Where an assignment or an exemption applies: its scope and its selectors.

use seaworthy_model::Gap;
use seaworthy_model::access::Scope;
use seaworthy_model::answer::Answer;
use seaworthy_model::azure_policy::Members;

use super::{key, strings};
use crate::azure::azapi::{self, at};
use crate::field::Field;
use crate::reader::Reader;
use crate::resource::Resource;

/// A scope, and what a management group would go by.
pub(super) struct Place {
    pub(super) scope: Result<Scope, Gap>,
    pub(super) key: Option<String>,
    pub(super) is_management_group: bool,
    pub(super) is_sensitive: bool,
}

/// Each kind of selector with what it lets through. All of them must.
pub(super) struct Selectors(Vec<(String, Members)>);

pub(super) fn resource_selectors(list: &Field<'_>) -> Result<Vec<Selectors>, Gap> {
    list.items().all()?.iter().map(Selectors::of).collect()
}

impl Place {
    pub(super) fn of(reader: &Reader<'_>, id: &Field<'_>) -> Self {
        let spelling = id.text().map(|text| text.spelling().to_lowercase()).unwrap_or_default();
        Self {
            scope: reader.scope(id).value,
            key: key(id),
            is_management_group: spelling.contains("/managementgroups/"),
            is_sensitive: id.origin().sensitive,
        }
    }

    pub(super) fn of_resource(
        reader: &Reader<'_>,
        resource: &Resource<'_>,
        argument: &str,
    ) -> Self {
        let mut place = Self::of(reader, &resource.get(argument));
        place.is_management_group |= argument == "management_group_id";
        place
    }
}

impl Selectors {
    pub(super) fn of(owner: &Field<'_>) -> Result<Self, Gap> {
        let selector = |own: &Field<'_>| {
            let kind = at(own, "kind").keyword_or("policydefinitionreferenceid")?;
            let (only, except) = (strings(&at(own, "in"))?, at(own, "not_in").or(at(own, "notIn")));
            let passing = if only.is_empty() {
                Members::AllBut(strings(&except)?)
            } else {
                Members::Only(only)
            };
            Ok((kind, passing))
        };
        Ok(Self(
            at(owner, "selectors")
                .items()
                .all()?
                .iter()
                .map(selector)
                .collect::<Result<_, Gap>>()?,
        ))
    }

    pub(super) fn select_cluster_in(&self, location: &Result<String, Gap>) -> Answer {
        // `Japan East` and `japaneast` are one place.
        let squeezed = |names: &[String]| names.iter().map(|own| own.replace(' ', "")).collect();
        for (kind, passing) in &self.0 {
            let own = match kind.as_str() {
                "resourcelocation" => location.clone()?.replace(' ', ""),
                "resourcetype" => azapi::CLUSTERS.into(),
                "resourcewithoutlocation" => String::new(),
                _ => continue,
            };
            let passing = match passing {
                Members::All => Members::All,
                Members::Only(names) => Members::Only(squeezed(names)),
                Members::AllBut(names) => Members::AllBut(squeezed(names)),
            };
            if !passing.include(Some(&own)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn name_a_location(&self) -> bool {
        self.0.iter().any(|(kind, _)| kind == "resourcelocation")
    }

    pub(super) fn members(&self) -> Members {
        let by_reference = self.0.iter().find(|(kind, _)| kind == "policydefinitionreferenceid");
        by_reference.map_or(Members::All, |(_, members)| members.clone())
    }
}
