//! What a call is charged, by how far its function looks into its arguments.

use super::Call;
use crate::value::steps_to_tell_apart;
use crate::{Kind, Value};

const STEPS_PER_CALL: usize = 2;

#[derive(Clone, Copy)]
pub(super) enum Cost {
    /// It picks a member, or counts them.
    Fixed,
    /// It moves members about, and what they hold stays shared.
    Members,
    /// It goes through everything, with this many times the work of copying it.
    Whole(usize),
}

impl Cost {
    /// It takes text apart character by character, or writes it so.
    pub(super) const SLOW: Self = Self::Whole(8);

    /// Charged before the call, so that none starts on more than can be paid for.
    pub(super) fn of_arguments(self, call: &Call<'_>) -> usize {
        let each = call.arguments.iter().map(|argument| match self {
            Self::Whole(factor) => argument.steps().saturating_mul(factor),
            _ if argument.as_text().is_some() => argument.steps(),
            Self::Members => argument.width() + keys_told_apart(argument),
            Self::Fixed => 0,
        });
        each.fold(STEPS_PER_CALL, usize::saturating_add)
    }

    pub(super) fn of_result(self, result: &Value) -> usize {
        match self {
            Self::Fixed => 0,
            Self::Members => result.width(),
            Self::Whole(_) => result.steps(),
        }
    }
}

pub(super) fn keys_told_apart(argument: &Value) -> usize {
    match &argument.kind {
        Kind::Map(map) if !map.is_ordered() => steps_to_tell_apart(argument),
        _ => 0,
    }
}
