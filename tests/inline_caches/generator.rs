//! Generates programs that repeat the same accesses while they mutate shapes, prototypes and globals.
//!
//! Each program uses a random subset of the templates and keys, so that its operations often interact.

use std::fmt::Write;

use fastrand::Rng;

use crate::templates::{self, Scenario};

const STEP_COUNT: usize = 30;

pub fn generate_program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let scenario = &templates::SCENARIOS[rng.usize(..templates::SCENARIOS.len())];
    let mut names = choose_subset(&mut rng, templates::NAMES, 0, 2);
    names.extend(scenario.names);
    let mut keys: Vec<_> = names.iter().map(|name| format!("'{name}'")).collect();
    keys.extend(choose_subset(&mut rng, templates::COMPUTED_KEYS, 0, 2).into_iter().map(str::to_owned));
    let source = include_str!("prelude.js").to_owned();
    let mut generator = Generator { rng, scenario, names, keys, receiver_count: 0, source };
    generator.write_receivers();
    generator.write_accesses();
    generator.write_steps();
    generator.source
}

fn choose_subset(
    rng: &mut Rng,
    templates: &[&'static str],
    min_count: usize,
    max_count: usize,
) -> Vec<&'static str> {
    let count = rng.usize(min_count..=max_count);
    rng.choose_multiple(templates.iter().copied(), count)
}

struct Generator {
    rng: Rng,
    scenario: &'static Scenario,
    names: Vec<&'static str>,
    keys: Vec<String>,
    receiver_count: usize,
    source: String,
}

impl Generator {
    fn write_receivers(&mut self) {
        self.source += "\nconst receivers = [0, 0, 0, 0];\n";
        for index in 0..self.rng.usize(1..=4) {
            let templates = match index {
                0 => self.scenario.receivers,
                _ if self.rng.bool() => templates::DERIVED_RECEIVERS,
                _ => templates::INDEPENDENT_RECEIVERS,
            };
            let receiver = self.expand_any(templates);
            writeln!(
                self.source,
                "try {{ receivers[{index}] = {receiver}; }} catch {{ receivers[{index}] = {{}}; }}"
            )
            .unwrap();
            self.receiver_count += 1;
        }
    }

    /// The number of receivers makes an access monomorphic, polymorphic or megamorphic.
    fn write_accesses(&mut self) {
        self.source += "const accesses = [\n";
        let general_accesses = choose_subset(&mut self.rng, templates::ACCESSES, 0, 8);
        for (index, template) in self.scenario.accesses.iter().chain(&general_accesses).enumerate() {
            let count = [1, 2, self.receiver_count][self.rng.usize(..3)];
            let mut indices = self.rng.choose_multiple(0..self.receiver_count, count);
            if index < self.scenario.accesses.len() && !indices.contains(&0) {
                indices[0] = 0;
            }
            let body = self.expand(template);
            writeln!(
                self.source,
                "  {{ receiverIndices: {indices:?}, operation(receiver, value) {{ {body}; }} }},"
            )
            .unwrap();
        }
        self.source += "];\nrunAccesses();\n";
    }

    /// Some mutations follow each other without an access, which would refill the caches.
    fn write_steps(&mut self) {
        let mut mutations = choose_subset(&mut self.rng, templates::MUTATIONS, 2, 8);
        mutations.extend(self.scenario.mutations);
        let mut targets = choose_subset(&mut self.rng, templates::TARGETS, 0, 4);
        targets.push("receivers[0]");
        for step in 1..=STEP_COUNT {
            let (target, body) = (self.expand_any(&targets), self.expand_any(&mutations));
            writeln!(self.source, "mutate({step}, () => {target}, (target) => {{ {body}; }});").unwrap();
            if step == STEP_COUNT || self.rng.bool() {
                self.source += "runAccesses();\n";
            }
        }
    }

    fn expand_any(&mut self, templates: &[&str]) -> String {
        let template = templates[self.rng.usize(..templates.len())];
        self.expand(template)
    }

    /// Replaces each placeholder in `template` with an independent random choice.
    fn expand(&mut self, template: &str) -> String {
        let mut parts = template.split('$');
        let mut output = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let rest = part.trim_start_matches(|character: char| character.is_ascii_uppercase());
            output += &match &part[..part.len() - rest.len()] {
                "KEY" => self.keys[self.rng.usize(..self.keys.len())].clone(),
                "NAME" => self.names[self.rng.usize(..self.names.len())].to_owned(),
                "RECEIVER" => format!("receivers[{}]", self.rng.usize(..self.receiver_count)),
                "VALUE" => self.expand_any(templates::VALUES),
                "BOOLEAN" => self.rng.bool().to_string(),
                "" => "$".to_owned(),
                placeholder => panic!("unknown placeholder ${placeholder} in template `{template}`"),
            };
            output += rest;
        }
        output
    }
}
