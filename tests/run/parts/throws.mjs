export function check() {
    throw new Error("in a dependency");
}
check();
