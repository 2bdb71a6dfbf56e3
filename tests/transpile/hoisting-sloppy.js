first();
marked: function first() {}
again: for (var key = "start" in object) continue again;
for (var let of list);
for (var async of list);
for (var using of list);
