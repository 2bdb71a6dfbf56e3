import "./parts/after-slow.mjs";
import "./parts/quick.mjs";
import "./parts/after-slow.mjs?again";
import "./parts/twice.mjs";

for await (const step of [1, 2]) console.log("main", step);
