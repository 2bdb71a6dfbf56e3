//! The step at which objects become unreachable, and the report on retained environments.

use crate::replay::{as_array, as_str};
use crate::{filter_events, read_golden_program, trace_and_replay};

/// Returns the line at which the single `Probe` instance in `program` becomes unreachable, if it does.
fn find_probe_death_line(program: &str) -> Option<u64> {
    let (_, state) = trace_and_replay(&format!("class Probe {{}} {program}"));
    let [_, instance] = state.find_ids_by_label("Probe")[..] else {
        panic!("expected the class and one instance")
    };
    state.death_steps.get(&instance).map(|step| step["at"][0].as_u64().unwrap_or(0))
}

/// Returns "name status" for each variable of each environment that `program` retains.
fn get_variable_statuses(program: &str) -> Vec<String> {
    let (events, _) = trace_and_replay(program);
    let variables = filter_events(&events, "retained").into_iter().flat_map(|it| as_array(&it["variables"]));
    variables.map(|it| format!("{} {}", as_str(&it["name"]), as_str(&it["status"]))).collect()
}

#[test]
fn object_is_unreachable_from_step_that_removes_last_reference() {
    for (program, line) in [
        ("let a = new Probe(), b = a;\n a = null;\n b = null;\n a = 1;", 3),
        ("let a = { p: new Probe() };\n a.p.back = a;\n a = null;\n a = 1;", 3),
        ("const list = [new Probe()];\n list.push(1);\n list.length = 0;\n list.push(1);", 3),
        ("const map = new Map([[1, new Probe()]]);\n map.delete(1);\n map.set(2, 2);", 2),
        ("function f() { const p = new Probe();\n return 1; }\n let a = f();", 2),
        (
            "function f() { const p = new Probe(); return () => p; }\n let g = f();\n g();\n g = null;\n g = 1;",
            4,
        ),
        ("function f() { const p = new Probe(), n = 1;\n return () => n; }\n let g = f();", 2),
        (
            "function* g() { const p = new Probe(); yield; }\n let it = g();\n it.next();\n it = null;\n it = 1;",
            4,
        ),
        ("function* g(p) {}\n const it = g(new Probe());\n it.return();\n let a;", 3),
        ("let t = setTimeout(() => {}, 9, new Probe());\n clearTimeout(t);\n t = null;\n t = 1;", 3),
        (
            "let list = Array(200).fill(0), p = new Probe();\n list.push(p);\n p = null;\n list = null;\n p = 1;",
            4,
        ),
        (
            "const list = Array(200).fill(0); let p = new Probe();\n list.push(p);\n p = null;\n list.length = 0;\n p = 1;",
            4,
        ),
        (
            "const weak = new WeakMap(); let key = {}, p = new Probe();\n weak.set(key, p);\n p = null;\n key = null;\n p = 1;",
            4,
        ),
        ("let p = new Probe(); const weak = new WeakRef(p);\n p = null;\n p = 1;", 2),
    ] {
        assert_eq!(find_probe_death_line(program), Some(line), "{program}");
    }
}

#[test]
fn indirectly_reachable_object_is_never_reported_unreachable() {
    for holder in [
        "const list = Array(200).fill(0); list.push(p);",
        "const weak = new WeakMap([[globalThis, p]]);",
        "const bound = Object.bind(null, p);",
        "const proxy = new Proxy(p, {});",
        "Math.kept = p;",
        "const iterator = [p].values();",
        "const never = new Promise(() => {}); (async q => { await never; })(p);",
    ] {
        assert_eq!(
            find_probe_death_line(&format!("let p = new Probe(); {holder}\n p = null;\n p = 1;")),
            None,
            "{holder}"
        );
    }
}

#[test]
fn lifetimes_are_exact_across_collections() {
    let (_, state) = trace_and_replay(
        "let latest;\nfor (var i = 0; i < 300; i++)\n latest = { i, bulk: new ArrayBuffer(1 << 20) };",
    );
    let objects = state.find_ids_by_label("Object");
    let steps: Vec<_> = objects
        .iter()
        .filter_map(|id| state.death_steps.get(id))
        .map(|it| it["step"].as_u64().unwrap())
        .collect();
    assert_eq!((objects.len(), steps.len()), (300, 299));
    assert!(steps.windows(2).all(|pair| pair[1] - pair[0] == 3), "{steps:?}");
}

#[test]
fn variable_captured_only_by_unreachable_closure_is_flagged() {
    assert_eq!(
        get_variable_statuses(&read_golden_program("sibling-leak")),
        ["user used", "photo sibling", "measure freed"]
    );
    let both = "function f(a, b) { return [() => a, () => b]; } const pair = f(1, 2);";
    assert_eq!(get_variable_statuses(both), ["a used", "b used"]);
    assert_eq!(get_variable_statuses(&format!("{both} pair.pop();")), ["a used", "b sibling"]);
}

#[test]
fn closure_reachable_only_through_flagged_variable_does_not_count_as_use() {
    let program = "function f(big, n) { function read() { big; } function start() { read(); } return () => n; } const g = f([], 1);";
    assert_eq!(get_variable_statuses(program), ["big sibling", "n used", "read sibling", "start freed"]);
    assert_eq!(
        get_variable_statuses(&program.replace("() => n", "start")),
        ["big used", "n freed", "read used", "start freed"]
    );
}

#[test]
fn every_environment_in_leak_chain_is_flagged() {
    let program =
        "let last; function swap(n) { const old = last; (() => old); last = () => n; } swap(1); swap(2);";
    assert_eq!(get_variable_statuses(program), ["n used", "old sibling"].repeat(2));
}

#[test]
fn closure_uses_variables_captured_by_nested_functions() {
    assert_eq!(get_variable_statuses("function f(a) { return () => () => a; } const g = f(1);"), ["a used"]);
    assert_eq!(
        get_variable_statuses("const f = (a, b) => () => eval('a'); const g = f(1, 2);"),
        ["a used", "b used"]
    );
    assert_eq!(
        get_variable_statuses("const f = (a, b) => { eval(''); return () => a; }; const g = f(1, 2);"),
        ["a used", "b sibling"]
    );
}

#[test]
fn retaining_path_includes_omitted_elements() {
    let (events, _) =
        trace_and_replay("const all = Array(500).fill(0); (secret => all.push(() => secret))(1);");
    let edge_names: Vec<_> = as_array(&filter_events(&events, "retained")[0]["path"])
        .iter()
        .map(|it| as_str(&it["via"]))
        .collect();
    assert_eq!(edge_names, ["all", "500", "[[Environment]]"]);
}

#[test]
fn long_retaining_path_is_elided_in_the_middle() {
    let (events, _) = trace_and_replay(
        "let last; const link = earlier => () => earlier; for (let i = 0; i < 100; i++) last = link(last);",
    );
    let retained = filter_events(&events, "retained");
    let edge_names: Vec<_> = as_array(&retained[0]["path"]).iter().map(|it| as_str(&it["via"])).collect();
    assert_eq!(
        (retained.len(), edge_names.len(), edge_names[0], edge_names[8], edge_names[16]),
        (100, 17, "last", "…", "[[Environment]]")
    );
}
