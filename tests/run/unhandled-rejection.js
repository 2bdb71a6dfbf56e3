async function load() {
    throw new Error("no data");
}
function start() {
    load();
}
start();
Promise.resolve().then(() => console.log("jobs still run"));
setTimeout(() => console.log("timers don't"));
