//! The small parsers: numbers, BigInts, URIs, base64, hexadecimal, UTF-8, console formats and source maps.
#![no_main]

use unsugar::SourceMap;

const CHECK: &str = r"text => {
    const refusable = (Refusal, parse) => { try { return parse() } catch (error) { if (!(error instanceof Refusal)) throw error } };
    const expect = (what, a, b) => { if (!Object.is(a, b)) throw Error(`${what}: ${a} is not ${b}`) };
    for (const number of [Number(text), parseFloat(text), parseInt(text), parseInt(text, 2 + text.length % 35)]) {
        expect('number', Number(String(number)), number + 0);
    }
    const big = refusable(SyntaxError, () => BigInt(text));
    if (big !== undefined) expect('BigInt', BigInt(String(big)), big), expect('BigInt', Number(big), Number(text) + 0);
    refusable(URIError, () => decodeURI(text));
    unescape(text);
    expect('URI', decodeURIComponent(encodeURIComponent(text)), text);
    expect('escape', unescape(escape(text)), text);
    refusable(DOMException, () => atob(text));
    for (const bytes of [refusable(SyntaxError, () => Uint8Array.fromBase64(text)), refusable(SyntaxError, () => Uint8Array.fromHex(text))]) {
        if (bytes) expect('bytes', Uint8Array.fromBase64(bytes.toBase64()).toHex(), bytes.toHex()), new TextDecoder().decode(bytes);
    }
    console.log(text, 1, 'a', {});
}";

libfuzzer_sys::fuzz_target!(|text: &str| {
    unsugar_fuzz::check_in_script(CHECK, text);
    _ = SourceMap::linked_from(text).map(SourceMap::from_data_url);
    if let Ok(map) = SourceMap::from_json(text.as_bytes()) {
        map.through(&map).to_json();
    }
});
