function checks(which) {
  function early() {
    return value;
  }
  let value = 1;
  const late = () => value;
  switch (which) {
    case 0:
      let skipped = 2;
    case 1:
      return skipped;
  }
}
