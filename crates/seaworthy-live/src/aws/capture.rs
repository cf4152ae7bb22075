//! The calls about an EKS cluster.

use std::future::ready;

use futures_util::future::{join_all, join3, join4};
use seaworthy_snapshot::Call;
use serde_json::{Value, json};

use super::{Aws, Eks, prune};
use crate::Options;
use crate::json::Json;
use crate::kubernetes::Uses;
use crate::patience::Setback;
use crate::recorder::{Items, Recorder};

/// One capture of a cluster that could be read.
pub(super) struct Survey<'a> {
    aws: &'a Aws,
    recorder: &'a Recorder,
    pub(super) options: &'a Options,
    pub(super) name: &'a str,
    pub(super) cluster: &'a Value,
}

impl Eks {
    pub(crate) async fn capture(
        &self,
        recorder: &Recorder,
        options: &Options,
        uses: impl Future<Output = Uses>,
    ) {
        let name = &self.name.name;
        let described = self.with_vpc().await;
        let pruned = described.clone().map(|own| vec![prune::item(Call::EksCluster, own)]);
        recorder.record(Call::EksCluster, name, "eks:DescribeCluster", ready(pruned)).await;
        let Ok(cluster) = &described else { return };
        let survey = Survey { aws: &self.aws, recorder, options, name, cluster };
        join4(survey.compute(uses), survey.vpc(), survey.updates(None), survey.fargate()).await;
    }

    /// The API makes the VPC's id optional, and a subnet tells it too.
    async fn with_vpc(&self) -> Result<Value, Setback> {
        let mut cluster = self.cluster.clone()?;
        if cluster.text("/resourcesVpcConfig/vpcId").is_none()
            && let Some(subnet) = cluster.text("/resourcesVpcConfig/subnetIds/0")
            && let Ok(found) =
                self.aws.read(&["ec2", "describe-subnets", "--subnet-ids", subnet]).await
        {
            cluster["resourcesVpcConfig"]["vpcId"] = found["Subnets"][0]["VpcId"].clone();
        }
        Ok(cluster)
    }
}

/// The IAM action that an operation of `aws` needs.
fn permission(arguments: &[&str]) -> String {
    let capitalised = |word: &str| word[..1].to_ascii_uppercase() + &word[1..];
    format!("{}:{}", arguments[0], arguments[1].split('-').map(capitalised).collect::<String>())
}

impl Survey<'_> {
    /// The member of a reply that holds its items, or its one item.
    pub(super) async fn ask(&self, arguments: &[&str], member: &str) -> Items {
        match self.aws.read(arguments).await?.discard(&format!("/{member}")) {
            Some(Value::Array(items)) => Ok(items),
            Some(item) => Ok(vec![item]),
            None => Err(Setback::malformed()),
        }
    }

    pub(super) async fn record(
        &self,
        call: Call,
        of: &str,
        permission: &str,
        items: impl Future<Output = Items>,
    ) -> Vec<Value> {
        self.recorder.record_pruned((call, of, permission), prune::item, items).await
    }

    /// Records a call that is one operation.
    pub(super) async fn fetch(
        &self,
        call: Call,
        of: &str,
        arguments: &[&str],
        member: &str,
    ) -> Vec<Value> {
        self.record(call, of, &permission(arguments), self.ask(arguments, member)).await
    }

    /// Lists what the cluster has of a kind, each to be recorded by its name. When there is
    /// nothing to record by name, that is recorded instead.
    pub(super) async fn list(&self, call: Call, operation: &str, member: &str) -> Vec<Value> {
        if !self.options.extent.includes(call, "") {
            return Vec::new();
        }
        let arguments = ["eks", operation, "--cluster-name", self.name];
        match self.ask(&arguments, member).await {
            Ok(listed) if !listed.is_empty() => listed,
            none => self.record(call, "", &permission(&arguments), ready(none)).await,
        }
    }

    async fn compute(&self, uses: impl Future<Output = Uses>) {
        let (groups, add_ons, identities, uses) =
            join4(self.groups(), self.add_ons(), self.pod_identities(), uses).await;
        let of_cni = add_ons.iter().filter(|own| own["addonName"] == "vpc-cni");
        let roles =
            [self.cluster.text("/roleArn"), self.cluster.text("/computeConfig/nodeRoleArn")]
                .into_iter()
                .chain(groups.iter().map(|group| group.text("/nodeRole")))
                .chain(of_cni.map(|add_on| add_on.text("/serviceAccountRoleArn")))
                .chain(identities.iter().map(|identity| identity.text("/roleArn")))
                .chain([uses.cni_role.as_deref()]);
        join3(self.roles(roles.flatten().collect()), self.provider(), self.details_of(&groups))
            .await;
    }

    async fn add_ons(&self) -> Vec<Value> {
        let names = self.list(Call::EksAddons, "list-addons", "addons").await;
        let each = names.iter().filter_map(Value::as_str).map(async |name| {
            let arguments =
                ["eks", "describe-addon", "--cluster-name", self.name, "--addon-name", name];
            self.fetch(Call::EksAddons, name, &arguments, "addon").await
        });
        join_all(each).await.concat()
    }

    /// A cluster may have hundreds, and only the role of the CNI's is read.
    async fn pod_identities(&self) -> Vec<Value> {
        let call = Call::EksPodIdentities;
        let listed = self.list(call, "list-pod-identity-associations", "associations").await;
        let each = listed.iter().map(async |summary| {
            let id = summary.text("/associationId").unwrap_or_default();
            let describe = "describe-pod-identity-association";
            let arguments = ["eks", describe, "--cluster-name", self.name, "--association-id", id];
            if summary["serviceAccount"] == "aws-node" {
                self.fetch(call, id, &arguments, "association").await
            } else {
                self.record(call, id, &permission(&arguments), ready(Ok(vec![summary.clone()])))
                    .await
            }
        });
        join_all(each).await.concat()
    }

    async fn fargate(&self) {
        let arguments = ["eks", "list-fargate-profiles", "--cluster-name", self.name];
        let profiles = async {
            let names = self.ask(&arguments, "fargateProfileNames").await?;
            Ok(names.iter().map(|name| json!({ "fargateProfileName": name })).collect())
        };
        self.record(Call::EksFargateProfiles, "", &permission(&arguments), profiles).await;
    }
}
