//! Whole roots with real providers: what Terraform plans for them, against moto or a mock.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};

use super::{Recordings, items};
use crate::moto::Moto;
use crate::oracles::{Sandbox, TERRAFORM};
use crate::providers::{AWS, AZURERM, CLOUDINIT, Provider};
use crate::workspace;

const TESTS: &str = "crates/seaworthy/tests";
const MOCKED_PLAN: &str = "mock_provider \"azurerm\" {}\nrun \"plan\" { command = plan }\n";
const PASSWORD: &str = "--var=windows_password=Correct-Horse-Battery-1";

struct Root {
    name: &'static str,
    /// Within [`TESTS`].
    folder: &'static str,
    /// Terraform and seaworthy spell these alike.
    arguments: &'static [&'static str],
}

const ON_AWS: [Root; 3] = [
    Root { name: "eks", folder: "cases/bases/eks", arguments: &[] },
    Root { name: "aws-modules-dev", folder: "roots/aws-modules", arguments: &[] },
    Root {
        name: "aws-modules-prod",
        folder: "roots/aws-modules",
        arguments: &["--var=stage=prod"],
    },
];

const ON_AZURE: [Root; 3] = [
    Root {
        name: "aks-prod",
        folder: "cases/bases/aks",
        arguments: &["--var-file=environments/prod.tfvars", PASSWORD],
    },
    Root {
        name: "aks-staging",
        folder: "cases/bases/aks",
        arguments: &["--var-file=environments/staging.tfvars", PASSWORD],
    },
    Root { name: "azure-modules", folder: "roots/azure-modules", arguments: &[] },
];

pub(super) fn ask(recordings: &mut Recordings) -> Result<()> {
    let moto = Moto::start()?;
    let on_aws = ON_AWS.iter().map(|root| (root, root.plan_against(&moto)));
    let on_azure = ON_AZURE.iter().map(|root| (root, root.plan_with_a_mock()));
    for (root, plan) in on_aws.chain(on_azure) {
        let path = workspace::path(TESTS).join(format!("roots/answers/{}.jsonl", root.name));
        recordings.expect(&path, &root.answers(&plan.context(root.name)?))?;
    }
    Ok(())
}

pub(super) fn compare() -> Result<()> {
    let arguments = ["test", "--workspace", "--test", "it", "--", "--nocapture", "roots::"];
    ensure!(
        workspace::cargo().args(arguments).status()?.success(),
        "a root differs from its recorded plan"
    );
    Ok(())
}

impl Root {
    fn initialised(&self, providers: &[Provider]) -> Result<Sandbox> {
        let sandbox = Sandbox::new(TERRAFORM, &workspace::path(TESTS).join(self.folder))?;
        sandbox.init(providers)?;
        Ok(sandbox)
    }

    fn plan_against(&self, moto: &Moto) -> Result<Value> {
        let sandbox = self.initialised(&[AWS, CLOUDINIT])?;
        let mut plan = sandbox.command(&["plan", "-no-color", "-input=false", "-out=plan"]);
        workspace::output(moto.serve(plan.args(self.arguments)))?;
        let shown =
            workspace::output(moto.serve(&mut sandbox.command(&["show", "-json", "plan"])))?;
        Ok(serde_json::from_str(&shown)?)
    }

    fn plan_with_a_mock(&self) -> Result<Value> {
        let sandbox = self.initialised(&[AZURERM])?;
        fs::write(sandbox.root().join("plan.tftest.hcl"), MOCKED_PLAN)?;
        let mut test = sandbox.command(&["test", "-verbose", "-json"]);
        let log = workspace::output(test.args(self.arguments))?;
        let mut events = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        events.find_map(|mut event| event.get_mut("test_plan").map(Value::take)).context("no plan")
    }

    /// A line that says how to run the root, and then one for each resource and output.
    fn answers(&self, plan: &Value) -> String {
        let mut planned = BTreeMap::new();
        read_data_sources(&plan["prior_state"]["values"]["root_module"], &mut planned);
        let after = |change: &Value| {
            normalised(&change["after"], &change["after_unknown"], &change["after_sensitive"])
        };
        for resource in items(&plan["resource_changes"]) {
            planned.insert(address(resource), after(&resource["change"]));
        }
        for (name, change) in members(&plan["output_changes"]) {
            planned.insert(format!("output.{name}"), after(change));
        }
        let lines = planned.into_iter().map(|(address, values)| json!([address, values]));
        let heading = json!({ "folder": self.folder, "arguments": self.arguments });
        [heading].into_iter().chain(lines).map(|line| line.to_string() + "\n").collect()
    }
}

/// Those that were read while planning are in the prior state, and not among the changes.
fn read_data_sources(module: &Value, into: &mut BTreeMap<String, Value>) {
    for source in items(&module["resources"]) {
        let values = normalised(&source["values"], &Value::Null, &source["sensitive_values"]);
        into.insert(address(source), values);
    }
    items(&module["child_modules"]).for_each(|child| read_data_sources(child, into));
}

/// One tree with `$unknown` and `$sensitive` in place, and without attributes that are null.
fn normalised(value: &Value, unknown: &Value, sensitive: &Value) -> Value {
    match value {
        _ if *sensitive == true => "$sensitive".into(),
        _ if *unknown == true => "$unknown".into(),
        Value::Array(list) => (list.iter().enumerate())
            .map(|(index, item)| normalised(item, &unknown[index], &sensitive[index]))
            .collect(),
        Value::Object(known) => {
            let keys = known.keys().chain(members(unknown).map(|(key, _)| key));
            let sorted: BTreeMap<_, _> = keys
                .map(|key| (key.clone(), normalised(&value[key], &unknown[key], &sensitive[key])))
                .collect();
            sorted.into_iter().filter(|(_, own)| !own.is_null()).collect::<Map<_, _>>().into()
        }
        _ => value.clone(),
    }
}

fn address(resource: &Value) -> String {
    resource["address"].as_str().unwrap_or_default().to_owned()
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}
