//! Formats errors from their `stack` property.

use rustc_hash::FxHashMap;

use super::class::{Class, iterate_prototypes};
use super::options::Compact;
use super::style::Style;
use super::{Inspector, as_rust_string};
use unsugar_runtime::extension::*;

const FRAME_START: &str = "\n    at";
/// The minimum number of frames shared with the cause for them to be elided.
const MIN_FOLDED_FRAMES: usize = 4;

pub fn is_error(vm: &mut Vm, object: Object) -> bool {
    let prototype = vm.get_intrinsic(&error::PROTOTYPE);
    object.data::<ErrorData>().is_some() || iterate_prototypes(object).any(|it| it == prototype)
}

impl Inspector {
    /// Also drops the keys that the heading makes redundant, and adds those of nested errors.
    pub fn format_error_heading(
        &mut self,
        vm: &mut Vm,
        error: Object,
        class: &Class,
        keys: &mut Vec<(Object, Key)>,
    ) -> Completion<String> {
        let stack = self.format_stack(vm, error);
        let Ok(stack) = vm.catch_outcome(stack)? else {
            return Ok(format!("[object {}]", class.tag.as_deref().unwrap_or(class.builtin_name)));
        };
        let message = self.try_get_value(vm, error, vm.name(Name::Message))?;
        let name = self.try_get_value(vm, error, vm.name(Name::Name))?;
        if !self.options.shows_hidden {
            for (key, value) in
                [(Name::Stack, Some(Value::UNDEFINED)), (Name::Message, message), (Name::Name, name)]
            {
                if let Some(index) = keys.iter().position(|it| it.1 == vm.name(key))
                    && value.is_some_and(|it| as_rust_string(vm, it).is_none_or(|it| stack.contains(&it)))
                {
                    keys.remove(index);
                }
            }
        }
        self.add_nested_error_keys(vm, error, keys)?;
        let stack = match name.filter(|it| !it.is_nullish()) {
            None => with_class_name(stack, "Error", class),
            Some(name) if let Some(name) = as_rust_string(vm, name) => with_class_name(stack, &name, class),
            Some(_) if self.is_preview => stack,
            Some(name) => {
                let name = vm.to_string(name)?.to_string();
                stack.replacen(&name, &format!("{name} [{}]", class.format_name("")), 1)
            }
        };
        let message = message.and_then(|it| as_rust_string(vm, it)).unwrap_or_default();
        let message_end = stack.find(&message).filter(|&at| at > 0).map_or(0, |at| at + message.len());
        let heading = match stack[message_end..].find(FRAME_START) {
            None => format!("[{stack}]"),
            Some(at) => {
                let (summary, frames) = stack.split_at(message_end + at + 1);
                let cause = self.try_get_value(vm, error, vm.name(Name::Cause))?.and_then(Value::as_object);
                let cause = cause.filter(|&it| is_error(vm, it)).map(|it| self.format_stack(vm, it));
                summary.to_owned() + &self.fold_shared_frames(frames, &cause.transpose()?.unwrap_or_default())
            }
        };
        Ok(heading.replace('\n', &self.format_line_break()))
    }

    fn add_nested_error_keys(
        &self,
        vm: &mut Vm,
        error: Object,
        keys: &mut Vec<(Object, Key)>,
    ) -> Completion<()> {
        for name in ["cause", "errors", "error", "suppressed"] {
            let key = vm.key(name);
            if vm.ordinary_get_own_property(error, key).is_none() || keys.contains(&(error, key)) {
                continue;
            }
            let is_array = |it: Value| it.as_object().is_some_and(|it| it.kind() == Kind::Array);
            if name != "errors" || self.try_get_value(vm, error, key)?.is_some_and(is_array) {
                keys.push((error, vm.root_value(key)));
            }
        }
        Ok(())
    }

    /// `error.stack`, or `Error.prototype.toString` if the stack is empty or its getter throws.
    fn format_stack(&mut self, vm: &mut Vm, error: Object) -> Completion<String> {
        // The first read of `stack` caches its text, which a preview must not cause.
        if self.is_preview {
            let summary = vm.peek_error_summary(error);
            return Ok(as_rust_string(vm, summary.into()).unwrap_or_default());
        }
        let stack = error::get_stack(vm, error);
        let stack = vm.catch_outcome(stack)?.ok().filter(|it| it.to_boolean());
        if let Some(text) = stack.and_then(|it| as_rust_string(vm, it)) {
            return Ok(text);
        }
        let summary = error::format_summary(vm, error)?;
        let summary = vm.flatten(summary)?.to_string();
        let Some(stack) = stack else { return Ok(summary) };
        let (indentation, ancestor_count, level) = (self.indentation, self.ancestors.len(), self.level);
        self.ancestors.push(error);
        self.indentation += 4;
        // Node puts each entry of such a stack on its own line.
        let compact = std::mem::replace(&mut self.options.compact, Compact::Levels(0));
        let text = self.format_value(vm, stack);
        self.options.compact = compact;
        self.ancestors.truncate(ancestor_count);
        (self.indentation, self.level) = (indentation, level);
        Ok(format!("{summary}\n    {}", text?))
    }

    /// Elides a run of `frames` that the stack of `cause` repeats, except its first and last frame.
    fn fold_shared_frames(&self, frames: &str, cause: &str) -> String {
        let mut lines: Vec<&str> = frames.split('\n').collect();
        let others: Vec<&str> = cause.split('\n').skip(1).collect();
        let positions: FxHashMap<&str, usize> = others.iter().copied().zip(0..others.len()).rev().collect();
        let run = (0..lines.len()).find_map(|start| {
            let same = lines[start..].iter().zip(&others[*positions.get(lines[start])?..]);
            let length = same.take_while(|(a, b)| a == b).count();
            (length >= MIN_FOLDED_FRAMES).then(|| start + 1..start + length - 1)
        });
        let Some(run) = run else { return frames.into() };
        let note = format!("    ... {} lines matching cause stack trace ...", run.len());
        let note = self.stylize(note, Style::UNDEFINED);
        lines.splice(run, [note.as_str()]);
        lines.join("\n")
    }
}

/// Adds the constructor's name to `stack`, for a subclass that does not set `name`.
fn with_class_name(stack: String, name: &str, class: &Class) -> String {
    let rest = stack.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with([':', '\n']));
    let Some(rest) = rest.filter(|_| name.ends_with("Error")) else { return stack };
    match class.format_name("") {
        class if class.contains(name) => class + rest,
        class => format!("{class} [{name}]{rest}"),
    }
}
