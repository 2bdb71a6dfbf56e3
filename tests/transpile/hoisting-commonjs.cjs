if (loaded) return;
var loaded = true;
