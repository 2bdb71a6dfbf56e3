// An exception pops contexts until one catches it.
function inner() {
  try {
    throw new RangeError("too far");
  } finally {
    console.log("cleaning up");
  }
}
const outer = () => inner();
try {
  outer();
} catch (error) {
  console.log(error.message);
}
