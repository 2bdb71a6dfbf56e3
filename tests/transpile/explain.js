start();
var first = 1, second;
function start() {
  for (let i = 0; i < 3; i++) {
    const tick = () => i;
  }
  for (let j = 0; j < 3; j++) eval(text);
  for (let k = 0; k < 3; k++) later(function () {});
}
