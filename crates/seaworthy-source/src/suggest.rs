/// Comparing takes the square of the length, in time and in memory.
const LONGEST_WORD: usize = 256;

/// The candidate that `word` is most likely a misspelling of.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if word.len() > LONGEST_WORD {
        return None;
    }
    let tolerance = word.len().div_ceil(3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= tolerance)
        .map(|candidate| (strsim::damerau_levenshtein(word, candidate), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

/// Whether a letter is missing, added or wrong, or two are swapped.
pub fn is_one_slip_from(word: &str, meant: &str) -> bool {
    word.len().abs_diff(meant.len()) <= 1 && strsim::damerau_levenshtein(word, meant) == 1
}

/// The end of an error message that proposes [`closest`], or nothing.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    closest(word, candidates).map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_near_words_are_proposed() {
        assert_eq!(closest("conected", ["exclude", "connected"]), Some("connected"));
        assert_eq!(closest("colour", ["exclude", "connected"]), None);
        let long = "a".repeat(1 << 20);
        assert_eq!(closest(&format!("{long}b"), [long.as_str()]), None);
    }
}
