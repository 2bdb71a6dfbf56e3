//! Replays a JSON trace as a viewer would, and checks the invariants in `docs/trace-format.md`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

/// Reachability is checked only in the first steps, because each check is linear in the heap size.
const MAX_REACHABILITY_CHECK_STEPS: u64 = 1_000;

#[derive(Default)]
pub struct ReplayState {
    /// Maps each node id to the values of its bindings or properties.
    pub nodes: BTreeMap<u64, BTreeMap<String, Value>>,
    /// Maps each node id to the `env` or `object` event that created it.
    pub creation_events: BTreeMap<u64, Value>,
    /// The `push` event of each context on the stack, with its current `env` added.
    pub stack: Vec<Value>,
    pub output: String,
    /// Maps each node id to the step at which it became unreachable.
    pub death_steps: BTreeMap<u64, Value>,
    suspended: BTreeMap<u64, Value>,
    tasks: BTreeMap<u64, Value>,
    referenced_ids: BTreeSet<u64>,
    pending_deaths: Vec<u64>,
    steps: u64,
}

pub fn parse_events(json: &str) -> Vec<Value> {
    json.split_terminator('\n').map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn as_array(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

pub fn as_str(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn as_u64(value: &Value) -> u64 {
    value.as_u64().unwrap()
}

/// Calls `visit` with the current state and the event of each step, and returns the final state.
pub fn replay_events(events: &[Value], mut visit: impl FnMut(&ReplayState, &Value)) -> ReplayState {
    assert_eq!((&events[0]["event"], &events[0]["version"]), (&"trace".into(), &1.into()));
    let mut state = ReplayState::default();
    for event in events {
        state.apply_event(event);
        if event["event"] == "step" {
            visit(&state, event);
        }
    }
    let end = &events[events.len() - 1];
    assert_eq!((as_str(&end["event"]), as_u64(&end["steps"])), ("end", state.steps));
    assert!(state.referenced_ids.iter().all(|id| state.nodes.contains_key(id)));
    state
}

impl ReplayState {
    fn record_references<'a>(&mut self, values: impl IntoIterator<Item = &'a Value>) {
        for id in values.into_iter().filter_map(Value::as_u64) {
            assert!(
                !self.death_steps.contains_key(&id),
                "unreachable node {id} is referenced after step {}",
                self.steps
            );
            self.referenced_ids.insert(id);
        }
    }

    fn get_entries_mut(&mut self, id: &Value) -> &mut BTreeMap<String, Value> {
        self.nodes.get_mut(&as_u64(id)).expect("a node is created before it is modified")
    }

    fn add_node(&mut self, event: &Value, entries: BTreeMap<String, Value>) {
        self.record_references(entries.values());
        assert!(self.nodes.insert(as_u64(&event["id"]), entries).is_none(), "an id is reused: {event}");
        self.creation_events.insert(as_u64(&event["id"]), event.clone());
    }

    fn find_context_mut(&mut self, event: &Value) -> &mut Value {
        self.stack
            .iter_mut()
            .rfind(|it| it["context"] == event["context"])
            .expect("the context is on the stack")
    }

    fn apply_event(&mut self, event: &Value) {
        self.record_references(
            ["env", "object", "value", "thrown", "this", "function"].map(|field| &event[field]),
        );
        match as_str(&event["event"]) {
            "step" => self.apply_step(event),
            "push" => self.stack.push(event.clone()),
            "scope" => self.find_context_mut(event)["env"] = event["env"].clone(),
            "this" => self.find_context_mut(event)["this"] = event["value"].clone(),
            "pop" | "suspend" => {
                let context = self.stack.pop().unwrap();
                assert_eq!(context["context"], event["context"]);
                self.suspended
                    .extend((event["event"] == "suspend").then(|| (as_u64(&event["context"]), context)));
            }
            "resume" => self.stack.push(self.suspended.remove(&as_u64(&event["context"])).unwrap()),
            "env" => {
                let bindings = as_array(&event["bindings"])
                    .iter()
                    .map(|it| (as_str(&it["name"]).into(), it["value"].clone()));
                let links = ["parent", "object"].map(|link| (format!("[[{link}]]"), event[link].clone()));
                self.add_node(event, bindings.chain(links).collect());
            }
            "object" => {
                let properties =
                    as_array(&event["properties"]).iter().map(|it| (as_str(&it[0]).into(), it[1].clone()));
                self.add_node(event, properties.collect());
            }
            "write" => {
                _ = self
                    .get_entries_mut(&event["env"])
                    .insert(as_str(&event["name"]).into(), event["value"].clone())
            }
            "unbind" => _ = self.get_entries_mut(&event["env"]).remove(as_str(&event["name"])).unwrap(),
            "property" if event["value"].is_null() => {
                _ = self.get_entries_mut(&event["object"]).remove(as_str(&event["key"])).unwrap()
            }
            "property" => {
                _ = self
                    .get_entries_mut(&event["object"])
                    .insert(as_str(&event["key"]).into(), event["value"].clone())
            }
            "exit" => {
                let bindings = self.creation_events[&as_u64(&event["env"])]["bindings"].clone();
                for freed in as_array(&bindings).iter().filter(|it| it["capturedBy"].is_null()) {
                    self.get_entries_mut(&event["env"])
                        .remove(as_str(&freed["name"]))
                        .expect("an environment exits once");
                }
            }
            "lookup" => self.record_references(as_array(&event["path"])),
            "retained" => self.record_references(as_array(&event["path"]).iter().map(|it| &it["id"])),
            "enqueue" => {
                self.record_references(as_array(&event["holds"]));
                self.tasks.insert(as_u64(&event["task"]), event["holds"].clone());
            }
            "dequeue" => _ = self.tasks.remove(&as_u64(&event["task"])).unwrap(),
            "unreachable" => self.pending_deaths.extend(as_array(&event["ids"]).iter().map(as_u64)),
            "output" if event["stream"].is_null() => self.output += as_str(&event["text"]),
            _ => {}
        }
    }

    fn apply_step(&mut self, step: &Value) {
        self.steps += 1;
        assert_eq!(as_u64(&step["step"]), self.steps);
        assert_eq!(&step["context"], self.stack.last().map_or(&Value::Null, |it| &it["context"]), "{step}");
        assert!(
            as_str(&step["text"]).ends_with('.')
                && as_str(&step["text"]).matches('`').count().is_multiple_of(2),
            "{step}"
        );
        for id in std::mem::take(&mut self.referenced_ids) {
            assert!(self.nodes.contains_key(&id), "{id} has no `env` or `object` event before {step}");
        }
        for id in std::mem::take(&mut self.pending_deaths) {
            assert!(
                self.death_steps.insert(id, step.clone()).is_none(),
                "node {id} is reported unreachable twice"
            );
        }
        if self.steps <= MAX_REACHABILITY_CHECK_STEPS {
            let garbage = self.find_reachable_ids().into_iter().find(|id| self.death_steps.contains_key(id));
            assert_eq!(garbage, None, "a node reported as unreachable is reachable at {step}");
        }
    }

    pub fn find_reachable_ids(&self) -> BTreeSet<u64> {
        let contexts = self.stack.iter().flat_map(|it| [&it["env"], &it["function"], &it["this"]]);
        let held = contexts.chain(self.tasks.values().flat_map(as_array)).filter_map(Value::as_u64);
        let (mut pending, mut reached) = (Vec::from_iter(held.chain([1, 2])), BTreeSet::new());
        while let Some(id) = pending.pop() {
            if reached.insert(id) {
                pending.extend(self.nodes[&id].values().filter_map(Value::as_u64));
            }
        }
        reached
    }

    /// Returns the ids of the nodes whose label is `label`.
    pub fn find_ids_by_label(&self, label: &str) -> Vec<u64> {
        self.creation_events.iter().filter(|it| it.1["label"] == label).map(|it| *it.0).collect()
    }

    /// Returns the value of the global variable `name`.
    pub fn get_global(&self, name: &str) -> &Value {
        self.nodes[&2].get(name).unwrap_or_else(|| &self.nodes[&1][name])
    }

    /// Returns the value of the binding or property `key` of the node `holder`.
    pub fn get_entry(&self, holder: &Value, key: &str) -> &Value {
        &self.nodes[&as_u64(holder)][key]
    }
}
