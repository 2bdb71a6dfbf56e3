//! Classifies swc's errors, and translates them to V8's messages.

use swc_common::{Span, Spanned};
use swc_ecma_parser::error::{Error, SyntaxError as Kind};

use crate::early::{MISPLACED_AWAIT, is_reserved_word};
use crate::{Source, SyntaxError};

pub(super) const INVALID_UNICODE_ESCAPE: &str = "Invalid Unicode escape sequence";

/// Whether `early` has its own check for an error that swc recovers from. swc raises these for some
/// valid programs, or misses some invalid ones.
pub(super) fn is_checked_later(error: &Error) -> bool {
    use Kind::*;
    matches!(
        error.kind(),
        DeclNotAllowed
            | LabelledGeneratorOrAsync
            | InvalidNewTarget
            | ImportMetaInScript
            | ArgumentsInClassField
            | AwaitParamInAsync
            | AwaitInFunction
            | YieldParamInGen
            | EvalAndArgumentsInStrict
            | InvalidIdentInStrict(_)
            | WithInStrict
            | LegacyOctal
            | LegacyDecimal
            | IllegalLanguageModeDirective
            | NotSimpleAssign
            | TooManyVarInForInHead
            | VarInitializerInForInHead
            | DuplicateLabel(_)
            | TS1085
            | TS1100
            | TS1102
            | TS1105
            | TS1107
            | TS1115
            | TS1116
            | TS2406
    )
}

pub(super) fn translate_error(error: &Error, source: &Source) -> SyntaxError {
    use Kind::*;
    let span = error.span();
    let message = match error.kind() {
        WithLabel { inner, .. } => return translate_error(inner, source),
        Expected(..) | ExpectedSemiForExprStmt { .. } | TS1005 if follows_await(span, source) => {
            MISPLACED_AWAIT
        }
        AssignProperty => "Invalid shorthand property initializer",
        ReservedWordInObjShorthandOrPat => return create_unexpected_token_error(span, source),
        Eof => "Unexpected end of input",
        Expected(..)
        | Unexpected { .. }
        | ExpectedSemiForExprStmt { .. }
        | ExpectedSemi
        | ExpectedIdent
        | AwaitStar
        | TS1003
        | TS1005
        | TS1109 => return create_unexpected_token_error(span, source),
        UnexpectedChar { .. }
        | UnterminatedStrLit
        | UnterminatedBlockComment
        | IdentAfterNum
        | InvalidIdentChar
        | ExpectedDigit { .. }
        | NumLitTerminatedWithExp
        | SpaceBetweenHashAndIdent => "Invalid or unexpected token",
        UnterminatedRegExp => "Invalid regular expression: missing /",
        UnterminatedTpl => "Unterminated template literal",
        UnknownRegExpFlags | DuplicatedRegExpFlags(_) | UnicodeEscapeInRegExpFlags => {
            "Invalid regular expression flags"
        }
        ExpectedUnicodeEscape | InvalidUnicodeEscape => INVALID_UNICODE_ESCAPE,
        InvalidStrEscape => "Invalid escape sequence",
        EscapeInReservedWord { .. } => "Keyword must not contain escaped characters",
        InvalidIdentInAsync => "Unexpected reserved word",
        LegacyCommentInModule => "HTML comments are not allowed in modules",
        InvalidAssignTarget => "Invalid left-hand side in assignment",
        InvalidPat | NotSimpleAssign => "Invalid destructuring assignment target",
        ArrowNotAllowed | LineBreakBeforeArrow => "Malformed arrow function parameter list",
        ConstDeclarationsRequireInitialization => "Missing initializer in const declaration",
        InitRequiredForUsingDecl => "Missing initializer in using declaration",
        PatVarWithoutInit => "Missing initializer in destructuring declaration",
        NonLastRestParam | CommaAfterRestElement => "Rest element must be last element",
        TS1014 => "Rest parameter must be last formal parameter",
        TS1048 => "Rest parameter may not have a default initializer",
        TS1106 => "The left-hand side of a for-of loop may not be 'async'.",
        LineBreakInThrow => "Illegal newline after throw",
        MultipleDefault { .. } => "More than one default clause in switch statement",
        ImportExportInScript if source.slice(span) == "import" => {
            "Cannot use import statement outside a module"
        }
        ImportExportInScript | NonTopLevelImportExport => return create_unexpected_token_error(span, source),
        InvalidSuper | InvalidSuperCall => "'super' keyword unexpected here",
        YieldParamInGen => "Yield expression not allowed in formal parameter",
        TopLevelAwaitInScript => MISPLACED_AWAIT,
        GetterParam => "Getter must not have any formal parameters.",
        SetterParam => "Setter must have exactly one formal parameter.",
        RestPatInSetter => "Setter function argument must not be a rest parameter",
        DuplicateConstructor => "A class may only have one constructor",
        GeneratorConstructor => "Class constructor may not be a generator",
        AsyncConstructor => "Class constructor may not be an async method",
        ConstructorAccessor => "Class constructor may not be an accessor",
        PropertyNamedConstructor => "Classes may not have a field named 'constructor'",
        PrivateConstructor => "Classes may not have a field named '#constructor'",
        TaggedTplInOptChain => "Invalid tagged template on optional chain",
        OptChainCannotFollowConstructorCall => "Invalid optional chain from new expression",
        UnaryInExp { .. } => {
            "Unary operator used immediately before exponentiation expression. \
             Parenthesis must be used to disambiguate operator precedence"
        }
        other => return SyntaxError::new(span, other.msg()),
    };
    SyntaxError::new(span, message)
}

fn follows_await(span: Span, source: &Source) -> bool {
    let before = source.text()[..source.offset(span.lo)].trim_end().strip_suffix("await");
    before.is_some_and(|it| !it.ends_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '.')))
}

/// The error for the token at `span`, which the grammar does not allow there.
pub(crate) fn create_unexpected_token_error(span: Span, source: &Source) -> SyntaxError {
    let rest = &source.text()[source.offset(span.lo)..];
    let Some(first) = rest.chars().next() else {
        return SyntaxError::new(span, "Unexpected end of input");
    };
    let token = Some(source.slice(span)).filter(|it| !it.is_empty()).unwrap_or(&rest[..first.len_utf8()]);
    let message = match first {
        '"' | '\'' => "Unexpected string".into(),
        '`' => "Unexpected template string".into(),
        '0'..='9' => "Unexpected number".into(),
        _ if matches!(token, "await" | "enum") => "Unexpected reserved word".into(),
        _ if (first.is_alphabetic() || matches!(first, '_' | '$' | '\\')) && !is_reserved_word(token) => {
            format!("Unexpected identifier '{token}'")
        }
        _ => format!("Unexpected token '{token}'"),
    };
    SyntaxError::new(span, message)
}
