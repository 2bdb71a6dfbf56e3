//! The local time zone: the one that `TZ` names, or else the system's.

use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone, TimeZoneDatabase};

use super::calendar::{DAYS_PER_ERA, MAX_TIME, MS_PER_DAY};

/// Uses the host's tzdata, or the bundled database if the host lacks the zone.
static LOCAL: LazyLock<TimeZone> = LazyLock::new(|| {
    TimeZone::try_system().or_else(|_| TimeZoneDatabase::bundled().try_system()).unwrap_or_else(|_| {
        if std::env::var_os("TZ").is_some() { TimeZone::unknown() } else { TimeZone::UTC }
    })
});

/// Returns the local UTC offset at `time` in seconds, positive east of Greenwich.
pub fn get_offset(time: i64) -> i32 {
    LOCAL.to_offset(to_equivalent_timestamp(time)).seconds()
}

/// A `local_time` that is skipped or repeated uses the offset from before the transition. #sec-utc-t
pub fn to_utc(local_time: f64) -> f64 {
    if local_time.is_nan() || local_time.abs() > MAX_TIME + MS_PER_DAY as f64 {
        return f64::NAN;
    }
    let civil = Offset::UTC.to_datetime(to_equivalent_timestamp(local_time as i64));
    let (AmbiguousOffset::Unambiguous { offset }
    | AmbiguousOffset::Gap { before: offset, .. }
    | AmbiguousOffset::Fold { before: offset, .. }) = LOCAL.to_ambiguous_timestamp(civil).offset();
    local_time - f64::from(offset.seconds()) * 1000.0
}

/// Maps `time` into jiff's years, ±9999. The offset is constant in the far past and has a 400-year period in
/// the far future.
fn to_equivalent_timestamp(time: i64) -> Timestamp {
    const ERA: i64 = DAYS_PER_ERA * MS_PER_DAY;
    let equivalent_time = if time > 2 * ERA { ERA + time % ERA } else { time.max(-2 * ERA) };
    Timestamp::from_second(equivalent_time.div_euclid(1000)).unwrap_or_default()
}

/// Returns the English name that Node prints for the local zone at `time`, or `None` for an uncommon zone.
pub fn get_name(time: i64) -> Option<&'static str> {
    let info = LOCAL.to_offset_info(to_equivalent_timestamp(time));
    // Some abbreviations are ambiguous, and many zones have none in the database.
    Some(match (info.abbreviation(), info.offset().seconds() / 3600) {
        ("UTC", 0) if !LOCAL.is_unknown() => "Coordinated Universal Time",
        ("GMT", 0) => "Greenwich Mean Time",
        ("BST", 1) => "British Summer Time",
        ("IST", 1) => "Irish Standard Time",
        ("WET", _) => "Western European Standard Time",
        ("WEST", _) => "Western European Summer Time",
        ("CET", _) => "Central European Standard Time",
        ("CEST", _) => "Central European Summer Time",
        ("EET", _) => "Eastern European Standard Time",
        ("EEST", _) => "Eastern European Summer Time",
        ("MSK", _) => "Moscow Standard Time",
        ("WAT", _) => "West Africa Time",
        ("CAT", _) => "Central Africa Time",
        ("EAT", _) => "East Africa Time",
        ("SAST", _) => "South Africa Standard Time",
        ("IST", 2) => "Israel Standard Time",
        ("IDT", _) => "Israel Daylight Time",
        ("PKT", _) => "Pakistan Standard Time",
        ("IST", 5) => "India Standard Time",
        ("WIB", _) => "Western Indonesia Time",
        ("CST", 8) if LOCAL.iana_name() == Some("Asia/Taipei") => "Taiwan Standard Time",
        ("CST", 8) => "China Standard Time",
        ("HKT", _) => "Hong Kong Standard Time",
        ("PST", 8) => "Philippine Standard Time",
        ("JST", _) => "Japan Standard Time",
        ("KST", _) => "Korean Standard Time",
        ("AWST", _) => "Australian Western Standard Time",
        ("ACST", _) => "Australian Central Standard Time",
        ("ACDT", _) => "Australian Central Daylight Time",
        ("AEST", _) => "Australian Eastern Standard Time",
        ("AEDT", _) => "Australian Eastern Daylight Time",
        ("NZST", _) => "New Zealand Standard Time",
        ("NZDT", _) => "New Zealand Daylight Time",
        ("HST", _) => "Hawaii-Aleutian Standard Time",
        ("AKST", _) => "Alaska Standard Time",
        ("AKDT", _) => "Alaska Daylight Time",
        ("PST", -8) => "Pacific Standard Time",
        ("PDT", -7) => "Pacific Daylight Time",
        ("MST", -7) => "Mountain Standard Time",
        ("MDT", -6) => "Mountain Daylight Time",
        ("CST", -6) => "Central Standard Time",
        ("CDT", -5) => "Central Daylight Time",
        ("EST", -5) => "Eastern Standard Time",
        ("EDT", -4) => "Eastern Daylight Time",
        ("AST", -4) => "Atlantic Standard Time",
        ("ADT", -3) => "Atlantic Daylight Time",
        ("NST", -3) => "Newfoundland Standard Time",
        ("NDT", -2) => "Newfoundland Daylight Time",
        (_, hours) => match (LOCAL.iana_name()?, hours) {
            ("America/Sao_Paulo", -3) => "Brasilia Standard Time",
            ("America/Argentina/Buenos_Aires", -3) => "Argentina Standard Time",
            ("America/Bogota", -5) => "Colombia Standard Time",
            ("Europe/Istanbul", 3) => "Türkiye Standard Time",
            ("Asia/Riyadh", 3) => "Arabian Standard Time",
            ("Asia/Tehran", 3) => "Iran Standard Time",
            ("Asia/Dubai", 4) => "Gulf Standard Time",
            ("Asia/Dhaka", 6) => "Bangladesh Standard Time",
            ("Asia/Bangkok" | "Asia/Ho_Chi_Minh", 7) => "Indochina Time",
            ("Asia/Singapore", 8) => "Singapore Standard Time",
            _ => return None,
        },
    })
}
