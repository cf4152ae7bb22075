//! An AWS account in moto, with what moto leaves out of EKS put back.

use std::env;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::Command;

use anyhow::{Context, Result};
use seaworthy_loopback::{Reply, Request, Server};
use serde_json::{Value, json};

use crate::moto::{self, Moto};
use crate::oracles::Sandbox;
use crate::providers::AWS;
use crate::workspace;

const REGION: &str = "ap-northeast-1";
const VERSION: &str = "1.34";

pub(super) struct Account {
    moto: Moto,
    /// Terraform's, for the ids of what it has created.
    state: Value,
    eks: Option<Server>,
}

impl Account {
    pub(super) fn apply(sandbox: &Sandbox) -> Result<Self> {
        let moto = Moto::start()?;
        sandbox.init(&[AWS])?;
        workspace::output(moto.serve(&mut sandbox.command(&[
            "apply",
            "-auto-approve",
            "-no-color",
        ])))?;
        let mut account = Self { moto, state: sandbox.state()?, eks: None };

        let created = account.aws(
            "ec2 create-security-group --group-name primary --description primary \
             --vpc-id @aws_vpc.main --tag-specifications \
             ResourceType=security-group,Tags=[{Key=kubernetes.io/cluster/ledger,Value=owned}]",
        )?;
        let primary = serde_json::from_str::<Value>(&created)?["GroupId"].take();
        let id = primary.as_str().context("the group has no id")?;
        account.aws(&format!(
            "ec2 authorize-security-group-ingress --group-id {id} --ip-permissions \
             IpProtocol=-1,UserIdGroupPairs=[{{GroupId={id}}}]"
        ))?;
        let address = account.moto.address();
        account.eks = Some(Server::start(move |request| match eks(request, address, &primary) {
            Ok(body) => Reply::json(200, body),
            Err(error) => Reply::json(500, json!({ "message": format!("{error:#}") })),
        }));
        Ok(account)
    }

    /// Makes a command, and the `aws` that it runs, use this account.
    pub(super) fn serve<'c>(&self, command: &'c mut Command) -> Result<&'c mut Command> {
        let programs = moto::aws()?.parent().context("aws is in no folder")?.to_owned();
        let others = env::var_os("PATH").unwrap_or_default();
        let search_path = env::join_paths([programs].into_iter().chain(env::split_paths(&others)))?;
        self.moto.serve(command).env("PATH", search_path).env("AWS_DEFAULT_REGION", REGION);
        Ok(command.envs(self.eks.iter().map(|eks| ("AWS_ENDPOINT_URL_EKS", eks.url()))))
    }

    /// A word `@TYPE.NAME` or `@TYPE.NAME.KEY` stands for the id of that resource.
    pub(super) fn aws(&self, line: &str) -> Result<String> {
        let mut command = Command::new(moto::aws()?);
        for word in line.split_whitespace() {
            command.arg(match word.strip_prefix('@') {
                Some(address) => self.id(address).with_context(|| format!("no {address}"))?,
                None => word,
            });
        }
        workspace::output(self.serve(command.args(["--output", "json"]))?)
    }

    fn id(&self, address: &str) -> Option<&str> {
        let mut parts = address.split('.');
        let (kind, name, key) = (parts.next()?, parts.next()?, parts.next());
        let mut resources = self.state["resources"].as_array()?.iter();
        let resource = resources.find(|own| own["type"] == kind && own["name"] == name)?;
        let mut instances = resource["instances"].as_array()?.iter();
        instances.find(|own| own["index_key"].as_str() == key)?["attributes"]["id"].as_str()
    }
}

fn eks(request: &Request, moto: SocketAddr, primary_group: &Value) -> Result<Value> {
    match request.path.rsplit('/').next() {
        Some("addons") => return Ok(json!({ "addons": [] })),
        Some("pod-identity-associations") => return Ok(json!({ "associations": [] })),
        Some("updates") => return Ok(json!({ "updateIds": [] })),
        _ => {}
    }
    let mut reply = forward(request, moto)?;
    if let Some(cluster) = reply.get_mut("cluster") {
        cluster["version"] = VERSION.into();
        cluster["resourcesVpcConfig"]["clusterSecurityGroupId"] = primary_group.clone();
    }
    // Beside a template that names an image, EKS reports none of moto's defaults.
    if let Some(group) = reply.get_mut("nodegroup").and_then(Value::as_object_mut) {
        group.retain(|key, _| {
            !["diskSize", "instanceTypes", "remoteAccess"].contains(&key.as_str())
        });
        group.extend(
            [("amiType", "CUSTOM"), ("version", VERSION)]
                .map(|(key, own)| (key.into(), own.into())),
        );
    }
    Ok(reply)
}

/// moto tells the service and the region from the signature.
fn forward(request: &Request, moto: SocketAddr) -> Result<Value> {
    let signature = request.header("authorization").context("the request is not signed")?;
    let mut connection = TcpStream::connect(moto)?;
    let head = format!(
        "GET {} HTTP/1.0\r\nHost: {moto}\r\nAuthorization: {signature}\r\n\r\n",
        request.path
    );
    connection.write_all(head.as_bytes())?;
    let mut reply = String::new();
    connection.read_to_string(&mut reply)?;
    Ok(serde_json::from_str(reply.split_once("\r\n\r\n").context("moto's reply has no body")?.1)?)
}
