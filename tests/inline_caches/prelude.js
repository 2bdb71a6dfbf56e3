// The start of every generated program. Programs modify the global object and the built-in prototypes,
// so this code shadows the globals that it needs, and uses no array methods and no iterators.
const { $262, console, JSON, Object, Proxy, Reflect, String, Symbol, Uint8Array } = globalThis;
const globalObject = globalThis;
const symbol = Symbol("symbol");
const objectIds = new Map();
const proxyTargets = new Map();
let line = "";
let valueCount = 0;

// Small enough to be an array's length.
function createNumber() {
  return ++valueCount % 23;
}

function createMethod() {
  const result = createNumber();
  return () => result;
}

function createAccessor(hasGetter, hasSetter) {
  const result = createNumber();
  const get = () => ((line += " get" + result), result);
  const set = () => void (line += " set" + result);
  return { __proto__: null, get: hasGetter ? get : undefined, set: hasSetter ? set : undefined };
}

function createProxy(target) {
  const createTrap = (trap) => (object, key, third, fourth) => {
    line += " " + trap + ":" + String(key);
    return Reflect[trap](object, key, third, fourth);
  };
  const handler = { __proto__: null, get: createTrap("get"), set: createTrap("set"), has: createTrap("has") };
  const proxy = new Proxy(target, handler);
  proxyTargets.set(proxy, target);
  return proxy;
}

class ReturnsArgument {
  constructor(object) {
    return object;
  }
}

// `new PrivateNames(object)` adds the private names to `object`.
class PrivateNames extends ReturnsArgument {
  #field = createNumber();
  get #accessor() {
    return this.#field;
  }
  static read = (object) => object.#field;
  static readAccessor = (object) => object.#accessor;
  static write = (object, value) => (object.#field = value);
  static has = (object) => #field in object;
}

// Does nothing if the chain would be cyclic, which the engine cannot detect through a proxy.
function setPrototype(object, prototype) {
  const unwrap = (link) => (proxyTargets.has(link) ? unwrap(proxyTargets.get(link)) : link);
  for (let link = prototype; link !== null; link = Object.getPrototypeOf(link)) {
    if (unwrap(link) === unwrap(object)) return;
  }
  Object.setPrototypeOf(object, prototype);
}

function addKeys(object, count) {
  for (let index = 0; index < count; index++) object["filler" + index] = index;
}

function deleteKeys(object, count) {
  for (let index = 0; index < count; index++) delete object["filler" + index];
}

function deleteOwnKeys(object) {
  const keys = Reflect.ownKeys(object);
  for (let index = 0; index < keys.length; index++) delete object[keys[index]];
}

function fillElements(object, count) {
  for (let index = 0; index < count; index++) object[index] = index;
}

// Identifies an object by the order in which it was first recorded.
function record(value) {
  const isObject = Object(value) === value;
  if (isObject && !objectIds.has(value)) objectIds.set(value, objectIds.size);
  line += " " + (isObject ? "#" + objectIds.get(value) : String(value));
}

function recordOwnProperties(object) {
  const keys = Reflect.ownKeys(object);
  for (let index = 0; index < keys.length; index++) {
    const descriptor = Object.setPrototypeOf(Reflect.getOwnPropertyDescriptor(object, keys[index]), null);
    record(keys[index]);
    record(descriptor.value);
  }
}

function runAndRecord(operation, receiver) {
  try {
    record(operation(receiver, createNumber()));
  } catch (error) {
    line += " " + error.name;
  }
}

function printLine(label) {
  console.log(label + ":" + line);
  line = "";
}

// Runs each access twice on each of its receivers: once to fill the caches, and once to hit them.
function runAccesses() {
  for (let accessIndex = 0; accessIndex < accesses.length; accessIndex++) {
    const { operation, receiverIndices } = accesses[accessIndex];
    for (let index = 0; index < 2 * receiverIndices.length; index++) {
      runAndRecord(operation, receivers[receiverIndices[index % receiverIndices.length]]);
    }
    printLine("access " + accessIndex);
  }
}

function mutate(step, target, operation) {
  runAndRecord(() => void operation(target()));
  printLine("step " + step);
}
