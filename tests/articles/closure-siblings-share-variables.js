// Closures from one call share its variables, and see writes made after they were created.
function makeAccount() {
  var balance = 0;
  var account = { read: () => balance, add: (amount) => { balance += amount; } };
  balance = 10;
  return account;
}
var account = makeAccount();
account.add(5);
console.log(account.read(), makeAccount().read());
