// decimal.js computes to 400 digits.
import Decimal from "./node_modules/decimal.js/decimal.mjs";
import { digest } from "./inputs.js";

Decimal.set({ precision: 400 });
let sum = new Decimal(0);
for (let n = 2; n < 14; n++) sum = sum.plus(Decimal.sqrt(n).times(Decimal.ln(n)).div(Decimal.exp(1 / n)).sin());
console.log(digest(sum.toString()));
