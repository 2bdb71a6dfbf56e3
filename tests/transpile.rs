//! The transpiler's library API: output snapshots, error messages, and properties of every program.

use std::fs;
use std::path::Path;

use swc_ecma_ast::{Program, Stmt};
use unsugar::{Kind, Source, TranspileError, TranspileOptions, lower, transpile};
use unsugar_syntax::scope::{Binding, BindingKind, HIDDEN_PREFIX, analyze};
use unsugar_syntax::{Goal, parse};

fn create_options(kind: Option<Kind>) -> TranspileOptions {
    TranspileOptions { kind, ..Default::default() }
}

fn create_to_var_options(kind: Option<Kind>) -> TranspileOptions {
    TranspileOptions { to_var: true, ..create_options(kind) }
}

fn try_transpile(text: &str, options: &TranspileOptions) -> Result<String, String> {
    let source = Source::new("input.js", text);
    transpile(&source, options).map(|it| it.code).map_err(|error| error.diagnostic(&source).render(false))
}

fn transpile_text(text: &str, options: &TranspileOptions) -> String {
    try_transpile(text, options).unwrap_or_else(|error| panic!("{error}"))
}

fn render_error(text: &str, kind: Option<Kind>) -> String {
    try_transpile(text, &create_options(kind)).unwrap_err()
}

fn get_kind(path: &Path) -> Option<Kind> {
    if path.to_string_lossy().ends_with(".eval.js") { Some(Kind::Eval) } else { Kind::from_extension(path) }
}

#[test]
fn output_matches_snapshot() {
    insta::glob!("transpile/*js", |path| {
        let name = path.file_name().unwrap().to_string_lossy();
        let options = TranspileOptions {
            to_var: name.contains("to-var"),
            explain: name.starts_with("explain"),
            ..create_options(get_kind(path))
        };
        let output = transpile_text(&fs::read_to_string(path).unwrap(), &options);
        transpile_text(&output, &options);
        insta::assert_snapshot!(output);
    });
}

#[test]
fn transpile_is_idempotent() {
    let strip_whitespace = |text: &str| text.split_whitespace().collect::<String>();
    insta::glob!("{cases,articles,to-var}/*.js", |path| {
        for options in [create_options(None), create_to_var_options(None)] {
            match try_transpile(&fs::read_to_string(path).unwrap(), &options) {
                Ok(first_output) => assert_eq!(
                    strip_whitespace(&transpile_text(&first_output, &options)),
                    strip_whitespace(&first_output)
                ),
                Err(error) => assert!(options.to_var && error.starts_with("Refused"), "{error}"),
            }
        }
    });
}

#[test]
fn to_var_leaves_no_block_scope() {
    insta::glob!("{cases,articles,to-var}/*.js", |path| {
        let Ok(output) = try_transpile(&fs::read_to_string(path).unwrap(), &create_to_var_options(None))
        else {
            return;
        };
        let scopes = parse(&Source::new("", &*output), &Goal::Script, None).unwrap().scopes;
        let is_block_scoped = |binding: &Binding| match binding.kind {
            BindingKind::Let | BindingKind::Const | BindingKind::LexicalFunction => true,
            BindingKind::Class => !scopes[binding.scope].is_var_scope(),
            _ => false,
        };
        assert!(!scopes.binding_ids().any(|id| is_block_scoped(&scopes[id])), "{output}");
    });
}

#[test]
fn to_var_replaces_only_keywords_when_no_check_is_needed() {
    for text in [
        "const limit = 3;\nfunction over(n) {\n    return n > limit;\n}\nover(4);\n",
        "function main() {\n    return limit;\n}\nconsole.log(typeof window);\nconst limit = 3;\nmain();\n",
        "window.name = 'app';\nconst even = (n) => odd(n);\nconst odd = (n) => even(n);\neven(1);\n",
        "const api = { size: () => items.length };\nconst items = load();\napi.size();\n",
        "function f() {\n    for (let i = 0; i < 2; i++) g(i);\n    for (let i = 0; i < 2; i++) g(() => 0);\n}\n",
        "function f(a) {\n    if (a) {\n        const b = a;\n        return () => b;\n    }\n}\n",
    ] {
        assert_eq!(
            transpile_text(text, &create_to_var_options(None)),
            text.replace("const ", "var ").replace("let ", "var ")
        );
    }
}

#[test]
fn to_var_copies_source_with_lf_and_crlf() {
    let text =
        "{\n\tlet a = `x\n  y`, b = 'c\\\n d'\n\tif (a) {\n\t\tf(a,)\n\t}\n}\nconst c = [\n\t1 ]\n{ let d }";
    let expected = "(function () {\n\tvar a = `x\n  y`, b = 'c\\\n d';\n\tif (a) {\n\t\tf(a,)\n\t}\n})();\nvar c = [\n\t1 ];\n(function () {\n\tvar d;\n})();\n";
    for line_end in ["\n", "\r\n"] {
        assert_eq!(transpile_text(&text.replace('\n', line_end), &create_to_var_options(None)), expected);
    }
}

#[test]
fn crlf_and_lf_inputs_give_equal_output() {
    insta::glob!("{cases,to-var,transpile}/*.js", |path| {
        let text = fs::read_to_string(path).unwrap();
        for options in [create_options(None), create_to_var_options(None)] {
            assert_eq!(
                try_transpile(&text.replace('\n', "\r\n"), &options).ok(),
                try_transpile(&text, &options).ok()
            );
        }
    });
}

#[test]
fn to_var_refusals_match_snapshot() {
    let many_bindings =
        format!("{{ {} eval(text); }}", (0..401).map(|it| format!("let a{it};")).collect::<String>());
    let messages = [
        "let Map;",
        "function f(text) { const fixed = 1; eval(text); }",
        "function f(text) { eval(text); let late; }",
        "function f(object) { const fixed = 1; with (object) fixed = 2; }",
        "with (object) { function f() {} }",
        &many_bindings,
    ];
    insta::assert_snapshot!(
        messages.map(|text| try_transpile(text, &create_to_var_options(None)).unwrap_err()).join("\n\n")
    );
}

#[test]
fn explain_adds_only_comments() {
    // Transpiling again normalises the layout of both outputs.
    let code = |text: &str| {
        let lines = text.lines().filter(|it| !it.trim_start().starts_with("//"));
        transpile_text(&lines.collect::<Vec<_>>().join("\n"), &create_options(None))
            .split_whitespace()
            .collect::<String>()
    };
    insta::glob!("{cases,articles,to-var}/*.js", |path| {
        let text = fs::read_to_string(path).unwrap();
        for options in [create_options(None), create_options(Some(Kind::Eval)), create_to_var_options(None)] {
            let explained = try_transpile(&text, &TranspileOptions { explain: true, ..options.clone() });
            assert_eq!(explained.map(|it| code(&it)), try_transpile(&text, &options).map(|it| code(&it)));
        }
    });
}

#[test]
fn annotations_exclude_string_keys() {
    let text = r#"for (let i;; i++) f({ "*/\nsmuggled\u2028": () => i, "smuggled"() { i; } });"#;
    for options in [create_options(None), create_to_var_options(None)] {
        let output = transpile_text(text, &TranspileOptions { explain: true, ..options });
        let unwrapped_output =
            output.split_whitespace().filter(|&it| it != "//").collect::<Vec<_>>().join(" ");
        assert!(unwrapped_output.contains("the arrow function on line 1"), "{output}");
        assert_eq!(output.matches("smuggled").count(), 2, "{output}");
    }
}

#[test]
fn line_break_at_any_token_boundary_preserves_parse() {
    let program = "function * f ( a , { b } ) { for ( let i = 0 ; i < 2 ; i ++ ) g ( - i , ( ) => i , `${ a . b }` ) ; \
        do a = a ? - b : ++ a ?. [ 1 ] ; while ( 1.5 . toFixed ( ) ) ; yield * [ { a : a + b } ] ; return - a ; }";
    let tokens: Vec<_> = program.split(' ').collect();
    let strip_whitespace = |text: &str| text.split_whitespace().collect::<String>();
    for (gap, options) in ["\n", "//\n"]
        .into_iter()
        .flat_map(|it| [(it, create_options(None)), (it, create_to_var_options(None))])
    {
        for index in 1..tokens.len() {
            let text = [&tokens[..index], &[gap], &tokens[index..]].concat().join(" ");
            // Reparsing the output exposes any semicolon that a line break inserts.
            let Ok(first_output) = try_transpile(&text, &options) else { continue };
            assert_eq!(
                strip_whitespace(&transpile_text(&first_output, &options)),
                strip_whitespace(&first_output),
                "{text}"
            );
        }
    }
}

#[test]
fn comment_at_any_token_boundary_is_printed_once() {
    let program = "var a , { b } = c ; top : for ( let i = 0 ; i < 2 ; i += 1 ) { f ( [ ] , { } , function ( ) { } ) ; \
        if ( a ) continue top ; else break ; } with ( a ) switch ( b ) { case 1 : default : var d ; } \
        class A extends B { static { } e = 1 ; get f ( ) { } } try { } catch { } finally { } do ; while ( 0 ) ;";
    let tokens: Vec<_> = program.split(' ').collect();
    for options in
        [create_options(Some(Kind::Script)), create_options(Some(Kind::Eval)), create_to_var_options(None)]
    {
        for index in 0..=tokens.len() {
            let text = [&tokens[..index], &["/*note*/"], &tokens[index..]].concat().join(" ");
            assert_eq!(transpile_text(&text, &options).matches("/*note*/").count(), 1, "{text}");
        }
    }
}

#[test]
fn module_syntax_selects_module_kind() {
    let kind = |text| transpile(&Source::new("", text), &TranspileOptions::default()).unwrap().kind;
    for text in ["import 'a'", "export {}", "import.meta.url", "await ready", "for await (a of b);"] {
        assert_eq!(kind(text), Kind::Module, "{text}");
    }
    for text in ["", "import('a')", "await (1)", "// export\nwith (a);"] {
        assert_eq!(kind(text), Kind::Script, "{text}");
    }
}

#[test]
fn error_messages_match_snapshot() {
    let long_line = format!("{0}let twice, twice;{0}", "f();".repeat(1000));
    let messages = [
        render_error("let total;\n\tvar total = 1;", None),
        render_error("'\u{1F600}'; let a, a;", None),
        render_error("f(1,", None),
        render_error("import a from 'a';\nlet a;", None),
        render_error(&long_line, None),
        render_error("with (object) for (let i = 0; i < 2; i++) later(() => i);", Some(Kind::Eval)),
    ];
    insta::assert_snapshot!(messages.join("\n\n"));
}

#[test]
fn syntax_errors_and_refusals_have_distinct_variants() {
    let error = |text| transpile(&Source::new("", text), &create_options(Some(Kind::Eval))).unwrap_err();
    assert!(matches!(error("let a, a"), TranspileError::Syntax(_)));
    assert!(matches!(error("with ({ __proto__: p }) for (let i;;) () => i"), TranspileError::Refused(_)));
}

#[test]
fn runtime_temporaries_have_hidden_names() {
    let source = Source::new("", "with (object) for (let i = 0; i < 2; i++) eval(text);");
    let mut parsed = parse(&source, &Goal::Script, None).unwrap();
    lower::for_runtime(&mut parsed, true);
    assert!(matches!(&parsed.program, Program::Script(it) if it.body.last().is_some_and(Stmt::is_expr)));

    let scopes = analyze(&mut parsed.program, &Goal::Script).unwrap();
    let names = scopes.binding_ids().map(|id| &*scopes[id].name);
    let (hidden, visible): (Vec<_>, Vec<_>) = names.partition(|name| name.starts_with(HIDDEN_PREFIX));
    assert_eq!(hidden, ["%completion_value", "%temp_i", "%is_first_iteration", "%should_break"]);
    assert_eq!(visible, ["i", "i"]);
}

#[test]
fn integer_literal_before_dot_is_parenthesized() {
    for number in ["0", "1", "08", "09", "010", "1_000", "100000000000000000000000"] {
        for (gap, expected_gap) in [(" ", ""), ("\n", "\n    ")] {
            let output = transpile_text(&format!("{number}{gap}.toString(2);"), &create_options(None));
            assert_eq!(output, format!("({number}){expected_gap}.toString(2);\n"));
        }
    }
    for number in ["1.", "08.5", ".5", "1e3", "0x10", "0b1", "1n", "1e400"] {
        assert_eq!(transpile_text(&format!("{number} .a;"), &create_options(None)), format!("{number}.a;\n"));
    }
}
