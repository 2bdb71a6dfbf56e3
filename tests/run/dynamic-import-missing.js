import("./parts/missing.mjs");
