//! Tests of tracing: snapshots, textbook diagrams, object lifetimes, limits and the subcommand.
#![cfg(feature = "cli")]

mod command;
#[allow(dead_code, reason = "the other subcommands' tests use the rest")]
#[path = "../common/mod.rs"]
mod common;
mod diagrams;
mod lifetimes;
mod limits;
mod replay;

use std::fs;
use std::path::Path;

use common::{build_command_in, capture_output};
use rayon::prelude::*;
use replay::{ReplayState, parse_events, replay_events};
use serde_json::Value;
use unsugar::{Source, Trace, TraceOptions, trace};

const SUBCOMMAND: &str = "trace";

fn trace_with_options(program: &str, options: TraceOptions) -> Trace {
    trace(Source::new("a.js", program), options).unwrap()
}

fn trace_program(program: &str) -> Trace {
    trace_with_options(program, TraceOptions::default())
}

/// Returns the trace events of `program` and the state after replaying them.
fn trace_and_replay(program: &str) -> (Vec<Value>, ReplayState) {
    let events = parse_events(&trace_program(program).to_json());
    let state = replay_events(&events, |_, _| {});
    (events, state)
}

fn filter_events<'a>(events: &'a [Value], kind: &str) -> Vec<&'a Value> {
    events.iter().filter(|it| it["event"] == kind).collect()
}

fn read_golden_program(name: &str) -> String {
    fs::read_to_string(format!("{}/tests/trace/golden/{name}.js", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn text_view_matches_snapshots() {
    insta::glob!("golden/*.js", |path| insta::assert_snapshot!(
        trace_program(&fs::read_to_string(path).unwrap()).to_text()
    ));
}

#[test]
fn full_text_view_matches_snapshot() {
    insta::assert_snapshot!(trace_program(&read_golden_program("activation-object")).to_full_text());
}

#[test]
fn json_view_matches_snapshots() {
    for name in ["activation-object", "queues"] {
        insta::assert_snapshot!(format!("{name}.json"), trace_program(&read_golden_program(name)).to_json());
    }
}

/// Each `.out` is also what `unsugar run` prints.
#[test]
fn every_case_has_valid_trace_and_unchanged_output() {
    let directories = ["cases", "articles", "modules"]
        .map(|it| Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(it));
    let files = directories
        .iter()
        .flat_map(|directory| fs::read_dir(directory).unwrap())
        .map(|it| it.unwrap().path());
    let programs: Vec<_> =
        files.filter(|it| it.extension().is_some_and(|it| it == "js" || it == "mjs")).collect();
    assert!(programs.len() > 160);
    programs.par_iter().for_each(|path| {
        let arguments = format!("{} --format json", path.file_name().unwrap().display());
        let command = || build_command_in(path.parent().unwrap(), &arguments);
        let (status, json, errors) = capture_output(&mut command());
        assert_eq!((status, errors.as_str()), (0, ""), "{path:?}");
        let state = replay_events(&parse_events(&json), |_, _| {});
        assert_eq!(state.output, fs::read_to_string(path.with_extension("out")).unwrap(), "{path:?}");
        // The timing of garbage collection must not affect the trace.
        if json.len() < 1 << 20 {
            assert!(capture_output(command().env("UNSUGAR_GC_STRESS", "1")).1 == json, "{path:?}");
        }
    });
}

#[test]
fn trace_is_deterministic_and_uses_virtual_clock() {
    let program = "setTimeout(() => console.log(Math.random(), Date.now(), performance.now()), 86_400_000);";
    let (first, second) = (trace_program(program), trace_program(program));
    assert_eq!(first.to_json(), second.to_json());
    assert!(first.output().ends_with(" 1767312000000 86400000\n"), "{}", first.output());
}

#[test]
fn recording_value_runs_no_script() {
    let (_, state) = trace_and_replay(
        "var runs = 0;
        const count = () => { runs++; };
        const traps = new Proxy({}, { get: count });
        const proxy = new Proxy(function () {}, traps);
        const trapped = { get a() { count(); }, get constructor() { count(); }, get [Symbol.toStringTag]() { count(); },
            toString: count, valueOf: count, [Symbol.for('nodejs.util.inspect.custom')]: count };
        const error = Object.defineProperties(new Error(), { message: { get: count }, name: { get: count } });
        const heir = Object.create(proxy);
        Object.defineProperty(globalThis, 'watched', { get: count, enumerable: true });
        function pass(...all) { return all; }
        pass.call(proxy, trapped, error, heir, [proxy], new Map([[proxy, trapped]]));
        try { throw error; } catch (caught) { if (caught) switch (proxy) {} }",
    );
    assert_eq!(state.get_global("runs"), "0");
    assert!(state.get_entry(state.get_global("trapped"), "get a").is_number());
}

#[test]
fn console_runs_getters_in_a_trace() {
    let program = "class Coin { get [Symbol.toStringTag]() { return ['go', 'ld'].join(''); } } console.log(new Coin());";
    assert_eq!(trace_program(program).output(), "Coin [gold] {}\n");
}

#[test]
fn prototype_property_is_listed_only_after_modification() {
    let (_, state) = trace_and_replay(
        "function Empty() {} function One() {} function Heir() {} function Plain() {} function* steps() {}
        Empty.prototype = {};
        One.prototype = { greet() {} };
        Heir.prototype = Object.create(One.prototype);
        Plain.prototype, steps.prototype;",
    );
    let is_listed = |name| state.nodes[&state.get_global(name).as_u64().unwrap()].contains_key("prototype");
    assert_eq!(["Empty", "One", "Heir", "Plain", "steps"].map(is_listed), [true, true, true, false, false]);
}

#[test]
fn mutations_by_builtin_functions_are_recorded() {
    let (_, state) = trace_and_replay(
        "const list = [3, 1], set = new Set(), target = { gone: 1 }, inner = [];
        list.sort((a, b) => a - b);
        [7].forEach(set.add, set);
        Object.assign(target, { a: 1 });
        Reflect.deleteProperty(target, 'gone');
        Array.prototype.push.bind(inner)('bound');
        Object.setPrototypeOf(target, list);
        Array.prototype.last = function last() {};
        globalThis.late = 1;",
    );
    let get_entry = |name, key| state.get_entry(state.get_global(name), key);
    assert_eq!(
        [
            get_entry("list", "0"),
            get_entry("set", "[[Value 0]]"),
            get_entry("target", "a"),
            get_entry("inner", "0")
        ],
        ["1", "7", "1", "'bound'"]
    );
    assert_eq!(get_entry("target", "[[Prototype]]"), state.get_global("list"));
    assert!(!state.nodes[&state.get_global("target").as_u64().unwrap()].contains_key("gone"));
    assert_eq!(Vec::from_iter(state.nodes[&state.find_ids_by_label("Array.prototype")[0]].keys()), ["last"]);
    assert_eq!(state.get_global("late"), "1");
}

#[test]
fn a_lookup_lists_each_environment_that_it_searches() {
    let (events, state) = trace_and_replay(
        "var far = 1;
        function outer(near) { with ({ own: 2 }) { let here; return [own, near, far, typeof nowhere]; } }
        outer(3);",
    );
    let get_lookup_path = |name: &str| {
        let lookup = filter_events(&events, "lookup").into_iter().rfind(|it| it["name"] == name).unwrap();
        let labels = replay::as_array(&lookup["path"])
            .iter()
            .map(|id| replay::as_str(&state.creation_events[&id.as_u64().unwrap()]["label"]));
        (labels.collect::<Vec<_>>().join(", "), lookup["found"] == true)
    };
    assert_eq!(get_lookup_path("own"), ("block, with".into(), true));
    assert_eq!(get_lookup_path("near"), ("block, with, outer".into(), true));
    assert_eq!(get_lookup_path("far"), ("block, with, outer, global, global object".into(), true));
    assert_eq!(get_lookup_path("nowhere"), ("block, with, outer, global, global object".into(), false));
}

#[test]
fn each_context_records_its_this_value() {
    let (events, state) = trace_and_replay(
        "const owner = { method() { (() => eval('0'))(); } };
        function sloppy() {}
        function strict() { 'use strict'; }
        owner.method(); sloppy(); strict.call(5);",
    );
    let this_values: Vec<_> = filter_events(&events, "push").iter().map(|it| it["this"].clone()).collect();
    let owner = state.get_global("owner").clone();
    assert_eq!(this_values, [1.into(), owner.clone(), owner.clone(), owner, 1.into(), Value::from("5")]);
}

#[test]
fn lowering_temporaries_are_hidden() {
    let json =
        trace_program("for (let i = 0; i < 2; i++) eval('if (i) i'); class A { #p() {} ['k'] = 1 } new A();")
            .to_json();
    let (_, events) = json.split_once('\n').unwrap();
    assert!(!events.contains('%'), "{events}");
}
