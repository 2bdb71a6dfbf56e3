const unwrap = (error) => error instanceof SuppressedError ? [error.error, ...unwrap(error.suppressed)] : [error];
const fail = (value) => () => { throw value; };

const stack = new DisposableStack();
stack.use({ name: "used", [Symbol.dispose]() { console.log(this.name); } });
stack.defer(fail("first"));
stack.adopt({ name: "adopted" }, (it) => console.log(it.name));
stack.defer(fail("second"));
const moved = stack.move();
try { stack.use(null); } catch (error) { console.log(error.name, stack.disposed, moved.disposed); }
try { moved.dispose(); } catch (error) { console.log(unwrap(error)); }

(async () => {
    const mixed = new AsyncDisposableStack();
    mixed.use({ [Symbol.dispose]: fail("thrown") });
    mixed.use(null);
    mixed.defer(() => Object.defineProperty(Promise.resolve(), "constructor", { get: fail("unawaitable") }));
    mixed.adopt("rejected", (it) => Promise.reject(it));
    await mixed.disposeAsync().catch((error) => console.log(unwrap(error)));

    const long = new AsyncDisposableStack();
    let disposed = 0;
    for (let i = 0; i < 300; i++) long.adopt({ i }, async (it) => { disposed += it.i; });
    {
        await using held = long;
    }
    console.log(disposed, await long.disposeAsync());
})();
