//! Logic with three answers: yes, no, and why it cannot be told.

use crate::Gap;

/// Yes, no, or the reason why there is no telling.
pub type Answer = Result<bool, Gap>;

/// One yes settles it, whatever else is unknown.
pub fn any(answers: impl IntoIterator<Item = Answer>) -> Answer {
    let mut verdict = Ok(false);
    for answer in answers {
        match answer {
            Ok(true) => return answer,
            _ => verdict = verdict.and(answer),
        }
    }
    verdict
}

/// One no settles it, whatever else is unknown.
pub fn all(answers: impl IntoIterator<Item = Answer>) -> Answer {
    not(any(answers.into_iter().map(not)))
}

pub(crate) fn not(answer: Answer) -> Answer {
    answer.map(|yes| !yes)
}

/// Yes, unless there is a reason to doubt it.
pub fn unless(doubt: Option<&Gap>) -> Answer {
    doubt.cloned().map_or(Ok(true), Err)
}

/// One that is certain decides, whatever else is unknown.
pub fn first_obstacle<T>(
    verdicts: impl IntoIterator<Item = Result<Option<T>, Gap>>,
) -> Result<Option<T>, Gap> {
    let mut doubt = None;
    for verdict in verdicts {
        match verdict {
            Ok(None) => {}
            Ok(found) => return Ok(found),
            Err(gap) => doubt = doubt.or(Some(gap)),
        }
    }
    doubt.map_or(Ok(None), Err)
}

/// The verdict on each item; for a list that is not known, its gap.
pub(crate) fn each<'a, I: 'a, T>(
    list: Result<&'a [I], Gap>,
    judge: impl FnMut(&'a I) -> Result<T, Gap>,
) -> impl Iterator<Item = Result<T, Gap>> {
    let gap = list.as_ref().err().cloned();
    list.unwrap_or_default().iter().map(judge).chain(gap.map(Err))
}
