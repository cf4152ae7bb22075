use rustc_hash::FxHashMap;
use seaworthy_model::access::{Access, Grant, Policy, Principal, Term};
use seaworthy_model::{Fact, Gap};

use crate::access::{self, Unseen, each, iam};
use crate::field::Field;
use crate::reader::Reader;
use crate::resource::Resource;

/// As the versions of the community EKS module call it.
const CNI_SWITCHES: [&str; 2] = ["attach_worker_cni_policy", "iam_role_attach_cni_policy"];

/// The IAM resources of one deployment, by all that they can be referred to with.
pub(super) struct Iam<'r, 'a> {
    pub(super) reader: &'r Reader<'a>,
    unseen: &'r Unseen,
    roles: Index<'a>,
    policies: Index<'a>,
    profiles: Index<'a>,
}

struct Index<'a>(FxHashMap<String, &'a Resource<'a>>);

impl<'a> Index<'a> {
    fn of(reader: &Reader<'a>, kind: &'a str) -> Self {
        let keyed = reader.managed(kind).flat_map(|resource| {
            let keys = ["arn", "id", "name"].map(|key| last_part(&resource.attribute(key)));
            keys.into_iter().flatten().map(move |key| (key, resource))
        });
        Self(keyed.collect())
    }

    fn find(&self, reference: &Field<'_>) -> Option<&'a Resource<'a>> {
        self.0.get(&last_part(reference)?).copied()
    }
}

/// A name is unique in its account, whatever the path before it.
fn last_part(reference: &Field<'_>) -> Option<String> {
    Some(reference.text()?.spelling().rsplit('/').next()?.to_lowercase())
}

impl<'r, 'a> Iam<'r, 'a> {
    pub(super) fn of(reader: &'r Reader<'a>, unseen: &'r Unseen) -> Self {
        Self {
            reader,
            unseen,
            roles: Index::of(reader, "aws_iam_role"),
            policies: Index::of(reader, "aws_iam_policy"),
            profiles: Index::of(reader, "aws_iam_instance_profile"),
        }
    }

    /// The role that a name or an ARN stands for.
    pub(super) fn role(&self, reference: &Field<'_>) -> Fact<Term> {
        let declared = self.roles.find(reference).map(|role| role.attribute("name"));
        let name = access::text(declared.as_ref().unwrap_or(reference)).value;
        let term = name.map(|name| self.reader.term_of(&name.split_path().pop().unwrap_or(name)));
        access::at_argument(Fact { value: term, origin: reference.origin() }, reference)
    }

    pub(super) fn role_in_profile(&self, reference: &Field<'_>) -> Fact<Term> {
        let Some(profile) = self.profiles.find(reference) else {
            let reason = "a group's instance profile is not declared beside it";
            let elsewhere = || Gap::needing(reason, "the instance profile");
            return Fact::unknown(reference.gap().unwrap_or_else(elsewhere), reference.origin());
        };
        self.role(&profile.get("role"))
    }

    pub(super) fn access(&self) -> Access {
        let mut access = Access::default();
        let mut grant = |holder: &Resource<'_>, role: &Field<'_>, policy| {
            access.grants.push(Grant {
                subject: self.reader.subject(holder, &holder.get("name")),
                principal: self.role(role),
                scope: None,
                policy,
            });
        };
        for role in self.reader.managed("aws_iam_role") {
            let name = role.attribute("name");
            for arn in each(&role.get("managed_policy_arns")) {
                grant(role, &name, self.policy(&arn, role));
            }
            let inline = each(&role.get("inline_policy"));
            for document in inline.iter().filter_map(|block| block.get("policy").if_set()) {
                grant(role, &name, iam::policy("an inline policy", &document));
            }
        }
        for (kind, role, document) in [
            ("aws_iam_role_policy", "role", "policy"),
            ("awscc_iam_role_policy", "role_name", "policy_document"),
        ] {
            for inline in self.reader.managed(kind) {
                let policy = iam::policy(&inline.address, &inline.get(document));
                grant(inline, &inline.get(role), policy);
            }
        }
        for (kind, roles, policies) in [
            ("aws_iam_role_policy_attachment", "role", "policy_arn"),
            ("aws_iam_policy_attachment", "roles", "policy_arn"),
            ("aws_iam_role_policy_attachments_exclusive", "role_name", "policy_arns"),
        ] {
            for attachment in self.reader.managed(kind) {
                for role in each(&attachment.get(roles)) {
                    for arn in each(&attachment.get(policies)) {
                        grant(attachment, &role, self.policy(&arn, attachment));
                    }
                }
            }
        }
        let roles = self.reader.managed("aws_iam_role");
        Access { principals: roles.filter_map(|role| self.principal(role)).collect(), ..access }
    }

    fn principal(&self, role: &Resource<'_>) -> Option<Principal> {
        let id = self.role(&role.attribute("name")).value.ok()?;
        let mut switches = CNI_SWITCHES.iter().filter_map(|name| role.body.module_input(name));
        let switch = switches.find(|own| own.flag_or(true) == Ok(false));
        Some(Principal {
            subject: self.reader.subject(role, &role.get("name")),
            more: self.unseen.may_grant_to(&[id.spelling()]),
            id,
            trust: Some(iam::trust(&role.get("assume_role_policy"))),
            cni_switch: switch.map(|off| off.origin()),
            boundary: role.get("permissions_boundary").if_set().map(|arn| self.policy(&arn, role)),
        })
    }

    fn policy(&self, arn: &Field<'_>, holder: &Resource<'_>) -> Fact<Policy> {
        let is_managed = arn.text().is_some_and(|arn| arn.spelling().contains(":aws:policy/"));
        match self.policies.find(arn).filter(|_| !is_managed) {
            Some(own) => iam::policy(&own.address, &own.get("policy")),
            None => iam::managed_policy(arn, &holder.address),
        }
    }
}
