use seaworthy_model::Gap;
use seaworthy_terraform::{Instance, Mode};

use crate::field::Field;
use crate::site::Site;

/// One instance of a Terraform resource, from the source or from a plan.
#[derive(Clone)]
pub(crate) struct Resource<'a> {
    pub(crate) kind: String,
    pub(crate) mode: Mode,
    pub(crate) address: String,
    pub(crate) body: Field<'a>,
    /// Why it may not exist.
    pub(crate) uncertainty: Option<Gap>,
}

impl<'a> Resource<'a> {
    pub(crate) fn of(site: Site<'a>, instance: &Instance<'_>) -> Self {
        Self {
            kind: instance.kind().into(),
            mode: instance.mode(),
            address: instance.address().into(),
            body: Field::new(site, instance.callers().into(), instance.value(), instance.header()),
            uncertainty: instance.uncertainty().map(|unknown| site.gap(unknown)),
        }
    }

    pub(crate) fn get(&self, name: &str) -> Field<'a> {
        self.body.get(name)
    }

    pub(crate) fn block(&self, name: &str) -> Field<'a> {
        self.body.block(name)
    }

    pub(crate) fn attribute(&self, name: &str) -> Field<'a> {
        self.body.attribute(name)
    }
}
