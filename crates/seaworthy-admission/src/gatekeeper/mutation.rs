//! Gatekeeper's mutators. What one does that is not modelled makes its location unknown.

use seaworthy_model::Gap;
use seaworthy_model::answer::{all, unless};
use seaworthy_model::kubernetes::{Content, Object, Tree};

use super::location::{self, Step, Test, Walk};
use super::{Trial, applies_to};
use crate::edit::{Edit, Literal, Read};
use crate::mutation::unmodelled;
use crate::{Match, Request};

pub(super) struct Mutator<'a> {
    object: &'a Object,
    spec: &'a Tree,
    criteria: Result<Match, Gap>,
    location: Option<(Vec<Step<'a>>, Vec<Test>)>,
}

impl<'a> Mutator<'a> {
    pub(super) fn read(object: &'a Object) -> Option<Self> {
        let spec = object.body.get("spec")?;
        let criteria = spec.get("match").map_or(Ok(Match::default()), Match::read);
        Some(Self { object, spec, criteria, location: read_location(spec) })
    }

    /// Gatekeeper applies them by kind, and then by name.
    pub(super) fn order(&self) -> (&'a str, &'a str) {
        (&self.object.kind, &self.object.subject.name)
    }

    /// Whether it may have changed anything.
    pub(super) fn apply(
        &self,
        request: &mut Request<'_>,
        trial: Trial<'_>,
        is_seen: &Result<bool, Gap>,
    ) -> bool {
        let is_metadata = self.object.kind == "AssignMetadata";
        let applies = all([
            is_seen.clone(),
            if is_metadata { Ok(true) } else { applies_to(self.spec, request) },
            self.criteria.as_ref().map_err(Gap::clone).and_then(|own| trial.matches(own, request)),
            unless(self.object.subject.uncertainty.as_ref()),
        ]);
        if applies == Ok(false) {
            return false;
        }
        let Some((steps, tests)) = &self.location else {
            request.body.put("spec", self.unmodelled());
            return true;
        };
        let change = |present: Option<&Tree>| {
            if is_metadata && present.is_some() {
                return None;
            }
            let value = applies.clone().and_then(|_| self.value(present));
            value.unwrap_or_else(|gap| Some(gap.at(self.spec.span)))
        };
        let changed = Walk { steps, tests, change: &change }.changed(Some(&request.body), 0);
        changed.map(|body| request.body = body).is_some()
    }

    fn value(&self, present: Option<&Tree>) -> Result<Option<Tree>, Gap> {
        let parameter = |path: &[&str]| self.spec.get("parameters").and_then(|own| own.at(path));
        match (self.object.kind.as_str(), parameter(&["assign", "value"])) {
            ("Assign" | "AssignMetadata", Some(value)) if parameter(&["assignIf"]).is_none() => {
                Ok(Some(value.clone()))
            }
            ("ModifySet", _) => {
                let given = parameter(&["values", "fromList"]).ok_or_else(|| self.unmodelled())?;
                let prunes =
                    parameter(&["operation"]).map_or(Ok(None), Tree::text)? == Some("prune");
                self.modified_set(present, given, prunes)
            }
            _ => Err(self.unmodelled()),
        }
    }

    /// Only sets of text are modelled.
    fn modified_set(
        &self,
        present: Option<&Tree>,
        given: &Tree,
        prunes: bool,
    ) -> Result<Option<Tree>, Gap> {
        let texts = |list: &Tree| {
            let text = |own: &Tree| own.text()?.map(str::to_owned).ok_or_else(|| self.unmodelled());
            list.items()?.iter().map(text).collect::<Result<Vec<_>, Gap>>()
        };
        let (own, theirs) = (present.map_or(Ok(Vec::new()), texts)?, texts(given)?);
        let kept = present.map_or(Ok(&[][..]), Tree::items)?.iter().zip(&own);
        let kept = kept.filter(|(_, text)| !(prunes && theirs.contains(text)));
        let added =
            given.items()?.iter().zip(&theirs).filter(|(_, text)| !prunes && !own.contains(text));
        let items: Vec<_> = kept.chain(added).map(|(item, _)| item.clone()).collect();
        let span = present.unwrap_or(given).span;
        Ok((items.len() != own.len()).then(|| Content::List(items.into()).at(span)))
    }

    fn unmodelled(&self) -> Gap {
        unmodelled(self.object)
    }
}

fn read_location(spec: &Tree) -> Option<(Vec<Step<'_>>, Vec<Test>)> {
    let steps = location::parse(spec.text_at(&["location"]).ok()??)?;
    let tests = spec.items_at(&["parameters", "pathTests"]).ok()?.iter().map(|test| {
        Some(Test {
            steps: location::parse(test.text_at(&["subPath"]).ok()??)?.len(),
            must_exist: test.text_at(&["condition"]).ok()?? == "MustExist",
        })
    });
    Some((steps, tests.collect::<Option<_>>()?))
}
