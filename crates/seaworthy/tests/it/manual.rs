//! The commands that the README and the docs show.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use serde_json::Value;

use crate::project::Project;

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Each page with its text.
fn pages() -> Vec<(PathBuf, String)> {
    let (mut pages, mut paths) = (
        Vec::new(),
        ["README.md", "CONTRIBUTING.md", "docs"].map(|own| repository().join(own)).to_vec(),
    );
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "md") {
            let text = fs::read_to_string(&path).unwrap();
            pages.push((path, text));
        }
    }
    pages
}

fn blocks(page: &str, language: &str) -> Vec<String> {
    let (mut blocks, mut is_wanted) = (Vec::<String>::new(), false);
    for event in Parser::new(page) {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(own))) if *own == *language => {
                is_wanted = true;
                blocks.push(String::new());
            }
            Event::Text(text) if is_wanted => blocks.last_mut().unwrap().push_str(&text),
            _ => is_wanted = false,
        }
    }
    blocks.into_iter().map(|block| block.replace("\\\n", "")).collect()
}

/// What follows `seaworthy`, up to a comment, a pipe or a redirection.
fn arguments(line: &str) -> Option<Vec<&str>> {
    let words = line.strip_prefix("seaworthy ")?.split_whitespace();
    // The end of a substitution such as `$(date +%F)` belongs to the word before it.
    let words = words.filter(|word| word.contains('(') || !word.contains(')'));
    Some(words.take_while(|word| !word.starts_with(['#', '|', '>', '<', '&', ';'])).collect())
}

/// In a transcript, a line of `...` stands for any lines.
#[test]
fn every_transcript_is_what_the_program_prints() {
    let mut commands = 0;
    for (path, page) in pages() {
        let project = Project::empty();
        project.copy_from(&repository().join("examples"), "examples");
        for block in blocks(&page, "console") {
            for entry in format!("\n{block}").split("\n$ ").skip(1) {
                let (command, shown) = entry.split_once('\n').unwrap_or((entry, ""));
                let run =
                    project.run(&arguments(command).expect("a transcript runs only seaworthy"));
                let printed = run.stderr + &run.stdout;
                let mut rest = printed.as_str();
                for stretch in format!("\n{shown}\n").split("\n...\n").map(str::trim) {
                    let found = rest.split_once(stretch);
                    rest = found
                        .unwrap_or_else(|| {
                            panic!("{}: `{command}` prints\n{printed}", path.display())
                        })
                        .1;
                }
                assert_ne!(run.status, 2, "{command}: {printed}");
                commands += 1;
            }
        }
    }
    assert!(commands >= 6, "only {commands} commands were found");
}

/// These need a cloud or the reader's own files, so only their spelling is checked.
#[test]
fn every_other_command_has_its_flags() {
    let project = Project::empty();
    for (path, page) in pages() {
        for block in blocks(&page, "sh") {
            for words in block.lines().filter_map(arguments) {
                let run = project.run(&[&words[..], &["--help"]].concat());
                assert_eq!(run.status, 0, "{}: {words:?}: {}", path.display(), run.stderr);
            }
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|own: char| !own.is_alphanumeric() && !"-_".contains(own), "")
    };
    for (path, page) in pages() {
        for event in Parser::new(&page) {
            let Event::Start(Tag::Link { dest_url, .. }) = event else { continue };
            if dest_url.contains("://") {
                continue;
            }
            let (file, heading) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let text = fs::read_to_string(&target).unwrap_or_default();
            let mut headings = text.lines().filter(|line| line.starts_with('#'));
            let is_there = heading.is_empty() || headings.any(|own| anchor(own) == heading);
            assert!(target.exists() && is_there, "{}: {dest_url}", path.display());
        }
    }
}

#[test]
fn completions_and_manual_pages_know_the_commands() {
    let project = Project::empty();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(project.run(&["completions", shell]).stdout.contains("unsafe-fixes"), "{shell}");
    }
    assert!(project.run(&["man"]).stdout.contains(".TH seaworthy 1"));
    project.run(&["man", "--out", "pages"]);
    assert!(project.read("pages/seaworthy-upgrade-gate.1").contains("soak"));
}

/// The complaint about an unknown key lists the keys that its table takes.
#[test]
fn the_schema_of_the_configuration_has_the_keys_that_the_program_takes() {
    let schema = fs::read_to_string(repository().join("schemas/seaworthy.schema.json")).unwrap();
    let schema: Value = serde_json::from_str(&schema).unwrap();
    let (project, mut places, mut tables) = (Project::empty(), vec![(&schema, "@".to_owned())], 0);
    while let Some((schema, place)) = places.pop() {
        let within = |inner: &str| place.replace('@', inner);
        places.extend(schema.get("items").map(|items| (items, within("[@]"))));
        let entries = schema.get("additionalProperties").filter(|own| own.is_object());
        places.extend(entries.map(|entries| (entries, within("{any = @}"))));
        let Some(keys) = schema["properties"].as_object() else { continue };
        places.extend(keys.iter().map(|(key, own)| (own, within(&format!("{{{key} = @}}")))));
        let table = within("{qqqqqqqqqqqq = 1}");
        project.write("seaworthy.toml", &table[1..table.len() - 1]);
        let said = project.run(&["check"]).stdout;
        let listed =
            said.split_once("the keys here are ").and_then(|(_, rest)| rest.lines().next());
        let taken: BTreeSet<_> = listed.unwrap_or(&said).split(", ").collect();
        assert_eq!(taken, keys.keys().map(String::as_str).collect(), "in {table}");
        tables += 1;
    }
    assert!(tables > 10, "only {tables} tables were found");
}
