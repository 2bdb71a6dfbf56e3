// Copied statements must not merge with adjacent statements, nor have their literals indented.
var seen = []
function note(value) { seen.push(value); return note }
if (seen) note({})
{ let a = 1; note(a) }
var last = function () {}
for (let n = 0; n < 1; n++) {
note(`one
  two${n}
`)
note("three\
four")
note({ "five\
six": String.raw`
${(() => { const inner = `
`; return inner })()}` })
}
do note(2); while (0)
{ let b = 3; note(b) }
function f() {
  "use strict"
  let early = () => late
  note(early)
  { function moved() {} note(moved.name) }
  note(() => this === undefined)
  for (let n = 0; n < 1; n++) { note(n)
    function g() { return n++ }
    note(g()) }
  let late
}
f()
console.log(JSON.stringify(seen))
