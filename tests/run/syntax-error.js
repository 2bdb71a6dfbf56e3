console.log("never");
let twice, twice;
