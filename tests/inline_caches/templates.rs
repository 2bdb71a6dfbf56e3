//! The JavaScript fragments from which programs are generated. `prelude.js` defines their helper functions.
//!
//! Placeholders: `$KEY` is a key expression, `$NAME` an identifier that is also a key, `$RECEIVER` one of
//! the program's receivers, `$VALUE` a new value, and `$BOOLEAN` `true` or `false`.

/// The templates that exercise one kind of cache. A program uses all of one scenario's, on its first
/// receiver, together with a random subset of the general templates below.
pub struct Scenario {
    pub receivers: &'static [&'static str],
    pub names: &'static [&'static str],
    pub accesses: &'static [&'static str],
    pub mutations: &'static [&'static str],
}

pub const SCENARIOS: &[Scenario] = &[
    // Inherited properties and shape transitions.
    Scenario {
        receivers: &[
            "({ __proto__: { __proto__: { a: createMethod() } } })",
            "new (class { a() {} })()",
            "'xy'",
            "7",
        ],
        names: &["a"],
        accesses: &[
            "return receiver.a",
            "const child = Object.create(receiver); child.a = value; return child.a",
        ],
        mutations: &["target.a = $VALUE", "delete target.a"],
    },
    // The instance shape of a constructor.
    Scenario {
        receivers: &[
            "(function () {})",
            "(function () { this.$NAME = 1; })",
            "(class { a = 1; static b = 2; })",
        ],
        names: &["a"],
        accesses: &[
            "return Object.getPrototypeOf(new receiver())",
            "return Object.getPrototypeOf(Reflect.construct(function () {}, [], receiver))",
        ],
        mutations: &["target.prototype = $VALUE", "deleteOwnKeys(target)"],
    },
    // Array iteration, species and holes.
    Scenario {
        receivers: &["[1, 2]", "[1, , 3]"],
        names: &["next", "constructor"],
        accesses: &[
            "const [first, second] = receiver; record(first); return second",
            "return Object.getPrototypeOf(receiver.slice())",
            "const array = []; array[0] = value; return array[0]",
        ],
        mutations: &[
            "Object.defineProperty(target, 0, { ...createAccessor(true, $BOOLEAN), configurable: true })",
        ],
    },
    // The `length` of a typed array.
    Scenario {
        receivers: &["new Uint8Array(3)", "new (class extends Uint8Array {})(2)"],
        names: &["length"],
        accesses: &[
            "return receiver.length",
            "return receiver.length?.()",
            "return Object.create(receiver).length",
        ],
        mutations: &[
            "delete target.length",
            "Object.defineProperty(target, 'length', createAccessor(true, false))",
        ],
    },
    // The check that `RegExp.prototype` is unmodified.
    Scenario {
        receivers: &["/x/"],
        names: &["exec"],
        accesses: &["return receiver.test('x')", "return 'x'.search(receiver)"],
        mutations: &["target.exec = () => null"],
    },
    // Private names.
    Scenario {
        receivers: &["new PrivateNames({})", "new PrivateNames(createProxy({}))", "({ a: 1 })"],
        names: &["a"],
        accesses: &[
            "return PrivateNames.readAccessor(receiver)",
            "PrivateNames.write(receiver, value)",
            "return PrivateNames.has(receiver)",
        ],
        mutations: &["new PrivateNames(target)"],
    },
    // Global properties, and the lexical bindings that shadow them.
    Scenario {
        receivers: &["globalObject"],
        names: &["a"],
        accesses: &["return $NAME", "return typeof $NAME", "'use strict'; $NAME = value; return $NAME"],
        mutations: &[
            "$262.evalScript($BOOLEAN ? 'const $NAME = createNumber()' : 'null.fail; let $NAME')",
            "$262.evalScript($BOOLEAN ? 'var $NAME = createNumber()' : 'function $NAME() {}')",
            "(0, eval)('var $NAME = createNumber()')",
            "target.$NAME = $VALUE",
            "delete target.$NAME",
        ],
    },
];

pub const NAMES: &[&str] = &["a", "b", "length", "name", "prototype", "constructor", "toJSON"];

pub const COMPUTED_KEYS: &[&str] = &[
    "0",
    "1",
    "symbol",
    "'return'",
    "Symbol.iterator",
    "Symbol.hasInstance",
    "Symbol.species",
    "Symbol.unscopables",
];

pub const VALUES: &[&str] = &["createNumber()", "createNumber()", "createMethod()", "({})", "$RECEIVER"];

/// Receivers that do not refer to other receivers.
pub const INDEPENDENT_RECEIVERS: &[&str] = &[
    "({})",
    "({ $NAME: createNumber(), $NAME: createMethod() })",
    "({ __proto__: null, $NAME: createNumber() })",
    "({ __proto__: { __proto__: { $NAME: createMethod() } } })",
    "(function () {})",
    "(() => {})",
    "[1, , 3]",
    "new Uint8Array(createNumber() % 4)",
    "(function (first) { return arguments; })(1, 2)",
    "new String('xy')",
    "[].values()",
    "globalObject",
    "'xy'",
    "7",
    "true",
];

pub const DERIVED_RECEIVERS: &[&str] = &[
    "({ __proto__: $RECEIVER })",
    "({ __proto__: $RECEIVER, $NAME: createNumber() })",
    "({ __proto__: $RECEIVER, readSuper() { return super.$NAME; } })",
    "({ __proto__: createProxy($RECEIVER) })",
    "({ ...$RECEIVER })",
    "Object.setPrototypeOf([1, , 3], $RECEIVER)",
    "Object.getPrototypeOf($RECEIVER)",
    "createProxy($RECEIVER)",
    "new $RECEIVER()",
    "(class extends $RECEIVER {})",
];

/// Function bodies with the parameters `receiver` and `value`.
pub const ACCESSES: &[&str] = &[
    "return receiver.$NAME",
    "return receiver.$NAME()",
    "return receiver.length",
    "return receiver[$KEY]",
    "return $KEY in receiver",
    "const { $NAME: result } = receiver; return result",
    "return receiver.readSuper()",
    "receiver.$NAME = value",
    "'use strict'; receiver.$NAME = value; return receiver.$NAME",
    "'use strict'; receiver[$KEY] = value; return receiver[$KEY]",
    "const child = Object.create(receiver); child.$NAME = value; child.$NAME = 1; recordOwnProperties(child)",
    "const child = Object.create(receiver); child[$KEY] = value; recordOwnProperties(child)",
    "return Object.create(receiver).$NAME",
    "const object = {}; object.$NAME = value; recordOwnProperties(object)",
    "const array = [, 1]; array[0] = array[2] = value; recordOwnProperties(array)",
    "const array = []; array.push(value, value); recordOwnProperties(array)",
    "new (class extends ReturnsArgument { a = value; })(receiver)",
    "recordOwnProperties(new receiver())",
    "return receiver instanceof $RECEIVER",
    "for (const key in receiver) record(key)",
    "for (const key in receiver) { record(key); delete receiver.$NAME; }",
    "return JSON.stringify(Object.keys(receiver))",
    "return JSON.stringify(receiver)",
    "recordOwnProperties({ ...receiver })",
    "recordOwnProperties(Object.assign({}, receiver))",
    "for (const element of receiver) { record(element); if (value % 2) break; }",
    "recordOwnProperties([...receiver])",
    "return PrivateNames.read(receiver)",
    "return $NAME",
    "$NAME = value",
    "with (receiver) return $NAME",
    "with (receiver) $NAME = value",
];

/// Expressions for the object that a mutation changes.
pub const TARGETS: &[&str] = &[
    "$RECEIVER",
    "$RECEIVER",
    "Object.getPrototypeOf($RECEIVER)",
    "Object.getPrototypeOf(Object.getPrototypeOf($RECEIVER))",
    "$RECEIVER.prototype",
    "Object.prototype",
    "Object.getPrototypeOf([])",
    "Object.getPrototypeOf([].values())",
    "globalObject",
];

/// Function bodies with the parameter `target`.
pub const MUTATIONS: &[&str] = &[
    "target[$KEY] = $VALUE",
    "delete target[$KEY]",
    "deleteOwnKeys(target)",
    "Object.defineProperty(target, $KEY, { value: $VALUE, writable: $BOOLEAN, configurable: true })",
    "Object.defineProperty(target, $KEY, { writable: $BOOLEAN, enumerable: $BOOLEAN })",
    "Object.defineProperty(target, $KEY, { ...createAccessor($BOOLEAN, $BOOLEAN), configurable: true })",
    "Object[$BOOLEAN ? 'freeze' : $BOOLEAN ? 'seal' : 'preventExtensions'](target)",
    "setPrototype(target, $BOOLEAN ? Object($RECEIVER) : $BOOLEAN ? { [$KEY]: $VALUE } : null)",
    "setPrototype(target, createProxy(Object.getPrototypeOf(target)))",
    "Object.create(target)",
    "new PrivateNames(target)",
    // More keys than a shared shape can have, and enough deletions to compact the dictionary.
    "addKeys(target, 70)",
    "deleteKeys(target, 70)",
    "addKeys(target, 40); deleteKeys(target, 40)",
    // Makes the elements sparse, then dense, which also compacts the dictionary.
    "target[100] = 0; fillElements(target, 40)",
    "$262.evalScript('let $NAME = createNumber()')",
    "$262.gc()",
];
