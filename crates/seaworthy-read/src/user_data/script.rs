//! The call of `bootstrap.sh` in a shell script.

use std::ops::Range;

use seaworthy_model::Gap;
use seaworthy_model::nodes::{Join, Method};
use seaworthy_terraform::TextBuilder;

use super::shell::{Command, Shell, ShellWord};
use super::target::Word;
use super::{Reading, unfollowed};

const UNFOLLOWED_COMMAND: &str = "the user data runs a command that is not followed";
const BOOTSTRAP: &str = "/etc/eks/bootstrap.sh";

/// Commands that run the command that follows them.
const WRAPPERS: [&str; 7] = ["bash", "env", "exec", "nohup", "sh", "sudo", "time"];

/// Commands that cannot join a node. After any other, a missing call proves nothing.
const INERT: &[&str] = &[
    ":",
    "[",
    "[[",
    "amazon-linux-extras",
    "cat",
    "cd",
    "chmod",
    "chown",
    "cp",
    "date",
    "dnf",
    "echo",
    "exit",
    "grep",
    "hostnamectl",
    "ln",
    "logger",
    "ls",
    "mkdir",
    "modprobe",
    "mount",
    "mv",
    "printf",
    "rm",
    "sed",
    "set",
    "sleep",
    "swapoff",
    "sysctl",
    "tee",
    "test",
    "timedatectl",
    "touch",
    "true",
    "ulimit",
    "yum",
];

const SYSTEM_FOLDERS: [&str; 5] = ["", "/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/"];

/// Services that cannot join a node. Any other may be one that the image has for that.
const INERT_UNITS: [&str; 8] =
    ["amazon-", "auditd", "chronyd", "containerd", "crond", "docker", "rsyslog", "sshd"];

/// Words by which a script can set the DNS address without an argument of the call.
const DNS_WORDS: [&str; 2] = ["clusterDNS", "cluster-dns"];
const DNS_VARIABLE: &str = "DNS_CLUSTER_IP";
const RANGE_VARIABLE: &str = "SERVICE_IPV4_CIDR";

impl Reading<'_> {
    pub(super) fn script(&mut self, range: Range<usize>) {
        self.commands(&[range]);
    }

    /// Reads stretches that run one after another in the same shell.
    pub(super) fn commands(&mut self, ranges: &[Range<usize>]) {
        let mut shell = Shell::new(self.passage.spelling());
        let (mut join, mut unknown, mut sourced) = (None, None, None);
        for range in ranges {
            shell.enter(range);
            while let Some(Command { words, conditional }) = shell.next_command() {
                // A shell without a script reads one from a pipe; `exec` alone only redirects.
                let wraps =
                    words.iter().any(|word| word.spelled(self.passage.spelling()).ends_with("sh"));
                let mut words =
                    words.iter().map(|word| (word, word.spelled(self.passage.spelling())));
                let Some((program, spelled)) =
                    words.find(|(_, spelled)| !leads_to_a_command(spelled))
                else {
                    let piped = wraps.then(|| unfollowed(UNFOLLOWED_COMMAND));
                    unknown = unknown.or(piped);
                    continue;
                };
                if spelled == BOOTSTRAP && !conditional && join.is_none() {
                    let arguments: Vec<_> = words.collect();
                    let call = self.bootstrap_call(program, &arguments, &shell);
                    join = Some(Join { more: call.more.or(sourced.take()), ..call });
                } else if program.opaque || !is_inert(&spelled, words.map(|(_, own)| own)) {
                    let hole = self.hidden_arguments(program).filter(|_| !program.opaque);
                    let sources = matches!(spelled.as_str(), "." | "source" | "eval");
                    let gap = hole.clone().unwrap_or_else(|| unfollowed(UNFOLLOWED_COMMAND));
                    sourced = sourced.or_else(|| (sources || hole.is_some()).then(|| gap.clone()));
                    if sources || hole.is_some() || spelled == "read" {
                        shell.doubt_variables();
                    }
                    unknown.get_or_insert(gap);
                }
            }
        }
        let substitution = shell.substitutes.then(|| unfollowed(UNFOLLOWED_COMMAND));
        let mentions =
            |word: &str| ranges.iter().any(|own| self.passage.at(own.clone()).contains(word));
        if let Some(join) = join.as_mut().filter(|join| join.dns.is_none()) {
            let sets_range = join.service_range.is_none() && mentions(RANGE_VARIABLE);
            if sets_range || DNS_WORDS.into_iter().chain([DNS_VARIABLE]).any(mentions) {
                join.more = Some(unfollowed(
                    "the user data sets the DNS address in a way that is not followed",
                ));
            }
        }
        let mut lines = ranges.iter().flat_map(|own| self.passage.at(own.clone()).lines());
        let deferred = (join.is_none() && lines.any(spells_a_call))
            .then(|| unfollowed("the user data writes a call of bootstrap.sh to be run later"));
        self.found.joins.extend(join);
        self.found.unfollowed =
            self.found.unfollowed.take().or(unknown).or(substitution).or(deferred);
        for range in ranges {
            self.note_side_effects(range.clone());
        }
    }

    /// A script can leave files for nodeadm to merge, or run it on another configuration.
    pub(super) fn note_side_effects(&mut self, range: Range<usize>) {
        if ["nodeadm", "NodeConfig"]
            .iter()
            .any(|word| self.passage.at(range.clone()).contains(word))
        {
            self.lose_track(unfollowed("a script in the user data configures nodeadm"));
        }
    }

    /// Every option of `bootstrap.sh` takes a value. The first other word is the cluster's name.
    fn bootstrap_call(
        &self,
        program: &ShellWord,
        arguments: &[(&ShellWord, String)],
        shell: &Shell<'_>,
    ) -> Join {
        let (mut options, mut name, mut more) = (Vec::new(), None, None);
        let mut arguments = arguments.iter();
        while let Some((word, spelled)) = arguments.next() {
            match spelled.starts_with("--") {
                true if spelled.contains('=') => {}
                true => {
                    options.extend(arguments.next().map(|(value, _)| (spelled.as_str(), *value)));
                }
                false if name.is_none() => name = Some(*word),
                false => more = more.or_else(|| self.hidden_arguments(word)),
            }
        }
        let option =
            |wanted: &str| options.iter().rfind(|(own, _)| *own == wanted).map(|(_, value)| *value);
        let given = |word: &&ShellWord| word.opaque || !word.stretches.is_empty();
        let word = |flag, variable| {
            let found = option(flag).or_else(|| shell.environment(variable));
            found.filter(given).map(|own| self.shell_word(own))
        };
        let extra =
            option("--kubelet-extra-args").or_else(|| shell.environment("KUBELET_EXTRA_ARGS"));
        let dns = extra
            .and_then(|extra| self.dns_flag(extra))
            .or_else(|| word("--dns-cluster-ip", DNS_VARIABLE));
        let services = word("--service-ipv4-cidr", RANGE_VARIABLE)
            .or_else(|| word("--service-ipv6-cidr", "SERVICE_IPV6_CIDR"));
        Join {
            cluster: name.filter(given).map(|own| self.cluster_name(self.shell_word(own))),
            endpoint: word("--apiserver-endpoint", "APISERVER_ENDPOINT")
                .map(|own| self.credential(own)),
            authority: word("--b64-cluster-ca", "B64_CLUSTER_CA").map(|own| self.credential(own)),
            service_range: services.map(|own| self.service_range(own)),
            dns: dns.map(|own| self.dns(own)),
            more: more.or_else(|| self.hidden_flags(extra?)).or_else(|| {
                name.filter(|own| own.splits).and_then(|own| self.hidden_arguments(own))
            }),
            ..Join::new(
                Method::Script,
                self.passage.origin(program.start..program.start + BOOTSTRAP.len()),
            )
        }
    }

    fn dns_flag(&self, flags: &ShellWord) -> Option<Word> {
        let spelled = flags.spelled(self.passage.spelling());
        let start = spelled.rfind("--cluster-dns")? + "--cluster-dns=".len();
        let value = spelled.get(start..)?.split(char::is_whitespace).next()?;
        Some(self.shell_word(&flags.part(start..start + value.len())))
    }

    /// Why the kubelet's flags may be more than those that are seen.
    fn hidden_flags(&self, flags: &ShellWord) -> Option<Gap> {
        let spelled = flags.spelled(self.passage.spelling());
        let stray = spelled.split_whitespace().any(|flag| flag.starts_with('\0'));
        self.hidden_arguments(flags).filter(|_| stray || flags.opaque)
    }

    fn hidden_arguments(&self, word: &ShellWord) -> Option<Gap> {
        match self.shell_word(word).text {
            Ok(text) => text.first_hole().map(|hole| self.passage.gap(hole)),
            Err(gap) => Some(gap),
        }
    }

    fn shell_word(&self, word: &ShellWord) -> Word {
        let mut text = TextBuilder::default();
        for stretch in &word.stretches {
            text.push(&self.passage.slice(stretch.clone()), None);
        }
        let computed = || unfollowed("the user data computes an argument of bootstrap.sh");
        Word {
            text: if word.opaque { Err(computed()) } else { Ok(text.finish()) },
            place: word.stretches.first().cloned().unwrap_or(word.start..word.start + 1),
        }
    }
}

fn file_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

/// A wrapper, or one of its options.
fn leads_to_a_command(word: &str) -> bool {
    matches!(word, "-E" | "-e" | "-x" | "-ex" | "-xe") || WRAPPERS.contains(&file_name(word))
}

fn spells_a_call(line: &str) -> bool {
    let rest = line.split_once(BOOTSTRAP).map(|(_, rest)| rest.trim_end());
    !line.trim_start().starts_with('#') && rest.is_some_and(|rest| rest.starts_with(' '))
}

fn is_inert(program: &str, arguments: impl Iterator<Item = String>) -> bool {
    let name = file_name(program);
    let is_stock = program.strip_suffix(name).is_some_and(|own| SYSTEM_FOLDERS.contains(&own));
    match name {
        "systemctl" | "service" => is_stock && starts_no_unknown_unit(arguments),
        _ => is_stock && INERT.contains(&name),
    }
}

fn starts_no_unknown_unit(arguments: impl Iterator<Item = String>) -> bool {
    let (starts, units): (Vec<_>, Vec<_>) = arguments
        .filter(|own| !own.starts_with('-'))
        .partition(|own| matches!(own.as_str(), "enable" | "restart" | "start"));
    let is_known = |unit: &String| INERT_UNITS.iter().any(|own| unit.starts_with(own));
    units.iter().all(|unit| is_known(unit) || (starts.is_empty() && !unit.contains("kubelet")))
}
