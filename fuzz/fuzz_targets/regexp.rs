//! The parser of patterns and the matcher. The input's lines are flags, a pattern, and then the subject.
#![no_main]

const CHECK: &str = r"text => {
    const [flags, source = '', ...lines] = text.split('\n'), subject = lines.join('\n');
    let pattern;
    try { pattern = RegExp(source, flags) } catch (error) { if (error instanceof SyntaxError) return; throw error }
    const found = pattern.exec(subject), again = RegExp(pattern.source, pattern.flags).exec(subject);
    if (JSON.stringify(found) !== JSON.stringify(again)) throw Error('its source is another pattern');
    if (found && !subject.startsWith(found[0], found.index)) throw Error('the match is not in the subject');
    if (subject.replace(pattern, '$&') !== subject) throw Error('replacing a match with itself changes the text');
    subject.split(pattern);
    if (!RegExp(`^${RegExp.escape(subject)}$`).test(subject)) throw Error('escaped text does not match itself');
}";

libfuzzer_sys::fuzz_target!(|text: &str| unsugar_fuzz::check_in_script(CHECK, text));
