class Shape {
    constructor(size) {
        this.area = [size].map(function measure(it) { return it.width.value; });
    }
}
function build() {
    for (let i = 0; i < 1; i++) {
        var later = () => i;
        eval("new Shape({})");
    }
}
console.log("before");
build();
