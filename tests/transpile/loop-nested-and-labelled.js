async function* walk() {
  rows: all: for (let i = 0; i < 2; i++)
    for (let j = yield; await j; j++) {
      later(() => i + j);
      if (j) continue rows;
      break all;
    }
}
