//! Support for a REPL: top-level `await` in scripts, and completion of property names.

use std::collections::BTreeSet;

use unsugar_syntax::{Goal, Source};

use super::{Compiled, Context, Error, Program, Result};
use crate::bytecode::FunctionKind;
use crate::heap::Kind;
use crate::object::Object;
use crate::value::{Key, Value};
use crate::vm::Vm;

impl Program {
    /// Whether this is a script with a top-level `await`, whose result is a promise of its completion value.
    pub fn awaits(&self) -> bool {
        matches!(&self.0, Compiled::Script(script) if script.function_kind == FunctionKind::Async)
    }
}

impl Context {
    /// [`Self::compile`] for a script that may have a top-level `await`: see [`Program::awaits`]. Its
    /// declarations are global, like any script's.
    pub fn compile_with_await(&mut self, source: Source) -> Result<Program> {
        if !source.text().contains("await") {
            return self.compile(source);
        }
        match self.compile_script(&source, Goal::AsyncScript) {
            Ok(program) if !program.awaits() => self.compile(source),
            Err(error @ Error::Syntax(_)) => {
                self.compile(source).map_err(|script_error| match script_error {
                    Error::Syntax(_) => error,
                    termination => termination,
                })
            }
            result => result,
        }
    }

    /// The global names, or with a `path` such as `["Math", "PI"]` the property names of that value,
    /// including inherited ones. No script runs, so the result is empty if `path` crosses a getter or a
    /// proxy.
    pub fn names_in(&mut self, path: &[&str]) -> Result<BTreeSet<String>> {
        self.vm().run_api_call(|vm| {
            let mut keys = if path.is_empty() { vm.get_global_lexical_names() } else { Vec::new() };
            let chain = std::iter::successors(vm.peek_path(path), |it| it.prototype());
            chain.for_each(|it| keys.extend(vm.get_visible_names(it)));
            Ok(keys.iter().filter(|it| it.as_atom().is_some()).map(Key::to_string).collect())
        })
    }
}

impl Vm {
    /// Resolves `path` from the global scope without running script. A primitive resolves to its prototype.
    fn peek_path(&mut self, path: &[&str]) -> Option<Object> {
        path.iter().enumerate().try_fold(self.realm().global, |object, (index, &name)| {
            let key = self.key(name);
            let lexical = self.get_global_lexical(key).filter(|_| index == 0);
            let value: Value =
                lexical.or_else(|| self.peek_property(object, key)?.value()).filter(|it| !it.is_nullish())?;
            Some(value.as_object().unwrap_or_else(|| self.get_primitive_prototype(value)))
        })
    }

    fn get_visible_names(&mut self, object: Object) -> Vec<Key> {
        match object.kind() {
            Kind::Namespace => self.own_keys(object).unwrap_or_default(),
            _ => self.collect_stored_keys(object, |key, _| key.as_atom().is_some()).unwrap_or_default(),
        }
    }
}
