//! The HTML view: one offline file that holds a trace and the page that steps through it.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;

/// A larger trace is compressed, which reduces the file size and the load time.
const MAX_UNCOMPRESSED_BYTES: usize = 1 << 20;

/// The page's modules, each after those that it imports. They are joined into one, so their
/// top-level names must differ, and an `import` must fit on a line.
const MODULES: &[&str] = &[
    include_str!("page/timeline.js"),
    include_str!("page/model.js"),
    include_str!("page/recording.js"),
    include_str!("page/embedded.js"),
    include_str!("page/liveness.js"),
    include_str!("page/navigation.js"),
    include_str!("page/layout.js"),
    include_str!("page/arrows.js"),
    include_str!("page/tokens.js"),
    include_str!("page/links.js"),
    include_str!("page/dom.js"),
    include_str!("page/values.js"),
    include_str!("page/listing.js"),
    include_str!("page/code.js"),
    include_str!("page/stack.js"),
    include_str!("page/queues.js"),
    include_str!("page/output.js"),
    include_str!("page/scope.js"),
    include_str!("page/boxes.js"),
    include_str!("page/diagram.js"),
    include_str!("page/inspector.js"),
    include_str!("page/viewer.js"),
    include_str!("page/appearance.js"),
    include_str!("page/permalink.js"),
    include_str!("page/controls.js"),
    include_str!("page/main.js"),
];

const STYLES: &[&str] = &[
    include_str!("page/theme.css"),
    include_str!("page/page.css"),
    include_str!("page/listing.css"),
    include_str!("page/diagram.css"),
];

/// Renders the step-through page with the trace `json_lines` embedded in it.
pub fn render_page(json_lines: &str) -> String {
    let mut html = String::new();
    for line in include_str!("page/page.html").split_inclusive('\n') {
        match line.trim() {
            "/* STYLE */" => html.extend(STYLES.iter().copied()),
            "/* TRACE */" if json_lines.len() > MAX_UNCOMPRESSED_BYTES => {
                push_compressed_json(&mut html, json_lines)
            }
            "/* TRACE */" => push_escaped_json(&mut html, json_lines),
            "/* MODULES */" => html.extend(get_script_lines()),
            _ => html.push_str(line),
        }
    }
    html
}

fn get_script_lines() -> impl Iterator<Item = &'static str> {
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import "))
}

/// Appends `json` with each `<` escaped. Only `<` can close a `script` element or change how it is parsed,
/// and JSON allows it only in strings, where `\u003c` is equivalent.
fn push_escaped_json(html: &mut String, json: &str) {
    let mut segments = json.split('<');
    html.extend(segments.next());
    html.extend(segments.flat_map(|segment| ["\\u003c", segment]));
}

fn push_compressed_json(html: &mut String, json: &str) {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::new(2));
    let compressed = encoder.write_all(json.as_bytes()).and_then(|()| encoder.finish());
    BASE64_STANDARD.encode_string(compressed.expect("writing to memory can't fail"), html);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn source_text_adds_no_markup() {
        let html = render_page("{\"source\":\"</script><!--<script>\"}\n");
        assert!(html.contains(r#"{"source":"\u003c/script>\u003c!--\u003cscript>"}"#));
        assert_eq!(html.matches('<').count(), render_page("").matches('<').count());
    }

    #[test]
    fn source_text_is_not_parsed_as_placeholder() {
        let trace = "{\"source\":\"\u{2028}/* MODULES */\u{2028}\"}\n";
        assert_eq!(render_page(trace).replacen(trace, "", 1), render_page(""));
    }

    #[test]
    fn large_trace_round_trips_through_compression() {
        let trace: String = (0..100_000).map(|step| format!("{{\"text\":\"<…{step}>\"}}\n")).collect();
        let html = render_page(&trace);
        assert!(html.len() < trace.len() / 3);
        let compressed =
            html.split("id=\"trace\">\n").nth(1).and_then(|rest| rest.split('<').next()).unwrap();
        let bytes = BASE64_STANDARD.decode(compressed).unwrap();
        assert_eq!(std::io::read_to_string(flate2::read::GzDecoder::new(&bytes[..])).unwrap(), trace);
    }

    #[test]
    fn modules_contain_no_script_end_tag_or_html_comment() {
        let script: String = get_script_lines().collect();
        assert!(!script.contains("</script") && !script.contains("<!--"));
        assert!(render_page("").contains(&script));
    }
}
