//! The allowed dependencies between crates, and between the modules of a crate.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use walkdir::WalkDir;

/// Each workspace crate, with the workspace crates that it may depend on.
const LAYERS: [(&str, &[&str]); 6] = [
    ("unsugar-syntax", &[]),
    ("unsugar-bytecode", &["unsugar-syntax"]),
    ("unsugar-regexp", &["unsugar-syntax"]),
    ("unsugar-runtime", &["unsugar-syntax", "unsugar-bytecode", "unsugar-regexp"]),
    ("unsugar-host", &["unsugar-syntax", "unsugar-runtime"]),
    ("unsugar", &["unsugar-syntax", "unsugar-bytecode", "unsugar-regexp", "unsugar-runtime", "unsugar-host"]),
];

#[test]
fn crates_depend_only_on_lower_layers() {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--format-version=1", "--no-deps", "--offline"])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let mut layers = BTreeMap::from(LAYERS);
    for package in metadata["packages"].as_array().unwrap() {
        let name = package["name"].as_str().unwrap();
        let allowed = layers.remove(name).unwrap_or_else(|| panic!("`LAYERS` has no entry for {name}"));
        for dependency in package["dependencies"].as_array().unwrap() {
            let dependency_name = dependency["name"].as_str().unwrap();
            let is_allowed = dependency["path"].is_null() || allowed.contains(&dependency_name);
            assert!(is_allowed, "{name} must not depend on {dependency_name}");
        }
    }
    assert!(layers.is_empty(), "crates missing from the workspace: {:?}", layers.keys());
}

#[test]
fn engine_does_not_import_api() {
    let root = Path::new("runtime/engine/src");
    let mut files = list_rust_files(root);
    files.retain(|path| !path.starts_with(root.join("api")) && *path != root.join("lib.rs"));
    assert_no_imports(root, &files, "api");
}

#[test]
fn lower_does_not_import_print() {
    assert_no_imports(Path::new("src"), &list_rust_files("src/lower"), "print");
}

#[test]
fn builtins_do_not_access_raw_heap() {
    assert_no_raw_heap_access("runtime/engine/src/builtins");
    assert_no_raw_heap_access("runtime/host/src");
}

#[test]
fn import_check_detects_direct_relative_and_reexported_paths() {
    let names = collect_exported_names(parse_tokens("pub use api::{Error, Value}; pub use vm::Host;"), "api");
    let imports_api = |source| !collect_root_imports(parse_tokens(source), 2).is_disjoint(&names);
    for source in [
        "use crate::api::Context;",
        "use crate::{heap::Gc, api::Context};",
        "use crate::*;",
        "use super::super::api;",
        "fn run() -> Result<(), crate::Error> {}",
        "mod tests { use super::super::super::Value; }",
    ] {
        assert!(imports_api(source), "{source}");
    }
    for source in [
        "use crate::{Host, value::{Key, Value}};",
        "use super::Value;",
        "mod tests { use super::super::*; }",
        "/// See [`crate::api`].\nconst PATH: &str = \"crate::api\";",
    ] {
        assert!(!imports_api(source), "{source}");
    }
}

#[test]
fn raw_heap_check_detects_field_accesses() {
    for source in ["vm.heap.flatten(rope)", "f(&mut vm\n    .heap)", "root_stack.truncate(length)"] {
        assert!(has_raw_heap_access(parse_tokens(source)), "{source}");
    }
    for source in ["use crate::heap::Gc;", "class.heap_size(measure)", "// vm.heap\n\"root_stack\""] {
        assert!(!has_raw_heap_access(parse_tokens(source)), "{source}");
    }
}

/// Asserts that no file under `directory` uses a `heap` field or the root stack.
fn assert_no_raw_heap_access(directory: &str) {
    let mut files = list_rust_files(directory);
    files.retain(|path| has_raw_heap_access(read_tokens(path)));
    assert!(files.is_empty(), "built-ins must use methods of `Vm`, not `.heap` or `root_stack`: {files:#?}");
}

fn has_raw_heap_access(tokens: Vec<TokenTree>) -> bool {
    tokens.array_windows().any(|[dot, field]| is_token(dot, ".") && is_token(field, "heap"))
        || tokens.iter().any(|token| match token {
            TokenTree::Group(group) => has_raw_heap_access(Vec::from_iter(group.stream())),
            _ => is_token(token, "root_stack"),
        })
}

/// Asserts that none of `files`, in the crate at `root`, imports `module` or a re-export of its items.
fn assert_no_imports(root: &Path, files: &[PathBuf], module: &str) {
    let forbidden = collect_exported_names(read_tokens(&root.join("lib.rs")), module);
    for path in files {
        let depth = path.strip_prefix(root).unwrap().iter().count() - usize::from(path.ends_with("mod.rs"));
        let imports = collect_root_imports(read_tokens(path), depth);
        let violations = Vec::from_iter(imports.intersection(&forbidden));
        assert!(violations.is_empty(), "{} reaches `{module}` through {violations:?}", path.display());
    }
}

/// The names in the crate root that lead to `module`: its own, its re-exports in `root_tokens`, and `*`.
fn collect_exported_names(root_tokens: Vec<TokenTree>, module: &str) -> BTreeSet<String> {
    let reexports = (0..root_tokens.len())
        .filter_map(|index| strip_path_segment(&root_tokens[index..], module))
        .flat_map(list_first_segments);
    reexports.chain([module.into(), "*".into()]).collect()
}

/// The names in the crate root that `tokens` refers to, from a module `depth` levels below it.
fn collect_root_imports(tokens: Vec<TokenTree>, depth: usize) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for (index, token) in tokens.iter().enumerate() {
        if let TokenTree::Group(group) = token {
            let is_inline_module = index >= 2 && is_token(&tokens[index - 2], "mod");
            let inner_depth = depth + usize::from(is_inline_module);
            names.extend(collect_root_imports(Vec::from_iter(group.stream()), inner_depth));
        }
        let path = &tokens[index..];
        let path_from_root = strip_path_segment(path, "crate")
            .or_else(|| (0..depth).try_fold(path, |rest, _| strip_path_segment(rest, "super")));
        names.extend(path_from_root.into_iter().flat_map(list_first_segments));
    }
    names
}

/// The tokens after `segment::`, if `tokens` starts with that.
fn strip_path_segment<'a>(tokens: &'a [TokenTree], segment: &str) -> Option<&'a [TokenTree]> {
    let ([name, colon, second_colon], rest) = tokens.split_first_chunk()?;
    (is_token(name, segment) && is_token(colon, ":") && is_token(second_colon, ":")).then_some(rest)
}

/// Returns `a` for the path `a::b`, and `a` and `c` for `{a::b, c}`.
fn list_first_segments(path: &[TokenTree]) -> Vec<String> {
    match path.first() {
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => {
            Vec::from_iter(group.stream())
                .split(|it| is_token(it, ","))
                .flat_map(list_first_segments)
                .collect()
        }
        first => Vec::from_iter(first.map(TokenTree::to_string)),
    }
}

fn is_token(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

fn parse_tokens(source: &str) -> Vec<TokenTree> {
    Vec::from_iter(source.parse::<TokenStream>().unwrap())
}

fn read_tokens(path: &Path) -> Vec<TokenTree> {
    parse_tokens(&std::fs::read_to_string(path).unwrap())
}

fn list_rust_files(directory: impl AsRef<Path>) -> Vec<PathBuf> {
    let paths = WalkDir::new(&directory).into_iter().map(|entry| entry.unwrap().into_path());
    let files = Vec::from_iter(paths.filter(|path| path.extension().is_some_and(|it| it == "rs")));
    assert!(!files.is_empty(), "no Rust files in {}", directory.as_ref().display());
    files
}
