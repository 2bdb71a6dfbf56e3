const even = (n) => n ? odd(n - 1) : missing;
const odd = (n) => even(n - 1);
even(1000);
