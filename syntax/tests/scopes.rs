//! The results of scope analysis on small programs.

use swc_ecma_ast::Ident;
use swc_ecma_visit::{Visit, VisitWith};
use unsugar_syntax::scope::{Binding, BindingKind, Reference, ScopeId, Scopes};
use unsugar_syntax::{EvalContext, Goal, Parsed, Source, parse};

fn parse_program(text: &str, goal: &Goal) -> Parsed {
    parse(&Source::new("test.js", text), goal, None).unwrap()
}

fn analyze_script(text: &str) -> Scopes {
    parse_program(text, &Goal::Script).scopes
}

fn find_bindings<'a>(scopes: &'a Scopes, name: &'a str) -> impl Iterator<Item = &'a Binding> {
    scopes.binding_ids().map(|id| &scopes[id]).filter(move |it| it.name == *name)
}

/// The last occurrence of `name` in `text`, and the kind of the binding that it resolves to.
fn find_last_reference(text: &str, name: &str) -> (Reference, Option<BindingKind>) {
    struct LastIdentFinder<'a>(&'a str, Option<Ident>);
    impl Visit for LastIdentFinder<'_> {
        fn visit_ident(&mut self, ident: &Ident) {
            if ident.sym == *self.0 {
                self.1 = Some(ident.clone());
            }
        }
    }
    let Parsed { program, scopes, .. } = parse_program(text, &Goal::Script);
    let mut last = LastIdentFinder(name, None);
    program.visit_with(&mut last);
    let reference = scopes.get_reference(&last.1.unwrap());
    (reference, reference.binding.map(|id| scopes[id].kind))
}

#[test]
fn references_resolve_to_their_declarations() {
    use BindingKind::*;
    let rows = [
        ("{ let x } x", "x", None),
        ("{ var x } x", "x", Some(Var)),
        ("(function x() { x })", "x", Some(FunctionName)),
        ("(function x() { var x; x })", "x", Some(Var)),
        ("let x; function f(a = x) { var y }", "x", Some(Let)),
        ("class x { m() { x } }", "x", Some(ClassName)),
        ("try {} catch (x) { var x = 1 }", "x", Some(CatchName)),
        ("var x; for (const x of x);", "x", Some(Const)),
        ("for (using x = a;;) x", "x", Some(Using)),
        ("function f() { () => arguments }", "arguments", Some(Arguments)),
        ("function f() { var arguments; arguments }", "arguments", Some(Arguments)),
        ("function f(arguments) { arguments }", "arguments", Some(Parameter)),
        ("() => arguments", "arguments", None),
    ];
    for (text, name, kind) in rows {
        assert_eq!(find_last_reference(text, name).1, kind, "{text}");
    }
}

#[test]
fn bindings_are_marked_captured_and_reassigned() {
    let rows = [
        ("{ let x = 1; { x } }", false, false),
        ("{ let x; () => x }", true, false),
        ("{ let x; class A { a = x } }", true, false),
        ("{ let x; class A { [x] = 1 } }", false, false),
        ("{ let x; (x) = 1 }", false, true),
        ("{ let x; [(x) = 1] = a }", false, true),
        ("{ let x; for (x of a); }", false, true),
        ("{ let x; () => x++ }", true, true),
        ("{ let x; with (a) x }", true, false),
        ("{ let x; () => eval(a) }", true, true),
        ("{ let x; eval?.(a) }", false, false),
    ];
    for (text, captured, reassigned) in rows {
        let scopes = analyze_script(text);
        let x = find_bindings(&scopes, "x").next().unwrap();
        assert_eq!((x.captured, x.reassigned), (captured, reassigned), "{text}");
    }
}

#[test]
fn with_and_sloppy_eval_make_references_dynamic() {
    let rows = [
        ("with (a) x", true),
        ("with (a) { let x; x }", false),
        ("function f() { eval(a); x }", true),
        ("function f(x) { eval(a); x }", false),
        ("function f() { 'use strict'; eval(a); x }", false),
        ("(function x() { eval(a); x })", true),
        ("function f() { () => eval(a); x }", false),
    ];
    for (text, dynamic) in rows {
        assert_eq!(find_last_reference(text, "x").0.dynamic, dynamic, "{text}");
    }
}

#[test]
fn block_functions_get_a_var_unless_it_conflicts() {
    let rows = [
        ("{ function x() {} }", true),
        ("if (a) function x() {}", true),
        ("try {} catch (x) { { function x() {} } }", true),
        ("try {} catch ([x]) { { function x() {} } }", false),
        ("{ { function x() {} } let x }", false),
        ("for (let x;;) { function x() {} }", false),
        ("function f(x = 1) { { function x() {} } }", false),
        ("{ function* x() {} }", false),
        ("'use strict'; { function x() {} }", false),
    ];
    for (text, hoists) in rows {
        assert_eq!(
            find_bindings(&analyze_script(text), "x").any(|it| it.hoists_to.is_some()),
            hoists,
            "{text}"
        );
    }
}

#[test]
fn arguments_are_mapped_only_if_observable() {
    let rows = [
        ("function f(a) { arguments[0] }", false),
        ("function f(a) { a = 1; arguments[0] }", true),
        ("function f(a) { arguments[0] = 1 }", true),
        ("function f(a) { g(arguments) }", true),
        ("function f(a) { eval(b) }", true),
        ("function f(a, ...b) { g(arguments) }", false),
        ("function f(a) { 'use strict'; g(arguments) }", false),
    ];
    for (text, is_mapped) in rows {
        let scopes = analyze_script(text);
        assert_eq!(scopes.scope_ids().any(|id| scopes[id].maps_arguments), is_mapped, "{text}");
    }
}

#[test]
fn eval_context_reflects_the_enclosing_scopes() {
    let scopes = analyze_script("class A extends B { #a; constructor() { x => eval(x) } }");
    let expected = EvalContext {
        strict: true,
        in_function: true,
        in_method: true,
        in_derived_constructor: true,
        in_field_initializer: false,
        private_names: vec!["a".into()],
    };
    assert_eq!(scopes.build_eval_context(find_bindings(&scopes, "x").next().unwrap().scope), expected);

    let nested = parse_program("eval(a)", &Goal::Eval(expected.clone())).scopes;
    assert_eq!(nested.build_eval_context(ScopeId::ROOT), expected);
    assert!(parse_program("eval(a)", &Goal::CommonJs).scopes.build_eval_context(ScopeId::ROOT).in_function);
}
