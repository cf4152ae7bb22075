//! One deployment as a piece of work.

use std::sync::Arc;

use seaworthy_model::{Deployment, DeploymentId};
use seaworthy_source::Problem;
use seaworthy_terraform::{Allowance, Loader, MissingModule, Module, RootSettings};

use crate::allowances::Allowances;
use crate::catalog::{Catalog, Directory, Inquiry, Owner, State};
use crate::documents::Document;
use crate::plan::Plan;
use crate::reader::Fragment;
use crate::snapshot::{self, Capture, Declared};
use crate::terraform::EvaluatedRoot;
use crate::{documents, terraform};

pub(crate) struct Unit {
    pub(crate) id: DeploymentId,
    pub(crate) deployment: Deployment,
    pub(crate) input: Input,
    /// The plan or state that was made from its source.
    pub(crate) plan: Option<Arc<Plan>>,
}

pub(crate) enum Input {
    Terraform(Arc<Module>, RootSettings),
    Document(Document),
    Capture(Arc<Capture>),
}

/// What all units of one round are read against.
pub(crate) struct Context<'a> {
    pub(crate) loader: &'a Arc<Loader>,
    pub(crate) catalog: Arc<Catalog>,
    /// Empty until the running clusters are read for the last time.
    pub(crate) declared: Declared,
    pub(crate) allowances: Allowances,
    pub(crate) wants_details: bool,
    pub(crate) wants_states: bool,
}

#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) deployment: Deployment,
    pub(crate) fragment: Fragment,
    pub(crate) state: Option<Arc<State>>,
    pub(crate) inquiry: Inquiry,
    pub(crate) problems: Vec<Problem>,
    pub(crate) missing_modules: Vec<MissingModule>,
    pub(crate) details: Option<EvaluatedRoot>,
    /// Nothing for input that is not evaluated.
    pub(crate) allowance: Option<Allowance>,
}

impl Unit {
    pub(crate) fn owner(&self) -> Owner {
        Owner { deployment: Some(self.id), environment: self.deployment.environment.clone() }
    }

    /// Where it looks up what other deployments declare.
    pub(crate) fn directory(&self, context: &Context<'_>) -> Directory {
        Directory::new(Arc::clone(&context.catalog), self.owner())
    }

    pub(crate) fn read(&self, context: &Context<'_>) -> Outcome {
        match &self.input {
            Input::Terraform(module, settings) => terraform::read(context, self, module, settings),
            Input::Document(document) => documents::read(context, self, document),
            Input::Capture(capture) => snapshot::read(context, self, capture),
        }
    }
}
