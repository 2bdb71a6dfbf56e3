//! The properties of the global object. #sec-global-object

use super::prelude::*;
use super::*;

pub static GLOBAL: Builtin = Builtin::object().members(&[
    constant("Infinity", f64::INFINITY),
    constant("NaN", f64::NAN),
    computed("undefined", |_| Value::UNDEFINED).fixed(),
    lazy("eval", &EVAL),
    lazy("Function", &function::FUNCTION),
    lazy("Boolean", &boolean::BOOLEAN),
    lazy("Error", &error::ERROR),
    lazy("AggregateError", &error::AGGREGATE_ERROR),
    lazy("EvalError", &error::EVAL_ERROR),
    lazy("RangeError", &error::RANGE_ERROR),
    lazy("ReferenceError", &error::REFERENCE_ERROR),
    lazy("SuppressedError", &error::SUPPRESSED_ERROR),
    lazy("SyntaxError", &error::SYNTAX_ERROR),
    lazy("TypeError", &error::TYPE_ERROR),
    lazy("URIError", &error::URI_ERROR),
    lazy("DisposableStack", &disposable_stack::DISPOSABLE_STACK),
    lazy("AsyncDisposableStack", &disposable_stack::ASYNC_DISPOSABLE_STACK),
    // Objects and reflection
    lazy("Object", &object::OBJECT),
    lazy("Symbol", &symbol::SYMBOL),
    lazy("Reflect", &reflect::REFLECT),
    lazy("Proxy", &proxy::PROXY),
    // Collections and promises
    lazy("Map", &collection::map::MAP),
    lazy("Set", &collection::set::SET),
    lazy("WeakMap", &weak::collections::WEAK_MAP),
    lazy("WeakSet", &weak::collections::WEAK_SET),
    lazy("WeakRef", &weak::reference::WEAK_REF),
    lazy("FinalizationRegistry", &weak::finalization::FINALIZATION_REGISTRY),
    lazy("Promise", &promise::PROMISE),
    // Arrays and binary data
    lazy("Array", &array::ARRAY),
    lazy("ArrayBuffer", &array_buffer::ARRAY_BUFFER),
    lazy("SharedArrayBuffer", &array_buffer::SHARED_ARRAY_BUFFER),
    lazy("DataView", &data_view::DATA_VIEW),
    lazy("Atomics", &atomics::ATOMICS),
    lazy("Int8Array", &typed_array::INT8.constructor),
    lazy("Uint8Array", &typed_array::UINT8.constructor),
    lazy("Uint8ClampedArray", &typed_array::UINT8_CLAMPED.constructor),
    lazy("Int16Array", &typed_array::INT16.constructor),
    lazy("Uint16Array", &typed_array::UINT16.constructor),
    lazy("Int32Array", &typed_array::INT32.constructor),
    lazy("Uint32Array", &typed_array::UINT32.constructor),
    lazy("BigInt64Array", &typed_array::BIG_INT64.constructor),
    lazy("BigUint64Array", &typed_array::BIG_UINT64.constructor),
    lazy("Float16Array", &typed_array::FLOAT16.constructor),
    lazy("Float32Array", &typed_array::FLOAT32.constructor),
    lazy("Float64Array", &typed_array::FLOAT64.constructor),
    // Strings and regular expressions
    lazy("String", &string::STRING),
    lazy("RegExp", &regexp::REGEXP),
    lazy("decodeURI", &uri::DECODE_URI),
    lazy("decodeURIComponent", &uri::DECODE_URI_COMPONENT),
    lazy("encodeURI", &uri::ENCODE_URI),
    lazy("encodeURIComponent", &uri::ENCODE_URI_COMPONENT),
    lazy("escape", &uri::ESCAPE),
    lazy("unescape", &uri::UNESCAPE),
    // Numbers and dates
    lazy("Number", &number::NUMBER),
    lazy("parseFloat", &number::PARSE_FLOAT),
    lazy("parseInt", &number::PARSE_INT),
    lazy("isFinite", &number::IS_FINITE),
    lazy("isNaN", &number::IS_NAN),
    lazy("BigInt", &bigint::BIGINT),
    lazy("Math", &math::MATH),
    lazy("Date", &date::DATE),
    lazy("JSON", &json::JSON),
    lazy("Iterator", &iterator::ITERATOR),
]);

/// Indirect eval; a direct eval does not call this function. #sec-eval-x
static EVAL: Builtin = Builtin::function("eval", 1, |vm, _, args| {
    vm.enter_eval(args.get(0), Default::default(), None, Value::UNDEFINED)
})
.builtin_id(BuiltinId::Eval);
