//! What Terraform lacks altogether: a grant, an order, or values for a chart.

use seaworthy_model::intent::Holder;
use seaworthy_model::kubernetes::Tree;
use seaworthy_model::{DeploymentId, Origin, Subject};
use seaworthy_terraform::spelling::quoted;

use super::Speller;
use super::reference::own_name;
use super::terraform::HCL;
use crate::edit::Edit;

impl Speller<'_> {
    pub(super) fn grant(
        &self,
        cluster: &Subject,
        role: &str,
        holder: &Holder,
        scope: &Subject,
    ) -> Option<Edit> {
        let home = self.home(cluster)?;
        let (who, principal) = match holder {
            Holder::SystemIdentity => {
                ("cluster", home.refer_to(cluster, "identity[0].principal_id"))
            }
            Holder::Kubelet => ("kubelet", home.refer_to(cluster, "kubelet_identity[0].object_id")),
            Holder::Own(own) if own.address.contains("azuread_") => {
                ("cluster", home.refer_to(own, "object_id"))
            }
            Holder::Own(own) => ("cluster", home.refer_to(own, "principal_id")),
        };
        // A root on azapi may not have the other provider at all.
        home.block().filter(|own| own.resource_type() != Some("azapi_resource"))?;
        let arguments = [
            ("scope", home.refer_to(scope, "id")?),
            ("role_definition_name", quoted(role)),
            ("principal_id", principal?),
        ];
        home.add_resource("azurerm_role_assignment", &[who, "on", own_name(scope)], &arguments)
    }

    pub(super) fn attach(&self, role: &Subject, policy: &str) -> Option<Vec<Edit>> {
        let home = self.home(role)?;
        let (outline, declaration) = (&home.outline, home.block()?);
        let mut partitions = ["aws-cn", "aws-us-gov"].into_iter();
        let partition = partitions.find(|own| outline.file.text().contains(&format!("arn:{own}:")));
        let arn = quoted(&format!("arn:{}:iam::aws:policy/{policy}", partition.unwrap_or("aws")));
        // That argument takes away every attachment that it does not list.
        if declaration.member("managed_policy_arns").is_some() {
            let is_one_role = declaration.member("for_each").is_none();
            return is_one_role
                .then(|| outline.add_item(declaration, "managed_policy_arns", &arn))?;
        }
        let short = policy.trim_start_matches("Amazon").trim_end_matches("Policy");
        let words = ["attach", own_name(role), short];
        let arguments = [("role", home.refer_to(role, "name")?), ("policy_arn", arn)];
        Some(vec![home.add_resource("aws_iam_role_policy_attachment", &words, &arguments)?])
    }

    pub(super) fn wait(
        &self,
        deployment: DeploymentId,
        calls: &[String],
        waiter: &str,
        dependency: &str,
    ) -> Option<Vec<Edit>> {
        let root = self.root(deployment);
        let module = calls.iter().try_fold(root, |outer, name| self.called(&outer, name))?;
        // Terraform refuses `depends_on` for a module that configures its own provider.
        let called = waiter.strip_prefix("module.").and_then(|name| self.called(&module, name));
        let has_a_provider =
            called.is_some_and(|inner| inner.blocks().any(|(_, own)| own.is("provider")));
        if has_a_provider || module.leads(dependency, waiter) {
            return None;
        }
        let (outline, declaration) = module.block(waiter)?;
        outline.add_item(declaration, "depends_on", dependency)
    }

    /// Of a release's values, the last win.
    pub(super) fn lay_over(&self, release: &Origin, values: &Tree) -> Option<Vec<Edit>> {
        let outline = self.outline(release.written)?;
        let release = outline.outermost(release.written.range().start)?;
        let is_one_release =
            release.resource_type() == Some("helm_release") && release.member("for_each").is_none();
        let item = format!("yamlencode({})", HCL.spell(values));
        is_one_release.then(|| outline.add_item(release, "values", &item))?
    }
}
