//! Azure resource ids, which are put together from names and so can be compared with holes in them.

use seaworthy_terraform::{Piece, Refinement, Text, TextBuilder, Unknown, Value};

/// `/subscriptions/S/resourceGroups/G/providers/NAMESPACE/TYPE/NAME[/TYPE/NAME]...`, or the
/// start of one.
#[derive(Clone, Debug)]
pub(crate) struct ResourceId {
    /// What stands between the slashes, from `subscriptions` on.
    parts: Vec<Text>,
}

const GROUP: usize = 3;
const FIRST_NAME: usize = 7;

impl ResourceId {
    pub(crate) fn parse(text: &Text) -> Option<Self> {
        let mut parts = text.split_path();
        parts.retain(|part| !part.spelling().is_empty());
        let is_id = parts.len() > 1 && parts[0].spelling().eq_ignore_ascii_case("subscriptions");
        is_id.then_some(Self { parts })
    }

    pub(crate) fn subscription(subscription: Text) -> Self {
        Self { parts: vec!["subscriptions".into(), subscription] }
    }

    /// `path` is a type such as `subnets`, or `providers/NAMESPACE/TYPE`.
    pub(crate) fn child(&self, path: &str, name: &Text) -> Self {
        let own = path.split('/').map(Text::from).chain([name.clone()]);
        Self { parts: self.parts.iter().cloned().chain(own).collect() }
    }

    /// The resource that this one is a part of, such as a subnet's network.
    pub(crate) fn parent(&self) -> Option<Self> {
        let length = self.parts.len().checked_sub(2).filter(|length| *length > FIRST_NAME)?;
        Some(Self { parts: self.parts[..length].to_vec() })
    }

    pub(crate) fn subscription_id(&self) -> &Text {
        &self.parts[1]
    }

    pub(crate) fn group(&self) -> Option<&Text> {
        self.parts.get(GROUP)
    }

    pub(crate) fn name(&self) -> &Text {
        &self.parts[self.parts.len() - 1]
    }

    /// Azure ignores letter case. The subscription is left out, because one side of a comparison
    /// usually takes it from the provider and the other from a variable.
    pub(crate) fn key(&self) -> String {
        let parts: Vec<_> = self.parts[2..].iter().map(Text::spelling).collect();
        parts.join("/").to_lowercase()
    }

    /// The names in it that are unknown, apart from the subscription.
    pub(crate) fn holes(&self) -> impl Iterator<Item = &Unknown> {
        self.parts[2..].iter().rev().flat_map(Text::holes)
    }

    pub(crate) fn to_value(&self) -> Value {
        let mut text = TextBuilder::default();
        for part in &self.parts {
            text.push_str("/", None);
            let whole_name = part.as_hole().is_some();
            for segment in part.segments() {
                match segment.piece {
                    Piece::Known(known) => text.push_str(known, None),
                    Piece::Hole(hole) if whole_name => {
                        text.push_hole(hole.clone().refined(Refinement::PathSegment), None);
                    }
                    Piece::Hole(hole) => text.push_hole(hole.clone(), None),
                }
            }
        }
        text.finish().into()
    }
}

/// A key for any resource group, under which `seaworthy.toml` states what it names without one.
pub(crate) fn without_group(key: &str) -> String {
    key.split_once("/providers/")
        .map_or_else(String::new, |(_, rest)| format!("resourcegroups/*/providers/{rest}"))
}
