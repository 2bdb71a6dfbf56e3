setTimeout(function tick() {
    null.property;
});
setTimeout(() => console.log("never"));
