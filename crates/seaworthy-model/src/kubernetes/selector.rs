//! Label selectors.

use super::Tree;
use crate::Gap;
use crate::answer::{all, each};

/// Whether a `LabelSelector` matches some labels. An empty one matches all.
///
/// A requirement that is not met decides, whatever else is unknown.
pub fn selects(selector: &Tree, labels: Option<&Tree>) -> Result<bool, Gap> {
    let label = |key: &str| labels.and_then(|labels| labels.get(key)).map(scalar).transpose();
    let equalities =
        each(selector.get("matchLabels").map_or(Ok(&[]), Tree::members), |(key, wanted)| {
            Ok(match label(key)? {
                Some(own) => own == scalar(wanted)?,
                None => false,
            })
        });
    let expressions =
        each(selector.get("matchExpressions").map_or(Ok(&[]), Tree::items), |expression| {
            let word = |name| expression.get(name).map_or(Ok(String::new()), scalar);
            let own = label(&word("key")?)?;
            let is_listed = || {
                let Some(own) = &own else { return Ok(false) };
                let others = each(expression.get("values").map_or(Ok(&[]), Tree::items), |value| {
                    Ok(scalar(value)? != *own)
                });
                all(others).map(|differs| !differs)
            };
            match word("operator")?.as_str() {
                "In" => is_listed(),
                "NotIn" => is_listed().map(|listed| !listed),
                "Exists" => Ok(own.is_some()),
                "DoesNotExist" => Ok(own.is_none()),
                _ => {
                    Err(Gap::malformed("a selector has an operator that Kubernetes does not know"))
                }
            }
        });
    all(equalities.chain(expressions))
}

/// Terraform turns a number or a flag into a string on the way to the cluster.
fn scalar(tree: &Tree) -> Result<String, Gap> {
    let (number, flag) = (tree.integer()?, tree.flag()?);
    let other = || number.map(|own| own.to_string()).or(flag.map(|own| own.to_string()));
    Ok(tree.text()?.map(str::to_owned).or_else(other).unwrap_or_default())
}
