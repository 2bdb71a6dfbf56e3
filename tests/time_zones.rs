//! The precedence of the host and bundled time zone databases.
#![cfg(all(feature = "cli", unix))]

use std::fs;
use std::process::Command;

use tempfile::TempDir;

/// Formats an instant in July with `TZ=zone`, on a host whose only zone is a Europe/Paris at +05:00.
fn format_time(zone: &str) -> String {
    let mut tzif = b"TZif".to_vec();
    tzif.extend([0; 16]);
    // The counts of indicators, leap seconds, transitions, local time types and abbreviation bytes.
    tzif.extend([0u32, 0, 0, 0, 1, 4].into_iter().flat_map(u32::to_be_bytes));
    tzif.extend((5 * 3600i32).to_be_bytes());
    tzif.extend(b"\0\0+05\0");
    let database = TempDir::new().unwrap();
    fs::create_dir(database.path().join("Europe")).unwrap();
    fs::write(database.path().join("Europe/Paris"), tzif).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_unsugar"));
    command.args(["run", "-e", "print(new Date('2024-07-01T12:00Z').toTimeString())"]);
    let output = command.env("TZDIR", database.path()).env("TZ", zone).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn host_rules_take_precedence() {
    assert_eq!(format_time("Europe/Paris"), "17:00:00 GMT+0500 (GMT+05:00)\n");
}

#[test]
fn bundled_rules_cover_zones_that_the_host_lacks() {
    assert_eq!(format_time("America/New_York"), "08:00:00 GMT-0400 (Eastern Daylight Time)\n");
}

#[test]
fn unknown_zone_has_offset_zero_and_no_name() {
    assert_eq!(format_time("Unknown/Zone"), "12:00:00 GMT+0000 (GMT+00:00)\n");
}
