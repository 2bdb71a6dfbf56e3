//! The limits of `unsugar run`, and the resident memory of the process under them.
//!
//! A child inherits its parent's peak resident size, so these tests have their own small test binary.
#![cfg(all(feature = "cli", target_os = "linux"))]

use std::io::Read;
use std::process::{Command, Stdio};

use rayon::prelude::*;

/// The exit status, standard error, and the peak of resident memory in megabytes.
#[expect(clippy::zombie_processes, reason = "`wait4` reaps it, and reports its peak memory")]
fn run_and_measure(arguments: &[&str], output: Stdio) -> (i32, String, i64) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_unsugar"));
    let mut child = command.arg("run").args(arguments).stdout(output).stderr(Stdio::piped()).spawn().unwrap();
    let mut stderr = String::new();
    child.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
    // SAFETY: zeroes are a valid `rusage`, and both pointers are to locals.
    let (status, usage) = unsafe {
        let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
        libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
        (status, usage)
    };
    (if libc::WIFEXITED(status) { libc::WEXITSTATUS(status) } else { -1 }, stderr, usage.ru_maxrss >> 10)
}

/// `UNSUGAR_MEGABYTES` sets another limit, of at most 64.
#[test]
#[cfg_attr(address_sanitizer, ignore = "shadow memory and the quarantine count as resident memory")]
fn the_process_stays_near_the_memory_limit() {
    let megabytes = std::env::var("UNSUGAR_MEGABYTES").map_or(32, |it| it.parse().unwrap());
    let limit = format!("--memory-limit={megabytes}MB");
    let scripts = Vec::from_iter(include_str!("limits/hungry.txt").lines().skip(1));
    let results: Vec<_> = scripts
        .par_iter()
        .map(|code| (run_and_measure(&[&limit, "-e", code], Stdio::null()), code))
        .collect();
    let expected = format!("error: the memory limit of {megabytes} MB was reached\n");
    let failures = results.iter().filter(|((status, stderr, peak_megabytes), _)| {
        (*status, stderr) != (3, &expected) || *peak_megabytes > megabytes * 3 / 2 + 32
    });
    assert_eq!(Vec::from_iter(failures), Vec::<&_>::new());
    println!("highest peak: {:?}", results.iter().max_by_key(|it| it.0.2));
}

#[test]
#[cfg_attr(address_sanitizer, ignore = "shadow memory and the quarantine count as resident memory")]
fn operations_on_huge_values_stay_near_the_memory_limit() {
    let lines = Vec::from_iter(include_str!("limits/huge.txt").lines().skip(1));
    let failures = lines.par_iter().filter_map(|line| {
        let code = format!("const N = 2 ** 23; {}", line.replacen(" =>> ", ";\n", 1));
        let (status, stderr, peak_megabytes) =
            run_and_measure(&["--memory-limit=32MB", "--time-limit=1s", "-e", &code], Stdio::null());
        (![0, 3].contains(&status) || peak_megabytes > 80).then_some((line, peak_megabytes, stderr))
    });
    assert_eq!(failures.collect::<Vec<_>>(), []);
}

#[test]
fn the_time_limit_also_ends_a_blocked_write() {
    let (status, stderr, _) =
        run_and_measure(&["--time-limit=100ms", "-e", "for (;;) console.log('a')"], Stdio::piped());
    assert_eq!((status, &*stderr), (3, "error: the time limit of 100ms was reached\n"));
}

#[test]
fn memory_limit_requires_a_unit() {
    for size in ["64", "lots", "0MB"] {
        let (status, stderr, _) = run_and_measure(&["--memory-limit", size, "-e", ""], Stdio::null());
        assert!(status == 2 && stderr.contains("such as 64MB"), "{stderr}");
    }
}

#[test]
#[cfg_attr(address_sanitizer, ignore = "shadow memory and the quarantine count as resident memory")]
fn compiling_a_file_stays_near_the_memory_limit() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("large.js");
    let statements = include_str!("limits/statements.txt").lines().skip(1);
    let long_texts = statements.map(|statement| {
        String::from_iter((0..(1 << 20) / statement.len()).map(|it| statement.replace('§', &it.to_string())))
    });
    let deep_texts =
        ["a + ", "a.", "!", "a = "].into_iter().map(|link| format!("() => {}a", link.repeat(100_000)));
    for text in long_texts.chain(deep_texts) {
        std::fs::write(&path, &text).unwrap();
        let (status, stderr, peak_megabytes) =
            run_and_measure(&["--memory-limit=8MB", path.to_str().unwrap()], Stdio::null());
        assert!(
            status == 3 && peak_megabytes <= 8 * 3 / 2 + 32,
            "{text:.60}: status {status}, {peak_megabytes} MB, {stderr:.200}"
        );
    }
}
