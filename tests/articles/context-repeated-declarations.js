// A function replaces a parameter or an earlier function of its name. A var replaces nothing.
function clash(kept, replaced) {
  console.log(kept, typeof replaced, twice());
  var kept, twice;
  function replaced() {}
  function twice() { return "first"; }
  function twice() { return "second"; }
}
clash("argument", "argument");
