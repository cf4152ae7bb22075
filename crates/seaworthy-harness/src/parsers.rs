//! Windows and versions. The first byte of an input chooses the parser.

use std::cmp::Ordering;
use std::hint::black_box;

use seaworthy_model::nodes::{ImageVersion, minor_version};
use seaworthy_model::upgrades::Version;
use seaworthy_terraform::{ModuleSource, VersionConstraint};
use serde_json::json;

use crate::files::Files;
use crate::{run, seeds, spec};

const IN_WORDS: u8 = b'w';
const IN_TERRAFORM: u8 = b't';
const VERSIONS: u8 = b'v';

const CLUSTER: &str = r#"
resource "azurerm_kubernetes_cluster" "shop" {
  name                      = "shop"
  automatic_upgrade_channel = "patch"
  node_os_upgrade_channel   = "NodeImage"
"#;

pub(crate) fn run(input: &[u8]) -> bool {
    let Some((parser, rest)) = input.split_first() else { return false };
    let text = String::from_utf8_lossy(rest);
    match *parser {
        IN_WORDS => window_in_words(&text),
        IN_TERRAFORM => window_in_terraform(&text),
        _ => versions(&text),
    }
}

fn window_in_words(words: &str) -> bool {
    let spec = json!({
        "version": 1, "name": "shop", "cloud": "aks", "region": "japaneast", "kubernetes": "1.35",
        "timezone": "America/New_York",
        "pools": { "system": { "size": "Standard_D4s_v5", "min": 3, "max": 3 } },
        "upgrades": { "node_image": "automatic", "window": words },
    });
    spec::run(spec.to_string().as_bytes())
}

/// The text is the inside of a cluster's block, and may go on to further resources.
fn window_in_terraform(blocks: &str) -> bool {
    let files = Files::from([("main.tf".into(), format!("{CLUSTER}{blocks}\n}}\n").into())]);
    run::has_cluster(&run::check(&run::sources(&files), &run::request()))
}

/// Two lines, so that the versions are compared as well.
fn versions(text: &str) -> bool {
    let (first, second) = text.split_once('\n').unwrap_or((text, text));
    let kubernetes = Version::parse(first);
    if let Some(version) = kubernetes {
        assert_eq!(Version::parse(&version.to_string()), kubernetes);
        black_box(Version::parse(second).map(|other| version.is_newer_than(other)));
    }
    let constraint = VersionConstraint::parse(first);
    black_box(constraint.as_ref().map(|own| (own.highest(second.split(' ')), own.allows_major(4))));
    black_box((minor_version(first), ModuleSource::parse(first)));

    let types =
        ["AL2023_x86_64_STANDARD", "BOTTLEROCKET_ARM_64", "WINDOWS_CORE_2022_x86_64", "CUSTOM"];
    let readings = |text| {
        types.map(|own| ImageVersion::eks(own, text)).into_iter().chain([ImageVersion::aks(text)])
    };
    let images: Vec<_> = readings(first).chain(readings(second)).flatten().collect();
    for image in &images {
        black_box((image.to_string(), image.number(), image.base()));
        black_box((image.built(), image.earliest_release(), image.kubernetes_minor()));
        for other in &images {
            assert_eq!(image.partial_cmp(other), other.partial_cmp(image).map(Ordering::reverse));
        }
    }
    kubernetes.is_some() || constraint.is_some() || !images.is_empty()
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let seed = |parser: u8, text: &str| [&[parser], text.as_bytes()].concat();
    let quoted = |folder: &str, file: &str| -> Vec<String> {
        let source = String::from_utf8_lossy(&seeds::folder(folder)[file]).into_owned();
        let tests = source.split_once("#[cfg(test)]").map_or(&*source, |(_, tests)| tests);
        tests.split('"').skip(1).step_by(2).map(str::to_owned).collect()
    };
    let words = quoted("crates/seaworthy-generate/src/spec", "window.rs");
    let versions = [
        quoted("crates/seaworthy-model/src/nodes", "image_version.rs"),
        quoted("crates/seaworthy-terraform/src/config", "version.rs"),
        quoted("crates/seaworthy-terraform/src/config", "source.rs"),
        vec!["1.34".into(), "v1.34.2-eks-a1b2c3".into()],
    ];
    let versions = versions.concat();
    let files = seeds::cases().into_iter().flat_map(Files::into_values);
    let blocks = files.flat_map(|content| window_blocks(&String::from_utf8_lossy(&content)));
    seeds::distinct(
        (words.iter().map(|words| seed(IN_WORDS, words)))
            .chain(versions.windows(2).map(|pair| seed(VERSIONS, &pair.join("\n"))))
            .chain(blocks.map(|block| seed(IN_TERRAFORM, &block))),
    )
}

fn window_blocks(terraform: &str) -> Vec<String> {
    let block_at = |start: usize| {
        let mut depth = 0;
        let length = terraform[start..].find(|letter| {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            letter == '}' && depth == 0
        })?;
        Some(terraform[start..=start + length].to_owned())
    };
    terraform.match_indices(" maintenance_window").filter_map(|(at, _)| block_at(at)).collect()
}
