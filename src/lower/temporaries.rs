//! Names for the variables and labels that the passes add.

use std::cell::OnceCell;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use swc_atoms::Atom;
use unsugar_syntax::Source;
use unsugar_syntax::scope::{HIDDEN_PREFIX, Scopes};

pub(super) struct Temporaries<'a> {
    scopes: &'a Scopes,
    /// `None` when lowering for the runtime, whose names need not be valid identifiers.
    printed_source: Option<&'a Source>,
    source_hash: OnceCell<u32>,
    /// Caches the name for each base name. Nested temporaries with one base name shadow each other.
    interned_names: FxHashMap<String, Atom>,
    used_names: FxHashSet<Atom>,
    /// The last numeric suffix tried for each base name.
    last_suffixes: FxHashMap<String, usize>,
    pub has_declarations: bool,
}

impl<'a> Temporaries<'a> {
    pub fn new(scopes: &'a Scopes, printed_source: Option<&'a Source>) -> Self {
        let (source_hash, interned_names, used_names, last_suffixes) = Default::default();
        Self {
            scopes,
            printed_source,
            source_hash,
            interned_names,
            used_names,
            last_suffixes,
            has_declarations: false,
        }
    }

    /// Returns the temporary for `base_name`, with a numeric suffix if the source uses that name.
    ///
    /// `is_dynamically_visible` is true if a direct `eval` or a `with` can reach the temporary. Their names
    /// are not known statically, so a hash of the source is appended to avoid collisions.
    pub fn intern_name(&mut self, base_name: &str, is_dynamically_visible: bool) -> Atom {
        self.has_declarations = true;
        if self.printed_source.is_none() {
            return make_hidden_name(base_name);
        }
        let preferred_name = self.format_base_name(base_name, is_dynamically_visible);
        if let Some(name) = self.interned_names.get(&preferred_name) {
            return name.clone();
        }
        let name = self.create_unique_name(base_name, is_dynamically_visible);
        self.interned_names.insert(preferred_name, name.clone());
        name
    }

    /// Like [`Self::intern_name`], but the result differs from every name returned earlier.
    pub fn create_unique_name(&mut self, base_name: &str, is_dynamically_visible: bool) -> Atom {
        let preferred_name = self.format_base_name(base_name, is_dynamically_visible);
        let number = self.last_suffixes.entry(preferred_name.clone()).or_default();
        loop {
            *number += 1;
            let name = Atom::from(append_number_suffix(&preferred_name, *number));
            if !self.scopes.uses_name(&name) && self.used_names.insert(name.clone()) {
                return name;
            }
        }
    }

    fn format_base_name(&self, base_name: &str, is_dynamically_visible: bool) -> String {
        let Some(source) = self.printed_source.filter(|_| is_dynamically_visible) else {
            return base_name.to_owned();
        };
        // The hash must be the same for CRLF and LF line endings.
        let hash = self.source_hash.get_or_init(|| match source.text() {
            text if text.contains('\r') => FxBuildHasher.hash_one(text.replace("\r\n", "\n")) as u32,
            text => FxBuildHasher.hash_one(text) as u32,
        });
        format!("{base_name}_{hash:08x}")
    }

    /// A label that differs from `user_labels`, and from the label for any other `depth`.
    pub fn create_label(&self, base_name: &str, depth: usize, source_labels: &FxHashSet<Atom>) -> Atom {
        let mut name = append_number_suffix(base_name, depth);
        if self.printed_source.is_none() {
            return make_hidden_name(&name);
        }
        while source_labels.contains(&Atom::from(name.as_str())) {
            name.push('_');
        }
        name.into()
    }
}

fn make_hidden_name(name: &str) -> Atom {
    format!("{HIDDEN_PREFIX}{name}").into()
}

fn append_number_suffix(name: &str, number: usize) -> String {
    if number == 1 { name.to_owned() } else { format!("{name}_{number}") }
}
