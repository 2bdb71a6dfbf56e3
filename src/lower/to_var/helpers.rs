//! The helper functions, written in ES5, that lowered code may call at run time.

use swc_atoms::Atom;
use swc_common::{DUMMY_SP, Span};
use swc_ecma_ast::{FnDecl, Program};
use swc_ecma_visit::{VisitMut, VisitMutWith};
use unsugar_syntax::scope::{ScopeId, ScopeKind, Scopes};
use unsugar_syntax::{Goal, Source, parse};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RuntimeHelper {
    /// Throws the `ReferenceError` for a binding in its TDZ. The function is also the sentinel that such a
    /// binding holds.
    DeadZone,
    /// Returns an assignment target that reads as the constant's value and throws a `TypeError` on write.
    ReadOnly,
    /// Throws a `SyntaxError` if `text` declares one of `names` as a `var`, and otherwise returns `text`.
    CheckEval,
}

const DEAD_ZONE: &str = r#"(name) {
    throw new ReferenceError("Cannot access '" + name + "' before initialization");
}"#;

const READ_ONLY: &str = r#"(value) {
    return {
        get value() { return value; },
        set value(_) { throw new TypeError("Assignment to constant variable."); }
    };
}"#;

/// The first `Function` call throws if `text` is invalid or strict. The second executes none of `text`, and
/// detects whether a declaration in it shadows the parameter `name`.
const CHECK_EVAL: &str = r#"(text, names) {
    for (var i = 0; typeof text === "string" && i < names.length; i++) {
        var name = names[i], declared = false;
        if (text.indexOf(name) < 0 && text.indexOf("\\u") < 0) continue;
        try {
            Function(text + "\nwith (0);");
            declared = Function(name, "return function () { return " + name + ";\n" + text + "\n};")(0)() !== 0;
        } catch (error) {}
        if (declared) throw new SyntaxError("Identifier '" + name + "' has already been declared");
    }
    return text;
}"#;

/// Each built-in that the helpers reference, with an expression that evaluates to it even if its name is
/// shadowed.
const BUILT_INS: [(&str, &str); 4] = [
    ("Function", "(function () {}).constructor"),
    (
        "ReferenceError",
        "((function () { try { UNDECLARED; } catch (error) { return error.constructor; } })())",
    ),
    ("TypeError", "((function () { try { null.value; } catch (error) { return error.constructor; } })())"),
    (
        "SyntaxError",
        "((function () { try { (function () {}).constructor(\"(\"); } catch (error) { return error.constructor; } })())",
    ),
];

/// Evaluates to `ReferenceError` under a `with`, whose object could intercept even an undeclared name.
const FROM_GLOBAL_SCOPE: &str =
    "((function () {}).constructor(\"try { UNDECLARED; } catch (error) { return error.constructor; }\")())";

/// What may shadow the built-ins that a helper references.
#[derive(Clone, Copy)]
pub(super) enum Shadowing<'a> {
    /// The variables of this program, and if it is `eval` code, those of any caller.
    Variables(&'a Scopes),
    WithObject,
}

impl Shadowing<'_> {
    fn may_shadow(self, name: &str) -> bool {
        let Self::Variables(scopes) = self else { return true };
        let name = Atom::from(name);
        scopes[ScopeId::ROOT].kind == ScopeKind::Eval
            || scopes.find_name_index(&name).is_some()
                && scopes.binding_ids().any(|id| scopes[id].name == name)
    }
}

impl RuntimeHelper {
    pub fn base_name(self) -> &'static str {
        match self {
            Self::DeadZone => "dead_zone",
            Self::ReadOnly => "read_only",
            Self::CheckEval => "check_eval",
        }
    }

    pub fn build_declaration(self, name: &Atom, undeclared: &Atom, shadows: Shadowing) -> FnDecl {
        let mut text = match self {
            Self::DeadZone => DEAD_ZONE,
            Self::ReadOnly => READ_ONLY,
            Self::CheckEval => CHECK_EVAL,
        }
        .to_owned();
        for (built_in, indirect_access) in BUILT_INS.into_iter().filter(|it| shadows.may_shadow(it.0)) {
            let is_interceptable =
                matches!(shadows, Shadowing::WithObject) && indirect_access.contains("UNDECLARED");
            let indirect_access = if is_interceptable { FROM_GLOBAL_SCOPE } else { indirect_access };
            text = text.replace(built_in, &indirect_access.replace("UNDECLARED", undeclared));
        }
        let source = Source::new("", format!("function {name}{text}"));
        let mut program = parse(&source, &Goal::Script, None).expect("the helpers are valid").program;
        program.visit_mut_with(&mut SpanEraser);
        let Program::Script(mut script) = program else { unreachable!("it was parsed as a script") };
        script.body.remove(0).expect_decl().expect_fn_decl()
    }
}

struct SpanEraser;

impl VisitMut for SpanEraser {
    fn visit_mut_span(&mut self, span: &mut Span) {
        *span = DUMMY_SP;
    }
}
