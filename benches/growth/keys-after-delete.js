const SCALE = 10;

// Deletes all but one key, from either end, and then enumerates the object repeatedly.
const keyCount = 3000 * SCALE;
let checksum = 0;

function countWithForIn(object) {
  let count = 0;
  for (const key in object) count += key.length > 0;
  return count;
}

for (const [createObject, getKey] of [
  [() => ({}), (index) => index],
  [() => ({}), (index) => "key" + index],
  [() => [], (index) => index],
  [() => function () {}, (index) => "key" + index],
]) {
  for (const keptIndex of [0, keyCount - 1]) {
    const object = createObject();
    for (let index = 0; index < keyCount; index++) object[getKey(index)] = index;
    for (let index = 1; index < keyCount; index++) delete object[getKey(Math.abs(keptIndex - (keyCount - index)))];
    for (let index = 0; index < keyCount; index++) {
      checksum += Object.keys(object).length + Object.values(object).length + Object.entries(object).length;
      checksum += countWithForIn(object) + JSON.stringify({ ...object }).length;
    }
  }
}
console.log(checksum);
