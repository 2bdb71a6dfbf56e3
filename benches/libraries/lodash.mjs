// lodash, as 640 modules, reshapes records.
import _ from "./node_modules/lodash-es/lodash.js";
import { digest, javascript } from "./inputs.js";

const records = _.words(javascript).slice(0, 12000).map((word, id) => ({ id, word, meta: { size: word.length, tags: [id % 7] } }));
const copy = _.cloneDeep(records);
const groups = _.mapValues(_.groupBy(copy, "meta.size"), (group) => _.uniqBy(group, "word").length);
const sorted = _.orderBy(copy, ["word", "id"], ["asc", "desc"]).map((it) => _.camelCase(`${it.word} ${it.id}`));
console.log(_.isEqual(records, copy), digest(JSON.stringify([groups, sorted])));
