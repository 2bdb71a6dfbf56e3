ignored();
for (let i = 0; i < 2; i++) {
  (function () {});
  if (i) continue;
  switch (i) { case 0: i, 1; }
  try { risky(); } catch { } finally { cleanUp(); }
}
var after = 1;
