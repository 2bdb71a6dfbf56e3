//! Lowers `let` and `const` from Rust, with a source map: `cargo run --example to_var`.

use std::process::ExitCode;

use unsugar::{Source, SourceMap, TranspileOptions, transpile};

const PROGRAM: &str = "\
function attach(buttons) {
    for (let i = 0; i < buttons.length; i++) {
        buttons[i].onclick = function () { alert(i); };
    }
}";

fn main() -> ExitCode {
    let source = Source::new("buttons.js", PROGRAM);
    let options = TranspileOptions { to_var: true, source_map: true, ..TranspileOptions::default() };
    match transpile(&source, &options) {
        Ok(output) => {
            print!("{}", output.code);
            if let Some(map) = output.map {
                print!("{}", SourceMap::link(&map.to_data_url()));
            }
            ExitCode::SUCCESS
        }
        // A syntax error, or a program that has no exact form without block scopes.
        Err(error) => {
            eprintln!("{}", error.diagnostic(&source).render(false));
            ExitCode::FAILURE
        }
    }
}
