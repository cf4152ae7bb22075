//! A cursor into any input, which turns what it finds there into facts.

use std::net::{IpAddr, Ipv4Addr};
use std::rc::Rc;

use seaworthy_model::{Fact, Gap, Listing, Origin, Range, range};
use seaworthy_source::Span;
use seaworthy_terraform::{Cause, Kind, Map, Marks, Text, Unknown, Value};

use crate::embedded;
use crate::placeholders::is_placeholder;
use crate::site::Site;

/// Far more nodes, pods or ports than anything has, and too few to overflow a sum.
const MAX_COUNT: u64 = 1 << 24;

pub(crate) const STAND_IN_ZONES: &str = "the region's availability zones are stand-ins";

const ASSUMPTIONS: [(Marks, &str); 2] = [
    (Marks::ASSUMED, STAND_IN_ZONES),
    (Marks::INFERRED, "an argument takes the ids that it refers to; the plan does not say how"),
];

/// A setting, which may be unset, unknown, or of the wrong type.
///
/// Blocks, objects and documents are all read the same way, so a reader need not care whether it
/// was given HCL, JSON or a plan.
#[derive(Clone)]
pub(crate) struct Field<'a> {
    site: Site<'a>,
    /// The module calls that lead to the resource, innermost first.
    callers: Rc<[Span]>,
    /// Nothing when it is unset or null.
    value: Option<Value>,
    /// The argument that receives the value; when there is none, the block that could have it.
    span: Span,
    /// The name under which nothing was found.
    absent: Option<Rc<str>>,
}

impl<'a> Field<'a> {
    pub(crate) fn new(site: Site<'a>, callers: Rc<[Span]>, value: Value, span: Span) -> Self {
        let value = Some(value).filter(|value| !value.is_null());
        Self { site, callers, value, span, absent: None }
    }

    pub(crate) fn site(&self) -> Site<'a> {
        self.site
    }

    pub(crate) fn value(&self) -> Option<&Value> {
        self.value.as_ref()
    }

    /// Providers take an empty string for an unset argument.
    pub(crate) fn is_set(&self) -> bool {
        self.value.as_ref().is_some_and(|value| value.as_str() != Some(""))
    }

    pub(crate) fn if_set(self) -> Option<Self> {
        self.is_set().then_some(self)
    }

    /// This field if it is set, and otherwise another spelling of it.
    pub(crate) fn or(self, other: Self) -> Self {
        if self.is_set() || !other.is_set() { self } else { other }
    }

    /// What is configured under a name.
    pub(crate) fn get(&self, name: &str) -> Self {
        let Some(value) = &self.value else { return self.clone() };
        let found = match (&value.kind, self.site.evaluator) {
            (Kind::Handle(handle), Some(evaluator)) => match evaluator.argument_of(handle, name) {
                Some(argument) => Self { span: argument.span, ..self.with(Some(argument.value)) },
                None => Self { span: value.origin.span().unwrap_or(self.span), ..self.with(None) },
            },
            _ => self.attribute(name).unless_left_to_the_provider(),
        };
        Self { absent: found.value.is_none().then(|| name.into()), ..found }
    }

    fn unless_left_to_the_provider(self) -> Self {
        let cause = self.value.as_ref().and_then(|own| Some(&own.as_unknown()?.reason().cause));
        if matches!(cause, Some(Cause::LeftToProvider { .. })) { self.with(None) } else { self }
    }

    /// What a reference to the name gives, which includes what a provider computes.
    pub(crate) fn attribute(&self, name: &str) -> Self {
        let Some(value) = &self.value else { return self.clone() };
        let member = match (self.site.evaluator, &value.kind) {
            (Some(evaluator), _) => evaluator.member(value, name),
            (None, Kind::Map(map)) => map.get(name).map(|member| value.member(member)),
            (None, Kind::Unknown(unknown)) => Some(value.replaced_by(unknown.derive(name))),
            (None, _) => None,
        };
        self.within(value, member)
    }

    /// A variable of the module that declares this resource, if it has one of that name.
    pub(crate) fn module_input(&self, name: &str) -> Option<Self> {
        let Kind::Handle(handle) = &self.value.as_ref()?.kind else { return None };
        Some(self.with(Some(self.site.evaluator?.module_input(handle, name)?)))
    }

    /// A member whatever its letter case, as Azure's own formats are read.
    pub(crate) fn get_any_case(&self, name: &str) -> Self {
        let entries = self.value.as_ref().and_then(Value::as_map).map(Map::entries);
        let mut keys = entries.unwrap_or_default().iter().filter_map(|entry| entry.key.as_str());
        self.get(keys.find(|key| key.eq_ignore_ascii_case(name)).unwrap_or(name))
    }

    /// The items of a list, or nested blocks. A lone object counts as a list of one.
    pub(crate) fn items(&self) -> Listing<Self> {
        let Some(value) = &self.value else { return Listing::default() };
        match &value.kind {
            Kind::List(list) => {
                let items = list.items().iter().filter(|item| !item.is_null());
                items.map(|item| self.with(Some(value.member(item)))).collect::<Vec<_>>().into()
            }
            Kind::Unknown(unknown) => Listing::unknown(self.site.gap(unknown)),
            _ => vec![self.clone()].into(),
        }
    }

    /// The members of an object whose keys are known.
    pub(crate) fn members(&self) -> Vec<(&str, Self)> {
        let entries = self.value.as_ref().and_then(Value::as_map).map(Map::entries);
        let keys = entries.unwrap_or_default().iter().filter_map(|entry| entry.key.as_str());
        keys.map(|key| (key, self.get(key))).collect()
    }

    /// The one nested block of a name. When its presence is unknown, so is everything in it.
    pub(crate) fn block(&self, name: &str) -> Self {
        let blocks = self.get(name);
        match blocks.value.as_ref().and_then(Value::as_list) {
            Some(_) => blocks.items().known.into_iter().next().unwrap_or_else(|| blocks.with(None)),
            None => blocks,
        }
    }

    /// What a string of JSON or YAML holds. Any other value is taken as it is.
    pub(crate) fn decoded(&self) -> Self {
        let Some((value, text)) = self.value.as_ref().and_then(|own| Some((own, own.as_text()?)))
        else {
            return self.clone();
        };
        self.with(Some(value.member(&embedded::decode(text))))
    }

    pub(crate) fn origin(&self) -> Origin {
        let marks = self.value.as_ref().map_or(Marks::NONE, |value| value.marks);
        let editable = |span: &Span| self.site.sources.is_editable(*span);
        let made_at = self.value.iter().flat_map(|value| value.origin.spans());
        let mut spans = made_at.filter(editable);
        let own = spans.next();
        let call = || self.callers.iter().copied().find(editable);
        let written = own.or(Some(self.span).filter(editable)).or_else(call).unwrap_or(self.span);
        let calls = self.callers.iter().rev().copied();
        let in_a_module = !self.callers.is_empty() && own.is_some();
        let sensitive = marks.has(Marks::SENSITIVE);
        Origin {
            written,
            inputs: spans.collect(),
            route: calls.chain([self.span]).filter(|_| in_a_module).collect(),
            beside: None,
            default_of: (self.is_set() && own.is_none() && !editable(&self.span))
                .then_some("the module"),
            assumption: ASSUMPTIONS
                .iter()
                .find(|(mark, _)| marks.has(*mark))
                .map(|(_, text)| *text),
            sensitive,
        }
    }

    /// The value that `owner` supplies when this field is unset.
    pub(crate) fn default<T>(&self, value: T, owner: &'static str) -> Fact<T> {
        Fact::new(value, Origin { default_of: Some(owner), ..self.origin() })
    }

    /// A string with its holes. An unknown is a string that is all hole.
    pub(crate) fn text(&self) -> Option<Text> {
        self.value.as_ref()?.to_text()
    }

    pub(crate) fn string(&self) -> Fact<String> {
        self.parsed(|text| Ok(text.to_owned()))
    }

    pub(crate) fn count(&self) -> Fact<u64> {
        self.parsed(|text| {
            let count = text.parse().ok().filter(|count| *count <= MAX_COUNT);
            count.ok_or_else(|| format!("{text:?} is not a whole number from 0 to {MAX_COUNT}"))
        })
    }

    pub(crate) fn flag(&self) -> Fact<bool> {
        self.parsed(|text| {
            text.to_ascii_lowercase().parse().map_err(|_| format!("{text:?} is not true or false"))
        })
    }

    /// The flag, or where it is not set, the default that `owner` gives it.
    pub(crate) fn flag_or_default(&self, default: bool, owner: &'static str) -> Fact<bool> {
        if self.is_set() { self.flag() } else { self.default(default, owner) }
    }

    pub(crate) fn count_or(&self, default: u64, owner: &'static str) -> Fact<u64> {
        if self.is_set() { self.count() } else { self.default(default, owner) }
    }

    pub(crate) fn flag_or(&self, default: bool) -> Result<bool, Gap> {
        if self.is_set() { self.flag().value } else { Ok(default) }
    }

    /// A keyword in lower case, or `default`.
    pub(crate) fn keyword_or(&self, default: &str) -> Result<String, Gap> {
        if self.is_set() {
            Ok(self.string().value?.to_ascii_lowercase())
        } else {
            Ok(default.into())
        }
    }

    /// Nothing for a range of IPv6.
    pub(crate) fn range(&self) -> Option<Fact<Range>> {
        let Fact { value, origin } = self.parsed(range::parse);
        Some(Fact { value: value.transpose()?, origin })
    }

    /// The IPv4 ranges of a list.
    pub(crate) fn ranges(&self) -> Listing<Fact<Range>> {
        self.items().filter_map(|item| item.range())
    }

    /// Nothing for an address of IPv6.
    pub(crate) fn address(&self) -> Option<Fact<Ipv4Addr>> {
        let Fact { value, origin } = self.parsed(|text| match text.parse() {
            Ok(IpAddr::V4(address)) => Ok(Some(address)),
            Ok(IpAddr::V6(_)) => Ok(None),
            Err(_) => Err(format!("{text:?} is not an address")),
        });
        Some(Fact { value: value.transpose()?, origin })
    }

    /// Reads a scalar. What `parse` refuses is reported as a problem, and is unknown.
    pub(crate) fn parsed<T>(&self, parse: impl FnOnce(&str) -> Result<T, String>) -> Fact<T> {
        let origin = self.origin();
        let parsed = match (&self.value, self.text()) {
            (None, _) => Err(match &self.absent {
                Some(name) => format!("`{name}` is required here, and is not set"),
                None => "a value is required here".into(),
            }),
            (Some(other), None) => Err(format!("{} cannot stand here", other.describe())),
            (_, Some(text)) => match text.known() {
                Ok(_) if origin.sensitive => {
                    parse(text.spelling()).map_err(|_| "a sensitive value is malformed".into())
                }
                Ok(known) => parse(known),
                Err(hole) => return Fact::unknown(self.site.gap(hole), origin),
            },
        };
        let value = parsed.map_err(|why| {
            match self.text().filter(|text| is_placeholder(text.spelling())) {
                Some(text) => self.site.gap(&Unknown::new(text, Cause::Placeholder, None)),
                None => self.site.malformed(origin.written, why),
            }
        });
        Fact { value, origin }
    }

    /// Whether Terraform applies this resource's argument only when it creates the resource.
    pub(crate) fn ignores_changes(&self, name: &str) -> bool {
        match (self.value.as_ref().map(|value| &value.kind), self.site.evaluator) {
            (Some(Kind::Handle(handle)), Some(evaluator)) => {
                evaluator.ignores_changes(handle, name)
            }
            _ => false,
        }
    }

    /// Why the value is not wholly known, if it is not.
    pub(crate) fn gap(&self) -> Option<Gap> {
        Some(self.site.gap(self.value.as_ref()?.first_unknown()?))
    }

    /// Another value in this field's place.
    pub(crate) fn with(&self, value: Option<Value>) -> Self {
        Self { value: value.filter(|value| !value.is_null()), ..self.clone() }
    }

    /// In a document, a member is its own place; one that is missing has its parent's.
    fn within(&self, parent: &Value, member: Option<Value>) -> Self {
        let place = member.as_ref().unwrap_or(parent).origin.span();
        let span =
            place.filter(|place| self.site.evaluator.is_none() || self.span.contains(*place));
        Self { span: span.unwrap_or(self.span), ..self.with(member) }
    }
}
