// Microtasks run before timers, and an await takes its context off the stack.
setTimeout(function alarm() {
  console.log("timer");
}, 60_000);
async function wake(name) {
  await null;
  console.log(name);
}
wake("microtask");
console.log("script");
