// Timers, immediates and microtasks, and the handles of timers.
const { log } = console;
const phase = (start) => new Promise((done) => setTimeout(start, 0, done));

async function main() {
  await phase((done) => {
    setTimeout(done, 30);
    for (const delay of [0, -1, NaN, 1.9, "1"]) setTimeout(log, delay, "shortest", delay);
    setImmediate((word) => { log(word); queueMicrotask(() => log("its microtask")); }, "immediate");
    setImmediate(log, "next immediate");
    clearImmediate(setImmediate(log, "never"));
    queueMicrotask(() => log("microtask"));
  });
  await phase((done) => {
    let ticks = 0;
    const interval = setInterval(function () {
      log("tick", ++ticks, this === interval);
      if (ticks === 3) clearTimeout(interval), done();
    }, 1);
  });
  await phase((done) => {
    clearTimeout(+setTimeout(log, 1, "never"));
    clearInterval(String(setTimeout(log, 1, "never")));
    for (const junk of [undefined, null, {}, 1e9]) clearTimeout(junk);
    let runs = 0;
    const again = setTimeout(() => (++runs < 3 ? again.refresh() : done(log("refreshed", runs))), 1);
  });
  await phase((done) => {
    let isOver = false;
    setTimeout(() => (isOver = true), 2);
    (function spin() { isOver ? done(log("immediates don't starve timeouts")) : setImmediate(spin); })();
  });
  const idle = setInterval(log, 1e6, "never");
  log(idle.hasRef(), idle.unref().hasRef(), idle.ref().unref() === idle);
  try { setTimeout("code"); } catch (error) { log(error.name); }
}
main();
