import answer, { meta } from "data:text/javascript,export default 6 * 7; export const meta = import.meta";
import list from "data:application/json,[1, %222%22]" with { type: "json" };
import text from "data:application/javascript;charset=utf-8;base64,ZXhwb3J0IGRlZmF1bHQgIsOpIg==";

console.log(answer, list, text, meta.url.startsWith("data:"), meta.filename, meta.main, import.meta.main);
const importer = await import(`data:text/javascript,export const url = ${JSON.stringify(import.meta.url)}`);
console.log(importer.url === import.meta.url);
await import("data:text/javascript,import './data-urls.mjs'").catch((error) => console.log(error.name));
await import("data:application/json,1").catch((error) => console.log(error.name));
