//! The call of `Start-EKSBootstrap.ps1` in a Windows node's user data.

use std::ops::Range;

use rustc_hash::FxHashMap;
use seaworthy_model::nodes::{Join, Method};

use super::target::Word;
use super::{Reading, unfollowed};

const SCRIPT: &str = "start-eksbootstrap";
const NAME: &str = "-eksclustername";

/// Each variable's name in lower case, with the place of its value unless it has several.
type Variables = FxHashMap<String, Option<Range<usize>>>;

impl Reading<'_> {
    pub(super) fn powershell(&mut self, range: Range<usize>) {
        let (mut variables, mut calls, mut words) = (Variables::default(), Vec::new(), Vec::new());
        let mut does_more = false;
        for line in self.passage.lines(range.clone()) {
            words.extend(self.powershell_words(line.clone()));
            if words.pop_if(|last| self.passage.at(last.clone()) == "`").is_some() {
                continue;
            }
            let statement = std::mem::take(&mut words);
            let lower = |word: &Range<usize>| self.passage.at(word.clone()).to_ascii_lowercase();
            match statement.iter().map(lower).collect::<Vec<_>>().as_slice() {
                [] => {}
                [first, ..] if first.starts_with(['#', '<']) && statement.len() == 1 => {}
                [first, ..] if first.starts_with('#') || first.starts_with("write-") => {}
                spelled if spelled.iter().any(|word| word == NAME) => calls.push(statement),
                [name, equals, rest @ ..] if equals == "=" => {
                    let name = name.rsplit('$').next().unwrap_or_default();
                    let value = statement.last().filter(|_| rest.len() == 1).cloned();
                    variables.entry(name.into()).and_modify(|own| *own = None).or_insert(value);
                }
                _ => does_more = true,
            }
        }
        let names_script = self.passage.at(range.clone()).to_ascii_lowercase().contains(SCRIPT);
        match calls.as_slice() {
            [call] if names_script => self.found.joins.push(self.powershell_join(call, &variables)),
            [] if !does_more => self.found.unfollowed = self.passage.lone_gap_in(range),
            _ => self.lose_track(unfollowed("the PowerShell has statements that are not followed")),
        }
    }

    fn powershell_join(&self, call: &[Range<usize>], variables: &Variables) -> Join {
        let spelled = |word: &Range<usize>| self.passage.at(word.clone());
        let position =
            |name: &str| call.iter().position(|word| spelled(word).eq_ignore_ascii_case(name));
        let argument = |name: &str| {
            let given =
                call.get(position(name)? + 1).filter(|own| !spelled(own).starts_with('-'))?;
            let variable = self.passage.at(self.passage.unquoted(given.clone())).strip_prefix('$');
            let assigned =
                variable.and_then(|name| variables.get(&name.to_ascii_lowercase())?.clone());
            let word = self.scalar(assigned.unwrap_or_else(|| given.clone()))?;
            let computed = spelled(&word.place).contains(['$', '(', '@']);
            let gap = || unfollowed("the PowerShell computes an argument of the bootstrap script");
            Some(if computed { Word { text: Err(gap()), ..word } } else { word })
        };
        let stray = call.windows(2).skip(1).find_map(|pair| match pair {
            [before, word] if !spelled(before).starts_with('-') => {
                let splat = spelled(word).starts_with('@');
                let splat = splat.then(|| unfollowed("the PowerShell passes a table of arguments"));
                self.passage.gap_in(word.clone()).or(splat)
            }
            _ => None,
        });
        let anchor = position(NAME).and_then(|at| call.get(at)).cloned().unwrap_or_default();
        Join {
            cluster: argument(NAME).map(|own| self.cluster_name(own)),
            endpoint: argument("-apiserverendpoint").map(|own| self.credential(own)),
            authority: argument("-base64clusterca").map(|own| self.credential(own)),
            service_range: argument("-servicecidr").map(|own| self.service_range(own)),
            dns: argument("-dnsclusterip").map(|own| self.dns(own)),
            more: stray,
            ..Join::new(Method::PowerShell, self.passage.origin(anchor))
        }
    }

    /// Splits a line at the spaces outside quotes.
    fn powershell_words(&self, line: Range<usize>) -> Vec<Range<usize>> {
        let (mut words, mut start, mut quote) = (Vec::new(), None, None);
        for (offset, character) in self.passage.at(line.clone()).char_indices() {
            let at = line.start + offset;
            match (quote, character) {
                (Some(open), _) => quote = (character != open).then_some(open),
                (None, _) if character.is_whitespace() || character == ';' => {
                    words.extend(start.take().map(|start| start..at));
                }
                (None, _) => {
                    quote = matches!(character, '"' | '\'').then_some(character);
                    start.get_or_insert(at);
                }
            }
        }
        words.extend(start.map(|start| start..line.end));
        words
    }
}
