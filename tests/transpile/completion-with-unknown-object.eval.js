with (object) { a; var b = 1; }
