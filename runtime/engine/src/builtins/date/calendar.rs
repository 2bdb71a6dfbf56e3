//! Time values and the proleptic Gregorian calendar, over a range that date libraries don't cover.
//!
//! Internally, years start in March, so that the leap day is last. An era is the 400-year Gregorian cycle.

use crate::value::number::to_integer;

/// Indexed by the constants below. January is month 0.
pub type Fields<T> = [T; 7];

pub const YEAR: usize = 0;
pub const MONTH: usize = 1;
pub const DAY: usize = 2;
pub const HOUR: usize = 3;
pub const MINUTE: usize = 4;
pub const SECOND: usize = 5;
pub const MILLISECOND: usize = 6;

pub const MS_PER_DAY: i64 = 86_400_000;
pub const DAYS_PER_ERA: i64 = 146_097;
pub const MAX_TIME: f64 = 8.64e15;
/// The number of days from 0000-03-01 to 1970-01-01.
const DAYS_BEFORE_EPOCH: i64 = 719_468;
/// Exceeds the month count of any valid time value, but keeps the day count exact in `f64`.
const MAX_MONTHS: f64 = 1e14;

/// #sec-timeclip
pub fn time_clip(time: f64) -> f64 {
    if time.abs() <= MAX_TIME { time as i64 as f64 } else { f64::NAN }
}

#[inline(always)]
pub fn split_time_value(time: i64) -> Fields<i32> {
    let (days, ms) = (time.div_euclid(MS_PER_DAY) + DAYS_BEFORE_EPOCH, time.rem_euclid(MS_PER_DAY) as i32);
    let (era, day) = (days.div_euclid(DAYS_PER_ERA) as i32, days.rem_euclid(DAYS_PER_ERA) as u32);
    let year = (day - day / 1460 + day / 36_524 - day / 146_096) / 365;
    let day = day - count_days_before_year(year);
    let month = (5 * day + 2) / 153;
    [
        era * 400 + year as i32 + i32::from(month >= 10),
        ((month + 2) % 12) as i32,
        (day - count_days_before_month(month) + 1) as i32,
        ms / 3_600_000,
        ms / 60_000 % 60,
        ms / 1000 % 60,
        ms % 1000,
    ]
}

/// Sunday is 0. #sec-weekday
pub fn get_weekday(time: i64) -> usize {
    (time.div_euclid(MS_PER_DAY) + 4).rem_euclid(7) as usize
}

/// Returns NaN if a field is not finite. The specification fixes the order of the operations. #sec-makedate
pub fn make_time_value(fields: Fields<f64>) -> f64 {
    if !fields.iter().all(|field| field.is_finite()) {
        return f64::NAN;
    }
    let [year, month, day, hour, minute, second, millisecond] = fields.map(to_integer);
    let months = year * 12.0 + month;
    if months.abs() > MAX_MONTHS {
        return f64::NAN;
    }
    let days = months_to_days(months as i64) as f64 + day - 1.0;
    days * MS_PER_DAY as f64 + (hour * 3_600_000.0 + minute * 60_000.0 + second * 1000.0 + millisecond)
}

/// Converts `months` since January of year 0 to days since 1970-01-01.
fn months_to_days(months: i64) -> i64 {
    let (era, month) = ((months - 2).div_euclid(4800), (months - 2).rem_euclid(4800) as u32);
    era * DAYS_PER_ERA + i64::from(count_days_before_year(month / 12) + count_days_before_month(month % 12))
        - DAYS_BEFORE_EPOCH
}

fn count_days_before_year(year_of_era: u32) -> u32 {
    year_of_era * 365 + year_of_era / 4 - year_of_era / 100
}

fn count_days_before_month(months_since_march: u32) -> u32 {
    (153 * months_since_march + 2) / 5
}
