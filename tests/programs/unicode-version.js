// Case mapping, case-insensitive matching, property escapes and identifiers share one Unicode version.
const CHUNK_LENGTH = 0x1000;
const mismatches = [];
const counts = { lower: 0, upper: 0 };
function checkMapping(character, mapped, kind) {
  if (mapped === character) return;
  counts[kind]++;
  // Dotless i is the only letter whose single-character mapping has a different case folding.
  if ([...mapped].length === 1 && character !== "ı" && !/^(.)\1$/iu.test(character + mapped)) mismatches.push(character);
}
const codePoints = Array.from({ length: CHUNK_LENGTH }, (_, index) => index);
for (let start = 0; start <= 0x10ffff; start += CHUNK_LENGTH) {
  for (let index = 0; index < CHUNK_LENGTH; index++) codePoints[index] = start + index;
  const chunk = String.fromCodePoint(...codePoints);
  const uncased = chunk.replace(/\p{Changes_When_Casemapped}/gu, "");
  if (uncased.toLowerCase() !== uncased || uncased.toUpperCase() !== uncased) mismatches.push(start);
  for (const character of chunk.match(/\p{Changes_When_Casemapped}/gu) ?? []) {
    checkMapping(character, character.toLowerCase(), "lower");
    checkMapping(character, character.toUpperCase(), "upper");
  }
}
console.log(mismatches, counts);

// The Latin-1 fast path agrees with the general path, which a wide character forces.
for (const method of ["toLowerCase", "toUpperCase"]) {
  const latin1 = Array.from({ length: 256 }, (_, code) => String.fromCharCode(0xd7, code));
  console.log(latin1.filter((text) => text[method]() + "€" !== (text + "€")[method]()));
}
console.log("ΑΣ ΑΣΑ Σ İ".toLowerCase(), "ßŉᾳάi".toUpperCase());

// U+A7CE is new in Unicode 17 and U+A7DD in Unicode 18.
for (const letter of ["\uA7CE", "\uA7DD"]) {
  const escape = `\\u${letter.charCodeAt(0).toString(16)}`;
  const texts = [`var ${letter}`, `var a${letter}`, `var ${escape}`, `x.a${escape}`, `(class { #${letter} })`, `/(?<${letter}>)/`];
  const parses = (text) => { try { return Boolean(Function(text)); } catch { return false; } };
  console.log(/\p{ID_Start}/u.test(letter), texts.map(parses).join());
}
