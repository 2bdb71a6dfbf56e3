//! Array and object literals. Those with only constants in them are copied from a boilerplate.

use swc_common::{Span, Spanned};
use swc_ecma_ast::{ArrayLit, Expr, ExprOrSpread, Function, ObjectLit, Prop, PropName, PropOrSpread};
use unsugar_syntax::scope::{ScopeId, implicit};

use super::Compiler;
use super::fold::Folded;
use super::function::Naming;
use crate::{
    CodeKind, Constant, ImmediateConstant, Literal, MAX_INLINE_SLOTS, MethodRole, Op, Reg, Text,
    may_be_array_index, number,
};

/// Boilerplates are built and copied by recursion.
const MAX_BOILERPLATE_DEPTH: u32 = 16;
/// Further elements are appended one by one.
const MAX_ELEMENTS_IN_REGISTERS: usize = 64;

impl Compiler<'_> {
    fn fold_boilerplate(&self, expr: &Expr, depth: u32) -> Option<Literal> {
        match expr.unwrap_parens() {
            Expr::Array(array) => self.fold_array(array, depth.checked_sub(1)?),
            Expr::Object(object) => self.fold_object(object, depth.checked_sub(1)?),
            other if let Folded::Value(literal) = self.fold_constant(other)? => Some(literal),
            _ => None,
        }
    }

    fn fold_array(&self, array: &ArrayLit, depth: u32) -> Option<Literal> {
        let element = |element: &Option<ExprOrSpread>| match element {
            Some(element) => self.fold_boilerplate(&element.expr, depth).filter(|_| element.spread.is_none()),
            None => Some(Literal::Immediate(ImmediateConstant::Hole)),
        };
        array.elems.iter().map(element).collect::<Option<_>>().map(Literal::Array)
    }

    fn fold_object(&self, object: &ObjectLit, depth: u32) -> Option<Literal> {
        let property = |property: &PropOrSpread| {
            let property = property.as_prop()?.as_key_value()?;
            Some((
                self.get_static_name(&property.key).filter(|it| it != "__proto__")?,
                self.fold_boilerplate(&property.value, depth)?,
            ))
        };
        object.props.iter().map(property).collect::<Option<_>>().map(Literal::Object)
    }

    pub(super) fn compile_array_literal(&mut self, array: &ArrayLit, dst: Reg) {
        match self.fold_array(array, MAX_BOILERPLATE_DEPTH).filter(|_| !array.elems.is_empty()) {
            Some(boilerplate) => self.load_literal(boilerplate, dst),
            None => self.compile_array(&array.elems.iter().map(Option::as_ref).collect::<Vec<_>>(), dst),
        }
    }

    pub(super) fn compile_array(&mut self, elements: &[Option<&ExprOrSpread>], dst: Reg) {
        let load = |this: &mut Self, element: Option<&ExprOrSpread>| match element {
            Some(element) => this.compile_copy(&element.expr, None),
            None => this.load_immediate(ImmediateConstant::Hole),
        };
        let count = elements
            .iter()
            .take(MAX_ELEMENTS_IN_REGISTERS)
            .take_while(|it| it.is_none_or(|it| it.spread.is_none()))
            .count();
        let array = if count == elements.len() { dst } else { self.get_scratch_register(dst) };
        let top = self.function.emitter.top;
        elements[..count].iter().for_each(|&element| _ = load(self, element));
        self.emit(Op::NewArray {
            dst: array,
            first: if count == 0 { array } else { Reg(top as u16) },
            count: count as u16,
        });
        for &element in &elements[count..] {
            self.function.emitter.top = top;
            let src = load(self, element);
            match element.filter(|it| it.spread.is_some()) {
                Some(spread) => {
                    self.function.emitter.set_error_subject(spread.expr.span());
                    self.emit_at(spread.expr.span().lo, Op::AppendAll { array, iterable: src });
                }
                None => self.emit(Op::Append { array, src }),
            }
        }
        self.emit(Op::Move { dst, src: array });
    }

    pub(super) fn compile_object_literal(&mut self, literal: &ObjectLit, dst: Reg) {
        if let Some(boilerplate) =
            self.fold_object(literal, MAX_BOILERPLATE_DEPTH).filter(|_| !literal.props.is_empty())
        {
            return self.load_literal(boilerplate, dst);
        }
        let mut keys = Vec::new();
        for key in literal
            .props
            .iter()
            .take(MAX_INLINE_SLOTS)
            .map_while(|it| self.get_data_property_name(it.as_prop()?))
        {
            if keys.contains(&key) {
                break;
            }
            keys.push(key);
        }
        let (leading, others) = literal.props.split_at(keys.len());
        let object = if others.is_empty() { dst } else { self.get_scratch_register(dst) };
        let top = self.function.emitter.top;
        for (property, key) in leading.iter().filter_map(PropOrSpread::as_prop).zip(&keys) {
            let dst = self.allocate_temporary();
            self.compile_property_value(property, Naming::Static(key), dst);
        }
        let op = match keys.is_empty() {
            true => Op::NewObject { dst: object, capacity: others.len().clamp(4, MAX_INLINE_SLOTS) as u16 },
            false => Op::NewObjectWith {
                keys: self.function.emitter.add_constant(Constant::Keys(keys.into())),
                dst: object,
                first: Reg(top as u16),
            },
        };
        self.emit(op);
        for property in others {
            self.function.emitter.top = top;
            match property {
                PropOrSpread::Prop(property) => self.compile_property(property, object),
                PropOrSpread::Spread(spread) => {
                    let (src, excluded) = (
                        self.compile_operand(&spread.expr),
                        self.load_immediate(ImmediateConstant::Undefined),
                    );
                    self.emit_at(spread.dot3_token.lo, Op::CopyProperties { object, src, excluded });
                }
            }
        }
        self.emit(Op::Move { dst, src: object });
    }

    /// The key of a property whose value can be computed before the object exists.
    fn get_data_property_name(&self, property: &Prop) -> Option<Text> {
        let uses_super = |function: &Function| {
            self.scopes
                .find_declaration(ScopeId::from_ctxt(function.ctxt), &implicit::CALLEE.into())
                .is_some()
        };
        match property {
            Prop::Shorthand(name) => Some(name.sym.clone().into()),
            Prop::KeyValue(it) => self.get_non_index_name(&it.key).filter(|it| it != "__proto__"),
            Prop::Method(it) => self.get_non_index_name(&it.key).filter(|_| !uses_super(&it.function)),
            _ => None,
        }
    }

    fn compile_property_value(&mut self, property: &Prop, naming: Naming, dst: Reg) {
        match property {
            Prop::Shorthand(name) => self.compile_value(&Expr::Ident(name.clone()), dst),
            Prop::KeyValue(it) => self.compile_named_value(&it.value, naming, dst),
            Prop::Method(it) => {
                self.compile_closure(&it.function, CodeKind::Method, it.function.span, naming, dst)
            }
            _ => {}
        }
    }

    fn compile_property(&mut self, property: &Prop, object: Reg) {
        if let Some(name) = self.get_data_property_name(property) {
            let src = self.allocate_temporary();
            self.compile_property_value(property, Naming::Static(&name), src);
            let cache = self.function.emitter.add_inline_cache(name);
            return self.emit(Op::DefineNamed { cache, object, src });
        }
        let (role, key, function, span) = match property {
            Prop::KeyValue(it) if self.get_static_name(&it.key).is_some_and(|it| it == "__proto__") => {
                let src = self.compile_operand(&it.value);
                return self.emit(Op::SetPrototype { object, src });
            }
            Prop::KeyValue(it) => {
                let key = self.compile_property_key(&it.key, object);
                let src = self.compile_named_operand(&it.value, Naming::Computed(key, MethodRole::Field));
                return self.emit(Op::DefineKeyed { object, key, src });
            }
            Prop::Method(it) => (MethodRole::Method, &it.key, &it.function, it.function.span),
            Prop::Getter(it) => (MethodRole::Getter, &it.key, &it.function, it.span),
            Prop::Setter(it) => (MethodRole::Setter, &it.key, &it.function, it.span),
            Prop::Shorthand(_) | Prop::Assign(_) => return,
        };
        let (key, function) = self.compile_method(role, key, function, span, object);
        self.emit(Op::DefineMethod { role, object, key, function });
    }

    /// Returns the registers with a method's key and its closure.
    pub(super) fn compile_method(
        &mut self,
        role: MethodRole,
        key: &PropName,
        function: &Function,
        span: Span,
        object: Reg,
    ) -> (Reg, Reg) {
        let name = self.get_static_name(key).map(|name| role.build_function_name(&name));
        let (key, dst) = (self.compile_property_key(key, object), self.allocate_temporary());
        self.compile_closure(
            function,
            CodeKind::Method,
            span,
            name.as_ref().map_or(Naming::Computed(key, role), Naming::Static),
            dst,
        );
        (key, dst)
    }

    /// Returns a temporary with `key` converted to a property key. `object` must not be nullish.
    pub(super) fn compile_property_key(&mut self, key: &PropName, object: Reg) -> Reg {
        let dst = self.allocate_temporary();
        match (key, self.get_static_name(key)) {
            (PropName::Computed(computed), _) => {
                let key = self.compile_operand_in(&computed.expr, Some(dst));
                self.emit_at(computed.span.lo, Op::ToKey { dst, object, key });
            }
            (_, name) => self.load_string(&name.unwrap_or_default(), dst),
        }
        dst
    }

    pub(super) fn get_static_name(&self, key: &PropName) -> Option<Text> {
        Some(match key {
            PropName::Ident(name) => name.sym.clone().into(),
            PropName::Str(name) => name.value.clone(),
            PropName::Num(name) => number::with_decimal_string(name.value, |text| text.into()),
            PropName::BigInt(name) => name.value.to_string().into(),
            PropName::Computed(_) => return None,
        })
    }

    /// A static name that can't be an array index.
    pub(super) fn get_non_index_name(&self, key: &PropName) -> Option<Text> {
        self.get_static_name(key).filter(|name| !may_be_array_index(name))
    }
}

impl MethodRole {
    pub(super) fn build_function_name(self, key: &Text) -> Text {
        let mut name = swc_atoms::wtf8::Wtf8Buf::from_str(self.get_name_prefix());
        name.push_wtf8(key);
        name.into()
    }
}
