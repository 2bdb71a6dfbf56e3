// Handlebars compiles a template and renders a table with it.
/* global library, markdown, digest */
library.registerHelper("upper", (text) => text.toUpperCase());
library.registerPartial("row", "<tr class='{{#if odd}}odd{{else}}even{{/if}}'><td>{{@index}}</td><td>{{upper text}}</td>{{#each words}}<td>{{this}}</td>{{/each}}</tr>\n");
const rows = markdown.split("\n").map((text, index) => ({ text, odd: index % 2 === 1, words: text.split(" ").slice(0, 5) }));
let html = "";
for (let round = 0; round < 12; round++) {
  const template = library.compile(`<h1>{{title}} ${round}</h1>{{#each rows}}{{> row}}{{/each}}`.repeat(2));
  html = template({ title: "<Lines>", rows });
}
console.log(digest(html));
