//! A definition of the user's, whose embedded template goes to the Gatekeeper engine.

use seaworthy_model::azure_policy::CustomDefinition;
use seaworthy_model::kubernetes::Tree;
use seaworthy_model::{Aks, Gap};

use super::constraint::{Judge, Knob};
use super::draft::{Draft, Use};
use super::parameters::{Values, member, member_at, passed_on};
use super::scene::{EXCLUDED_CONTAINERS, EXCLUDED_IMAGES, EXCLUDED_NAMESPACES};
use crate::edit::empty_map;
use crate::gatekeeper::Standalone;
use crate::{Edit, Kinds, Read};

/// Where a rule's `details` commonly take an exclusion.
const KNOBS: [(&str, &[&str]); 4] = [
    (EXCLUDED_NAMESPACES, &[EXCLUDED_NAMESPACES]),
    (EXCLUDED_CONTAINERS, &["values", EXCLUDED_CONTAINERS]),
    (EXCLUDED_IMAGES, &["values", EXCLUDED_IMAGES]),
    (EXCLUDED_IMAGES, &["values", "exemptImages"]),
];

/// Nothing when it is not for AKS clusters.
pub(super) fn draft(definition: &CustomDefinition, used: &Use<'_>) -> Option<Draft> {
    let CustomDefinition { subject, defaults, condition, consequence, template } = definition;
    let values = Values { given: &used.given, defaults, owner: &subject.address };
    let applies = is_for_aks(&values.evaluated(condition), &subject.address);
    if applies == Ok(false) {
        return None;
    }
    let consequence = values.evaluated(consequence);
    let details = member(&consequence, "details");
    let unread = details.and_then(|own| own.members().err());
    let mut settings = (details.filter(|_| unread.is_none()).cloned())
        .unwrap_or_else(|| Tree::new(empty_map(), consequence.span));
    if let Some(effect) = member(&consequence, "effect") {
        settings.insert("effect", effect.clone());
    }
    let list = |name| {
        let own = member(&settings, name).map_or(Ok(Vec::new()), |own| own.texts_at(&[]))?;
        Ok::<_, Gap>(own.into_iter().map(str::to_owned).collect())
    };
    let kinds = list("apiGroups").and_then(|groups| Ok(Kinds { groups, kinds: list("kinds")? }));
    let knobs = KNOBS.iter().filter_map(|(purpose, path)| {
        let name = passed_on(member_at(member(&definition.consequence, "details")?, path)?)?;
        Some(Knob { purpose, name: name.into(), value: values.get(name)?.clone() })
    });
    let judge = match (unread, template) {
        (Some(gap), _) => Judge::Opaque(gap),
        _ if member(&settings, "mutationInfo").is_some() => {
            let reason = format!("{} changes objects before they are judged", subject.address);
            Judge::UnknownMutation(Gap::needing(reason, "a dry run against the cluster"))
        }
        (_, Ok(template)) => Judge::Template(Box::new(Standalone::new(
            subject,
            template,
            member(&settings, "values"),
        ))),
        (_, Err(gap)) => Judge::Unknown(gap.clone()),
    };
    Some(Draft {
        title: subject.address.clone(),
        judge,
        doubt: applies.err().or(kinds.as_ref().err().cloned()).or(subject.uncertainty.clone()),
        kinds: kinds.unwrap_or_default(),
        knobs: knobs.collect(),
        settings,
    })
}

/// Nearly every such rule tests the type and nothing else.
fn is_for_aks(condition: &Tree, owner: &str) -> Result<bool, Gap> {
    let text = |key| member(condition, key).map_or(Ok(None), Tree::text);
    let is_of_type = text("field")?.is_some_and(|own| own.eq_ignore_ascii_case("type"));
    let types = match (
        member(condition, "in"),
        text("equals")?,
        member(condition, "allOf").or(member(condition, "anyOf")),
    ) {
        (Some(list), ..) if is_of_type => list.texts_at(&[])?,
        (_, Some(one), _) if is_of_type => vec![one],
        (.., Some(parts)) if parts.items()?.len() == 1 => {
            return is_for_aks(&parts.items()?[0], owner);
        }
        _ => {
            let reason = format!("the condition of {owner} tests more than the cluster's type");
            return Err(Gap::needing(reason, "a snapshot with the cluster's constraints"));
        }
    };
    Ok(types.iter().any(|own| own.eq_ignore_ascii_case(Aks::RESOURCE_TYPE)))
}
