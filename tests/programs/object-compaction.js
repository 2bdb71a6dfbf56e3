// Compacting a dictionary invalidates no cached slot index.
function addAndDeleteKeys(object, count) {
  for (let index = 0; index < count; index++) object["key" + index] = index;
  for (let index = 0; index < count; index++) delete object["key" + index];
}
function convertElementsToDense(object) {
  object[100] = 0;
  for (let index = 0; index < 70; index++) object[index] = index;
}

for (const compact of [(object) => addAndDeleteKeys(object, 300), convertElementsToDense]) {
  for (const deletedKeys of [[], ["name"], ["length"], ["name", "length"]]) {
    function Shape() {}
    const oldPrototype = Object.getPrototypeOf(new Shape());
    deletedKeys.forEach((key) => delete Shape[key]);
    Shape.first = Shape.second = oldPrototype;
    compact(Shape);
    Shape.prototype = {};
    const instances = [new Shape(), new Shape(), Reflect.construct(Object, [], Shape)];
    Shape.name ??= "restored";
    const namedKeys = Object.keys(Shape).filter(isNaN);
    console.log(instances.every((instance) => instance instanceof Shape), Shape.first === oldPrototype, namedKeys.join());
  }
}

// Inline caches for own, inherited and global properties.
const readValue = (object) => object.value;
const writeValue = (object, value) => (object.value = value);
for (const holder of [{}, function () {}, [], globalThis]) {
  const child = Object.create(holder);
  holder.removed = 0;
  holder.value = 1;
  const values = [];
  for (let round = 2; round < 5; round++) {
    values.push(readValue(holder), readValue(child));
    delete holder.removed;
    addAndDeleteKeys(holder, 400);
    writeValue(holder, round);
  }
  console.log(values.join(), readValue(child));
}
console.log(value);

// Enumeration after `delete` has left mostly holes.
for (const object of [{}, [], (function () { return arguments; })(), function () {}]) {
  for (let index = 0; index < 300; index++) object[index] = index;
  object.label = "text";
  for (let index = 0; index < 300; index++) if (index !== 7 && index !== 250) delete object[index];
  const visitedKeys = [];
  for (const key in object) visitedKeys.push(key);
  console.log(visitedKeys.join(), Object.values(object).join(), JSON.stringify({ ...object }), object.length);
  for (let index = 0; index < 300; index++) object[index] ??= -index;
  console.log(Object.keys(object).length, object[7], object[8], object[299]);
}
const restricted = Object.preventExtensions(Array.from({ length: 200 }, (_, index) => index));
for (let index = 1; index < 200; index++) delete restricted[index];
console.log(Object.keys(restricted), Reflect.set(restricted, 5, 5), restricted.length);
console.log(Object.keys(Object.freeze(restricted)), Object.isFrozen(restricted), Reflect.set(restricted, 0, 5));
