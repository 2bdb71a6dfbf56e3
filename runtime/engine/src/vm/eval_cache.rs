//! Caches the bytecode of short `eval` source texts, which loops often repeat.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use unsugar_syntax::{Goal, Source};

use crate::bytecode::Bytecode;
use crate::value::Units;

const BUCKET_COUNT: usize = 256;
const MAX_TEXT_LENGTH: usize = 256;

/// The cache key: every input on which the bytecode depends.
pub struct EvalRequest<'a> {
    pub text: Units<'a>,
    pub goal: &'a Goal,
    pub has_outer_scopes: bool,
    pub caller_source: &'a Source,
}

impl EvalRequest<'_> {
    /// The source text and its bucket index. `None` if the text is too long or not ASCII.
    fn get_text_and_bucket(&self) -> Option<(&str, usize)> {
        let text = (self.text.len() <= MAX_TEXT_LENGTH).then(|| self.text.as_ascii())??;
        Some((text, FxBuildHasher.hash_one(text) as usize % BUCKET_COUNT))
    }
}

/// Direct-mapped by the hash of the source text: an insertion evicts the bucket's entry.
#[derive(Default)]
pub struct EvalCache(Vec<Option<(Goal, bool, Arc<Bytecode>)>>);

impl EvalCache {
    pub fn find(&self, request: &EvalRequest) -> Option<Arc<Bytecode>> {
        let (text, bucket_index) = request.get_text_and_bucket()?;
        let (goal, has_outer_scopes, bytecode) = self.0.get(bucket_index)?.as_ref()?;
        let is_match = bytecode.source.text() == text
            && (goal, *has_outer_scopes) == (request.goal, request.has_outer_scopes)
            && bytecode.source.origin() == request.caller_source.origin();
        is_match.then(|| bytecode.clone())
    }

    pub fn insert(&mut self, request: &EvalRequest, bytecode: &Arc<Bytecode>) {
        if let Some((_, bucket_index)) = request.get_text_and_bucket() {
            self.0.resize(BUCKET_COUNT, None);
            self.0[bucket_index] = Some((request.goal.clone(), request.has_outer_scopes, bytecode.clone()));
        }
    }
}
