import "./parts/invalid.mjs";
