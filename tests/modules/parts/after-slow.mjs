import "./slow.mjs";
console.log("after slow", import.meta.url.endsWith("?again"));
