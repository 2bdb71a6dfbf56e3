const point = { x: 1, y: 2 },
  tools = { run() { go(); }, get size() { return 1; } };

const shape = {
  corners: [
    [0, 0], [0, 1],
  ],
};
const {
  x,
  y,
} = point;
fetch(address)
  .then((response) => response.json())
  ?.catch(function (error) { report(error /* as it is */); });
if (ready &&
    willing) {
  send(
    first,
    second,
  );
}
const kind = small
  ? "small"
  : "large";
switch (kind) {
  // The usual one.
  case "small":
    do step(); while (more)
    break;
  default: stop();
}
