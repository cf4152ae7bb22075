//! `terraform_remote_state` and `tfe_outputs`, answered by the root that keeps that state.

use seaworthy_terraform::{Instance, Map, MapShape, Value};

use super::{blocks, setting};
use crate::catalog::{Directory, Wanted};

pub(super) fn outputs(directory: &Directory, resource: &Instance<'_>) -> Option<Value> {
    let known = |value: Option<Value>| value?.as_str().map(str::to_owned);
    let (backend, config, workspace) = match resource.kind() {
        "tfe_outputs" => ("remote".into(), resource.value(), None),
        _ => (
            known(resource.argument("backend"))?,
            resource.argument("config").unwrap_or_else(Value::null),
            known(resource.argument("workspace")),
        ),
    };
    let read = |key: &str| match key {
        "workspaces.name" if resource.kind() == "tfe_outputs" => resource.argument("workspace"),
        "workspaces.name" => {
            setting(resource, blocks(resource, &config, "workspaces").ok()?.first()?, "name")
        }
        _ => setting(resource, &config, key),
    };
    let root = resource.evaluator().root_folder();
    let wanted = Wanted::new(backend, workspace, root, |key| known(read(key)));
    let found = directory.outputs(wanted, root.to_owned())?;
    Some(Map::new(MapShape::Object, found, Some(resource.computed("outputs").into())).into())
}
