import path from "node:path";

export const unsugar = process.env.UNSUGAR ?? path.join(import.meta.dirname, "../../target/debug/unsugar");
export const cases = path.join(import.meta.dirname, "../cases");
