//! Very large module graphs, from a loader that generates their source text.

use std::thread;

use unsugar::{Engine, EngineBuilder, Error, ModuleLoader, Source};

const MODULE_COUNT: usize = 20_000;

/// A module's address is its number.
struct NumberedLoader<F>(F);

impl<F: Fn(usize) -> String> ModuleLoader for NumberedLoader<F> {
    fn load(&mut self, address: &str) -> Result<Source, String> {
        Ok(Source::new(address, self.0(address.parse().unwrap())))
    }
}

fn run_module(builder: EngineBuilder, main: &str) -> Result<(), Error> {
    builder.build().eval_module(Source::new("main", main))
}

/// Runs `main` on a 512 KB stack, and returns its error message.
fn get_error_message(main: &str, generate_text: impl Fn(usize) -> String + Send + 'static) -> String {
    let main = main.to_owned();
    let task = move || {
        run_module(Engine::builder().loader(NumberedLoader(generate_text)), &main).unwrap_err().to_string()
    };
    thread::Builder::new().stack_size(512 << 10).spawn(task).unwrap().join().unwrap()
}

/// `NEXT` in `link` stands for the following module, and `OWN` for its own number.
fn generate_chain(link: &'static str, last: &'static str) -> impl Fn(usize) -> String {
    move |number| match number {
        MODULE_COUNT => last.into(),
        _ => link.replace("NEXT", &format!("'{}'", number + 1)).replace("OWN", &number.to_string()),
    }
}

#[test]
fn a_long_import_chain_evaluates_in_post_order() {
    let link = "import { depth as below } from NEXT; export const depth = below + 1;";
    for last in [
        "export const depth = 0;",
        "export const depth = await 0;",
        "import '0'; export const depth = await 0;",
    ] {
        assert_eq!(
            get_error_message("import { depth } from '0'; throw depth;", generate_chain(link, last)),
            format!("Uncaught: {MODULE_COUNT}")
        );
    }
}

#[test]
fn an_exception_propagates_through_a_long_import_chain() {
    for last in ["throw 7;", "throw await 7;"] {
        assert_eq!(
            get_error_message("import '0'; throw 1;", generate_chain("import NEXT; throw 2;", last)),
            "Uncaught: 7"
        );
    }
}

#[test]
fn an_import_resolves_through_a_long_reexport_chain() {
    for link in
        ["export { x } from NEXT;", "export * from NEXT;", "import { x } from NEXT; export * from NEXT;"]
    {
        assert_eq!(
            get_error_message("import { x } from '0'; throw x;", generate_chain(link, "export let x = 7;")),
            "Uncaught: 7"
        );
    }
    let main = "import * as first from '0'; let it = first; while (it.next) it = it.next; throw it.x;";
    assert_eq!(
        get_error_message(main, generate_chain("export * as next from NEXT;", "export let x = 7;")),
        "Uncaught: 7"
    );
}

#[test]
fn a_namespace_includes_star_exports_of_many_modules() {
    let main = "import * as all from '0'; throw Object.values(all).length;";
    let deep = generate_chain("export * from NEXT; export let nameOWN;", "");
    assert_eq!(get_error_message(main, deep), format!("Uncaught: {MODULE_COUNT}"));
    // `twice` is ambiguous, and so left out.
    let wide = |number| match number {
        0 => (1..=MODULE_COUNT).map(|it| format!("export * from '{it}';")).collect(),
        1 | 2 => format!("export let name{number}, twice;"),
        _ => format!("export let name{number};"),
    };
    assert_eq!(get_error_message(main, wide), format!("Uncaught: {MODULE_COUNT}"));
}

#[test]
fn import_fails_without_a_loader() {
    let error = run_module(Engine::builder(), "import './Cargo.toml';").unwrap_err();
    assert_eq!(
        error.to_string(),
        "Error: Cannot import './Cargo.toml': the host has no module loader (main:1:8)"
    );
}
