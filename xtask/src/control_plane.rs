//! A real Kubernetes control plane on the loopback interface, with no nodes.

use std::fs::{self, File};
use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::{NamedTempFile, TempDir};
use tokio::runtime::Runtime;

use crate::oracles::{ETCD, KUBE_APISERVER, KUBE_CONTROLLER_MANAGER, KUBECTL, Oracle};
use crate::workspace;

const PATIENCE: Duration = Duration::from_mins(3);
const CERTIFICATE: &str = "certificates/apiserver.crt";

/// Its servers end when this is dropped.
pub(crate) struct ControlPlane {
    servers: Vec<Child>,
    scratch: TempDir,
    address: SocketAddr,
    token: String,
    kubectl: PathBuf,
    runtime: Runtime,
    client: Option<reqwest::Client>,
}

pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) body: Value,
    pub(crate) warnings: Vec<String>,
}

impl ControlPlane {
    /// Starts etcd and the API server, and waits until they are ready.
    pub(crate) fn start() -> Result<Self> {
        let listeners = [(); 3].map(|()| TcpListener::bind((Ipv4Addr::LOCALHOST, 0)));
        let [clients, peers, address] = listeners.map(|listener| listener?.local_addr());
        let (clients, peers) = (format!("http://{}", clients?), format!("http://{}", peers?));
        let mut plane = Self {
            servers: Vec::new(),
            scratch: tempfile::tempdir()?,
            address: address?,
            token: format!("{:032x}", fastrand::u128(..)),
            kubectl: KUBECTL.locate()?,
            runtime: tokio::runtime::Builder::new_current_thread().enable_all().build()?,
            client: None,
        };
        plane.write_settings()?;
        let etcd = [
            "--data-dir=etcd",
            &format!("--listen-client-urls={clients}"),
            &format!("--advertise-client-urls={clients}"),
            &format!("--listen-peer-urls={peers}"),
            &format!("--initial-advertise-peer-urls={peers}"),
            &format!("--initial-cluster=default={peers}"),
        ];
        plane.spawn(ETCD, "etcd", &etcd)?;
        let server = [
            &format!("--etcd-servers={clients}"),
            &format!("--secure-port={}", plane.address.port()),
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--cert-dir=certificates",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--allow-privileged=true",
            "--service-account-key-file=signing.key",
            "--service-account-signing-key-file=signing.key",
            "--service-account-issuer=https://localhost",
            "--service-cluster-ip-range=10.0.0.0/16",
        ];
        plane.spawn(KUBE_APISERVER, "kube-apiserver", &server)?;
        plane.connect()?;
        Ok(plane)
    }

    /// Starts a controller manager with these controllers only, such as `deployment-controller`.
    pub(crate) fn start_controllers(&mut self, controllers: &[&str], flags: &[&str]) -> Result<()> {
        let controllers = format!("--controllers={}", controllers.join(","));
        let own =
            ["--kubeconfig=kubeconfig", "--secure-port=0", "--leader-elect=false", &controllers];
        self.spawn(KUBE_CONTROLLER_MANAGER, "kube-controller-manager", &[&own, flags].concat())
    }

    pub(crate) fn kubeconfig(&self) -> PathBuf {
        self.file("kubeconfig")
    }

    pub(crate) fn kubectl(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.kubectl);
        command.arg("--kubeconfig").arg(self.kubeconfig());
        command.arg("--cache-dir").arg(self.file("cache")).args(arguments).stdin(Stdio::null());
        command
    }

    /// Applies YAML or JSON.
    pub(crate) fn apply(&self, manifests: &str) -> Result<()> {
        let mut file = NamedTempFile::new_in(self.scratch.path())?;
        file.write_all(manifests.as_bytes())?;
        workspace::output(self.kubectl(&["apply", "--validate=false", "-f"]).arg(file.path()))?;
        Ok(())
    }

    pub(crate) fn get(&self, path: &str) -> Result<Value> {
        let reply = self.send("GET", path, None)?;
        ensure!(reply.status == 200, "GET {path}: {}", reply.body);
        Ok(reply.body)
    }

    /// A `PATCH` is a merge patch.
    pub(crate) fn send(&self, method: &str, path: &str, body: Option<&Value>) -> Result<Reply> {
        let client = self.client.as_ref().context("the API server has not started")?;
        let url = format!("https://{}{path}", self.address);
        let mut request = client.request(method.parse()?, url).bearer_auth(&self.token);
        if let Some(body) = body {
            let format = if method == "PATCH" { "merge-patch+json" } else { "json" };
            request = request.header("Content-Type", format!("application/{format}"));
            request = request.body(body.to_string());
        }
        self.runtime.block_on(async {
            let response = request.send().await?;
            let warnings = response.headers().get_all("Warning").iter().filter_map(|header| {
                serde_json::from_str(header.to_str().ok()?.strip_prefix("299 - ")?).ok()
            });
            let (status, warnings) = (response.status().as_u16(), warnings.collect());
            let text = response.text().await?;
            let body = serde_json::from_str(&text).unwrap_or(Value::String(text));
            Ok(Reply { status, body, warnings })
        })
    }

    pub(crate) fn wait_until(
        &self,
        what: &str,
        mut holds: impl FnMut() -> Result<bool>,
    ) -> Result<()> {
        let started = Instant::now();
        while !holds()? {
            ensure!(started.elapsed() < PATIENCE, "waited in vain until {what}{}", self.logs());
            sleep(Duration::from_millis(200));
        }
        Ok(())
    }

    fn file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn write_settings(&self) -> Result<()> {
        let mut openssl = Command::new("openssl");
        workspace::output(
            openssl.args(["genrsa", "-out"]).arg(self.file("signing.key")).arg("2048"),
        )?;
        fs::write(self.file("tokens.csv"), format!("{},admin,admin,system:masters\n", self.token))?;
        let cluster = json!({
            "server": format!("https://{}", self.address),
            "certificate-authority": self.file(CERTIFICATE),
        });
        let kubeconfig = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "loopback", "cluster": cluster}],
            "users": [{"name": "admin", "user": {"token": self.token}}],
            "contexts": [{"name": "loopback", "context": {"cluster": "loopback", "user": "admin"}}],
            "current-context": "loopback",
        });
        Ok(fs::write(self.kubeconfig(), kubeconfig.to_string())?)
    }

    fn spawn(&mut self, oracle: Oracle, name: &str, arguments: &[&str]) -> Result<()> {
        let log = File::create(self.file(&format!("{}-{name}.log", self.servers.len())))?;
        let mut command = Command::new(oracle.locate()?);
        command.current_dir(self.scratch.path()).env_clear().args(arguments);
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        self.servers.push(command.spawn().with_context(|| format!("cannot run {name}"))?);
        Ok(())
    }

    fn connect(&mut self) -> Result<()> {
        // The key is written after the certificate.
        let key = self.file("certificates/apiserver.key");
        self.wait_until("the API server has a certificate", || Ok(key.is_file()))?;
        // It fails only when a provider is installed already.
        #[expect(deprecated, reason = "it lacks only post-quantum algorithms")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let trusted = reqwest::Certificate::from_pem_bundle(&fs::read(self.file(CERTIFICATE))?)?;
        let client =
            reqwest::Client::builder().no_proxy().timeout(PATIENCE).tls_certs_only(trusted);
        self.client = Some(client.build()?);
        let answers = |path| self.send("GET", path, None).is_ok_and(|reply| reply.status == 200);
        self.wait_until("the API server is ready", || {
            Ok(answers("/readyz") && answers("/api/v1/namespaces/default"))
        })
    }

    /// The last lines of each server's log.
    fn logs(&self) -> String {
        let files = workspace::list(self.scratch.path()).unwrap_or_default();
        let logs = files.iter().filter(|path| path.extension().is_some_and(|own| own == "log"));
        let ends = logs.filter_map(|path| {
            let log = fs::read_to_string(path).ok()?;
            let lines: Vec<_> = log.lines().collect();
            let end = lines[lines.len().saturating_sub(5)..].join("\n");
            Some(format!("\n{}:\n{end}", path.file_name()?.display()))
        });
        ends.collect()
    }
}

impl Drop for ControlPlane {
    fn drop(&mut self) {
        for server in self.servers.iter_mut().rev() {
            if let Err(error) = server.kill().and_then(|()| server.wait()) {
                eprintln!("cannot end a server of the control plane: {error}");
            }
        }
    }
}
