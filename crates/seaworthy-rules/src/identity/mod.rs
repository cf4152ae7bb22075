//! May the cluster's identities do what it will ask of them?

mod azure;
mod created_too_early;
mod iam_policy_missing;
mod iam_roles;
mod iam_trust_wrong;
mod registry_role_missing;
mod role_missing;
mod route_table_role_missing;
mod subnet_role_missing;

use seaworthy_model::Gap;

use crate::fault::Verdict;

pub(crate) const RULES: &[crate::Rule] = &[
    subnet_role_missing::RULE,
    route_table_role_missing::RULE,
    role_missing::RULE,
    registry_role_missing::RULE,
    iam_policy_missing::RULE,
    iam_trust_wrong::RULE,
    created_too_early::RULE,
];

/// A fault proves nothing when what it is about may not exist.
fn unless_uncertain(verdict: Verdict, uncertainty: Option<&Gap>) -> Verdict {
    match (verdict, uncertainty) {
        (Ok(Some(_)), Some(gap)) => Err(gap.clone()),
        (verdict, _) => verdict,
    }
}
