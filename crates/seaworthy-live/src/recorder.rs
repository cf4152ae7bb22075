//! Collects the results of calls that run at the same time, and shows their progress.

use std::cell::RefCell;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use seaworthy_snapshot::{Call, Record};
use serde_json::Value;

use crate::patience::Setback;
use crate::{Extent, redact};

pub(crate) type Items = Result<Vec<Value>, Setback>;

pub(crate) struct Recorder {
    extent: Extent,
    records: RefCell<Vec<Record>>,
    /// It is drawn only on a terminal.
    progress: ProgressBar,
}

impl Recorder {
    pub(crate) fn new(extent: Extent) -> Self {
        let style = ProgressStyle::with_template("{spinner} {pos} of {len} calls  {wide_msg}");
        let progress = ProgressBar::new(0).with_style(style.expect("the template is sound"));
        Self {
            extent,
            records: RefCell::default(),
            progress: progress.with_finish(ProgressFinish::AndClear),
        }
    }

    /// Not to be called before signing in, which may ask the user something.
    pub(crate) fn animate(&self) {
        self.progress.enable_steady_tick(Duration::from_millis(100));
    }

    /// Makes a call and records it, if it is within the extent. What it gives is for finding further
    /// calls to make: after a failure it is empty, and those calls stay unasked.
    pub(crate) async fn record(
        &self,
        call: Call,
        of: &str,
        permission: &str,
        items: impl Future<Output = Items>,
    ) -> Vec<Value> {
        let mut found = Vec::new();
        let record = async {
            found = items.await?;
            found.iter_mut().for_each(redact::secrets);
            Ok(Record::found(call, of, &found))
        };
        self.record_whole(call, of, permission, record).await;
        found
    }

    /// The same for a cloud's call, whose items go through that cloud's `prune`.
    pub(crate) async fn record_pruned(
        &self,
        (call, of, permission): (Call, &str, &str),
        prune: fn(Call, Value) -> Value,
        items: impl Future<Output = Items>,
    ) -> Vec<Value> {
        let pruned = async { Ok(items.await?.into_iter().map(|own| prune(call, own)).collect()) };
        Box::pin(self.record(call, of, permission, pruned)).await
    }

    /// For a call that is too large to keep as a tree, and that redacts its own items.
    pub(crate) async fn record_whole(
        &self,
        call: Call,
        of: &str,
        permission: &str,
        record: impl Future<Output = Result<Record, Setback>>,
    ) {
        if !self.extent.includes(call, of) {
            return;
        }
        self.progress.inc_length(1);
        let record = record.await;
        let failed = |setback: Setback| Record::failed(call, of, setback.needing(permission));
        self.records.borrow_mut().push(record.unwrap_or_else(failed));
        self.progress.set_message(call.name());
        self.progress.inc(1);
    }

    pub(crate) fn tell(&self, message: String) {
        self.progress.set_message(message);
    }

    pub(crate) fn finish(self) -> Vec<Record> {
        self.records.into_inner()
    }
}
