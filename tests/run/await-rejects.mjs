async function load() {
    await null;
    throw new Error("too late");
}
await load();
