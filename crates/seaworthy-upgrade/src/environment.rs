use seaworthy_model::rollout::Observation;

/// One cluster, as it was last seen and as it was seen before.
#[derive(Clone, Debug)]
pub struct Environment {
    pub name: String,
    /// The AWS profile that reaches it, for the commands that are printed.
    pub profile: Option<String>,
    pub latest: Observation,
    /// In any order.
    pub earlier: Vec<Observation>,
}

impl Environment {
    /// What is of another cluster, or of a later time, is no evidence and is left out.
    pub(crate) fn observations(&self) -> impl Iterator<Item = &Observation> {
        let latest = &self.latest;
        let is_evidence = |own: &&Observation| {
            own.id.eq_ignore_ascii_case(&latest.id) && own.taken < latest.taken
        };
        self.earlier.iter().filter(is_evidence).chain([latest])
    }

    /// Takes a newer observation, and keeps the last as evidence.
    pub fn advance(&mut self, observation: Observation) {
        self.earlier.push(std::mem::replace(&mut self.latest, observation));
    }
}
