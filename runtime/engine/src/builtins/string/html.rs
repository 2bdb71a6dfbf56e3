//! The methods that wrap a string in an HTML element.
//! #sec-additional-properties-of-the-string.prototype-object

use super::get_this_string;
use crate::builtins::prelude::*;

pub const METHODS: &[Member] = &[
    method("anchor", 1, |vm, this, args| create_html(vm, this, args, "a", Some("name"))),
    method("big", 0, |vm, this, args| create_html(vm, this, args, "big", None)),
    method("blink", 0, |vm, this, args| create_html(vm, this, args, "blink", None)),
    method("bold", 0, |vm, this, args| create_html(vm, this, args, "b", None)),
    method("fixed", 0, |vm, this, args| create_html(vm, this, args, "tt", None)),
    method("fontcolor", 1, |vm, this, args| create_html(vm, this, args, "font", Some("color"))),
    method("fontsize", 1, |vm, this, args| create_html(vm, this, args, "font", Some("size"))),
    method("italics", 0, |vm, this, args| create_html(vm, this, args, "i", None)),
    method("link", 1, |vm, this, args| create_html(vm, this, args, "a", Some("href"))),
    method("small", 0, |vm, this, args| create_html(vm, this, args, "small", None)),
    method("strike", 0, |vm, this, args| create_html(vm, this, args, "strike", None)),
    method("sub", 0, |vm, this, args| create_html(vm, this, args, "sub", None)),
    method("sup", 0, |vm, this, args| create_html(vm, this, args, "sup", None)),
];

/// #sec-createhtml
fn create_html(
    vm: &mut Vm,
    this: Value,
    args: Args,
    tag: &str,
    attribute: Option<&str>,
) -> Completion<Value> {
    let content = get_this_string(vm, this, args)?;
    let mut html = StringBuilder::default();
    html.push_str(&format!("<{tag}"));
    if let Some(attribute) = attribute {
        html.push_str(&format!(" {attribute}=\""));
        for (index, unit) in vm.to_string(args.get(0))?.units().iter().enumerate() {
            interruptible::poll_at(index)?;
            if unit == b'"'.into() { html.push_str("&quot;") } else { html.push_unit(unit) }
        }
        html.push_str("\"");
    }
    html.push_str(">");
    html.push(content.units());
    html.push_str(&format!("</{tag}>"));
    Ok(html.finish(vm)?.into())
}
