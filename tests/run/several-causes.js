const looping = new Error("its own cause");
looping.cause = looping;
{
    using file = { [Symbol.dispose]() { throw new Error("cannot close"); } };
    throw new AggregateError([looping, 7], "all failed");
}
