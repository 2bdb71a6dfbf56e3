//! Conversions through serde, in both directions.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;
use unsugar::{Function, Value};

use crate::create_engine;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Dot,
    Circle(f64),
    Line(i8, i8),
    Box { width: u16 },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type")]
enum Event {
    Click { x: i32 },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Order {
    id: u64,
    note: Option<String>,
    #[serde(default)]
    shapes: Vec<Shape>,
}

#[track_caller]
fn assert_round_trip<T: Debug + PartialEq + Serialize + DeserializeOwned>(
    value: T,
    expected_inspection: &str,
) {
    let mut engine = create_engine();
    let handle = engine.to_value(&value).unwrap();
    assert_eq!(engine.inspect(&handle).unwrap(), expected_inspection);
    assert_eq!(engine.from_value::<T>(&handle).unwrap(), value);
}

fn get_conversion_error<T: Debug + DeserializeOwned>(code: &str) -> String {
    create_engine().eval::<T>(code).unwrap_err().to_string()
}

#[test]
fn values_survive_round_trip() {
    assert_round_trip((), "undefined");
    assert_round_trip(
        (true, 'é', "a😀\0".to_owned(), -0.5f32, f64::INFINITY),
        r"[ true, 'é', 'a😀\x00', -0.5, Infinity ]",
    );
    assert_round_trip([(1i64 << 53) - 1, i64::MIN], "[ 9007199254740991, -9223372036854775808n ]");
    assert_round_trip(u64::MAX, "18446744073709551615n");
    assert_round_trip(u128::MAX, "340282366920938463463374607431768211455n");
    assert_round_trip(vec![Shape::Dot, Shape::Circle(1.5)], "[ 'Dot', { Circle: 1.5 } ]");
    assert_round_trip(
        (Shape::Line(1, -1), Shape::Box { width: 2 }),
        "[ { Line: [ 1, -1 ] }, { Box: { width: 2 } } ]",
    );
    assert_round_trip(Event::Click { x: 3 }, "{ type: 'Click', x: 3 }");
    assert_round_trip(Order { id: 1, note: None, shapes: vec![] }, "{ id: 1, note: null, shapes: [] }");
    assert_round_trip(BTreeMap::from([(-1, true), (2, false)]), "{ '2': false, '-1': true }");
    assert_round_trip(
        json!({ "a": [null, 1, 0.5], "__proto__": 1 }),
        "{ ['__proto__']: 1, a: [ null, 1, 0.5 ] }",
    );
    assert_round_trip(std::ffi::CString::new("hi").unwrap(), "Uint8Array(2) [ 104, 105 ]");
}

#[test]
fn built_in_objects_convert_by_their_content() {
    let mut engine = create_engine();
    let code = "[new Map([['a', 1]]), new Set([2]), new Int16Array([3]), new Date(0), new String('s'),
        new Proxy([4], {}), { get b() { return [5] }, absent: undefined }, '\\ud800', [,]]";
    let expected =
        json!([{ "a": 1 }, [2], [3], "1970-01-01T00:00:00.000Z", "s", [4], { "b": [5] }, "\u{fffd}", [null]]);
    assert_eq!(engine.eval::<serde_json::Value>(code).unwrap(), expected);
    assert_eq!(engine.eval::<BTreeSet<u8>>("new Set([2, 1n])").unwrap(), [1, 2].into());
    assert!(engine.eval::<f64>("-0").unwrap().is_sign_negative());
}

#[test]
fn conversion_error_includes_path() {
    let order = "({ id: 1, shapes: ['Dot', { Box: { width: -1 } }] })";
    assert_eq!(
        get_conversion_error::<Order>(order),
        "shapes[1].Box.width: invalid value: integer `-1`, expected u16"
    );
    assert_eq!(get_conversion_error::<Order>("({})"), "missing field `id`");
    assert_eq!(get_conversion_error::<i32>("1.5"), "invalid type: floating point `1.5`, expected i32");
    assert_eq!(get_conversion_error::<i32>("undefined"), "invalid type: undefined, expected i32");
    assert_eq!(get_conversion_error::<String>("null"), "invalid type: null, expected a string");
    assert_eq!(get_conversion_error::<(u8, u8)>("[1, 2, 3]"), "invalid length 3, expected 2 elements");
    assert_eq!(get_conversion_error::<Function>("({})"), "invalid type: object, expected a function");
    assert_eq!(
        get_conversion_error::<Order>("(async () => {})()"),
        "invalid type: promise, expected struct Order"
    );
    assert_eq!(
        get_conversion_error::<Order>("({ get id() { throw new Error('expected') } })"),
        "Error: expected"
    );
}

#[test]
fn cyclic_or_too_deep_value_is_rejected() {
    let message = get_conversion_error::<serde_json::Value>("const a = {}; a.a = a");
    assert!(
        message.ends_with("...: the value is circular, or nested more than 500 levels deep"),
        "{message}"
    );
    let deep = (0..501).fold(json!(1), |inner, _| serde_json::Value::Array(vec![inner]));
    assert!(create_engine().to_value(&deep[0]).is_ok());
    assert!(create_engine().to_value(&deep).is_err());
}

#[test]
fn getter_may_mutate_container_during_conversion() {
    let code =
        "const map = new Map([['a', { get x() { map.clear(); all.length = 0; return [1] } }], ['b', [{}]]]);
        const all = [map, {}]; all";
    assert_eq!(
        create_engine().eval::<serde_json::Value>(code).unwrap(),
        json!([{ "a": { "x": [1] }, "b": [{}] }, null])
    );
}

#[test]
fn handles_can_be_fields() {
    #[derive(Serialize, Deserialize)]
    struct Options {
        callback: Option<Function>,
        extra: Vec<Value>,
    }
    let mut engine = create_engine();
    let options: Options =
        engine.eval("var given = { callback: it => it + 1, extra: [{}, Symbol()] }; given").unwrap();
    assert_eq!(engine.call::<i32>(options.callback.as_ref().unwrap(), (1,)).unwrap(), 2);
    engine.set_global("copy", &options).unwrap();
    assert!(
        engine
            .eval::<bool>("copy !== given && copy.extra.every((it, at) => it === given.extra[at])")
            .unwrap()
    );
    assert!(serde_json::to_string(&options).unwrap_err().to_string().contains("a handle"));
    assert!(serde_json::from_str::<Value>("null").is_err());
}

#[test]
fn json_null_stays_null() {
    let mut engine = create_engine();
    engine.register("getNull", |_, ()| Ok(json!(null))).unwrap();
    engine.register("getSomeNull", |_, ()| Ok(Some(json!(null)))).unwrap();
    engine.register_async("loadNull", |_, ()| async { Ok(json!(null)) }).unwrap();
    engine.register("getUnit", |_, ()| Ok(())).unwrap();
    engine.register_async("loadUnit", |_, ()| async { Ok(()) }).unwrap();
    engine.set_global("global", json!(null)).unwrap();
    let code = "async argument =>
        [argument, global, getNull(), getSomeNull(), await loadNull(), getUnit(), await loadUnit()].map(String)";
    let function: Function = engine.eval(code).unwrap();
    let promise = engine.call(&function, (&json!(null),)).unwrap();
    let expected = ["null", "null", "null", "null", "null", "undefined", "undefined"];
    assert_eq!(engine.resolve::<Vec<String>>(&promise).unwrap(), expected);
}

#[test]
fn negative_zero_keeps_its_sign() {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Number(f64),
    }
    #[derive(Deserialize)]
    struct Flattened {
        #[serde(flatten)]
        fields: BTreeMap<String, f64>,
    }
    let mut engine = create_engine();
    let Untagged::Number(untagged) = engine.eval("-0").unwrap();
    let flattened = engine.eval::<Flattened>("({ a: -0 })").unwrap().fields["a"];
    let json: serde_json::Value = engine.eval("-0").unwrap();
    for number in [untagged, flattened, json.as_f64().unwrap()] {
        assert_eq!(number.to_bits(), (-0.0f64).to_bits());
    }
    engine.set_global("copy", json).unwrap();
    assert!(engine.eval::<bool>("Object.is(copy, -0)").unwrap());
    assert_eq!(engine.eval::<(i32, u64)>("[-0, -0]").unwrap(), (0, 0));
    assert_eq!(engine.eval::<serde_json::Value>("[0.5 - 0.5, 2 ** 40]").unwrap(), json!([0, 1u64 << 40]));
}
