export * from "./counter.mjs";
export * from "./twice.mjs";
export * as counter from "./counter.mjs";
