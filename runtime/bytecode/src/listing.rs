//! Bytecode as text: for each function its variables, its constant table and its instructions.

use std::fmt::{self, Display, Formatter};

use super::{Bytecode, CodeKind, Constant, ImmediateConstant, Literal, Op, Operand, Text};
use crate::number;

/// Longer constants are truncated.
const MAX_CONSTANT_WIDTH: usize = 72;

/// Includes the nested functions.
impl Display for Bytecode {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut pending = vec![self];
        while let Some(code) = pending.pop() {
            code.write_listing(f)?;
            pending.extend(code.functions.iter().rev().map(|it| &**it));
            if !pending.is_empty() {
                writeln!(f)?;
            }
        }
        Ok(())
    }
}

impl Bytecode {
    fn format_title(&self) -> String {
        let position = self.source.position(self.span.lo);
        match self.kind {
            CodeKind::Script | CodeKind::Module => self.get_display_name(),
            _ => format!("{} at {}:{}", self.get_display_name(), position.line, position.column),
        }
    }

    fn write_listing(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{} (parameters: {}, registers: {})",
            self.format_title(),
            self.parameter_count,
            self.register_count
        )?;
        let variables =
            self.variables.iter().map(|(name, storage)| format!("{:<16} {storage}", name.to_string_lossy()));
        write_section(f, "variables", variables)?;
        write_section(
            f,
            "constants",
            self.constants
                .iter()
                .enumerate()
                .map(|(index, it)| format!("k{index:<3} {}", format_constant(it))),
        )?;
        let handlers = self.handlers.iter();
        write_section(
            f,
            "handlers",
            handlers.map(|it| {
                format!("{:?} -> {}, with the exception in r{}", it.covers, it.target, it.exception.0)
            }),
        )?;
        write_section(
            f,
            "instructions",
            self.ops.iter().enumerate().map(|(index, &op)| self.format_instruction(index, op)),
        )
    }

    fn format_instruction(&self, index: usize, op: Op) -> String {
        let mut line = format!("{index:>4}  {:<21}", op.name());
        op.for_each_operand(|name, operand| {
            line += &match operand {
                Operand::Registers { first: register, .. }
                | Operand::Env { register, .. }
                | Operand::EnvOrCaptured(register) => format!(" {name}=r{}", register.0),
                Operand::Jump(offset) => format!(" to={}", index as i32 + 1 + offset),
                Operand::Constant(constant, _) => format!(" {name}=k{constant}"),
                Operand::InlineCache(cache, _) => format!(" {}", quote_text(&self.cache_names[cache])),
                Operand::Function(function) => format!(" ({})", self.functions[function].format_title()),
                Operand::CapturedSlot { slot, .. } => format!(" {name}={slot}"),
                Operand::Immediate(value) => format!(" {name}={value:?}"),
            };
        });
        line
    }
}

fn write_section(
    f: &mut Formatter<'_>,
    heading: &str,
    mut lines: impl ExactSizeIterator<Item = String>,
) -> fmt::Result {
    if lines.len() > 0 {
        writeln!(f, "  {heading}")?;
    }
    lines.try_for_each(|line| writeln!(f, "    {line}"))
}

fn quote_text(text: &Text) -> String {
    format!("{:?}", text.to_string_lossy())
}

fn join_items<T>(items: impl IntoIterator<Item = T>, format_item: impl Fn(T) -> String) -> String {
    items.into_iter().take(MAX_CONSTANT_WIDTH).map(format_item).collect::<Vec<_>>().join(", ")
}

fn format_constant(constant: &Constant) -> String {
    let mut text = match constant {
        Constant::Literal(literal @ (Literal::Array(_) | Literal::Object(_))) => {
            format!("template {}", format_literal(literal))
        }
        Constant::Literal(literal) => format_literal(literal),
        Constant::Keys(keys) => format!("keys {}", join_items(keys, quote_text)),
        Constant::RegExp { pattern, flags } => {
            format!("/{}/{}", pattern.to_string_lossy(), flags.to_string_lossy())
        }
        Constant::TemplateStrings(strings) => {
            format!("template strings {}", join_items(strings, |it| quote_text(&it.1)))
        }
        Constant::ComputedOnce => "(too large to fold: computed once, at run time)".into(),
        Constant::ScopeNames(names) => {
            let mut slots: Vec<_> = names.slots.iter().collect();
            slots.sort_by_key(|it| it.1.0);
            format!(
                "names of a {:?} scope: {}",
                names.role,
                join_items(slots, |it| it.0.to_string_lossy().into())
            )
        }
        Constant::Declarations(all) => format!(
            "declarations {}",
            join_items(all, |(name, kind)| format!("{} ({kind:?})", name.to_string_lossy()))
        ),
        Constant::ParameterSlots(slots) => {
            format!("parameter slots {}", join_items(slots, |it| it.map_or("-".into(), |it| it.to_string())))
        }
        Constant::Probe(_) => "a probe".into(),
        Constant::EvalContext(context) => {
            format!("context of a {} eval", if context.strict { "strict" } else { "sloppy" })
        }
    };
    if let Some((end, _)) = text.char_indices().nth(MAX_CONSTANT_WIDTH) {
        text.replace_range(end.., "...");
    }
    text
}

fn format_literal(literal: &Literal) -> String {
    match literal {
        Literal::Immediate(ImmediateConstant::Hole) => String::new(),
        Literal::Immediate(immediate) => format!("{immediate:?}").to_lowercase(),
        Literal::Number(value) if *value == 0.0 && value.is_sign_negative() => "-0".into(),
        Literal::Number(value) => number::with_decimal_string(*value, |text| text.into()),
        Literal::String(text) => quote_text(text),
        Literal::BigInt(value) => format!("{value}n"),
        Literal::Array(elements) => format!("[{}]", join_items(elements, format_literal)),
        Literal::Object(properties) => format!(
            "{{{}}}",
            join_items(properties, |(key, value)| format!("{}: {}", quote_text(key), format_literal(value)))
        ),
    }
}
