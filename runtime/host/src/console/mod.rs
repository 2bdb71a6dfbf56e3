//! `console`. <https://console.spec.whatwg.org/>

mod format;
mod table;

use std::cell::{Cell, RefCell};
use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::arguments::to_string_or;
use crate::inspect::{Options, inspect_with};
use crate::performance::to_milliseconds;
use format::format_values;
use unsugar_runtime::extension::*;

pub static CONSOLE: Builtin = Builtin::object().members(&[
    console_method("log", log),
    console_method("info", log),
    console_method("debug", log),
    console_method("warn", warn),
    console_method("error", warn),
    console_method("dir", dir),
    console_method("time", time),
    console_method("timeEnd", time_end),
    console_method("timeLog", time_log),
    console_method("trace", trace),
    console_method("assert", assert),
    // A no-op, since the output may not be a terminal.
    console_method("clear", |_, _, _| Ok(Value::UNDEFINED)),
    console_method("count", count),
    console_method("countReset", count_reset),
    console_method("group", group),
    console_method("groupEnd", group_end),
    console_method("table", table::table),
    console_method("dirxml", log),
    console_method("groupCollapsed", group),
    tag("console"),
]);

pub static PRINT: Builtin = Builtin::function("print", 1, log);

/// Console methods are enumerable, since programs iterate over them to wrap them.
const fn console_method(name: &'static str, body: NativeFn) -> Member {
    method(name, 0, body).attributes(Attributes::ALL)
}

#[derive(Default)]
struct Console {
    group_depth: Cell<usize>,
    counts: RefCell<FxHashMap<String, u64>>,
    start_times: RefCell<FxHashMap<String, Duration>>,
}

mark_fields!(Console; plain: group_depth, counts, start_times; external_bytes: |console| {
    let (counts, start_times) = (console.counts.borrow(), console.start_times.borrow());
    counts.keys().chain(start_times.keys()).map(|label| label.len() + LABEL_BYTES).sum()
});

/// The approximate size of a label's table entry, excluding its text.
const LABEL_BYTES: usize = 128;

fn write_line(vm: &mut Vm, stream: Stream, mut text: String) -> Completion<Value> {
    let group_depth = vm.get_engine_state::<Console>().group_depth.get();
    if group_depth > 0 {
        let lines = 1 + text.matches('\n').count();
        vm.reserve_memory(3 * (text.len() + lines * 2 * group_depth))?;
        let line_break = String::from("\n") + &"  ".repeat(group_depth);
        text = line_break[1..].to_owned() + &text.replace('\n', &line_break);
    }
    text.push('\n');
    vm.write_output(stream, &text)?;
    Ok(Value::UNDEFINED)
}

fn write_values(vm: &mut Vm, stream: Stream, values: &[Value]) -> Completion<Value> {
    let text = format_values(vm, values)?;
    write_line(vm, stream, text)
}

fn log(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    write_values(vm, Stream::Output, args.from(0))
}

fn warn(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    write_values(vm, Stream::Error, args.from(0))
}

fn dir(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let options = Options { calls_custom: false, ..Options::default() }.with_overrides(vm, args.get(1))?;
    let text = inspect_with(vm, args.get(0), options)?;
    write_line(vm, Stream::Output, text)
}

fn trace(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let message = format_values(vm, args.from(0))?;
    let mut text = if message.is_empty() { "Trace".into() } else { format!("Trace: {message}") };
    let frames = vm.capture_stack(args.callee(), None).to_frames();
    text.extend(frames.iter().map(|frame| format!("\n    at {frame}")));
    write_line(vm, Stream::Error, text)
}

fn assert(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    if args.get(0).to_boolean() {
        return Ok(Value::UNDEFINED);
    }
    let separator = args.from(1).first().map_or("", |first| if first.is_string() { ": " } else { " " });
    let text = format!("Assertion failed{separator}{}", format_values(vm, args.from(1))?);
    write_line(vm, Stream::Error, text)
}

fn group(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    if !args.from(0).is_empty() {
        log(vm, this, args)?;
    }
    vm.get_engine_state::<Console>().group_depth.update(|count| count + 1);
    Ok(Value::UNDEFINED)
}

fn group_end(vm: &mut Vm, _: Value, _: Args) -> Completion<Value> {
    vm.get_engine_state::<Console>().group_depth.update(|count| count.saturating_sub(1));
    Ok(Value::UNDEFINED)
}

fn read_label(vm: &mut Vm, args: Args) -> Completion<String> {
    let label = to_string_or(vm, args.get(0), "default")?.units().to_str()?.into_owned();
    vm.count_allocation(label.len() + LABEL_BYTES);
    Ok(label)
}

fn write_warning(vm: &mut Vm, message: String) -> Completion<Value> {
    vm.write_output(Stream::Error, &format!("Warning: {message}\n"))?;
    Ok(Value::UNDEFINED)
}

fn count(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let (label, console) = (read_label(vm, args)?, vm.get_engine_state::<Console>());
    let count = *console.counts.borrow_mut().entry(label.clone()).and_modify(|it| *it += 1).or_insert(1);
    write_line(vm, Stream::Output, format!("{label}: {count}"))
}

fn count_reset(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let label = read_label(vm, args)?;
    if vm.get_engine_state::<Console>().counts.borrow_mut().remove(&label).is_none() {
        return write_warning(vm, format!("Count for '{label}' does not exist"));
    }
    Ok(Value::UNDEFINED)
}

fn time(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let (label, console) = (read_label(vm, args)?, vm.get_engine_state::<Console>());
    if console.start_times.borrow().contains_key(&label) {
        return write_warning(vm, format!("Label '{label}' already exists for console.time()"));
    }
    console.start_times.borrow_mut().insert(label, vm.clock().elapsed());
    Ok(Value::UNDEFINED)
}

fn time_log(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let label = read_label(vm, args)?;
    let start = vm.get_engine_state::<Console>().start_times.borrow().get(&label).copied();
    report_time(vm, "timeLog", &label, start, args.from(1))
}

fn time_end(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let label = read_label(vm, args)?;
    let start = vm.get_engine_state::<Console>().start_times.borrow_mut().remove(&label);
    report_time(vm, "timeEnd", &label, start, &[])
}

fn report_time(
    vm: &mut Vm,
    method: &str,
    label: &str,
    start: Option<Duration>,
    values: &[Value],
) -> Completion<Value> {
    let Some(start) = start else {
        return write_warning(vm, format!("No such label '{label}' for console.{method}()"));
    };
    let mut text = format!("{label}: {}", format_duration(vm.clock().elapsed() - start));
    format::push_remaining_values(vm, &mut text, values)?;
    write_line(vm, Stream::Output, text)
}

fn format_duration(duration: Duration) -> String {
    let (seconds, fraction) = (duration.as_secs(), duration.subsec_millis());
    let (hours, minutes) = (seconds / 3600, seconds / 60 % 60);
    match seconds {
        0 => format!("{}ms", (to_milliseconds(duration) * 1e3).round() / 1e3),
        1..60 => format!("{seconds}.{fraction:03}s"),
        60..3600 => format!("{minutes}:{:02}.{fraction:03} (m:ss.mmm)", seconds % 60),
        _ => format!("{hours}:{minutes:02}:{:02}.{fraction:03} (h:mm:ss.mmm)", seconds % 60),
    }
}
