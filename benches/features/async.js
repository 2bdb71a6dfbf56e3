const SCALE = 10;
// `await`, async generators and `for await`.
const double = async (n) => n * 2;
async function* numbers(count) {
  for (let i = 0; i < count; i++) yield i;
}
async function main() {
  let sum = 0;
  for (let i = 0; i < 60000 * SCALE; i++) sum = (sum + (await double(i))) | 0;
  for await (const n of numbers(20000 * SCALE)) sum ^= n;
  console.log(sum);
}
main();
