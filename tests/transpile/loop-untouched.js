for (let i = 0; i < 5; i++) total += i;
for (let i = 0; i < 5; i++) (0, eval)("i");
for (const item of items) later(() => item);
