import { present } from "./parts/exports.mjs";
present = 2;
