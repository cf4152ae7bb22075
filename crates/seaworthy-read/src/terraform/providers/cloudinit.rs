//! `cloudinit_config`, which wraps parts in MIME.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use seaworthy_terraform::{Instance, Marks, Refinement, Text, TextBuilder, Value};

use super::{blocks, setting};

pub(super) fn rendered(resource: &Instance<'_>) -> Option<Value> {
    let parts = match blocks(resource, &resource.value(), "part") {
        Ok(parts) => parts,
        Err(unknown) => return Some(unknown.derive(resource.computed("rendered")).into()),
    };
    let boundary = resource
        .argument("boundary")
        .map_or_else(|| Some("MIMEBOUNDARY".into()), |set| set.to_text())?;
    let mut mime = Mime { text: TextBuilder::default(), marks: Marks::NONE };
    mime.write(
        "Content-Type: multipart/mixed; boundary=\"",
        &boundary.clone().into(),
        "\"\nMIME-Version: 1.0\r\n\r\n",
    )?;
    for part in &parts {
        let get = |name| setting(resource, part, name).filter(|set| set.as_str() != Some(""));
        mime.write("--", &boundary.clone().into(), "\r\n")?;
        if let Some(name) = get("filename") {
            mime.write("Content-Disposition: attachment; filename=\"", &name, "\"\r\n")?;
        }
        let kind = get("content_type").unwrap_or_else(|| "text/plain".into());
        mime.write(
            "Content-Transfer-Encoding: 7bit\r\nContent-Type: ",
            &kind,
            "\r\nMime-Version: 1.0\r\n",
        )?;
        if let Some(merge) = get("merge_type") {
            mime.write("X-Merge-Type: ", &merge, "\r\n")?;
        }
        mime.write("\r\n", &get("content").unwrap_or_else(|| "".into()), "\r\n")?;
    }
    mime.write("--", &boundary.into(), "--\r\n")?;
    Some(Value::from(encoded(resource, mime.text.finish())?).marked(mime.marks))
}

/// Both switches are on unless they are set. What gzip makes of the text is left unknown.
fn encoded(resource: &Instance<'_>, plain: Text) -> Option<Text> {
    let on = |name| {
        resource.argument(name).map_or(Some(true), |set| set.to_text()?.as_str()?.parse().ok())
    };
    let opaque = || Text::hole(resource.computed("rendered").refined(Refinement::NotEmpty));
    Some(match (on("gzip")?, on("base64_encode")?, plain.as_str()) {
        (false, false, _) => plain,
        (false, true, Some(known)) => {
            Text::from(BASE64_STANDARD.encode(known)).encoding_in_base64(plain)
        }
        (false, true, None) => opaque().encoding_in_base64(plain),
        (true, ..) => opaque().encoding_in_gzip_base64(plain),
    })
}

struct Mime {
    text: TextBuilder,
    marks: Marks,
}

impl Mime {
    fn write(&mut self, before: &str, value: &Value, after: &str) -> Option<()> {
        self.text.push_str(before, None);
        self.text.push(&value.to_text()?, value.origin.span());
        self.text.push_str(after, None);
        self.marks = self.marks | value.marks;
        Some(())
    }
}
