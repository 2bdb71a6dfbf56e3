function down(n) {
    if (n === 0) throw new RangeError("the bottom");
    down(n - 1);
}
down(5000);
