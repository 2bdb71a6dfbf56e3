// A `var` loop has one `i`, which all its closures share.
const shared = [];
for (var i = 0; i < 3; i++) shared.push(() => i);
console.log(shared.map((f) => f()));

// A `let` loop has a `j` for each iteration.
const own = [];
for (let j = 0; j < 3; j++) own.push(() => j);
console.log(own.map((f) => f()));
