import "./parts/missing.mjs";
