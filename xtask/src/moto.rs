//! moto, which stands in for AWS on the loopback interface.

use std::env;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use crate::python::{Program, keep_bytecode};
use crate::workspace;

const MOTO: Program =
    Program { name: "moto_server", package: "moto[server]==5.2.7", environment: "moto" };
const AWS: Program = Program { name: "aws", package: "awscli==1.46.3", environment: "moto" };
const PATIENCE: Duration = Duration::from_mins(1);

/// A running server, which ends when this is dropped.
pub(crate) struct Moto {
    server: Child,
    address: SocketAddr,
}

impl Moto {
    pub(crate) fn start() -> Result<Self> {
        let mut command = Command::new(MOTO.locate()?);
        keep_bytecode(&mut command).env("MOTO_IAM_LOAD_MANAGED_POLICIES", "true");
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        command.args(["-H", &address.ip().to_string(), "-p", &address.port().to_string()]);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut moto = Self { server: command.spawn().context("cannot run moto")?, address };
        let started = Instant::now();
        while TcpStream::connect(address).is_err() {
            if let Some(status) = moto.server.try_wait()? {
                bail!("moto ended with {status}");
            }
            ensure!(started.elapsed() < PATIENCE, "moto does not listen on {address}");
            sleep(Duration::from_millis(100));
        }
        Ok(moto)
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.address
    }

    /// Points a command at this server, and away from the user's account.
    pub(crate) fn serve<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        for (name, _) in env::vars_os() {
            if name.to_string_lossy().starts_with("AWS_") {
                command.env_remove(name);
            }
        }
        let absent = workspace::path("target/no-aws-settings");
        keep_bytecode(command)
            .env("AWS_ENDPOINT_URL", format!("http://{}", self.address))
            .env("AWS_EC2_METADATA_DISABLED", "true")
            .envs([("AWS_ACCESS_KEY_ID", "testing"), ("AWS_SECRET_ACCESS_KEY", "testing")])
            .envs([("AWS_CONFIG_FILE", &absent), ("AWS_SHARED_CREDENTIALS_FILE", &absent)])
    }
}

impl Drop for Moto {
    fn drop(&mut self) {
        if let Err(error) = self.server.kill().and_then(|()| self.server.wait()) {
            eprintln!("cannot end moto: {error}");
        }
    }
}

/// The real `aws` program.
pub(crate) fn aws() -> Result<PathBuf> {
    AWS.locate()
}
