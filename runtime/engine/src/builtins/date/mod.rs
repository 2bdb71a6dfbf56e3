//! `Date`. #sec-date-objects

mod calendar;
mod format;
mod parse;
mod zone;

use std::cell::Cell;

use calendar::{DAY, Fields, HOUR, MILLISECOND, MINUTE, MONTH, SECOND, YEAR, make_time_value, time_clip};

use super::prelude::*;
use crate::value::{Hint, number};

pub static DATE: Builtin = Builtin::constructor("Date", 7, construct, Some(&PROTOTYPE)).members(&[
    method("now", 0, |vm, _, _| Ok(vm.read_epoch_millis().into())),
    method("parse", 1, parse),
    method("UTC", 7, |vm, _, args| Ok(time_clip(make_time_from_arguments(vm, args)?).into())),
]);

pub static PROTOTYPE: Builtin = Builtin::prototype(&DATE).members(&[
    method("toString", 0, |vm, this, _| format_date(vm, this, LOCAL, format::to_date_time_string)),
    method("toDateString", 0, |vm, this, _| format_date(vm, this, LOCAL, format::to_date_string)),
    method("toTimeString", 0, |vm, this, _| format_date(vm, this, LOCAL, format::to_time_string)),
    method("toISOString", 0, to_iso_string),
    link("toUTCString", &TO_UTC_STRING),
    link("toGMTString", &TO_UTC_STRING),
    method("getDate", 0, get_field::<DAY, LOCAL>),
    method("setDate", 1, set_field::<DAY, LOCAL>),
    method("getDay", 0, |vm, this, _| read_date(vm, this, LOCAL, |it| it.weekday().into())),
    method("getFullYear", 0, get_field::<YEAR, LOCAL>),
    method("setFullYear", 3, set_field::<YEAR, LOCAL>),
    method("getHours", 0, get_field::<HOUR, LOCAL>),
    method("setHours", 4, set_field::<HOUR, LOCAL>),
    method("getMilliseconds", 0, get_field::<MILLISECOND, LOCAL>),
    method("setMilliseconds", 1, set_field::<MILLISECOND, LOCAL>),
    method("getMinutes", 0, get_field::<MINUTE, LOCAL>),
    method("setMinutes", 3, set_field::<MINUTE, LOCAL>),
    method("getMonth", 0, get_field::<MONTH, LOCAL>),
    method("setMonth", 2, set_field::<MONTH, LOCAL>),
    method("getSeconds", 0, get_field::<SECOND, LOCAL>),
    method("setSeconds", 2, set_field::<SECOND, LOCAL>),
    method("getTime", 0, value_of),
    method("setTime", 1, set_time),
    method("getTimezoneOffset", 0, get_timezone_offset),
    method("getUTCDate", 0, get_field::<DAY, UTC>),
    method("setUTCDate", 1, set_field::<DAY, UTC>),
    method("getUTCDay", 0, |vm, this, _| read_date(vm, this, UTC, |it| it.weekday().into())),
    method("getUTCFullYear", 0, get_field::<YEAR, UTC>),
    method("setUTCFullYear", 3, set_field::<YEAR, UTC>),
    method("getUTCHours", 0, get_field::<HOUR, UTC>),
    method("setUTCHours", 4, set_field::<HOUR, UTC>),
    method("getUTCMilliseconds", 0, get_field::<MILLISECOND, UTC>),
    method("setUTCMilliseconds", 1, set_field::<MILLISECOND, UTC>),
    method("getUTCMinutes", 0, get_field::<MINUTE, UTC>),
    method("setUTCMinutes", 3, set_field::<MINUTE, UTC>),
    method("getUTCMonth", 0, get_field::<MONTH, UTC>),
    method("setUTCMonth", 2, set_field::<MONTH, UTC>),
    method("getUTCSeconds", 0, get_field::<SECOND, UTC>),
    method("setUTCSeconds", 2, set_field::<SECOND, UTC>),
    method("valueOf", 0, value_of),
    method("getYear", 0, |vm, this, _| read_date(vm, this, LOCAL, |it| (it.fields()[YEAR] - 1900).into())),
    method("setYear", 1, set_year),
    method("toJSON", 1, to_json),
    method("toLocaleString", 0, |vm, this, _| format_date(vm, this, LOCAL, format::to_en_us_date_time)),
    method("toLocaleDateString", 0, |vm, this, _| format_date(vm, this, LOCAL, format::to_en_us_date)),
    method("toLocaleTimeString", 0, |vm, this, _| format_date(vm, this, LOCAL, format::to_en_us_time)),
    method("[Symbol.toPrimitive]", 1, to_primitive).attributes(Attributes::CONFIGURABLE),
]);

static TO_UTC_STRING: Builtin =
    Builtin::function("toUTCString", 0, |vm, this, _| format_date(vm, this, UTC, format::to_utc_string));

const LOCAL: bool = true;
const UTC: bool = false;

pub struct Date {
    time: Cell<f64>,
    /// The cached UTC offset of the local time zone at `time`, in seconds.
    offset: Cell<Option<i32>>,
}

mark_fields!(Date; plain: time, offset);

impl ObjectData for Date {}

impl Date {
    /// Creates a Date object with the time value `time`.
    pub fn create_date(vm: &mut Vm, time: f64) -> Object {
        let prototype = vm.get_intrinsic(&PROTOTYPE);
        vm.new_instance(prototype, Self::new(time)).object()
    }

    fn new(time: f64) -> Self {
        Self { time: Cell::new(time_clip(time)), offset: Cell::new(None) }
    }

    /// Milliseconds since 1970, or NaN.
    pub fn time(&self) -> f64 {
        self.time.get()
    }

    /// `None` for an invalid date.
    pub fn to_iso_string(&self) -> Option<String> {
        ZonedTime::from_utc(self.time()).map(format::to_iso_string)
    }

    fn set_time(&self, time: f64) -> Value {
        self.time.set(time_clip(time));
        self.offset.set(None);
        self.time().into()
    }

    #[inline]
    fn to_zoned_time(&self, is_local: bool) -> Option<ZonedTime> {
        let mut zoned = ZonedTime::from_utc(self.time())?;
        if is_local {
            zoned.offset = self.offset.get().unwrap_or_else(|| zone::get_offset(zoned.time));
            self.offset.set(Some(zoned.offset));
        }
        Some(zoned)
    }
}

/// A valid time value with the UTC offset of a time zone.
#[derive(Clone, Copy)]
struct ZonedTime {
    time: i64,
    /// The UTC offset in seconds, positive east of Greenwich.
    offset: i32,
}

impl ZonedTime {
    fn from_utc(time: f64) -> Option<Self> {
        (!time.is_nan()).then_some(Self { time: time as i64, offset: 0 })
    }

    fn local_time(self) -> i64 {
        self.time + i64::from(self.offset) * 1000
    }

    #[inline(always)]
    fn fields(self) -> Fields<i32> {
        calendar::split_time_value(self.local_time())
    }

    fn weekday(self) -> usize {
        calendar::get_weekday(self.local_time())
    }
}

/// #sec-date
fn construct(vm: &mut Vm, new_target: Value, args: Args) -> Completion<Value> {
    if new_target.is_undefined() {
        let now = vm.read_epoch_millis();
        let date = Date::create_date(vm, now);
        return format_date(vm, date.into(), LOCAL, format::to_date_time_string);
    }
    let time = match *args {
        [] => vm.read_epoch_millis(),
        [value] if let Some(date) = value.data::<Date>() => date.time(),
        [value] => match vm.to_primitive(value, Hint::Default)? {
            text if text.is_string() => parse::parse_date(vm.to_string(text)?.units()),
            other => vm.to_number(other)?,
        },
        _ => zone::to_utc(make_time_from_arguments(vm, args)?),
    };
    let prototype = vm.get_prototype_from_constructor(new_target, &PROTOTYPE)?;
    Ok(vm.new_instance(prototype, Date::new(time)).into())
}

/// #sec-date.parse
fn parse(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    Ok(parse::parse_date(vm.to_string(args.get(0))?.units()).into())
}

/// #sec-date.utc
fn make_time_from_arguments(vm: &mut Vm, args: Args) -> Completion<f64> {
    let mut fields = [f64::NAN, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    for (field, &value) in fields.iter_mut().zip(args.iter()) {
        *field = vm.to_number(value)?;
    }
    fields[YEAR] = make_full_year(fields[YEAR]);
    Ok(make_time_value(fields))
}

/// #sec-makefullyear
fn make_full_year(year: f64) -> f64 {
    if year > -1.0 && year < 100.0 { 1900.0 + number::to_integer(year) } else { year }
}

#[inline]
fn require_this_date(vm: &mut Vm, this: Value) -> Completion<Instance<Date>> {
    this.data().ok_or_else(|| vm.throw_type_error("this is not a Date object."))
}

/// #sec-date.prototype.valueof
fn value_of(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    Ok(require_this_date(vm, this)?.time().into())
}

#[inline]
fn read_date(
    vm: &mut Vm,
    this: Value,
    is_local: bool,
    select: impl Fn(ZonedTime) -> Value,
) -> Completion<Value> {
    Ok(require_this_date(vm, this)?.to_zoned_time(is_local).map_or(Value::NAN, select))
}

/// #sec-date.prototype.getdate and the other field getters.
fn get_field<const FIELD: usize, const IS_LOCAL: bool>(
    vm: &mut Vm,
    this: Value,
    _: Args,
) -> Completion<Value> {
    read_date(vm, this, IS_LOCAL, |zoned| zoned.fields()[FIELD].into())
}

/// #sec-date.prototype.gettimezoneoffset
fn get_timezone_offset(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    read_date(vm, this, LOCAL, |zoned| (f64::from(-zoned.offset) / 60.0).into())
}

/// #sec-date.prototype.settime
fn set_time(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    Ok(require_this_date(vm, this)?.set_time(vm.to_number(args.get(0))?))
}

/// #sec-date.prototype.sethours and the other field setters. Extra arguments set the less significant fields.
fn set_field<const FIELD: usize, const IS_LOCAL: bool>(
    vm: &mut Vm,
    this: Value,
    args: Args,
) -> Completion<Value> {
    let last = if FIELD <= DAY { DAY } else { MILLISECOND };
    update_fields(vm, this, IS_LOCAL, FIELD == YEAR, &|vm, fields| {
        for (index, field) in fields[FIELD..=last].iter_mut().enumerate().take(args.len().max(1)) {
            *field = vm.to_number(args.get(index))?;
        }
        Ok(())
    })
}

/// #sec-date.prototype.setyear
fn set_year(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    update_fields(vm, this, LOCAL, true, &|vm, fields| {
        fields[YEAR] = make_full_year(vm.to_number(args.get(0))?);
        Ok(())
    })
}

/// Applies `update` to the fields of `this`. An invalid date is unchanged unless `sets_year` is true.
fn update_fields(
    vm: &mut Vm,
    this: Value,
    is_local: bool,
    sets_year: bool,
    update: &dyn Fn(&mut Vm, &mut Fields<f64>) -> Completion<()>,
) -> Completion<Value> {
    let date = require_this_date(vm, this)?;
    let previous = date.to_zoned_time(is_local);
    let mut fields = calendar::split_time_value(previous.map_or(0, ZonedTime::local_time)).map(f64::from);
    update(vm, &mut fields)?;
    if previous.is_none() && !sets_year {
        return Ok(Value::NAN);
    }
    let time = make_time_value(fields);
    Ok(date.set_time(if is_local { zone::to_utc(time) } else { time }))
}

/// #sec-date.prototype.tostring and the other formatting methods.
fn format_date(
    vm: &mut Vm,
    this: Value,
    is_local: bool,
    write: fn(ZonedTime) -> String,
) -> Completion<Value> {
    let text = require_this_date(vm, this)?.to_zoned_time(is_local).map(write);
    Ok(vm.new_string(text.as_deref().unwrap_or("Invalid Date")).into())
}

/// #sec-date.prototype.toisostring
fn to_iso_string(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let text = require_this_date(vm, this)?
        .to_iso_string()
        .ok_or_else(|| vm.throw_range_error("Invalid time value"))?;
    Ok(vm.new_string(&text).into())
}

/// #sec-date.prototype.tojson
fn to_json(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let object = vm.to_object(this)?.into();
    if vm.to_primitive(object, Hint::Number)?.as_number().is_some_and(|time| !time.is_finite()) {
        return Ok(Value::NULL);
    }
    vm.invoke(object, "toISOString", &[])
}

/// #sec-date.prototype-%symbol.toprimitive%
fn to_primitive(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let object = this.as_object().ok_or_else(|| vm.throw_incompatible_receiver(this, "Date"))?;
    let hint = match args.get(0).as_string().map(|it| vm.flatten(it)).transpose()? {
        Some(hint) if hint.units() == "number" => Hint::Number,
        Some(hint) if hint.units() == "default" || hint.units() == "string" => Hint::String,
        _ => return Err(vm.throw_type_error_about(args.get(0), |it| format!("Invalid hint: {it}"))),
    };
    vm.ordinary_to_primitive(object, hint)
}
