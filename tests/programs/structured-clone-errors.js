// Only Error and the six native error types keep their type in a clone.
const errors = [Error, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError].map((Type) => new Type("m"));
errors.push(new AggregateError([1], "m", { cause: 2 }), new SuppressedError(1, 2, "m"));
errors.push(Object.assign(new TypeError("m"), { name: "AggregateError" }), new (class extends RangeError {})("m"));
for (const error of errors) {
  const clone = structuredClone(error);
  console.log(clone.constructor.name, clone.message, clone.cause, Reflect.ownKeys(clone), clone.stack === error.stack);
}
