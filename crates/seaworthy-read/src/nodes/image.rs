//! Tells an image's family and processor from its type, or from how it is looked up.

use seaworthy_model::nodes::{Architecture, Family, Image, Setting, minor_version};
use seaworthy_model::{Fact, Gap, Origin};
use seaworthy_terraform::Text;

use super::eks::EKS;
use crate::field::Field;
use crate::resource::Resource;

pub(super) const TYPES: [&str; 2] = ["aws_ami", "aws_ssm_parameter"];

/// What AWS puts in the names of its images and of their parameters. The first that fits decides.
const MARKERS: [(&str, Family); 11] = [
    ("amazon-eks-node-al2023", Family::AmazonLinux2023),
    ("/amazon-linux-2023/", Family::AmazonLinux2023),
    ("/amazon-linux-2/", Family::AmazonLinux2),
    ("/amazon-linux-2-", Family::AmazonLinux2),
    ("amazon-eks-node-1.", Family::AmazonLinux2),
    ("amazon-eks-gpu-node-", Family::AmazonLinux2),
    ("amazon-eks-arm64-node-", Family::AmazonLinux2),
    ("bottlerocket-aws-k8s-", Family::Bottlerocket),
    ("/bottlerocket/aws-k8s-", Family::Bottlerocket),
    ("-core-eks_optimized", Family::Windows),
    ("-full-eks_optimized", Family::Windows),
];

/// A data source that finds an image by name.
pub(super) struct Lookup {
    /// The attributes that give the image's id.
    ids: Vec<Text>,
    name: Fact<String>,
}

impl Lookup {
    pub(super) fn of(source: &Resource<'_>) -> Option<Self> {
        let (name, attributes) = match source.kind.as_str() {
            "aws_ssm_parameter" => (source.get("name"), ["value", "insecure_value"]),
            "aws_ami" => (
                name_filter(source).unwrap_or_else(|| source.get("name_regex")),
                ["id", "image_id"],
            ),
            _ => return None,
        };
        let name = published_name(&name)?;
        let ids = attributes.iter().filter_map(|own| source.attribute(own).text()).collect();
        Some(Self { ids, name })
    }
}

fn name_filter<'a>(source: &Resource<'a>) -> Option<Field<'a>> {
    let filters = source.get("filter").items().known;
    let by_name =
        filters.iter().find(|own| own.get("name").keyword_or("").as_deref() == Ok("name"))?;
    let [only] = by_name.get("values").items().all().ok()?.to_vec().try_into().ok()?;
    Some(only)
}

/// A name in lower case, if it is one of AWS's.
fn published_name(field: &Field<'_>) -> Option<Fact<String>> {
    let name = field.text()?.to_string().to_ascii_lowercase();
    family_in(&name).map(|_| Fact::new(name, field.origin()))
}

fn family_in(name: &str) -> Option<Family> {
    MARKERS.iter().find(|(marker, _)| name.contains(marker)).map(|(_, family)| *family)
}

fn architecture_in(name: &str) -> Option<Architecture> {
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let only_x86 = ["amazon-eks-node-1.", "-gpu", "/amazon-linux-2/", "eks_optimized"];
    match (has(&["arm64", "aarch64", "arm_64"]), has(&["x86_64"]) || has(&only_x86)) {
        (true, false) => Some(Architecture::Arm),
        (false, true) => Some(Architecture::X86),
        _ => None,
    }
}

/// An image that the user names by its id.
pub(super) fn own(setting: Setting, id: &Field<'_>, lookups: &[Lookup]) -> Image {
    let text = id.text();
    let found =
        lookups.iter().find(|lookup| text.as_ref().is_some_and(|id| lookup.ids.contains(id)));
    // A template may also say `resolve:ssm:` and a parameter's name.
    let name = found.map(|lookup| lookup.name.clone()).or_else(|| published_name(id));
    let origin = name.as_ref().map_or_else(|| setting.origin().clone(), |name| name.origin.clone());
    let name = name.as_ref().and_then(Fact::known).map_or("", String::as_str);
    let version = name.find("-1.").or_else(|| name.find("/1.")).and_then(|at| name.get(at + 1..));
    let unseen = |what| {
        let need = "the image looked up by its published name, with aws_ami or aws_ssm_parameter";
        Gap::needing(format!("an image's id does not tell its {what}"), need)
    };
    Image {
        own: setting,
        family: Some(Fact {
            value: family_in(name).ok_or_else(|| unseen("family")),
            origin: origin.clone(),
        }),
        architecture: Some(Fact {
            value: architecture_in(name).ok_or_else(|| unseen("processor")),
            origin,
        }),
        built_for: version.and_then(minor_version),
    }
}

/// An image that EKS picks for an `ami_type`.
pub(super) fn of_type(own: Setting, kind: &Field<'_>) -> Image {
    if !kind.is_set() {
        let architecture = Some(kind.default(Architecture::X86, EKS));
        return Image { own, family: None, architecture, built_for: None };
    }
    let name = super::keyword(kind);
    let newer =
        || Gap::needing("the image type is not one that this version knows", "a newer seaworthy");
    let family = name.clone().and_then(|name| match name.split('_').next() {
        Some("al2") => Ok(Family::AmazonLinux2),
        Some("al2023") => Ok(Family::AmazonLinux2023),
        Some("bottlerocket") => Ok(Family::Bottlerocket),
        Some("windows") => Ok(Family::Windows),
        _ => Err(newer()),
    });
    let architecture = name.and_then(|name| architecture_in(&name).ok_or_else(newer));
    Image { own, family: Some(family), architecture: Some(architecture), built_for: None }
}

pub(super) fn unknown(name: &'static str, gap: &Gap, origin: &Origin) -> Image {
    Image {
        own: Setting { name, given: Fact::unknown(gap.clone(), origin.clone()) },
        family: Some(Fact::unknown(gap.clone(), origin.clone())),
        architecture: Some(Fact::unknown(gap.clone(), origin.clone())),
        built_for: None,
    }
}
