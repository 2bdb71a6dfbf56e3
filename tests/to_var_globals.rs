//! `--to-var` never overwrites a global that the engine, Node or a browser defines.

use unsugar::{Kind, Source, TranspileError, TranspileOptions, transpile};

fn lower_to_var(text: &str, kind: Kind) -> Result<String, TranspileError> {
    let options = TranspileOptions { kind: Some(kind), to_var: true, ..Default::default() };
    transpile(&Source::new("", text), &options).map(|it| it.code)
}

fn assert_refused(name: &str) {
    for text in [format!("let {name};"), format!("const {{ a: [{name}] }} = b;")] {
        let result = lower_to_var(&text, Kind::Script);
        assert!(matches!(result, Err(TranspileError::Refused(_))), "{text} gives {result:?}");
    }
}

#[test]
fn globals_of_node_and_browsers_are_refused() {
    for name in ["atob", "name", "top", "event", "onload", "importScripts", "process", "Buffer", "toString"] {
        assert_refused(name);
    }
}

#[test]
fn local_bindings_may_have_the_name_of_a_global() {
    for kind in [Kind::Module, Kind::CommonJs] {
        assert_eq!(lower_to_var("const name = 1;", kind).unwrap(), "var name = 1;\n");
    }
    assert_eq!(lower_to_var("{ let top; }", Kind::Script).unwrap(), "(function () {\n    var top;\n})();\n");
}

/// After a global is added, run `tools/global-names.js`.
#[test]
#[cfg(feature = "cli")]
fn every_global_of_the_engine_is_refused() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("globals.js");
    std::fs::write(&path, "console.log(Object.getOwnPropertyNames(globalThis).join(' '));").unwrap();
    let output =
        std::process::Command::new(env!("CARGO_BIN_EXE_unsugar")).arg("run").arg(path).output().unwrap();
    let names = String::from_utf8(output.stdout).unwrap();
    assert!(names.contains("structuredClone"), "{names}");
    names.split_whitespace().for_each(assert_refused);
}
