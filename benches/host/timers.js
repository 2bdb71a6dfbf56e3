const SCALE = 10;

// Many timers at once, most of them cleared, and a long chain of immediates.
let checksum = 0;
const mix = (value) => (checksum = (checksum * 31 + value) | 0);

const handles = [];
for (let index = 0; index < 50000 * SCALE; index++) handles.push(setTimeout(mix, 1, index));
handles.forEach((handle, index) => index % 3 && clearTimeout(handle));

function link(left) {
  mix(left);
  if (left > 0) setImmediate(link, left - 1);
  else console.log(checksum);
}
setTimeout(link, 1, 50000 * SCALE);
