import { present, absent } from "./parts/exports.mjs";
