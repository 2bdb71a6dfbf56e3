//! Measures bytecode for the memory limit.

use crate::bytecode::{Bytecode, Constant, Literal, Text};

/// The bytes of `functions` and the functions nested in them.
pub(super) fn count_bytecode_bytes(mut functions: Vec<&Bytecode>) -> usize {
    let (mut bytes, mut literals) = (0, Vec::new());
    let count_text_bytes = |text: &Text| size_of::<Text>() + text.len();
    while let Some(function) = functions.pop() {
        functions.extend(function.functions.iter().map(|it| &**it));
        bytes += size_of::<Bytecode>() + size_of_val(&*function.ops) + size_of_val(&*function.constants);
        bytes += size_of_val(&*function.positions)
            + size_of_val(&*function.error_subjects)
            + size_of_val(&*function.cache_names);
        for constant in &function.constants {
            match constant {
                Constant::Literal(literal) => literals.push(literal),
                Constant::Keys(keys) => bytes += keys.iter().map(count_text_bytes).sum::<usize>(),
                Constant::RegExp { pattern, .. } => bytes += pattern.len(),
                Constant::TemplateStrings(strings) => {
                    bytes += strings.iter().map(|(_, raw)| 2 * count_text_bytes(raw)).sum::<usize>()
                }
                _ => {}
            }
        }
    }
    while let Some(literal) = literals.pop() {
        match literal {
            Literal::String(text) => bytes += text.len(),
            Literal::Array(elements) => {
                bytes += size_of_val(&**elements);
                literals.extend(elements);
            }
            Literal::Object(properties) => {
                bytes += size_of_val(&**properties);
                literals.extend(properties.iter().map(|(_, value)| value));
            }
            _ => {}
        }
    }
    bytes
}
