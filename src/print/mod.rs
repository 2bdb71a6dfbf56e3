//! Prints a lowered tree with swc's code generator.
//!
//! The generator prints no comments. `writer` lays out its tokens, `alignment` matches them with the
//! source's, `placement` finds each comment's token, and `insertion` writes the comments.

mod alignment;
mod annotations;
mod comments;
mod copies;
mod indentation;
mod insertion;
mod lines;
mod placement;
mod prepare;
mod writer;

use std::io;

use swc_common::BytePos;
use swc_common::sync::Lrc;
use swc_ecma_ast::Program;
use swc_ecma_codegen::text_writer::WriteJs;
use swc_ecma_codegen::{Config, Emitter, Node};
use unsugar_syntax::Source;

use crate::lower::{Annotation, Untouched};
use alignment::NodeBoundaries;
pub(crate) use comments::Comments;
use comments::Gaps;
use copies::CopiedRuns;
use lines::SourceLines;
use placement::{Layout, Placement};
use writer::Writer;

pub(crate) struct Printed {
    pub text: String,
    /// Sorted by offset. May be empty unless [`PrintOptions::records_origins`] is set.
    pub origins: Vec<TokenOrigin>,
}

/// The source position of the token at `offset` of the output.
pub(crate) struct TokenOrigin {
    pub offset: usize,
    /// `None` at the start of a generated line.
    pub position: Option<BytePos>,
    pub is_name: bool,
}

/// The lowering's results other than the tree, and the printer's settings.
#[derive(Default)]
pub(crate) struct PrintOptions {
    pub untouched: Untouched,
    pub annotations: Vec<Annotation>,
    pub records_origins: bool,
    pub leaks_tree: bool,
}

/// Prints `program` with every one of `source`'s comments, and with `\n` ending each line.
pub(crate) fn print(
    mut program: Program,
    source: &Source,
    comments: Comments,
    options: PrintOptions,
) -> Printed {
    let mut copied_runs = CopiedRuns::new(source, options.untouched);
    let flat_objects = prepare::prepare_tree(&mut program, source, &mut copied_runs);
    let gaps = Gaps::new(comments, source, &copied_runs.get_spans());
    let boundaries = NodeBoundaries::default();
    let records_origins = options.records_origins || !options.annotations.is_empty();
    let mut emitter = Emitter {
        cfg: Config::default(),
        cm: Lrc::new(SourceLines::new(source)),
        comments: Some(&boundaries),
        wr: Writer::new(source, &gaps, &boundaries, &copied_runs, flat_objects, records_origins),
    };
    let result = match &program {
        Program::Script(it) => emit_file(&mut emitter, it.shebang.as_deref(), &it.body),
        Program::Module(it) => emit_file(&mut emitter, it.shebang.as_deref(), &it.body),
    };
    result.expect("writing to a string doesn't fail");
    let writer_output = emitter.wr.finish();
    if options.leaks_tree {
        std::mem::forget((program, copied_runs));
    }
    let annotations = annotations::convert_to_comments(options.annotations, &writer_output);
    let mut placements = placement::place_comments(&gaps, &writer_output, source);
    placements.extend(annotations.iter().map(|(offset, comment)| Placement {
        offset: *offset,
        layout: Layout::Above,
        comment,
    }));
    insertion::insert_comments(writer_output, placements, source)
}

/// Prints the lowered text of a direct `eval`.
pub(crate) fn print_eval_source(program: Program, source: &Source, untouched: Untouched) -> String {
    let options = PrintOptions { untouched, ..PrintOptions::default() };
    print(program, source, Comments::default(), options).text.trim_end().to_owned()
}

fn emit_file(
    emitter: &mut Emitter<Writer, SourceLines>,
    hashbang: Option<&str>,
    body: &[impl Node],
) -> io::Result<()> {
    if let Some(hashbang) = hashbang {
        emitter.wr.write_str(&format!("#!{hashbang}"))?;
        emitter.wr.write_line()?;
    }
    for item in body {
        item.emit_with(emitter)?;
        emitter.wr.write_line()?;
    }
    Ok(())
}
