//! JSON is refused, or survives being written and read again.
#![no_main]

const CHECK: &str = "text => {
    let value;
    try { value = JSON.parse(text) } catch (error) { if (error instanceof SyntaxError) return; throw error }
    const written = JSON.stringify(value);
    if (JSON.stringify(JSON.parse(JSON.stringify(value, null, 1))) !== written) throw Error('it has changed');
    const revived = JSON.parse(text, (_, it, { source }) => source === undefined ? it : JSON.parse(source));
    if (JSON.stringify(revived) !== written) throw Error('the source of a value is wrong');
}";

libfuzzer_sys::fuzz_target!(|text: &str| unsugar_fuzz::check_in_script(CHECK, text));
