//! The shape of the tree for the programs that swc misreads, or has no node for.

use swc_common::Spanned;
use swc_ecma_ast::*;
use unsugar_syntax::{Goal, Source, parse};

fn parse_statements(text: &str) -> (Vec<Stmt>, Source) {
    let source = Source::new("test.js", text);
    let program = parse(&source, &Goal::Script, None).unwrap().program;
    (program.expect_script().body, source)
}

fn parse_first_statement(text: &str) -> Stmt {
    parse_statements(text).0.remove(0)
}

fn parse_expression(text: &str) -> Expr {
    *parse_first_statement(text).expect_expr().expr
}

#[test]
fn statements_keep_their_spans() {
    let rows: [&[&str]; 3] = [
        &["a = () => {}", "-1"],
        &["if (a) b; else if (c) d; else e;", "f() = 1"],
        &["'\\ud83d\\u{41}' + 1", "a: for (using b = c;;);"],
    ];
    for lines in rows {
        let (body, source) = parse_statements(&lines.join("\n<!-- comment\n"));
        assert_eq!(body.iter().map(|it| source.slice(it.span())).collect::<Vec<_>>(), lines);
    }
}

#[test]
fn a_target_that_ends_in_a_parenthesis_is_parenthesized() {
    let target = |text| *parse_expression(text).expect_assign().left.expect_simple().expect_paren().expr;
    assert!(target("f() += 1").is_call());
    assert!(target("(a) = 1").is_ident());
    assert!(
        parse_first_statement("for (f() in a);").expect_for_in().left.expect_pat().expect_expr().is_call()
    );
}

#[test]
fn function_in_if_clause_is_wrapped_and_else_if_is_restored() {
    let node = parse_first_statement("if (a) function f() {} else if (b);").expect_if_stmt();
    assert!(node.cons.expect_block().stmts[0].is_decl());
    assert!(node.alt.unwrap().is_if_stmt());
}

#[test]
fn for_in_keeps_its_initializer() {
    let declarators =
        parse_first_statement("for (var a = 1 in b);").expect_for_in().left.expect_var_decl().decls;
    assert!(matches!(&declarators[..], [only] if only.init.is_some()));
    assert!(parse_first_statement("for (let in a = b in c);").expect_for_in().right.is_assign());
}

#[test]
fn using_in_a_loop_head_is_restored() {
    assert!(parse_first_statement("for (using a of b);").expect_for_of().left.is_using_decl());
    let [using, labelled] =
        parse_first_statement("x: y: for (using a = b; c;);").expect_block().stmts.try_into().unwrap();
    assert!(!using.expect_decl().expect_using().is_await);
    let node = labelled.expect_labeled().body.expect_labeled().body.expect_for_stmt();
    assert!(node.init.is_none() && node.test.is_some());
}

#[test]
fn escapes_keep_lone_surrogates() {
    let rows: [(&str, &[u16]); 3] = [
        (r"\ud83d\u{41}", &[0xd83d, 0x41]),
        (r"\ud83d\ud83d\u{de00}", &[0xd83d, 0xd83d, 0xde00]),
        ("\\u0041\\b\\t\\n\\v\\f\\r\\0\\x41\\\r\n\\é", &[0x41, 8, 9, 10, 11, 12, 13, 0, 0x41, 0xe9]),
    ];
    for (raw, units) in rows {
        let string = parse_expression(&format!("'{raw}'")).expect_lit().expect_str().value;
        let cooked =
            parse_expression(&format!("`${{a}}{raw}`")).expect_tpl().quasis.remove(1).cooked.unwrap();
        for value in [string, cooked] {
            assert_eq!(value.to_ill_formed_utf16().collect::<Vec<_>>(), units, "{raw}");
        }
    }
}

#[test]
fn in_operator_after_import_is_preserved() {
    for (text, expected) in [
        ("import(a) in b", BinaryOp::In),
        ("import(a) /* instanceof */ in b", BinaryOp::In),
        ("import(a) in (b) /* in */ instanceof c", BinaryOp::InstanceOf),
    ] {
        assert_eq!(parse_first_statement(text).expect_expr().expr.expect_bin().op, expected, "{text}");
    }
}

#[test]
fn in_key_after_import_is_preserved() {
    for text in [
        "x = { a: import(b), in: 1, get in() {}, async *in() {}, c: d.in }",
        "({ a = import(b), in: c } = d)",
        "var { a = import(b), in: c } = d",
        "class A { #in; a = import(b)\nstatic in() {} in = 1 }",
    ] {
        let tree = format!("{:?}", parse_first_statement(text));
        assert!(tree.contains("\"in\"") && !tree.contains("instanceof"), "{text}: {tree}");
    }
}
