//! `TextEncoder` and `TextDecoder`, for UTF-8. <https://encoding.spec.whatwg.org/#api>

use std::cell::{Cell, RefCell};
use std::ops::Range;

use crate::arguments::{get_option, throw_invalid_argument, to_string_or};
use unsugar_runtime::extension::*;

pub static TEXT_ENCODER: Builtin =
    Builtin::constructor("TextEncoder", 0, construct_encoder, Some(&ENCODER_PROTOTYPE));

static ENCODER_PROTOTYPE: Builtin = Builtin::prototype(&TEXT_ENCODER).members(&[
    method("encode", 0, encode),
    method("encodeInto", 2, encode_into),
    ENCODING,
    tag("TextEncoder"),
]);

pub static TEXT_DECODER: Builtin =
    Builtin::constructor("TextDecoder", 0, construct_decoder, Some(&DECODER_PROTOTYPE));

static DECODER_PROTOTYPE: Builtin = Builtin::prototype(&TEXT_DECODER).members(&[
    method("decode", 0, decode),
    ENCODING,
    getter("get fatal", |vm, this, _| Ok(require_decoder(vm, this)?.is_fatal.into())),
    getter("get ignoreBOM", |vm, this, _| Ok(require_decoder(vm, this)?.ignores_bom.into())),
    tag("TextDecoder"),
]);

const ENCODING: Member = getter("get encoding", |vm, _, _| Ok(vm.new_string("utf-8").into()));

const LABELS: [&str; 6] =
    ["utf-8", "utf8", "unicode-1-1-utf-8", "unicode11utf8", "unicode20utf8", "x-unicode20utf8"];

pub struct Encoder;

mark_fields!(Encoder);

impl ObjectData for Encoder {}

pub struct Decoder {
    pub is_fatal: bool,
    /// `ignoreBOM`: a leading byte order mark is kept in the output.
    pub ignores_bom: bool,
    /// In streaming mode, the incomplete UTF-8 sequence at the end of the previous chunk.
    pending_bytes: RefCell<Vec<u8>>,
    is_at_start: Cell<bool>,
}

mark_fields!(Decoder; plain: is_fatal, ignores_bom, pending_bytes, is_at_start);

impl ObjectData for Decoder {}

fn construct_encoder(vm: &mut Vm, new_target: Value, _: Args) -> Completion<Value> {
    vm.require_new(new_target, "TextEncoder")?;
    let prototype = vm.get_prototype_from_constructor(new_target, &ENCODER_PROTOTYPE)?;
    Ok(vm.new_instance(prototype, Encoder).into())
}

fn encode(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    vm.require_this::<Encoder>(this, "TextEncoder")?;
    let text = to_string_or(vm, args.get(0), "")?;
    vm.reserve_memory(text.len() * if text.units().as_ascii().is_some() { 1 } else { 6 })?;
    Ok(typed_array::create_typed_array(vm, ElementKind::Uint8, text.units().to_utf8()?.into_bytes()).into())
}

fn encode_into(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    vm.require_this::<Encoder>(this, "TextEncoder")?;
    let text = vm.to_string(args.get(0))?;
    let Some(target) = args.get(1).data::<TypedArray>().filter(|it| it.kind == ElementKind::Uint8) else {
        return Err(throw_invalid_argument(vm, "dest", "an instance of Uint8Array", args.get(1)));
    };
    let (mut read, mut written) = (0, 0);
    if let Some(length) = target.length() {
        let mut bytes = target.borrow_element_bytes(0..length as u64);
        for (index, character) in text.units().chars().enumerate() {
            interruptible::poll_at(index)?;
            let Some(destination) = bytes.get_mut(written..written + character.len_utf8()) else { break };
            written += character.encode_utf8(destination).len();
            read += character.len_utf16();
        }
    }
    let progress = vm.new_object();
    vm.put_data_property(progress, "read", read, Attributes::ALL);
    vm.put_data_property(progress, "written", written, Attributes::ALL);
    Ok(progress.into())
}

fn construct_decoder(vm: &mut Vm, new_target: Value, args: Args) -> Completion<Value> {
    vm.require_new(new_target, "TextDecoder")?;
    let label = to_string_or(vm, args.get(0), "utf-8")?.units().to_str()?.into_owned();
    let is_fatal = get_option(vm, args.get(1), "fatal")?.to_boolean();
    let ignores_bom = get_option(vm, args.get(1), "ignoreBOM")?.to_boolean();
    if !LABELS.iter().any(|it| it.eq_ignore_ascii_case(label.trim_ascii())) {
        return Err(vm.throw_range_error(format!("The \"{label:.100}\" encoding is not supported")));
    }
    let prototype = vm.get_prototype_from_constructor(new_target, &DECODER_PROTOTYPE)?;
    let decoder =
        Decoder { is_fatal, ignores_bom, pending_bytes: RefCell::default(), is_at_start: Cell::new(true) };
    Ok(vm.new_instance(prototype, decoder).into())
}

fn require_decoder(vm: &mut Vm, this: Value) -> Completion<Instance<Decoder>> {
    vm.require_this(this, "TextDecoder")
}

fn decode(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let decoder = require_decoder(vm, this)?;
    let is_stream = get_option(vm, args.get(1), "stream")?.to_boolean();
    let mut text = StringBuilder::default();
    let decoded = match get_buffer_source(args.get(0)) {
        Some((buffer, range)) => {
            let bytes = &buffer.bytes()[range];
            let find_error = |part| Ok(decoder.decode(&bytes[part], true, &mut text).is_none().then_some(()));
            interruptible::find_in_chunks(chunks(bytes.len()), find_error)?.is_none().then_some(())
        }
        None if args.get(0).is_undefined() => Some(()),
        None => {
            return Err(throw_invalid_argument(vm, "input", "an ArrayBuffer or a view of one", args.get(0)));
        }
    };
    decoded
        .and_then(|()| decoder.decode(&[], is_stream, &mut text))
        .ok_or_else(|| vm.throw_type_error("The encoded data was not valid for encoding utf-8"))?;
    Ok(text.finish(vm)?.into())
}

/// The buffer and byte range of an ArrayBuffer or a view. The range is empty if it is detached or out of
/// bounds.
fn get_buffer_source(value: Value) -> Option<(Instance<ArrayBuffer>, Range<usize>)> {
    if let Some(view) = value.data::<TypedArray>() {
        return Some((
            view.buffer,
            view.length().map_or(0..0, |length| view.get_byte_range(0..length as u64)),
        ));
    }
    if let Some(view) = value.data::<DataView>() {
        let range = view.byte_length().map_or(0..0, |length| view.byte_offset..view.byte_offset + length);
        return Some((view.buffer, range));
    }
    value.data::<ArrayBuffer>().map(|buffer| (buffer, 0..buffer.byte_length()))
}

impl Decoder {
    /// `None` for a fatal error, which also ends the stream.
    fn decode(&self, input: &[u8], is_stream: bool, text: &mut StringBuilder) -> Option<()> {
        let mut joined = self.pending_bytes.take();
        let mut bytes = if joined.is_empty() {
            input
        } else {
            joined.extend_from_slice(input);
            &joined
        };
        let mut is_at_start = self.is_at_start.replace(true);
        if is_at_start
            && let Some(rest) = bytes.strip_prefix("\u{FEFF}".as_bytes()).filter(|_| !self.ignores_bom)
        {
            (bytes, is_at_start) = (rest, false);
        }
        let mut chunks = bytes.utf8_chunks().peekable();
        while let Some(chunk) = chunks.next() {
            text.push_str(chunk.valid());
            let Err(error) = str::from_utf8(chunk.invalid()) else { break };
            if is_stream && error.error_len().is_none() && chunks.peek().is_none() {
                self.pending_bytes.replace(chunk.invalid().to_vec());
            } else if self.is_fatal {
                return None;
            } else {
                text.push_code_point(char::REPLACEMENT_CHARACTER.into());
            }
        }
        self.is_at_start.set(!is_stream || (is_at_start && text.len() == 0));
        Some(())
    }
}
