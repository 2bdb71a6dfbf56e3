// A direct eval's declarations are added to the calling execution context.
eval("var outside = 1");
(function () {
  eval("var inside = 2; function helper() { return 3; }");
  console.log(outside, inside, helper());
})();
console.log(outside, typeof inside, typeof helper);
