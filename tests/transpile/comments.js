#!/usr/bin/env node
/*! A banner stays first. */
// About the value.
var value = /*#__PURE__*/ make(); // After the value.
var unset; // About unset.

    /**
     * Moves with its function.
     */
function moved(/* No parameters. */) {
  while (value) {
    // Why it stops.
    break;
  }
}
if (value) { first(); } // Before else.
else { second(); }
// About the loop.
for (let i = 0; /* The limit. */ i < 2; i++) later(() => i);
class Shape { /** About area. */ area() {} }
// The end.
