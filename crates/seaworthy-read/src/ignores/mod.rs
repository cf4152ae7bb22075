//! What the user has asked not to be told, in `seaworthy.toml` or in a comment.

mod comments;

use std::path::{Path, PathBuf};

use globset::GlobSet;
use seaworthy_source::{Problem, Sources, Span};
use serde::Deserialize;
use toml::Spanned;

use crate::Request;
use crate::config::{Config, globs};

#[derive(Clone, Debug)]
pub struct Ignore {
    /// Empty for every rule.
    pub rules: Vec<String>,
    /// Where it is written.
    pub span: Span,
    /// This run reads all that it may be meant for, so it is unused if it matches nothing.
    pub is_put_to_the_test: bool,
    environments: Vec<String>,
    subjects: Vec<String>,
    reach: Reach,
}

#[derive(Clone, Debug)]
enum Reach {
    Everywhere,
    Paths { folder: PathBuf, patterns: GlobSet },
    Lines(Span),
}

/// An `[[ignore]]` table.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Stated {
    rules: Vec<String>,
    paths: Vec<Spanned<String>>,
    environments: Vec<String>,
    subjects: Vec<String>,
    #[serde(rename = "reason")]
    _reason: String,
}

impl Ignore {
    pub fn names(&self, rule: &str, subject: &str, environment: &str) -> bool {
        let allows = |list: &[String], name| list.is_empty() || list.iter().any(|own| own == name);
        allows(&self.rules, rule)
            && allows(&self.subjects, subject)
            && allows(&self.environments, environment)
    }

    /// A check without a finding has no line, only its root.
    pub fn reaches(&self, sources: &Sources, root: &str, line: Option<Span>) -> bool {
        match &self.reach {
            Reach::Everywhere => true,
            Reach::Lines(lines) => line.is_some_and(|line| {
                line.file() == lines.file() && lines.range().contains(&line.range().start)
            }),
            Reach::Paths { folder, patterns } => {
                let file = line.map(|line| sources.file(line.file()).path().to_owned());
                // `sandbox/**` matches what is in that folder, and not the folder itself.
                let in_root = sources.absolute(Path::new(root)).join("*");
                file.into_iter().chain([in_root]).any(|path| {
                    let inside = path.strip_prefix(folder);
                    inside.is_ok_and(|inside| inside.ancestors().any(|own| patterns.is_match(own)))
                })
            }
        }
    }
}

pub(crate) fn read(
    sources: &Sources,
    request: &Request,
    config: &Config,
    problems: &mut Vec<Problem>,
) -> Vec<Ignore> {
    let is_covered = |path: &Path| {
        !request.is_narrowed()
            && request.paths.iter().any(|named| path.starts_with(sources.absolute(named)))
    };
    let mut outcomes: Vec<_> = (config.settings.ignore.iter())
        .filter_map(|table| of_table(config, table, is_covered(&config.folder)))
        .collect();
    let mut files = sources.files();
    files.retain(|file| !sources.is_downloaded(file.path()));
    files.sort_by(|a, b| a.path().cmp(b.path()));
    for file in files {
        outcomes.extend(comments::find(&file).map(|comment| {
            comment.map(|comment| Ignore {
                rules: comment.rules,
                span: comment.span,
                is_put_to_the_test: is_covered(file.path()),
                environments: Vec::new(),
                subjects: Vec::new(),
                reach: Reach::Lines(comment.lines),
            })
        }));
    }
    let readable = outcomes.into_iter().map(|own| own.map_err(|problem| problems.push(problem)));
    readable.flatten().collect()
}

fn of_table(
    config: &Config,
    table: &Spanned<Stated>,
    is_put_to_the_test: bool,
) -> Option<Result<Ignore, Problem>> {
    let (file, span, stated) = (config.file.as_ref()?, config.span(table)?, table.get_ref());
    let reach = if !stated.paths.is_empty() {
        globs(file, &stated.paths)
            .map(|patterns| Reach::Paths { folder: config.folder.clone(), patterns })
    } else if [&stated.rules, &stated.environments, &stated.subjects]
        .iter()
        .all(|own| own.is_empty())
    {
        Err(Problem::at(span, "an ignore needs `rules`, `paths`, `environments` or `subjects`"))
    } else {
        Ok(Reach::Everywhere)
    };
    Some(reach.map_err(Problem::fatal).map(|reach| Ignore {
        rules: stated.rules.clone(),
        span,
        is_put_to_the_test,
        environments: stated.environments.clone(),
        subjects: stated.subjects.clone(),
        reach,
    }))
}
