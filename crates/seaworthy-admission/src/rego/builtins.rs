//! The built-in functions in which regorus differs from the OPA inside Gatekeeper.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use regorus::unstable::{BUILTINS, Expr, Ref, Span};
use regorus::{Engine, Source, Value};

use super::growth;

type Function = Arc<dyn Fn(&[Value]) -> Result<Value> + Send + Sync>;

/// On an operand that does not suit them, OPA gives no value and goes on.
const LENIENT: [&str; 33] = [
    "array.concat",
    "array.slice",
    "base64.decode",
    "concat",
    "contains",
    "count",
    "endswith",
    "indexof",
    "json.unmarshal",
    "lower",
    "max",
    "min",
    "object.get",
    "object.keys",
    "object.remove",
    "object.union",
    "replace",
    "sort",
    "split",
    "startswith",
    "strings.any_prefix_match",
    "strings.any_suffix_match",
    "substring",
    "sum",
    "to_number",
    "trim",
    "trim_left",
    "trim_prefix",
    "trim_right",
    "trim_space",
    "trim_suffix",
    "units.parse_bytes",
    "upper",
];

/// Their answers are not in the files.
const EXTERNAL: [(&str, u8); 7] = [
    ("external_data", 1),
    ("http.send", 1),
    ("net.lookup_ip_addr", 1),
    ("opa.runtime", 0),
    ("rand.intn", 2),
    ("time.now_ns", 0),
    ("uuid.rfc4122", 1),
];

pub(super) fn add_to(engine: &mut Engine) -> Result<()> {
    for name in LENIENT {
        let (original, arity) = original(name)?;
        let lenient =
            move |operands: Vec<Value>| Ok(original(&operands).unwrap_or(Value::Undefined));
        add(engine, name, arity, lenient)?;
    }
    let unchanged = growth::FUNCTIONS.map(|(name, _)| name).into_iter();
    for name in unchanged.filter(|name| !LENIENT.contains(name) && *name != "sprintf") {
        let (original, arity) = original(name)?;
        add(engine, name, arity, move |operands| original(&operands))?;
    }
    for (name, arity) in EXTERNAL {
        let refuse = move |_| Err(anyhow!("{name} needs data from outside the files"));
        engine.add_extension(name.into(), arity, Box::new(refuse))?;
    }
    for name in ["regex.match", "re_match"] {
        let (original, arity) = original("regex.match")?;
        // A pattern that is refused here may be valid in Go, so that stays an error.
        let matches = move |operands: Vec<Value>| match operands.as_slice() {
            [Value::String(_), Value::String(_)] => original(&operands),
            _ => Ok(Value::Undefined),
        };
        engine.add_extension(name.into(), arity, Box::new(matches))?;
    }
    let (original, arity) = original("sprintf")?;
    let format = move |operands: Vec<Value>| match operands.as_slice() {
        [Value::String(format), Value::Array(values)] => {
            let values: Vec<_> = values.iter().cloned().collect();
            original(&operands).or_else(|_| original(&balanced(format, values)))
        }
        _ => Ok(Value::Undefined),
    };
    add(engine, "sprintf", arity, format)?;
    for (name, wanted) in [("any", true), ("all", false)] {
        let fold = move |operands: Vec<Value>| {
            let decides = |item: &Value| (*item == Value::Bool(true)) == wanted;
            Ok(match operands.first() {
                Some(Value::Array(items)) => (items.iter().any(decides) == wanted).into(),
                Some(Value::Set(items)) => (items.iter().any(decides) == wanted).into(),
                _ => Value::Undefined,
            })
        };
        engine.add_extension(name.into(), 1, Box::new(fold))?;
    }
    Ok(())
}

fn add(
    engine: &mut Engine,
    name: &str,
    arity: u8,
    function: impl Fn(Vec<Value>) -> Result<Value> + Clone + Send + Sync + 'static,
) -> Result<()> {
    let estimate = growth::FUNCTIONS.iter().find(|own| own.0 == name).map(|own| own.1);
    let bounded = move |operands: Vec<Value>| {
        estimate.map_or(Ok(()), |estimate| growth::spend(estimate, &operands))?;
        function(operands)
    };
    engine.add_extension(name.into(), arity, Box::new(bounded))
}

pub(super) fn arity(name: &str) -> Option<usize> {
    BUILTINS.get(name).map(|(_, arity)| usize::from(*arity))
}

/// regorus's own function, which wants places in a source for its errors.
fn original(name: &str) -> Result<(Function, u8)> {
    let (function, arity) = *BUILTINS.get(name).with_context(|| format!("regorus lacks {name}"))?;
    let source = Source::from_contents("call".into(), name.into())?;
    let span = Span { source, line: 1, col: 1, start: 0, end: 0 };
    let operand = Ref::new(Expr::Null { span: span.clone(), value: Value::Null, eidx: 0 });
    let operands = vec![operand; usize::from(arity)];
    let call = move |values: &[Value]| {
        function(&span, &operands, values, true).map_err(|error| {
            let text = error.to_string();
            anyhow!("{}", text.rsplit("error: ").next().unwrap_or_default().replace('\n', " "))
        })
    };
    Ok((Arc::new(call), arity))
}

/// Operands of `sprintf` that give what Go prints when there are too few or too many values.
fn balanced(format: &str, values: Vec<Value>) -> [Value; 2] {
    let (mut fixed, mut used, mut rest) = (String::new(), 0, format);
    while let Some((before, after)) = rest.split_once('%') {
        let Some(at) = after.find(|own: char| own.is_ascii_alphabetic() || own == '%') else {
            break;
        };
        let (directive, verb) = (&after[..=at], &after[at..=at]);
        used += usize::from(verb != "%");
        let parts = match verb {
            _ if verb == "%" || used <= values.len() => [before, "%", directive, ""],
            _ => [before, "%%!", verb, "(MISSING)"],
        };
        fixed.extend(parts);
        rest = &after[at + 1..];
    }
    fixed.push_str(rest);
    if let Some(extra) = values.get(used..).filter(|extra| !extra.is_empty()) {
        let typed =
            |own: &Value| if matches!(own, Value::Number(_)) { "int=%v" } else { "string=%v" };
        fixed.extend(["%%!(EXTRA ", &extra.iter().map(typed).collect::<Vec<_>>().join(", "), ")"]);
    }
    [fixed.into(), values.into()]
}
