//! Digests of strings and files.

use base64::Engine;
use data_encoding::HEXLOWER;
use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};
use uuid::Uuid;

use super::encodings::BASE64;
use super::{Answer, Call, Function, Stop, files};
use crate::Refinement;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("base64sha256", 1..=1, |call| of_string::<Sha256>(call, base64)),
    Function::new("base64sha512", 1..=1, |call| of_string::<Sha512>(call, base64)),
    Function::new("filebase64sha256", 1..=1, |call| of_file::<Sha256>(call, base64)),
    Function::new("filebase64sha512", 1..=1, |call| of_file::<Sha512>(call, base64)),
    Function::new("filemd5", 1..=1, |call| of_file::<Md5>(call, hex)),
    Function::new("filesha1", 1..=1, |call| of_file::<Sha1>(call, hex)),
    Function::new("filesha256", 1..=1, |call| of_file::<Sha256>(call, hex)),
    Function::new("filesha512", 1..=1, |call| of_file::<Sha512>(call, hex)),
    Function::new("md5", 1..=1, |call| of_string::<Md5>(call, hex)),
    Function::new("sha1", 1..=1, |call| of_string::<Sha1>(call, hex)),
    Function::new("sha256", 1..=1, |call| of_string::<Sha256>(call, hex)),
    Function::new("sha512", 1..=1, |call| of_string::<Sha512>(call, hex)),
    Function::new("uuidv5", 2..=2, uuidv5),
];

fn of_string<D: Digest>(call: &Call<'_>, spell: fn(&[u8]) -> String) -> Answer {
    Ok(match call.text(0)?.known() {
        Ok(known) => spell(&D::digest(known)).into(),
        Err(hole) => call.hole(hole, Refinement::NotEmpty).into(),
    })
}

fn of_file<D: Digest>(call: &Call<'_>, spell: fn(&[u8]) -> String) -> Answer {
    Ok(spell(&D::digest(files::bytes(call)?)).into())
}

fn base64(bytes: &[u8]) -> String {
    BASE64.encode(bytes)
}

fn hex(bytes: &[u8]) -> String {
    HEXLOWER.encode(bytes)
}

fn uuidv5(call: &Call<'_>) -> Answer {
    let namespace = match call.string(0)?.as_str() {
        "dns" => Uuid::NAMESPACE_DNS,
        "url" => Uuid::NAMESPACE_URL,
        "oid" => Uuid::NAMESPACE_OID,
        "x500" => Uuid::NAMESPACE_X500,
        own => own.parse().map_err(|_| Stop::invalid("the namespace is not a UUID"))?,
    };
    let digest: [u8; 20] =
        Sha1::new().chain_update(namespace).chain_update(call.string(1)?).finalize().into();
    let [leading @ .., _, _, _, _] = digest;
    Ok(uuid::Builder::from_sha1_bytes(leading).into_uuid().to_string().into())
}
