//! Rewrites a parsed expression with the macros that the crate lacks.

use std::mem;

use cel::IdedExpr;
use cel::common::ast::{CallExpr, EntryExpr, Expr, operators};

use super::ENVIRONMENT;

/// A macro's name, its number of arguments, and what it means. `_0` is its target and `_1` its
/// first argument. `[a].map(x, b)[0]` binds `x`.
const MACROS: [(&str, usize, &str); 9] = [
    ("bind", 3, "[_2].map(_1, _3)[0]"),
    ("all", 3, "_pairs(_0).all(_p, [_p[0]].all(_1, [_p[1]].all(_2, _3)))"),
    ("exists", 3, "_pairs(_0).exists(_p, [_p[0]].all(_1, [_p[1]].all(_2, _3)))"),
    ("existsOne", 3, EXISTS_ONE),
    ("exists_one", 3, EXISTS_ONE),
    ("transformList", 3, "_pairs(_0).map(_p, [_p[0]].map(_1, [_p[1]].map(_2, _3)[0])[0])"),
    (
        "transformList",
        4,
        "_pairs(_0).map(_p, [_p[0]].map(_1, [_p[1]].map(_2, _3, _4))[0]).flatten()",
    ),
    (
        "transformMap",
        3,
        "_map(_pairs(_0).map(_p, [_p[0]].map(_1, [_p[1]].map(_2, [_1, _3])[0])[0]))",
    ),
    (
        "transformMap",
        4,
        "_map(_pairs(_0).map(_p, [_p[0]].map(_1, [_p[1]].map(_2, _3, [_1, _4]))[0]).flatten())",
    ),
];
const EXISTS_ONE: &str = "_pairs(_0).exists_one(_p, [_p[0]].all(_1, [_p[1]].all(_2, _3)))";

pub(super) fn expanded(mut tree: IdedExpr) -> IdedExpr {
    expand(&mut tree);
    tree
}

pub(super) fn depth(tree: &mut IdedExpr) -> usize {
    1 + children(tree).into_iter().map(depth).max().unwrap_or(0)
}

fn expand(tree: &mut IdedExpr) {
    children(tree).into_iter().for_each(expand);
    if let Expr::Select(select) = &mut tree.expr
        && select.test
    {
        pass_through("_nullAsEmpty", &mut select.operand);
    }
    let Expr::Call(call) = &mut tree.expr else { return };
    // The crate's own maps take themselves for unequal to ours, so both sides are asked.
    let is_equality = [operators::EQUALS, operators::NOT_EQUALS].contains(&call.func_name.as_str());
    if is_equality {
        call.func_name =
            if call.func_name == operators::EQUALS { "_equal" } else { "_unequal" }.into();
        return;
    }
    let is_called =
        |own: &&(&str, usize, &str)| own.0 == call.func_name && own.1 == call.args.len();
    let meaning =
        MACROS.iter().find(is_called).and_then(|own| ENVIRONMENT.parser().parse(own.2).ok());
    if let (Some(mut meaning), Some(target)) = (meaning, &call.target) {
        let arguments: Vec<_> = [&**target].into_iter().chain(&call.args).collect();
        substitute(&mut meaning, &arguments);
        *tree = meaning;
    }
}

fn substitute(tree: &mut IdedExpr, arguments: &[&IdedExpr]) {
    let argument = |name: &str| arguments.get(name.strip_prefix('_')?.parse::<usize>().ok()?);
    match &mut tree.expr {
        Expr::Ident(name) => {
            if let Some(argument) = argument(name) {
                *tree = (*argument).clone();
            }
            return;
        }
        Expr::Comprehension(each) => {
            if let Some(Expr::Ident(name)) = argument(&each.iter_var).map(|own| &own.expr) {
                each.iter_var.clone_from(name);
            }
        }
        _ => {}
    }
    for child in children(tree) {
        substitute(child, arguments);
    }
}

pub(super) fn pass_through(function: &str, tree: &mut IdedExpr) {
    let args = vec![mem::take(tree)];
    tree.expr = Expr::Call(CallExpr { func_name: function.into(), target: None, args });
}

pub(super) fn children(tree: &mut IdedExpr) -> Vec<&mut IdedExpr> {
    match &mut tree.expr {
        Expr::Call(call) => call.target.as_deref_mut().into_iter().chain(&mut call.args).collect(),
        Expr::Comprehension(each) => {
            vec![
                &mut each.iter_range,
                &mut each.accu_init,
                &mut each.loop_cond,
                &mut each.loop_step,
                &mut each.result,
            ]
        }
        Expr::List(list) => list.elements.iter_mut().collect(),
        Expr::Map(map) => (map.entries.iter_mut())
            .flat_map(|entry| match &mut entry.expr {
                EntryExpr::MapEntry(entry) => vec![&mut entry.key, &mut entry.value],
                EntryExpr::StructField(field) => vec![&mut field.value],
            })
            .collect(),
        Expr::Select(select) => vec![&mut select.operand],
        _ => Vec::new(),
    }
}
