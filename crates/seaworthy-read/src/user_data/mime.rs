//! MIME multipart, read as leniently as cloud-init reads it.

use std::ops::Range;

use seaworthy_model::Gap;
use seaworthy_model::nodes::{Flaw, Format};

use super::{Reading, unfollowed};

const HEADERS: [&str; 4] = ["content-", "mime-version", "merge-type", "x-"];

pub(super) fn is_multipart(text: &str) -> bool {
    let mut head = text.lines().map(str::trim).take_while(|line| !line.is_empty());
    is_header(text) && head.any(|line| line.to_ascii_lowercase().contains("multipart/"))
}

pub(super) fn is_header(line: &str) -> bool {
    let line = line.trim_start();
    let begins =
        |name: &&str| line.get(..name.len()).is_some_and(|own| own.eq_ignore_ascii_case(name));
    HEADERS.iter().any(begins) && line.contains(':')
}

/// What follows `key` in the headers, whatever its letter case.
fn parameter<'h>(headers: &'h str, key: &str) -> Option<&'h str> {
    let start = headers.to_ascii_lowercase().find(key)? + key.len();
    let value = headers.get(start..)?.split([';', '\n']).next()?;
    Some(value.trim().trim_matches('"'))
}

impl Reading<'_> {
    pub(super) fn multipart(&mut self, range: Range<usize>, depth: usize) {
        let (headers, body) = self.split_headers(range);
        let Some(boundary) = parameter(self.passage.at(headers), "boundary=") else {
            return self.lose_track(unfollowed("the user data's MIME header names no boundary"));
        };
        let (mut parts, mut open) = (Vec::new(), None);
        let mut outside = None;
        for line in self.passage.lines(body.clone()) {
            let text = self.passage.at(line.clone()).trim();
            match text.strip_prefix("--").and_then(|rest| rest.strip_prefix(boundary)) {
                Some(ending @ ("" | "--")) => {
                    parts.extend(open.map(|start| start..line.start));
                    open = ending.is_empty().then_some(line.end);
                }
                _ if open.is_none() => outside = outside.or_else(|| self.passage.gap_in(line)),
                _ => {}
            }
        }
        parts.extend(open.map(|start| start..body.end));
        if let Some(gap) = outside {
            self.lose_track(gap);
        }
        for part in parts {
            self.mime_part(part, depth);
        }
    }

    fn mime_part(&mut self, range: Range<usize>, depth: usize) {
        let (headers, body) = self.split_headers(range.clone());
        let header =
            |name| parameter(self.passage.at(headers.clone()), name).map(str::to_ascii_lowercase);
        let kind = header("content-type:").unwrap_or_default();
        let format = match (kind.as_str(), header("content-transfer-encoding:").as_deref()) {
            (_, Some("base64" | "quoted-printable")) => {
                Err(unfollowed("a part of the user data is encoded"))
            }
            ("application/node.eks.aws", _) => Ok(Format::NodeConfig),
            _ if kind.starts_with("multipart/") => {
                return self.part(Format::Multipart, range, depth);
            }
            _ => self
                .passage
                .gap_in(headers)
                .map_or_else(|| self.cloud_init_format(&kind, &body), Err),
        };
        match format {
            Ok(Format::NodeConfig) if kind != "application/node.eks.aws" => {
                let origin = self.passage.origin(self.passage.trimmed(body));
                self.found.flaws.push((Flaw::UntypedNodeConfig, origin));
            }
            Ok(Format::Toml | Format::PowerShell) => {}
            Ok(format) => self.part(format, body, depth),
            Err(gap) => self.lose_track(gap),
        }
    }

    fn cloud_init_format(&self, kind: &str, body: &Range<usize>) -> Result<Format, Gap> {
        let declared = match kind {
            "" | "text/plain" => Format::Plain,
            "text/cloud-config" => Format::CloudConfig,
            _ if kind == "text/cloud-boothook" || kind.starts_with("text/x-shellscript") => {
                Format::Script
            }
            _ if self.format_of(body.clone()) == Ok(Format::NodeConfig) => Format::NodeConfig,
            _ => return Err(unfollowed("a part of the user data has a type that is not read")),
        };
        let seen = self.format_of(body.clone())?;
        let is_plain_yaml =
            seen == Format::NodeConfig && !self.passage.at(body.clone()).contains("<<");
        Ok(if declared == Format::Plain || is_plain_yaml { seen } else { declared })
    }

    /// The body starts at the first line that is no header, since people omit the blank one.
    fn split_headers(&self, range: Range<usize>) -> (Range<usize>, Range<usize>) {
        let start = self.passage.trimmed(range.clone()).start;
        let (mut end, mut continued) = (start, false);
        for line in self.passage.lines(start..range.end) {
            let text = self.passage.at(line.clone());
            if !continued && !is_header(text) {
                break;
            }
            (end, continued) = (line.end, text.trim_end().ends_with(';'));
        }
        (start..end, end..range.end)
    }
}
