//! The last section of the text view: the environments that closures retain.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use unsugar_runtime::recording::{
    EnvKind, Environment, GLOBAL_LEXICAL, GLOBAL_OBJECT, RetainedEnv, RetentionStatus,
};

use super::MAX_VALUE_WIDTH;
use crate::trace::catalog::{Catalog, format_count, join_with_and, truncate_list, truncate_text};

/// How many environments of one scope are described.
const MAX_ENVS_PER_SCOPE: usize = 5;
/// The number of variables listed per status in each environment.
const MAX_VARIABLES_PER_STATUS: usize = 8;
/// Applies separately to the scopes with a likely leak and to those without.
const MAX_SCOPES: usize = 10;

pub fn write_retention_report(catalog: &Catalog, is_full: bool, text: &mut String) {
    let retains_variable =
        |it: &&RetainedEnv| it.variables.iter().any(|it| it.status != RetentionStatus::Freed);
    let retained_envs = catalog
        .recording
        .retained
        .iter()
        .filter(retains_variable)
        .filter_map(|it| Some((it, catalog.get_env(it.env)?)));
    let (mut groups, mut indices) = (Vec::<Vec<_>>::new(), FxHashMap::default());
    for (retained, env) in retained_envs.filter(|it| it.1.kind != EnvKind::Class) {
        let index = *indices
            .entry((env.location, env.iteration > 0, has_leaked_variable(retained)))
            .or_insert(groups.len());
        groups.resize(groups.len().max(index + 1), Vec::new());
        groups[index].push((retained, env));
    }
    if groups.is_empty() {
        return text.push_str("No closure keeps an environment alive.\n");
    }
    // Likely leaks come last, where a terminal still shows them.
    groups.sort_by_key(|group| has_leaked_variable(group[0].0));
    _ = writeln!(
        text,
        "Closures still keep {} alive:",
        format_count(groups.iter().map(Vec::len).sum(), "environment")
    );
    let limit = |maximum: usize| if is_full { usize::MAX } else { maximum };
    let (without_leaks, with_leaks) =
        groups.split_at(groups.partition_point(|group| !has_leaked_variable(group[0].0)));
    for scopes in [without_leaks, with_leaks] {
        for group in scopes.iter().take(limit(MAX_SCOPES)) {
            for (retained, env) in group.iter().take(limit(MAX_ENVS_PER_SCOPE)) {
                write_retained_env(catalog, retained, env, limit(MAX_VARIABLES_PER_STATUS), text);
            }
            if let Some(location) = group.get(limit(MAX_ENVS_PER_SCOPE)).and_then(|it| it.1.location) {
                _ = writeln!(
                    text,
                    "\n  … and {} from {}",
                    format_count(group.len() - MAX_ENVS_PER_SCOPE, "more environment"),
                    catalog.format_line(location)
                );
            }
        }
        let omitted_count: usize = scopes.iter().skip(limit(MAX_SCOPES)).map(Vec::len).sum();
        if omitted_count > 0 {
            _ = writeln!(
                text,
                "\n  … and {} from other scopes",
                format_count(omitted_count, "more environment")
            );
        }
    }
}

fn has_leaked_variable(retained: &RetainedEnv) -> bool {
    retained.variables.iter().any(|it| it.status == RetentionStatus::Sibling)
}

fn write_retained_env(
    catalog: &Catalog,
    retained: &RetainedEnv,
    env: &Environment,
    limit: usize,
    text: &mut String,
) {
    let title = catalog.format_env_title(env);
    let line_suffix = env
        .location
        .map(|location| format!(" on {}", catalog.format_line(location)))
        .filter(|it| !title.ends_with(it))
        .unwrap_or_default();
    _ = writeln!(text, "\n  {title}{line_suffix}, kept by {}", catalog.describe_retainer(retained, ""));
    _ = writeln!(text, "    path:  {}", format_retaining_path(catalog, retained));
    let with_status = |status| retained.variables.iter().filter(move |it| it.status == status);
    for (status, prefix) in [(RetentionStatus::Used, "used: "), (RetentionStatus::Sibling, "LEAK? ")] {
        for variable in with_status(status).take(limit) {
            _ = writeln!(
                text,
                "    {prefix} {} = {}",
                variable.name,
                truncate_text(&variable.value, MAX_VALUE_WIDTH)
            );
            if status == RetentionStatus::Sibling {
                let reason = catalog.describe_leak_cause(env, variable, "");
                _ = writeln!(
                    text,
                    "           Nothing can use it any more. It is kept only because {reason}."
                );
            }
        }
        if let omitted_count @ 1.. = with_status(status).skip(limit).count() {
            _ = writeln!(text, "    {prefix} … and {}", format_count(omitted_count, "more variable"));
        }
    }
    let freed: Vec<_> = with_status(RetentionStatus::Freed).map(|it| it.name.to_string()).collect();
    if !freed.is_empty() {
        _ = writeln!(
            text,
            "    freed: {} (never captured)",
            join_with_and(truncate_list(freed.into_iter(), limit))
        );
    }
}

/// Formats the path from a root to `retained` like an expression, such as `listeners[0] → [[Environment]]`.
fn format_retaining_path(catalog: &Catalog, retained: &RetainedEnv) -> String {
    let mut path = match retained.path.first().map(|it| it.0) {
        Some(GLOBAL_OBJECT | GLOBAL_LEXICAL) => String::new(),
        Some(root) if catalog.get_object(root).is_some_and(|it| it.is_builtin) => catalog.format_title(root),
        Some(root) if catalog.get_env(root).is_some() => catalog.format_title(root),
        Some(root) => format!("{} (held by the engine)", catalog.format_title(root)),
        None => String::new(),
    };
    for (id, via) in &retained.path {
        let needs_arrow = via.starts_with("[[")
            || &**via == "…"
            || via.contains(' ')
            || catalog.get_env(*id).is_some()
            || path.ends_with("]]")
            || path.ends_with('…');
        _ = match via.chars().next() {
            _ if path.is_empty() => write!(path, "{via}"),
            Some('0'..='9' | '\'' | '"') if !path.ends_with("]]") => write!(path, "[{via}]"),
            _ if needs_arrow => write!(path, " → {via}"),
            _ => write!(path, ".{via}"),
        };
    }
    path
}
