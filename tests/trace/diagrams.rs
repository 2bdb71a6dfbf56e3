//! Checks traces against the diagrams that courses draw for closures and execution contexts.

use serde_json::{Value, json};

use crate::replay::{ReplayState, as_array, as_str, parse_events, replay_events};
use crate::{filter_events, read_golden_program, trace_and_replay, trace_program};

/// Returns the successive states of the context stack of `program`, each listed innermost first.
fn collect_context_stacks(program: &str) -> Vec<String> {
    let mut stacks = Vec::new();
    replay_events(&parse_events(&trace_program(program).to_json()), |state: &ReplayState, _| {
        let name = |context: &Value| {
            let calling = state.stack.iter().find(|it| it["context"] == context["calling"]);
            format!(
                "{}{}",
                as_str(&context["name"]),
                calling.map(|it| format!(" from {}", as_str(&it["name"]))).unwrap_or_default()
            )
        };
        stacks.push(state.stack.iter().rev().map(name).collect::<Vec<_>>().join(", "));
    });
    stacks.dedup();
    stacks
}

#[test]
fn recursion_pushes_a_context_for_each_call() {
    let depths = [0, 1, 2, 3, 2, 1, 0].map(|depth| "countdown, ".repeat(depth) + "global");
    assert_eq!(
        collect_context_stacks(&read_golden_program("recursion-stack")),
        [&depths[..], &[String::new()]].concat()
    );
}

#[test]
fn direct_eval_declares_variables_in_calling_context() {
    let program = read_golden_program("eval-stack");
    let expected = [
        "global",
        "eval from global, global",
        "global",
        "voyage, global",
        "eval from voyage, voyage, global",
        "voyage, global",
        "global",
        "",
    ];
    assert_eq!(collect_context_stacks(&program), expected);
    let (_, state) = trace_and_replay(&program);
    assert_eq!(state.nodes[&1]["harbour"], "'global'");
    assert_eq!(state.nodes[&state.find_ids_by_label("voyage")[1]]["cabin"], "'local'");
}

#[test]
fn bindings_are_created_before_they_are_assigned() {
    let (events, mut last) =
        (parse_events(&trace_program(&read_golden_program("variable-object")).to_json()), None);
    let created = json!({ "arguments": "[Arguments] { '0': 4 }", "cups": "4", "boil": "[Function: boil]", "leaf": "undefined",
        "pour": "undefined", "ready": "<uninitialized>" });
    assert_eq!(filter_events(&events, "created")[1]["bindings"], created);
    let state = replay_events(&events, |state, _| {
        last =
            state.stack.get(1).and_then(|it| Some(state.nodes[&it["env"].as_u64()?].clone())).or(last.take());
    });
    let last = last.unwrap();
    assert_eq!([&last["leaf"], &last["ready"]], ["'oolong'", "true"]);
    assert_eq!(
        [&last["pour"], &last["boil"]],
        [state.find_ids_by_label("gently")[0], state.find_ids_by_label("boil")[0]]
    );
}

#[test]
fn an_activation_object_outlives_its_call() {
    let (events, state) = trace_and_replay(&read_golden_program("activation-object"));
    let [_, first, second] = state.find_ids_by_label("makeTicket")[..] else {
        panic!("expected one function and two environments")
    };
    assert_eq!(state.get_entry(state.get_global("first"), "[[Environment]]"), first);
    assert_eq!(state.death_steps[&second]["at"][0], 13);
    let [retained] = filter_events(&events, "retained")[..] else {
        panic!("expected exactly one retained environment")
    };
    assert_eq!(retained["env"], first);
    assert_eq!(retained["closure"], json!({ "id": state.get_global("first"), "name": "next", "line": 5 }));
    assert_eq!(
        retained["path"],
        json!([{ "id": 1, "via": "first" }, { "id": state.get_global("first"), "via": "[[Environment]]" }])
    );
    let statuses: Vec<_> = as_array(&retained["variables"])
        .iter()
        .map(|it| [as_str(&it["name"]), as_str(&it["status"])])
        .collect();
    assert_eq!(statuses, [["next", "freed"], ["number", "used"], ["scrap", "freed"]]);
}

#[test]
fn five_closures_from_a_let_loop_have_five_environments() {
    let (events, state) = trace_and_replay(&read_golden_program("let-loop"));
    assert_eq!(filter_events(&events, "retained").len(), 5);
    for iteration in 0..5 {
        let env = state
            .get_entry(state.get_entry(state.get_global("lamps"), &iteration.to_string()), "[[Environment]]");
        assert_eq!(env, state.find_ids_by_label(&format!("iteration {}", iteration + 1))[0]);
        assert_eq!(
            (state.get_entry(env, "floor"), state.get_entry(env, "[[parent]]")),
            (&iteration.to_string().into(), &2.into())
        );
    }
}
