//! A date is refused, or survives being written and read again.
#![no_main]

const CHECK: &str = "text => {
    const date = new Date(text);
    if (!isNaN(date) && Date.parse(date.toISOString()) !== +date) throw Error('it has changed');
}";

libfuzzer_sys::fuzz_target!(|text: &str| unsugar_fuzz::check_in_script(CHECK, text));
