function start(name) {
  for (let i = 0; i < 3; i++) {
    let name = 0;
    later(function tick() { return i + name++; });
  }
  const stop = subscribe(() => stop());
}
function run(text) {
  { let local = 1; eval(text); }
}
if (ready) { function helper() {} const fixed = helper; fixed = 2; }
