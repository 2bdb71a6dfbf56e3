// Prototypes, `this`, generators and `with`.
class Shape {
  #sides = 0;
  *corners() {
    yield this.#sides;
  }
}
class Square extends Shape {
  constructor(size) {
    super();
    this.size = size;
  }
}
const square = new Square(2);
const corners = square.corners();
corners.next();
with (square) size += 1;
