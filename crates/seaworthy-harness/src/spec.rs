//! An input is a spec, and perhaps its lock file. What it generates is checked.

use std::hint::black_box;
use std::path::Path;

use seaworthy_generate::{Generated, Options, Service, generate, starter};
use seaworthy_report::generate::refusal_text;

use crate::files::{Files, pack, unpack};
use crate::{run, seeds};

const SPEC: &str = "spec.yaml";
const LOCK: &str = "spec.lock";

pub(crate) fn run(input: &[u8]) -> bool {
    let (spec, mut files) = unpack(input);
    files.insert(SPEC.into(), spec);
    let Some(generated) = generated(&files) else { return false };
    let files = generated.files.into_iter().map(|file| (file.path, file.text.into_bytes()));
    let report = run::check(&run::sources(&files.collect()), &run::request());
    // Whatever a spec says, the Terraform that comes of it must be sound.
    assert_eq!(report.problems, []);
    run::has_cluster(&report)
}

fn generated(files: &Files) -> Option<Generated> {
    let sources = run::sources(files);
    let [spec, lock] = [SPEC, LOCK].map(|name| sources.load(Path::new(name)).ok());
    let options = Options { replace: &[], now: run::NOW, time_zones: jiff::tz::db() };
    let generated = generate(spec.as_deref()?, lock.as_deref(), &options);
    generated.inspect_err(|refusal| drop(black_box(refusal_text(&sources, refusal)))).ok()
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let stored = ["examples/specs", "crates/seaworthy/tests/specs"].map(seeds::folder);
    let stored = stored.into_iter().flat_map(|own| seeds::with_extension(own, &["yaml"]));
    let starters = [Service::Aks, Service::Eks].map(|service| starter(service).into());
    let specs: Vec<Vec<u8>> = stored.map(|(_, spec)| spec).chain(starters).collect();
    let with_locks = specs.iter().filter_map(|spec| {
        let lock = generated(&Files::from([(SPEC.into(), spec.clone())]))?.lock;
        Some([spec.clone(), pack(&Files::from([(LOCK.into(), lock.into())]))].concat())
    });
    seeds::distinct(with_locks.chain(specs.clone()))
}
