//! The worst termination latency of each script in `tests/limits/endless.txt` and `huge.txt`.
//!
//! `cargo bench --bench stopping [-- TEXT]` runs the lines that contain TEXT. It needs 8 GB of memory.

use std::time::{Duration, Instant};

use unsugar::{Engine, Error};

/// Time limits that expire in different phases of a script.
const LIMITS_IN_MS: [u64; 4] = [2, 60, 250, 1000];
/// The length of the strings in `huge.txt`.
const N: u32 = 1 << 28;

fn main() -> unsugar::Result<()> {
    let filter = std::env::args().skip(1).find(|it| !it.starts_with("--")).unwrap_or_default();
    let lists = [include_str!("../tests/limits/endless.txt"), include_str!("../tests/limits/huge.txt")];
    for line in
        lists.iter().flat_map(|it| it.lines()).filter(|it| !it.starts_with("//") && it.contains(&filter))
    {
        let mut engine = Engine::new();
        engine.set_global("N", N)?;
        let code = match line.split_once(" =>> ") {
            Some((setup, operation)) => engine.eval::<()>(setup).map(|()| format!("for (;;) {operation}"))?,
            None => line.into(),
        };
        let mut worst = Duration::ZERO;
        for limit in LIMITS_IN_MS.map(Duration::from_millis) {
            engine.set_time_limit(None);
            engine.collect_garbage()?;
            worst = worst.max(measure_termination_latency(&mut engine, &code, limit));
        }
        println!("{:7.1} ms  {line}", worst.as_secs_f64() * 1e3);
    }
    Ok(())
}

fn measure_termination_latency(engine: &mut Engine, code: &str, limit: Duration) -> Duration {
    engine.set_time_limit(Some(limit));
    let mut start = Instant::now();
    let result = engine.eval::<()>(code).and_then(|()| {
        start = Instant::now();
        engine.run_event_loop()
    });
    assert!(matches!(result, Err(Error::TimeLimit(_))), "{code}: {result:?}");
    start.elapsed().saturating_sub(limit)
}
