pub(crate) mod addresses;
pub(crate) mod check;
pub(crate) mod doctor;
pub(crate) mod explain;
pub(crate) mod generate;
pub(crate) mod init;
pub(crate) mod inspect;
pub(crate) mod shell;
pub(crate) mod snapshot;
pub(crate) mod upgrade;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Cloud {
    #[value(alias = "azure")]
    Aks,
    #[value(alias = "aws")]
    Eks,
}
