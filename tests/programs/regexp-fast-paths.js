// An unmodified RegExp takes fast paths; an instance of a subclass takes every step of the specification.
class Generic extends RegExp {}

const sources = ["", "a", "a*", "(a)|(b)", "(?<x>a)(?<y>b)?", "(?<x>a)|(?<x>b)", "\\b", "$", "(?<=a)", "[^]"];
const subjects = ["", "ab ba", "\u{1F600}a\uD83D"];
const describe = (match) => match && [[...match], match.index, match.groups, match.indices];
const operations = {
  test: (regexp, subject) => regexp.test(subject),
  match: (regexp, subject) => describe(subject.match(regexp)),
  search: (regexp, subject) => subject.search(regexp),
  split: (regexp, subject) => [subject.split(regexp), subject.split(regexp, 2)],
  text: (regexp, subject) => subject.replace(regexp, ""),
  template: (regexp, subject) => subject.replace(regexp, "[$$|$&|$`|$'|$1|$02|$10|$3|$0|$<x>|$<|$"),
  call: (regexp, subject) => subject.replace(regexp, (...args) => JSON.stringify(args)),
};

for (const [name, operate] of Object.entries(operations)) {
  let hash = 0;
  for (const source of sources) {
    for (const flags of ["d", "g", "y", "guy"]) {
      for (const subject of subjects) {
        const [fast, generic] = [RegExp, Generic].map((Class) => {
          const regexp = new Class(source, flags);
          regexp.lastIndex = 2;
          return JSON.stringify([operate(regexp, subject), regexp.lastIndex]);
        });
        if (fast !== generic) console.log(name, source, flags, subject, fast, generic);
        hash = (hash * 31 + fast.length) | 0;
      }
    }
  }
  console.log(name, hash);
}

// Each of these changes must disable the fast paths, and reverting it must restore the original results.
function whileChanged(object, key, descriptor, work) {
  const original = Object.getOwnPropertyDescriptor(object, key);
  Object.defineProperty(object, key, descriptor);
  const changed = work();
  Object.defineProperty(object, key, original);
  console.log(String(key), String(changed), String(work()));
}
whileChanged(RegExp.prototype, "exec", { value: () => null }, () => /a/.test("a"));
whileChanged(RegExp.prototype, "flags", { get: () => "" }, () => "aa".replace(/a/g, "b"));
whileChanged(RegExp.prototype, "global", { value: false }, () => "aa".match(/a/g));
const commas = function () { return /,/y; };
whileChanged(RegExp, Symbol.species, { value: commas }, () => "a,b c".split(/ /).join("|"));
whileChanged(RegExp.prototype, "constructor", { value: { [Symbol.species]: commas } }, () => "a,b c".split(/ /).join("|"));

// Script that runs in the middle of an operation.
const recompiled = /a/g;
console.log("aba".replace(recompiled, () => (recompiled.compile("b", "g"), (recompiled.lastIndex = 2))), recompiled.lastIndex);
const patched = /a/;
console.log(patched.test({ toString: () => ((patched.exec = () => null), "a") }));
const frozen = Object.freeze(/a/g);
try {
  frozen.test("a");
} catch (error) {
  console.log(error.name, frozen.lastIndex);
}

// More patterns than the compiled-pattern cache holds.
let found = 0;
for (let i = 0; i < 600; i++) found += new RegExp(`^x${i % 300}$`, i % 2 ? "i" : "").test(`X${i % 300}`);
console.log(found);
