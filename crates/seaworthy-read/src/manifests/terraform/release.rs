//! A `helm_release`, as versions 2 and 3 of the provider spell it.

use std::path::Path;

use seaworthy_model::{Fact, Gap, Origin};
use seaworthy_source::{SourceFile, names_a_secret};
use seaworthy_terraform::{Kind, Marks, Value};
use serde_json::Value as Json;

use crate::field::Field;
use crate::manifests::helm::{ChartSource, Install, Options, Values};
use crate::manifests::holes::Holes;
use crate::resource::Resource;
use crate::site::Site;

/// In the order in which the provider applies them, each with whether it holds secrets.
const SETTINGS: [(&str, bool); 4] =
    [("set", false), ("set_list", false), ("set_sensitive", true), ("set_wo", true)];

pub(super) fn read(resource: &Resource<'_>) -> Install {
    let mut values = Values::default();
    let name = marked(&mut values.holes, &resource.get("name"));
    let written = resource.get("namespace");
    let namespace = if written.is_set() {
        let origin = Origin { sensitive: false, ..written.origin() };
        Fact::new(marked(&mut values.holes, &written), origin)
    } else {
        written.default("default".into(), "the provider")
    };
    let flag = |name, default| resource.get(name).flag_or(default);
    let switches =
        [("disable_webhooks", true, "--no-hooks"), ("skip_crds", false, "--include-crds")];
    let flags = switches.into_iter().filter(|(name, when, _)| flag(name, false) == Ok(*when));
    let post_renderer = resource.block("postrender").get("binary_path").if_set().map(|_| {
        let need = "what the post-renderer gives, piped to `seaworthy check . -`";
        Gap::needing(format!("the post-renderer of {} is not run", resource.address), need)
    });
    let options = Options {
        resource: Some(resource.address.clone()),
        waits: flag("wait", true) == Ok(true) || flag("atomic", false) == Ok(true),
        creates_namespace: flag("create_namespace", false) == Ok(true),
        flags: flags.map(|(.., flag)| flag).collect(),
        uncertainty: resource.uncertainty.clone().or(post_renderer),
        ..Options::default()
    };
    Install {
        address: resource.address.clone(),
        origin: resource.body.origin(),
        name,
        namespace,
        chart: chart(resource),
        values: add_values(resource, &mut values).map(|()| values),
        options,
    }
}

fn chart(resource: &Resource<'_>) -> Result<ChartSource, Gap> {
    let text = |field: Field<'_>| {
        let fact = field.string();
        if fact.origin.sensitive {
            return Err(Gap::needing(
                "the chart's place is sensitive",
                "one that is not marked so",
            ));
        }
        fact.value
    };
    let optional = |name| resource.get(name).if_set().map(text).transpose();
    let site = resource.body.site();
    let plan = site.sources.absolute(Path::new(site.root));
    let base = site.evaluator.map_or(plan.parent().unwrap_or(&plan), |own| own.root_folder());
    let (chart, repository) = (text(resource.get("chart"))?, optional("repository")?);
    let version = optional("version");
    let known = version.as_ref().ok().and_then(Option::as_deref);
    match ChartSource::parse(site.sources, base, repository.as_deref(), &chart, known) {
        local @ ChartSource::Local(_) => Ok(local),
        remote @ ChartSource::Remote(_) => version.map(|_| remote),
    }
}

fn add_values(resource: &Resource<'_>, values: &mut Values) -> Result<(), Gap> {
    for document in resource.get("values").items().all()? {
        add_document(values, document)?;
    }
    if let Some(hole) = values.unknown_key().and_then(|key| values.holes.within(key)) {
        return Err(hole.gap.clone());
    }
    for (list, is_secret) in SETTINGS {
        for setting in resource.get(list).items().all()? {
            add_setting(values, setting, list == "set_list", is_secret)?;
        }
    }
    Ok(())
}

fn add_document(values: &mut Values, document: &Field<'_>) -> Result<(), Gap> {
    let (site, origin) = (document.site(), document.origin());
    let Some(text) = document.text() else { return Ok(()) };
    let why_not =
        |message: String| document.gap().unwrap_or_else(|| site.malformed(origin.written, message));
    if let Some(encoded) = text.document_of().filter(|own| own.as_map().is_some()) {
        // Unless only some of it is sensitive, and that is replaced by markers, all of it is.
        let is_sensitive = origin.sensitive && !encoded.deep_marks().has(Marks::SENSITIVE);
        let Json::Object(members) = json(site, &mut values.holes, encoded) else {
            return Err(why_not("a chart's values must be a map".into()));
        };
        values.add(members, is_sensitive);
        return Ok(());
    }
    let file = SourceFile::detached(values.holes.spell(site, &text, origin.sensitive));
    values.add_file(&file, origin.sensitive).map_err(|problem| why_not(problem.message))
}

fn json(site: Site<'_>, holes: &mut Holes, value: &Value) -> Json {
    let is_sensitive = value.marks.has(Marks::SENSITIVE);
    match &value.kind {
        Kind::Null(_) => Json::Null,
        Kind::List(list) => {
            list.items().iter().map(|own| json(site, holes, &value.member(own))).collect()
        }
        Kind::Map(map) => {
            if let Some(rest) = map.rest().and_then(Value::first_unknown) {
                return holes.mark(site, &rest.derive(value), is_sensitive).into();
            }
            let mut members = serde_json::Map::new();
            for entry in map.entries() {
                let key = holes.spell(site, &entry.key, is_sensitive);
                members.insert(key, json(site, holes, &value.member(&entry.value)));
            }
            members.into()
        }
        Kind::Unknown(unknown) => holes.mark(site, unknown, is_sensitive).into(),
        Kind::Handle(handle) => holes.mark(site, &handle.whole, is_sensitive).into(),
        _ if is_sensitive => holes.withhold(may_be_off(value)).into(),
        Kind::Bool(flag) => (*flag).into(),
        Kind::Number(number) => number.to_string().parse().map_or(Json::Null, Json::Number),
        Kind::String(text) => holes.spell(site, text, false).into(),
    }
}

fn add_setting(
    values: &mut Values,
    setting: &Field<'_>,
    is_list: bool,
    is_secret: bool,
) -> Result<(), Gap> {
    let (name, value) = (setting.get("name").string(), setting.get("value"));
    if name.origin.sensitive {
        return Err(Gap::needing(
            "the name of a chart's value is sensitive",
            "one that is not marked so",
        ));
    }
    let name = name.value?;
    let is_password = |own: &Field<'_>| {
        let is_switch = |text: &str| text.parse::<bool>().is_ok();
        names_a_secret(&name)
            && own.text().is_some_and(|text| text.as_str().is_some_and(|own| !is_switch(own)))
    };
    let mut spell = |own: &Field<'_>| match own.value() {
        Some(secret) if is_secret || is_password(own) => values.holes.withhold(may_be_off(secret)),
        _ => marked(&mut values.holes, own),
    };
    let spelled = if is_list {
        format!("{{{}}}", value.items().all()?.iter().map(spell).collect::<Vec<_>>().join(","))
    } else {
        spell(&value)
    };
    match setting.get("type").keyword_or("auto")?.as_str() {
        // The provider reads this as one line of a values file, and so does not split the name.
        "literal" => {
            let line = SourceFile::detached(format!("{name}: {spelled}"));
            let malformed = |why| setting.site().malformed(value.origin().written, why);
            values.add_file(&line, false).map_err(|problem| malformed(problem.message))?;
        }
        "string" => values.settings.push(("--set-string", format!("{name}={spelled}"))),
        _ => values.settings.push(("--set", format!("{name}={spelled}"))),
    }
    Ok(())
}

/// What may stand on a command line.
fn marked(holes: &mut Holes, field: &Field<'_>) -> String {
    match (field.value(), field.text()) {
        (Some(value), _) if value.deep_marks().has(Marks::SENSITIVE) => {
            holes.withhold(may_be_off(value))
        }
        (_, Some(text)) => holes.spell(field.site(), &text, false),
        _ => String::new(),
    }
}

fn may_be_off(secret: &Value) -> bool {
    let text = secret.to_text();
    text.is_none_or(|text| {
        text.as_hole().is_some() || ["", "0", "false", "null"].contains(&text.spelling())
    })
}
