var calls = 0;

function counter(step) {
  let count = 0;
  const unused = step * 2;
  return () => {
    calls++;
    return (count += step);
  };
}

function byName(text, object) {
  var local = 1;
  eval(text);
  with (object) return local + other;
}
