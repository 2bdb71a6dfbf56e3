const SCALE = 10;
// Inheritance, fields, private members, accessors and `super`.
class Shape {
  static made = 0;
  #id = Shape.made++;
  label = "shape";
  get id() {
    return this.#id;
  }
  area() {
    return 1;
  }
}
class Rectangle extends Shape {
  #width;
  #height;
  constructor(width, height) {
    super();
    this.#width = width;
    this.#height = height;
  }
  #product() {
    return this.#width * this.#height;
  }
  set width(value) {
    this.#width = value;
  }
  area() {
    return super.area() + this.#product();
  }
}
class Square extends Rectangle {}

let sum = 0;
for (let i = 0; i < 150000 * SCALE; i++) {
  const shape = i % 3 ? new Rectangle(i & 15, 3) : new Square(4, 4);
  shape.width = i & 7;
  sum = (sum + shape.area() + shape.id + (shape instanceof Square)) | 0;
}
console.log(sum);
