use semver::Version;

/// A constraint such as `>= 3.1, < 5` or `~> 20.0`.
#[derive(Clone, Debug, Default)]
pub struct VersionConstraint(Vec<Bound>);

#[derive(Clone, Debug)]
struct Bound {
    operator: &'static str,
    version: Version,
    written_parts: usize,
}

impl VersionConstraint {
    pub fn parse(text: &str) -> Option<Self> {
        let bounds =
            text.split(',').map(str::trim).filter(|bound| !bound.is_empty()).map(|bound| {
                let (operator, rest) = (["~>", ">=", "<=", "!=", ">", "<", "=", ""].into_iter())
                    .find_map(|operator| Some((operator, bound.strip_prefix(operator)?)))?;
                let (version, written_parts) = parse_version(rest.trim())?;
                Some(Bound { operator, version, written_parts })
            });
        bounds.collect::<Option<_>>().map(Self)
    }

    /// A pre-release is allowed only when it is asked for exactly.
    pub fn allows(&self, version: &str) -> bool {
        parse_version(version).is_some_and(|(version, _)| self.allows_version(&version))
    }

    /// The highest of `versions` that it allows.
    pub fn highest<'a>(&self, versions: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
        let allowed = versions.into_iter().filter(|version| self.allows(version));
        allowed.max_by_key(|version| parse_version(version))
    }

    /// Whether any release of this major version of a provider would do. For a provider `~> 3`
    /// keeps to that major version, while for a module it has no end.
    pub fn allows_major(&self, major: u64) -> bool {
        if self.0.iter().any(|bound| bound.operator == "~>" && bound.version.major != major) {
            return false;
        }
        let near_bounds = self.0.iter().flat_map(|Bound { version, .. }| {
            [
                version.clone(),
                Version::new(version.major, version.minor, version.patch.saturating_add(1)),
            ]
        });
        (near_bounds.chain([Version::new(major, 0, 0)]))
            .any(|version| version.major == major && self.allows_version(&version))
    }

    fn allows_version(&self, version: &Version) -> bool {
        let exact = self.0.iter().any(|bound| matches!(bound.operator, "=" | ""));
        (exact || version.pre.is_empty()) && self.0.iter().all(|bound| bound.allows(version))
    }
}

impl Bound {
    fn allows(&self, version: &Version) -> bool {
        let own = &self.version;
        match self.operator {
            "~>" => {
                let same_major = self.written_parts < 2 || version.major == own.major;
                let same_minor = self.written_parts < 3 || version.minor == own.minor;
                version >= own && same_major && same_minor
            }
            ">=" => version >= own,
            "<=" => version <= own,
            ">" => version > own,
            "<" => version < own,
            "!=" => version != own,
            _ => version == own,
        }
    }
}

/// Accepts a leading `v` and fewer than three parts, and says how many were written.
fn parse_version(text: &str) -> Option<(Version, usize)> {
    let text = text.strip_prefix('v').unwrap_or(text);
    let (numbers, suffix) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    let parts = numbers.split('.').count();
    let padding = ".0".repeat(3_usize.saturating_sub(parts));
    Some((Version::parse(&format!("{numbers}{padding}{suffix}")).ok()?, parts))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_highest_allowed_release_is_chosen() {
        let releases = ["19.21.0", "20.8.5", "20.9.0", "20.10.1", "21.0.0", "22.0.0-beta1"];
        for (constraint, expected) in [
            ("~> 20", Some("21.0.0")),
            ("~> 20.8", Some("20.10.1")),
            ("~> 20.8.0", Some("20.8.5")),
            (">= 19, < 21, != 20.10.1", Some("20.9.0")),
            ("v20.9.0", Some("20.9.0")),
            ("", Some("21.0.0")),
            ("22.0.0-beta1", Some("22.0.0-beta1")),
            ("18.0.0", None),
        ] {
            let parsed = VersionConstraint::parse(constraint).unwrap();
            assert_eq!(parsed.highest(releases), expected, "{constraint}");
        }
    }

    #[test]
    fn majors_follow_from_the_bounds() {
        for (constraint, expected) in [("> 3.10.0, < 5", &[3, 4][..]), ("~> 3", &[3])] {
            let parsed = VersionConstraint::parse(constraint).unwrap();
            let majors: Vec<_> = (1..7).filter(|major| parsed.allows_major(*major)).collect();
            assert_eq!(majors, expected, "{constraint}");
        }
    }
}
