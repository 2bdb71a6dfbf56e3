//! `--to-var --out-dir` refuses an import cycle that may use a `let` or `const` before its initialisation.
#![cfg(feature = "cli")]

use std::fs;
use std::process::Command;

/// Lowers `modules`, named `a.mjs`, `b.mjs` and so on. Returns standard error if that fails.
fn lower_modules(modules: &[&str]) -> Result<(), String> {
    let directory = tempfile::tempdir().unwrap();
    fs::create_dir(directory.path().join("src")).unwrap();
    for (text, name) in modules.iter().zip('a'..) {
        fs::write(directory.path().join(format!("src/{name}.mjs")), text).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_unsugar"));
    command.args(["transpile", "src", "--to-var", "--out-dir", "dist"]).current_dir(&directory);
    let output = command.output().unwrap();
    assert_eq!(directory.path().join("dist").exists(), output.status.success());
    if output.status.success() {
        return Ok(());
    }
    assert_eq!(output.status.code(), Some(1));
    Err(String::from_utf8(output.stderr).unwrap())
}

const EXPORTER: &str =
    "import './b.mjs'; export const limit = 1; export function getLimit() { return limit; }";

#[test]
fn early_uses_are_refused_with_position_and_reason() {
    for importer in [
        "import { limit } from './a.mjs';\nlimit + 1;",
        "import { limit as renamed } from './a';\nrenamed + 1;",
        "import * as all from './a.mjs';\nall.limit;",
        "import * as all from './a.mjs';\nall[key];",
        "import { getLimit } from './a.mjs';\ngetLimit();",
        "import { limit } from './a.mjs'; const read = () => limit;\nread();",
        "import { limit } from './a.mjs'; class A { static value =\nlimit; }",
        "import { limit } from './a.mjs';\neval('limit');",
        "import { limit } from './c.mjs';\nlimit;",
    ] {
        let error = lower_modules(&[EXPORTER, importer, "export * from './a.mjs';"]).expect_err(importer);
        assert!(
            error.contains("import cycle, this may use `limit`") && error.contains("b.mjs:2:1"),
            "{error}"
        );
    }
}

#[test]
fn reentrant_call_is_refused_only_before_initialization() {
    let callee = "import { limit } from './a.mjs'; export function read() { return limit; }";
    assert!(
        lower_modules(&["import { read } from './b.mjs'; read(); export const limit = 1;", callee]).is_err()
    );
    assert_eq!(
        lower_modules(&["import { read } from './b.mjs'; export const limit = 1; read();", callee]),
        Ok(())
    );
}

#[test]
fn uses_that_cannot_be_early_are_lowered() {
    for importer in [
        "import { limit } from './a.mjs'; export function read() { return limit; }",
        "import { limit } from './a.mjs'; export const api = { read: () => limit }; export { limit };",
        "import { limit } from './a.mjs'; export default class { size = limit; read() { return limit; } }",
        "import * as all from './a.mjs'; all.missing;",
        "import './a.mjs'; import { other } from './c.mjs'; other + 1;",
    ] {
        assert_eq!(lower_modules(&[EXPORTER, importer, "export const other = 2;"]), Ok(()), "{importer}");
    }
    assert_eq!(
        lower_modules(&["export const limit = 1;", "import { limit } from './a.mjs'; limit;"]),
        Ok(())
    );
}
