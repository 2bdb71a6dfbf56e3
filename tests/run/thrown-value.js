function fail() {
    try { throw { code: 42 }; } finally { console.log("finally"); }
}
fail();
