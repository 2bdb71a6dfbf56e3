// Immediates, table constants and folded expressions have the values that running them would give.
var one = 1;
console.log(one + 1, one + 2147483647, one + 0.5, "con" + "stant");
console.log(2 * 3 + 4, 1 / -0, 7 % -2, 1 << 31, "1" + 2, "3" * "4");
console.log(new Array(100001).join("ab").length);
