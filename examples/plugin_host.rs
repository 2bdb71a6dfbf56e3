//! A plug-in host. Each plug-in is a module in a realm of its own, and gets a small API.
//!
//! `cargo run --example plugin_host`

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use unsugar::{Class, Data, Engine, Error, Function, ModuleLoader, Result, Source, Stream};

const PLUGINS: [(&str, &str); 3] = [
    (
        "word-count",
        "import { words } from 'host:text';
        export function onSave(document, store) {
            store.set('words', String(words(document.body).length));
            return document;
        }",
    ),
    (
        "sign",
        "export async function onSave(document, store) {
            console.log('signing', store.get('words'), 'words');
            return { ...document, body: `${document.body} -- ${await currentUser()}` };
        }",
    ),
    ("runaway", "export function onSave() { for (;;); }"),
];

#[derive(Debug, Serialize, Deserialize)]
struct Document {
    title: String,
    body: String,
}

/// What a plug-in must export.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Plugin {
    on_save: Function,
}

/// Rust data that the plug-ins share, and reach only through its methods.
#[derive(Default)]
struct Store(RefCell<BTreeMap<String, String>>);

/// The only module that a plug-in can import.
struct Library;

impl ModuleLoader for Library {
    fn load(&mut self, address: &str) -> Result<Source, String> {
        match address {
            "host:text" => Ok(Source::new(address, r"export const words = text => text.match(/\w+/g) ?? []")),
            _ => Err("the host has no such module".into()),
        }
    }
}

fn main() -> Result<()> {
    let mut engine = Engine::builder()
        .time_limit(Duration::from_millis(500))
        .loader(Library)
        .output(|_: Stream, text: &str| write!(io::stdout(), "[plug-in] {text}"))
        .build();
    engine.define_class(
        &Class::<Store>::new("Store")
            .method("get", |_, store, (key,): (String,)| Ok(store.0.borrow().get(&key).cloned()))
            .method("set", |_, store, (key, value)| Ok(store.0.borrow_mut().insert(key, value))),
    )?;
    let store = engine.new_data(Store::default())?;

    let mut document = Document { title: "Note".into(), body: "Buy more tea".into() };
    for (name, code) in PLUGINS {
        match load(&mut engine, name, code).and_then(|plugin| save(&mut engine, &plugin, &document, &store)) {
            Ok(changed) => document = changed,
            Err(error @ Error::TimeLimit(_)) => println!("{name} was stopped: {error}"),
            Err(error) => println!("{name} failed: {error}"),
        }
    }
    println!("{document:?}\n{:?}", store.0.borrow());
    Ok(())
}

fn load(engine: &mut Engine, name: &str, code: &str) -> Result<Plugin> {
    let realm = engine.new_realm()?;
    engine.switch_realm(&realm)?;
    engine.register_async("currentUser", |_, ()| async { Ok("the editor") })?;
    engine.eval_module(Source::new(name, code))
}

fn save(engine: &mut Engine, plugin: &Plugin, document: &Document, store: &Data<Store>) -> Result<Document> {
    let result = engine.call(&plugin.on_save, (document, store))?;
    engine.resolve(&result)
}
