//! Valid programs are accepted, and invalid ones report the expected message and span.

use unsugar_syntax::{EvalContext, Goal, Source, parse};

/// The message, and the text that it points at.
fn get_parse_error(text: &str, goal: &Goal) -> Option<(String, String)> {
    let source = Source::new("test.js", text);
    parse(&source, goal, None).err().map(|it| (it.message, source.slice(it.span).to_owned()))
}

fn assert_valid(goal: &Goal, programs: &[&str]) {
    for text in programs {
        assert_eq!(get_parse_error(text, goal), None, "{text}");
    }
}

/// Each row has a program, a prefix of the expected message, and a prefix of the text at the error's span.
fn assert_invalid(goal: &Goal, rows: &[(&str, &str, &str)]) {
    for (text, message, expected_span_text) in rows {
        let actual = get_parse_error(text, goal).unwrap_or_else(|| panic!("accepted: {text}"));
        assert!(
            actual.0.starts_with(message) && actual.1.starts_with(expected_span_text),
            "{text}: {actual:?}"
        );
    }
}

#[test]
fn valid_scripts_are_accepted() {
    assert_valid(
        &Goal::Script,
        &[
            "",
            "f() = 1; f() /= 1; (f()) = 1; f()++; for (f() in a); for (f() of a);",
            "(a) = 1; [(a) = 1, (a.b)] = c; (a?.b).c = 1",
            "if (a) /=/.test(b)",
            "function f() { for (var a = 1 in b, c); for (var a = b ? c in d : e;;); }",
            "for (using of a); for (using of = a;;); for (using;;); for (using a = b;;) { let a }",
            "async function f() { await using ? 1 : 2; for await (await using of of a); }",
            "for (let in a); for (async of => 1;;); for (\\u0061sync of a);",
            "a = () => {}\n/b/.test(c)",
            "class A { a = () => {}\n*b() {} }",
            "async(a,)",
            "import(a) in b; { import(a), c in d } if (e) import(a) ? b : c in d; for (a = () => { import(b) in c };;);",
            "for (using in of); for (using; of;); for (using; of => 1;); for (using in of.a); for (a.in of b);",
            "async function f() { for (await using; of;); }",
            "class A { else\nif() {} } class B { static else\nif(a) {} a = b.else\nif() {} }",
            "class A extends function () {} { else\nif() {} } class B extends {}.a { else\nif() {} }",
            "class A extends class { else\nif() {} } { else\nif() {} }",
            "({ class() { if (a); else\nif (b); }, set a(b = (1, 2)) {}, set c([d,]) {}, e(f,) {} })",
            "'use strict'.length; with (a);",
            "function f() { 'use strict' } 010",
            "'use strict'; if (a); else if (b); else;",
            "if (a) function f() {} else function g() {} a: b: function h() {}",
            "if (a) let\nb",
            "l\\u0065t\na; var yi\\u0065ld, aw\\u0061it; a.\\u0069f",
            "function* g() { yield let } let => 1",
            "a: { class A { static { a:; } } }",
            "class A { #a; get #b() {} set #b(c) {} m() { #a in this } }",
            "class A extends B { constructor(a = super()) { () => super() } }",
            "({ __proto__: a, __proto__: b } = { __proto__: 1, __proto__, ['__proto__']: 2 })",
            "tag`\\8${a}\\u{`",
            "<!-- comment\na\n--> comment\n'b'",
            "try {} catch (a) { var a } { function f() {} function f() {} } function g(a, a) {}",
            "@await class A { @a.b() accessor c }",
        ],
    );
}

#[test]
fn invalid_scripts_report_message_and_span() {
    assert_invalid(
        &Goal::Script,
        &[
            ("a b", "Unexpected identifier 'b'", "b"),
            ("f(a", "Unexpected end of input", ""),
            ("class A {", "Unexpected end of input", ""),
            ("`${6}", "Unterminated template literal", ""),
            ("for (a; b);", "Unexpected token ')'", ")"),
            ("a ? .b", "Unexpected token '.'", "."),
            ("(a, 1 => 2)", "Unexpected token '=>'", "=>"),
            ("(a\n=> 2)", "Unexpected token '=>'", "=>"),
            ("(a, yield(b) => 2)", "Unexpected", ""),
            ("(yield(b) =>)", "Unexpected token ')'", ")"),
            ("function f(); {}", "Unexpected token ';'", "{"),
            ("import(a) b", "Missing semicolon", ""),
            ("import(a) \\u0069n b", "", ""),
            ("import(a), in", "Unexpected token 'in'", "in"),
            ("({ set a(b,) {} })", "Setter parameter may not have a trailing comma", ","),
            ("class A { set a(b = (1) /**/ ,) {} }", "Setter parameter may not have a trailing comma", ","),
            ("class A { static set #a({ b },) {} }", "Setter parameter may not have a trailing comma", ","),
            ("({ async\na() {} })", "Unexpected identifier 'a'", "a"),
            ("function f() { await g() }", "await is only valid in async functions", "g"),
            ("f() &&= 1", "Invalid left-hand side in assignment", "f()"),
            ("'use strict'; f() = 1", "Invalid left-hand side in assignment", "f()"),
            ("({ a }) = 1", "Invalid left-hand side in assignment", "{ a }"),
            ("a?.b = 1", "Invalid left-hand side in assignment", "a?.b"),
            ("1++", "Invalid left-hand side expression in postfix operation", "1"),
            ("[f() = 1] = a", "Invalid destructuring assignment target", "f()"),
            ("([[a.b] = 1]) => 1", "Invalid destructuring assignment target", "a.b"),
            ("x = { a = 1 }", "Invalid shorthand property initializer", "a"),
            ("({ __proto__: 1, '__proto__': 2 })", "Duplicate __proto__", "'__proto__'"),
            ("'a'; 'use strict'; with (a);", "Strict mode code may not include a with", "with"),
            ("function f() { '\\01'; 'use strict' }", "Octal escape sequences", "'\\01'"),
            ("'use strict'; 010", "Octal literals", "010"),
            ("eval => { 'use strict' }", "Unexpected eval or arguments", "eval"),
            ("function static() { 'use strict' }", "Unexpected strict mode reserved word", "static"),
            ("function f(a = 1) { 'use strict' }", "Illegal 'use strict' directive", "'use strict'"),
            ("'use strict'; delete (a)", "Delete of an unqualified identifier", "a"),
            ("var \\u0069f", "Keyword must not contain escaped characters", "\\u0069f"),
            ("var \\u200d", "Invalid Unicode escape sequence", "\\u200d"),
            ("'\\u{1_0}'", "Invalid Unicode escape sequence", "'"),
            ("`\\8`", "Invalid escape sequence", "`"),
            ("/(/", "Invalid regular expression: /(/: ", "/(/"),
            ("/a/gg", "Invalid regular expression flags", ""),
            ("let [let] = a", "let is disallowed as a lexically bound name", "let"),
            ("if (a) let\n[b] = c", "Lexical declaration cannot appear", "let"),
            ("while (a) b: function f() {}", "In non-strict mode code, functions", "function"),
            ("if (a) async function f() {}", "Async functions can only be declared", "async"),
            ("for (let a = 1 in b);", "for-in loop variable declaration may not", "let"),
            ("for (var a, b of c);", "Invalid left-hand side in for-of loop", "var"),
            ("for (let.a of b);", "The left-hand side of a for-of loop", "let"),
            ("for (using a in b);", "using declarations are not allowed in for-in", "using"),
            ("for (using a = b;;) { var a }", "Identifier 'a' has already been declared", "a"),
            ("using a = b", "using declarations are not allowed at the top", "using"),
            ("return", "Illegal return statement", "return"),
            ("break", "Illegal break statement", "break"),
            ("a: { while (b) continue a }", "Illegal continue statement: 'a'", "a"),
            ("a: { class A { static { break a } } }", "Undefined label 'a'", "a"),
            ("a: a:;", "Label 'a' has already been declared", "a"),
            ("new.target", "new.target expression is not allowed here", "new.target"),
            ("import.meta", "Cannot use 'import.meta' outside a module", "import.meta"),
            ("import a from 'b'", "Cannot use import statement outside a module", "import"),
            ("new import(a)", "Cannot use new with import", "import"),
            ("new a?.b.c.d()", "Invalid optional chain from new expression", "new"),
            ("function* g(a = [yield]) {}", "Yield expression not allowed", "yield"),
            ("async function f() { (a = [await b]) => 1 }", "Illegal await-expression", "await"),
            ("class A { constructor() { super() } }", "'super' keyword unexpected here", "super"),
            ("class A { a = { arguments } }", "'arguments' is not allowed", "arguments"),
            ("class A { static prototype() {} }", "Classes may not have a static property", "prototype"),
            ("class A { accessor a() {} }", "Unexpected identifier 'a'", "a"),
            ("class A { #a; m() { delete this?.#a } }", "Private fields can not be deleted", "#a"),
            ("class A { #a; m() { 1 + #a in b } }", "Unexpected identifier '#a'", "#a"),
            ("class A extends a.#b { #b }", "Private field '#b' must be declared", "#b"),
            ("class A { get #a() {} static set #a(b) {} }", "Identifier '#a' has already", "#a"),
            ("@a function f() {}", "Decorators are only valid", "@"),
            ("let a; { var a }", "Identifier 'a' has already been declared", "a"),
            ("function f(a = 1) { let a }", "Identifier 'a' has already been declared", "a"),
            ("try {} catch ([a]) { var a }", "Identifier 'a' has already been declared", "a"),
            ("(a, a) => 1", "Duplicate parameter name", "a"),
        ],
    );
}

#[test]
fn module_goal_applies_module_rules() {
    assert_valid(
        &Goal::Module,
        &[
            "import a, * as b from 'c' with { type: 'json' }; export { a as 'd e', b as default }",
            "export { default, if } from 'a'; export * as b from 'c'; export let [d = e] = f, e",
            "import.meta in a\nexport * as in from 'b'",
            "await\na; for await (b of c); await using d = e",
            "class A { await\na }",
        ],
    );
    assert_invalid(
        &Goal::Module,
        &[
            ("export { a }", "Export 'a' is not defined in module", "a"),
            ("export let { a: b } = c; export { b }", "Duplicate export of 'b'", "b"),
            ("export { a as '\\ud800' } from 'b'", "Invalid module export name", "'"),
            ("import 'a' with { b: 'c', 'b': 'd' }", "Import attribute has duplicate key 'b'", "'b'"),
            ("import 'a' with b c: 'd' }", "Unexpected identifier 'b'", "b"),
            ("import 'a' assert { b: 'c' }", "Unexpected identifier 'assert'", "assert"),
            ("import 'a' b", "Missing semicolon", ""),
            ("import a, from 'b'", "Unexpected token ','", "a"),
            ("import defer * as a from 'b'", "Source and deferred imports", "import"),
            ("function f() { await a }", "await is only valid", "await"),
            ("function f() {} function f() {}", "Identifier 'f' has already been declared", "f"),
            ("010", "Octal literals", "010"),
        ],
    );
}

#[test]
fn commonjs_goal_applies_function_body_rules() {
    assert_valid(
        &Goal::CommonJs,
        &["new.target; return", "using a = b", "var module; function require() {}"],
    );
    assert_invalid(
        &Goal::CommonJs,
        &[
            ("const module = 1", "Identifier 'module' has already been declared", "module"),
            ("class A { static { return } }", "Illegal return statement", "return"),
        ],
    );
}

#[test]
fn eval_inherits_from_its_caller() {
    let none = EvalContext::default;
    let allowed = [
        ("() => new.target", EvalContext { in_function: true, ..none() }),
        ("() => super.a", EvalContext { in_method: true, ..none() }),
        ("() => super()", EvalContext { in_derived_constructor: true, ..none() }),
        ("a.#b", EvalContext { private_names: vec!["b".into()], ..none() }),
    ];
    for (text, context) in allowed {
        assert_valid(&Goal::Eval(context), &[text]);
        assert!(get_parse_error(text, &Goal::Eval(none())).is_some(), "{text}");
    }
    let forbidden = [
        ("010", EvalContext { strict: true, ..none() }),
        ("() => arguments", EvalContext { in_field_initializer: true, ..none() }),
    ];
    for (text, context) in forbidden {
        assert_valid(&Goal::Eval(none()), &[text]);
        assert!(get_parse_error(text, &Goal::Eval(context)).is_some(), "{text}");
    }
    assert_invalid(
        &Goal::Eval(EvalContext { in_function: true, in_method: true, ..none() }),
        &[("return", "Illegal return", "return"), ("function f() { super.a }", "'super' keyword", "super")],
    );
}
