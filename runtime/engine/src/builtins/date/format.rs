//! Date formatting, including the forms of the en-US locale.

use super::{ZonedTime, zone};

pub const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const WEEKDAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

/// Avoids `std::fmt`, which would dominate the run time. #sec-date-time-string-format
pub fn to_iso_string(zoned: ZonedTime) -> String {
    let [year, month, day, hour, minute, second, millisecond] = zoned.fields();
    let mut text = String::with_capacity("+275760-09-13T00:00:00.000Z".len());
    let is_expanded = !(0..=9999).contains(&year);
    if is_expanded {
        text.push(if year < 0 { '-' } else { '+' });
    }
    for (field, width, separator) in [
        (year.abs(), if is_expanded { 6 } else { 4 }, '-'),
        (month + 1, 2, '-'),
        (day, 2, 'T'),
        (hour, 2, ':'),
        (minute, 2, ':'),
        (second, 2, '.'),
        (millisecond, 3, 'Z'),
    ] {
        // Adding 1,000,000 pads `field` with leading zeros.
        text.push_str(&itoa::Buffer::new().format(1_000_000 + field)[7 - width..]);
        text.push(separator);
    }
    text
}

/// #sec-todatestring
pub fn to_date_time_string(zoned: ZonedTime) -> String {
    format!("{} {}", to_date_string(zoned), to_time_string(zoned))
}

/// #sec-datestring
pub fn to_date_string(zoned: ZonedTime) -> String {
    let [year, month, day, ..] = zoned.fields();
    format!("{} {} {day:02} {}", WEEKDAYS[zoned.weekday()], MONTHS[month as usize], format_year(year))
}

/// #sec-timezoneestring
pub fn to_time_string(zoned: ZonedTime) -> String {
    let sign = if zoned.offset < 0 { '-' } else { '+' };
    let (hours, minutes) = (zoned.offset.abs() / 3600, zoned.offset.abs() / 60 % 60);
    let name =
        zone::get_name(zoned.time).map_or_else(|| format!("GMT{sign}{hours:02}:{minutes:02}"), String::from);
    format!("{}{sign}{hours:02}{minutes:02} ({name})", format_time_of_day(zoned))
}

/// #sec-date.prototype.toutcstring
pub fn to_utc_string(zoned: ZonedTime) -> String {
    let [year, month, day, ..] = zoned.fields();
    let (weekday, month) = (WEEKDAYS[zoned.weekday()], MONTHS[month as usize]);
    format!("{weekday}, {day:02} {month} {} {}", format_year(year), format_time_of_day(zoned))
}

/// #sec-timestring
fn format_time_of_day(zoned: ZonedTime) -> String {
    let [.., hour, minute, second, _] = zoned.fields();
    format!("{hour:02}:{minute:02}:{second:02} GMT")
}

fn format_year(year: i32) -> String {
    format!("{year:0width$}", width = 4 + usize::from(year < 0))
}

pub fn to_en_us_date_time(zoned: ZonedTime) -> String {
    format!("{}, {}", to_en_us_date(zoned), to_en_us_time(zoned))
}

/// The year 0 is 1 BC, and the era isn't shown.
pub fn to_en_us_date(zoned: ZonedTime) -> String {
    let [year, month, day, ..] = zoned.fields();
    format!("{}/{day}/{}", month + 1, if year > 0 { year } else { 1 - year })
}

pub fn to_en_us_time(zoned: ZonedTime) -> String {
    let [.., hour, minute, second, _] = zoned.fields();
    format!("{}:{minute:02}:{second:02} {}", (hour + 11) % 12 + 1, if hour < 12 { "AM" } else { "PM" })
}
