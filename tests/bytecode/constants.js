function constants(x) {
  const immediate = x + 1;
  const folded = 60 * 60 * 24 + x;
  const fromTable = x * 1.5 + ("con" + "stant");
  const template = [1, "two", { three: [3] }];
  const shaped = { x, y: immediate };
  const small = 2n ** 64n;
  const large = 2n ** 1000000n;
}
