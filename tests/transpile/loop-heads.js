for (const { a, b: [c = () => a] } = start; ready(); ) use(a);
for (let {} = start; ; next()) if (class {}) break;
for (let a = 0; a, more; { a } = step(a)) later(() => a);
