function start() {
  const stop = subscribe(function () { stop(); stop(); });
  subscribe(function () { if (!options.quiet) count++; });
  subscribe(function () { count = 0; });
  subscribe(function () { count = next(); });
  const options = {};
  let count = 0;
  stop = null;
  early;
  let early;
}
