//! Reads user data, holes and all, into what it tells a node.

mod mime;
mod node_config;
mod passage;
mod powershell;
mod script;
mod settings;
mod shell;
mod stored;
mod target;

use std::ops::Range;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use seaworthy_model::nodes::{Flaw, Format, Method, UserData};
use seaworthy_model::{Fact, Gap};
use seaworthy_terraform::Text;

use self::passage::Passage;
pub use self::stored::bootstrap_facts;
pub(crate) use self::stored::restored;
pub(crate) use self::target::{KnownCluster, Target};
use crate::field::Field;

/// Real user data has one level, and EKS adds another.
const MAX_NESTING: usize = 4;
/// EC2 takes 16 KiB, which may be compressed.
const MAX_KIB: usize = 256;

/// What the parts of one node's user data have told so far.
struct Reading<'a> {
    passage: Passage<'a>,
    target: &'a Target<'a>,
    found: UserData,
}

/// The text behind an argument that takes Base64.
pub(crate) fn decoded(field: &Field<'_>) -> Result<Text, Gap> {
    let text = field.text().unwrap_or_else(|| "".into());
    if let Some(plain) = text.base64_of().or_else(|| text.gzip_base64_of()) {
        return Ok(plain.clone());
    }
    let known = text.known().map_err(|hole| field.site().gap(hole))?;
    let bytes = BASE64_STANDARD.decode(known.replace(['\r', '\n'], "")).ok();
    let plain = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
    plain.map(Text::from).ok_or_else(|| unfollowed("the user data is not text in Base64"))
}

pub(crate) fn read_encoded(field: &Field<'_>, target: &Target<'_>) -> Fact<UserData> {
    match (decoded(field), field.text()) {
        (Ok(plain), given) => {
            let compressed = given.is_some_and(|own| own.gzip_base64_of().is_some());
            read(field, plain, None, target).map(|found| UserData { compressed, ..found })
        }
        (Err(_), Some(raw)) if is_plainly_not_base64(&raw) => {
            read(field, raw, None, target).map(|mut found| {
                found.flaws.push((Flaw::NotEncoded, passage::whole_origin(field)));
                found
            })
        }
        (Err(gap), _) => Fact::unknown(gap, passage::whole_origin(field)),
    }
}

/// For an argument that the provider encodes, unless it is in Base64 already.
pub(crate) fn read_plain(field: &Field<'_>, target: &Target<'_>) -> Fact<UserData> {
    match field.text().filter(is_plainly_not_base64) {
        Some(text) => read(field, text, None, target),
        None => read_encoded(field, target),
    }
}

/// For commands that a tool wraps in a script of its own.
pub(crate) fn read_commands(field: &Field<'_>, target: &Target<'_>) -> Fact<UserData> {
    let format = field.is_set().then_some(Format::Script);
    read(field, field.text().unwrap_or_else(|| "".into()), format, target)
}

pub(crate) fn names_a_proxy(plain: &Text) -> bool {
    let plain = plain.spelling().to_lowercase();
    ["http_proxy", "https_proxy", "https-proxy"].iter().any(|word| plain.contains(word))
}

fn is_plainly_not_base64(text: &Text) -> bool {
    text.spelling().contains(['#', ':', '[', '<'])
}

/// Ignition's JSON, the YAML of `EC2Launch` or Talos, or a batch script for Windows.
fn is_for_another_agent(text: &str) -> bool {
    text.starts_with('{')
        || text.contains("<script>")
        || text.lines().any(|line| line.starts_with("version:"))
}

fn read(
    field: &Field<'_>,
    text: Text,
    format: Option<Format>,
    target: &Target<'_>,
) -> Fact<UserData> {
    if text.spelling().len() > MAX_KIB << 10 {
        let reason = format!("the user data is larger than the limit of {MAX_KIB} KiB");
        return Fact::unknown(unfollowed(&reason), passage::whole_origin(field));
    }
    let passage = Passage::new(field, text);
    let whole = passage.trimmed(0..passage.spelling().len());
    let mut reading = Reading { passage, target, found: UserData::default() };
    let format = format.map_or_else(|| reading.format_of(whole.clone()), Ok);
    let value = format.map(|format| {
        reading.part(format, whole, 0);
        reading.finish(format)
    });
    Fact { value, origin: passage::whole_origin(field) }
}

fn unfollowed(reason: &str) -> Gap {
    Gap::needing(reason, "user data that says in plain text how the node joins")
}

impl Reading<'_> {
    /// Tells the format from the content, as cloud-init does.
    fn format_of(&self, range: Range<usize>) -> Result<Format, Gap> {
        let text = self.passage.at(self.passage.trimmed(range.clone()));
        let has_line = |wanted: fn(&str) -> bool| text.lines().map(str::trim).any(wanted);
        Ok(match text {
            "" => Format::Empty,
            _ if mime::is_multipart(text) => Format::Multipart,
            _ if text.starts_with("#!") || text.starts_with("#cloud-boothook") => Format::Script,
            _ if text.starts_with("#cloud-config") => Format::CloudConfig,
            _ if text.starts_with("#include") || text.starts_with("## template") => {
                return Err(unfollowed("cloud-init fetches or renders the user data"));
            }
            _ if has_line(mime::is_header) && !text.contains("<powershell>") => {
                return Err(unfollowed("the user data has MIME headers in an unusual form"));
            }
            _ if text.starts_with('\0') => {
                return self.passage.gap_in(range).map_or(Ok(Format::Plain), Err);
            }
            _ if text.contains("<powershell>") => Format::PowerShell,
            _ if text.contains(node_config::API_GROUP) => Format::NodeConfig,
            _ if has_line(|line| line.trim_start_matches(['[', '"']).starts_with("settings")) => {
                Format::Toml
            }
            _ if !has_line(|line| !line.is_empty() && !line.starts_with('#')) => Format::Empty,
            _ => return self.passage.lone_gap_in(range).map_or(Ok(Format::Plain), Err),
        })
    }

    fn part(&mut self, format: Format, range: Range<usize>, depth: usize) {
        match format {
            Format::Multipart if depth < MAX_NESTING => self.multipart(range, depth + 1),
            Format::Multipart => self.lose_track(unfollowed("the user data nests too deeply")),
            Format::Script => self.script(range),
            Format::CloudConfig => self.cloud_config(range),
            Format::NodeConfig => self.node_config(range),
            Format::Toml => self.settings(range),
            Format::PowerShell => self.powershell(range),
            Format::Plain if is_for_another_agent(self.passage.at(range)) => {
                let reason = "the user data is in a format that is not read";
                self.found.unfollowed.get_or_insert_with(|| unfollowed(reason));
            }
            Format::Empty | Format::Plain => {}
        }
    }

    /// For a part that may hold anything.
    fn lose_track(&mut self, gap: Gap) {
        self.found.further_config.get_or_insert_with(|| gap.clone());
        self.found.unfollowed.get_or_insert(gap);
    }

    fn finish(mut self, format: Format) -> UserData {
        if let Some(join) = self.found.joins.iter_mut().find(|own| own.method == Method::NodeConfig)
        {
            join.more.clone_from(&self.found.further_config);
        }
        UserData { format, ..self.found }
    }
}
