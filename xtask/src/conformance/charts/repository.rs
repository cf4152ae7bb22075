//! A chart repository and an OCI registry on loopback, both with one chart.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Result, anyhow};
use data_encoding::HEXLOWER;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tiny_http::{Header, Response, Server};

pub(super) const ARCHIVE: &str = "app-1.0.0.tgz";
const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";

pub(super) struct Repository {
    pub(super) address: String,
    requests: Arc<AtomicUsize>,
}

impl Repository {
    /// The thread ends with the process.
    pub(super) fn serve(archive: Vec<u8>) -> Result<Self> {
        let server = Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?;
        let own = Self { address: server.server_addr().to_string(), requests: Arc::default() };
        let (files, requests) = (files(archive), Arc::clone(&own.requests));
        thread::spawn(move || {
            server.incoming_requests().try_for_each(|request| {
                requests.fetch_add(1, Ordering::SeqCst);
                let Some((_, body)) = files.iter().find(|(path, _)| request.url() == path) else {
                    return request.respond(Response::empty(404));
                };
                let mut response = Response::from_data(body.clone());
                if request.url().contains("/manifests/") {
                    let headers = [
                        ("Content-Type", MANIFEST_TYPE.into()),
                        ("Docker-Content-Digest", digest(body)),
                    ];
                    let headers = headers.map(|(name, value)| Header::from_bytes(name, value));
                    headers.into_iter().flatten().for_each(|header| response.add_header(header));
                }
                request.respond(response)
            })
        });
        Ok(own)
    }

    /// How many have come since the last call.
    pub(super) fn take_requests(&self) -> usize {
        self.requests.swap(0, Ordering::SeqCst)
    }
}

fn files(archive: Vec<u8>) -> Vec<(String, Vec<u8>)> {
    let bytes = |value: Value| value.to_string().into_bytes();
    let chart = json!({ "apiVersion": "v2", "name": "app", "version": "1.0.0", "urls": [ARCHIVE] });
    let index = bytes(json!({ "apiVersion": "v1", "entries": { "app": [chart] } }));
    let config = bytes(chart);
    let blob = |kind: &str, content: &[u8]| {
        let media_type = format!("application/vnd.cncf.helm.{kind}");
        json!({ "mediaType": media_type, "digest": digest(content), "size": content.len() })
    };
    let manifest = bytes(json!({
        "schemaVersion": 2,
        "config": blob("config.v1+json", &config),
        "layers": [blob("chart.content.v1.tar+gzip", &archive)],
    }));
    let in_registry = |kind: &str, name: &str| format!("/v2/charts/app/{kind}/{name}");
    vec![
        ("/index.yaml".into(), index),
        (format!("/{ARCHIVE}"), archive.clone()),
        (in_registry("manifests", "1.0.0"), manifest.clone()),
        (in_registry("manifests", &digest(&manifest)), manifest),
        (in_registry("blobs", &digest(&config)), config),
        (in_registry("blobs", &digest(&archive)), archive),
    ]
}

fn digest(content: &[u8]) -> String {
    format!("sha256:{}", HEXLOWER.encode(&Sha256::digest(content)))
}
