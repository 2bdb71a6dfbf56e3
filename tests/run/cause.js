class ConfigError extends Error {}
function parse() {
    throw new TypeError("not a number", { cause: "abc" });
}
try {
    parse();
} catch (cause) {
    throw new ConfigError("cannot start", { cause });
}
