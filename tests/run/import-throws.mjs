import "./parts/throws.mjs";
console.log("never");
