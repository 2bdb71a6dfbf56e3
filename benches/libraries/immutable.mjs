// Immutable.js builds and queries persistent collections.
import { List, Map, Range, fromJS } from "./node_modules/immutable/dist/immutable.es.js";
import { digest, javascript } from "./inputs.js";

const words = List(javascript.match(/\w+/g));
const counts = words.reduce((map, word) => map.update(word, 0, (count) => count + 1), Map());
let state = fromJS({ rows: Range(0, 500).map((id) => ({ id, hits: 0 })).toArray() });
for (let i = 0; i < 20000; i++) state = state.updateIn(["rows", (i * 7) % 500, "hits"], (hits) => hits + i);
const byLength = words.groupBy((word) => word.length).map((group) => group.toSet().size);
console.log(digest(JSON.stringify([counts.entrySeq().sortBy(([word]) => word), state, byLength])));
