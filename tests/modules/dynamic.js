async function attempt(...request) {
    try { return await import(request[0], request[1]); } catch (error) { return error; }
}
(async () => {
    const counter = await attempt("./parts/counter.mjs");
    console.log(counter.increment(), counter === await eval("import('./parts/counter.mjs')"));
    console.log(counter === await (await attempt("./parts/importer.mjs")).default("./counter.mjs"));
    console.log((await attempt("./parts/data.json", { with: { type: "json" } })).default.list);
    const failure = await attempt("./parts/throws.mjs");
    console.log(failure.message, failure === await attempt("./parts/throws.mjs"));
    console.log((await attempt("./parts/missing.mjs")) instanceof Error, (await attempt(Symbol())).name);
    console.log((await attempt("./parts/counter.mjs", { with: { type: 1 } })).name);
    const [one, other] = await Promise.all([attempt("./parts/slow.mjs"), attempt("./parts/slow.mjs")]);
    console.log(one === other);
})();
