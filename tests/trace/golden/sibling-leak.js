// `greet` keeps `photo`, which only `measure` used.
function signIn(user) {
  const photo = new Array(1000).fill(0);
  const measure = () => photo.length;
  measure();
  return function greet() {
    return user;
  };
}
const session = { greet: signIn("ada") };
