//! A `Lowering` callback is safe code, so no tree that it produces may reach the interpreter as invalid bytecode.

use std::sync::Arc;

use swc_ecma_ast::IdentName;
use swc_ecma_visit::{VisitMut, VisitMutWith};
use unsugar_runtime::{Lowering, Program};
use unsugar_syntax::Source;

fn assert_rejected(source_text: &str, lower: Lowering, expected_message: &str) {
    let source = Arc::new(Source::new("test.js", source_text));
    assert!(Program::script(&source, |_, _| false).is_ok());
    let error = Program::script(&source, lower).err().expect("the corrupt tree is rejected");
    assert!(error.message.contains(expected_message), "{error}");
}

#[test]
fn closure_moved_out_of_its_environment_is_rejected() {
    let move_closure_to_top_level: Lowering = |parsed, _| {
        let body = &mut parsed.program.as_mut_script().unwrap().body;
        let closure = body[0].as_mut_block().unwrap().stmts.pop().unwrap();
        body.push(closure);
        false
    };
    assert_rejected("{ let a = 1; () => a; }", move_closure_to_top_level, "does not hold an environment");
}

#[test]
fn closure_moved_into_a_smaller_environment_is_rejected() {
    let move_closure_to_second_block: Lowering = |parsed, _| {
        let body = &mut parsed.program.as_mut_script().unwrap().body;
        let closure = body[0].as_mut_block().unwrap().stmts.pop().unwrap();
        body[1].as_mut_block().unwrap().stmts.push(closure);
        false
    };
    let source_text = "{ let a, b; () => a + b; } { let c; () => c; }";
    assert_rejected(source_text, move_closure_to_second_block, "a slot outside an environment");
}

#[test]
fn array_index_as_a_property_name_is_rejected() {
    struct Renamer;

    impl VisitMut for Renamer {
        fn visit_mut_ident_name(&mut self, name: &mut IdentName) {
            name.sym = "0".into();
        }
    }

    let rename_properties: Lowering = |parsed, _| {
        parsed.program.visit_mut_with(&mut Renamer);
        true
    };
    assert_rejected("object.name = 1", rename_properties, "starts with a digit");
}
