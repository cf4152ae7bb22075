//! The user and the groups that a container runs as.

use seaworthy_model::Gap;
use seaworthy_model::answer::any;
use seaworthy_model::kubernetes::{Content, Tree};

use crate::azure::scene::{Found, Offence, Scene, printed};
use crate::{Cause, Container, FieldPath, Literal, Read};

/// Each field, with the parameters that have its rule and its ranges.
const FIELDS: [[&str; 3]; 4] = [
    ["runAsUser", "runAsUserRule", "runAsUserRanges"],
    ["runAsGroup", "runAsGroupRule", "runAsGroupRanges"],
    ["supplementalGroups", "supplementalGroupsRule", "supplementalGroupsRanges"],
    ["fsGroup", "fsGroupRule", "fsGroupRanges"],
];

/// The id that a remedy proposes, where the ranges allow it.
const USUAL_ID: i64 = 1000;

struct Rule<'t> {
    field: &'t str,
    name: &'t str,
    ranges: &'t [Tree],
}

pub(in crate::azure) fn users_and_groups(scene: &Scene<'_>, container: &Container<'_>) -> Found {
    let mut found = Vec::new();
    for [field, rule, ranges] in FIELDS {
        let name = scene.parameters.text_at(&[rule])?.unwrap_or("RunAsAny");
        if name != "RunAsAny" {
            let rule =
                Rule { field, name, ranges: scene.parameters.items_at(&[ranges, "ranges"])? };
            found.extend(match scene.inherited(container, field) {
                Some((value, path)) => rule.judge(scene, container, value, &path)?,
                None => rule.judge_absence(scene, container)?,
            });
        }
    }
    Ok(found)
}

impl Rule<'_> {
    fn judge(
        &self,
        scene: &Scene<'_>,
        container: &Container<'_>,
        value: &Tree,
        path: &FieldPath,
    ) -> Result<Option<Offence>, Gap> {
        let is_list = matches!(value.content, Content::List(_));
        let ids = if is_list { value.items()? } else { std::slice::from_ref(value) };
        let is_barred =
            |id: &Tree| id.integer()?.map_or(Ok(false), |id| self.allows(id).map(|own| !own));
        if !any(ids.iter().map(is_barred))? {
            return Ok(None);
        }
        let deed = match self.field {
            "runAsUser" => "as disallowed user",
            _ if is_list => "with disallowed supplementalGroups",
            _ => "as disallowed group",
        };
        let message = format!(
            "Container {} is attempting to run {deed} {}. {}",
            container.name,
            printed(value),
            self.allowance()
        );
        Ok(Some(Offence::new(message, self.cured(scene.request.cause(path)))))
    }

    fn judge_absence(
        &self,
        scene: &Scene<'_>,
        container: &Container<'_>,
    ) -> Result<Option<Offence>, Gap> {
        let (missing, cause) = match (self.name, self.field) {
            ("MustRunAsNonRoot", "runAsUser") => {
                let flag = scene.inherited(container, "runAsNonRoot");
                if flag.as_ref().map(|(own, _)| own.flag()).transpose()?.flatten() == Some(true) {
                    return Ok(None);
                }
                let of_pod = || FieldPath::of(&["spec", "securityContext", "runAsNonRoot"]);
                let cause = scene.request.cause(&flag.map_or_else(of_pod, |(_, path)| path));
                (
                    "runAsNonRoot or securityContext/runAsUser != 0".into(),
                    cause.set(Content::Bool(true)),
                )
            }
            ("MustRunAs", field) => {
                let ending = if field == "runAsUser" {
                    String::new()
                } else {
                    format!(". {}", self.allowance())
                };
                (
                    format!("{field}{ending}"),
                    self.cured(scene.cause(&["spec", "securityContext", field])),
                )
            }
            _ => return Ok(None),
        };
        let message = format!(
            "Container {} is attempting to run without a required securityContext/{missing}",
            container.name
        );
        Ok(Some(Offence::new(message, cause)))
    }

    fn allows(&self, id: i64) -> Result<bool, Gap> {
        if self.name == "MustRunAsNonRoot" {
            return Ok(id != 0);
        }
        any(self.ranges.iter().map(|range| {
            let bounds = range.integer_at(&["min"])?.zip(range.integer_at(&["max"])?);
            Ok(bounds.is_some_and(|(min, max)| id >= min && (id <= max || max == -1)))
        }))
    }

    fn cured(&self, cause: Cause) -> Cause {
        let lowest = self.ranges.iter().filter_map(|range| range.integer_at(&["min"]).ok()?);
        let span = cause.span;
        match [USUAL_ID].into_iter().chain(lowest).find(|id| self.allows(*id) == Ok(true)) {
            Some(id) if self.field == "supplementalGroups" => {
                cause.set(Content::List(vec![id.at(span)].into()))
            }
            Some(id) => cause.set(Content::Integer(id)),
            None => cause,
        }
    }

    fn allowance(&self) -> String {
        let ranges: Vec<_> = self.ranges.iter().map(printed).collect();
        format!(
            "Allowed {}: {{\"ranges\": [{}], \"rule\": {:?}}}",
            self.field,
            ranges.join(", "),
            self.name
        )
    }
}
