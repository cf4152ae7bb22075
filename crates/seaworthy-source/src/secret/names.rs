/// Whether a name is that of a secret, such as `admin_password` or `clientSecret`.
///
/// Providers mark such attributes in their schemas, which we do not have. This stands in for them.
pub fn names_a_secret(name: &str) -> bool {
    const ENDINGS: &[&str] = &[
        "password",
        "passwd",
        "pwd",
        "passphrase",
        "secret",
        "secrets",
        "token",
        "credential",
        "credentials",
        "privatekey",
        "privatekeypem",
        "sharedkey",
        "secretkey",
        "accesskey",
        "accountkey",
        "apikey",
        "clientkey",
        "encryptionkey",
        "licensekey",
        "primarykey",
        "connectionstring",
        "secretstring",
        "secretvalue",
        "secretdata",
        "kubeconfig",
        "kubeconfigraw",
        "setsensitive",
    ];
    let letters = name.chars().filter(char::is_ascii_alphabetic);
    let letters: String = letters.map(|letter| letter.to_ascii_lowercase()).collect();
    let letters = letters.strip_suffix("wo").unwrap_or(&letters);
    ENDINGS.iter().any(|ending| letters.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_word_decides() {
        assert!(
            ["admin_password", "clientSecret", "DB_PASSWORD_2"].into_iter().all(names_a_secret)
        );
        assert!(!["secret_name", "http_tokens", "kms_key_id"].into_iter().any(names_a_secret));
    }
}
