//! Addresses and references, such as `module.a["x.y"].aws_subnet.b[0]`.

/// What stands between the dots, each with its index.
pub(super) fn steps(address: &str) -> Vec<&str> {
    let (mut quoted, mut escaped) = (false, false);
    let is_separator = |character| {
        quoted ^= character == '"' && !escaped;
        escaped = character == '\\' && !escaped;
        character == '.' && !quoted
    };
    address.split(is_separator).collect()
}

pub(super) fn without_index(step: &str) -> &str {
    step.split_once('[').map_or(step, |(name, _)| name)
}

/// The address of the module instance, which is empty for the root, and what follows it.
pub(super) fn split_module(address: &str) -> (&str, &str) {
    let steps = steps(address);
    let calls = steps.as_chunks().0.iter().take_while(|[word, _]| *word == "module");
    let length = calls.flatten().map(|step| step.len() + 1).sum::<usize>().min(address.len());
    let (module, local) = address.split_at(length);
    (module.trim_end_matches('.'), local)
}

/// An address within its module as the configuration has it, and the instance's index.
pub(super) fn split_index(local: &str) -> (&str, &str) {
    local.split_at(without_index(local).len())
}

pub(super) fn qualify(module: &str, local: &str) -> String {
    if module.is_empty() { local.into() } else { format!("{module}.{local}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_may_hold_dots_and_quotes() {
        let address = r#"module.a["x.\"y"].module.b.data.aws_vpc.c["d.e"]"#;
        let (module, local) = split_module(address);
        assert_eq!(module, r#"module.a["x.\"y"].module.b"#);
        assert_eq!(split_index(local), ("data.aws_vpc.c", r#"["d.e"]"#));
        assert_eq!(split_module("aws_vpc.module"), ("", "aws_vpc.module"));
    }
}
