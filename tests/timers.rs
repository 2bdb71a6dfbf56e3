//! The order of timers on the real clock. Each expected order also holds if the process is descheduled.

use unsugar::Engine;

const PRELUDE: &str = "var events = [];
    const log = (event) => events.push(event);
    function busyWait(milliseconds) { for (const end = performance.now() + milliseconds; performance.now() < end;); }";

#[track_caller]
fn assert_order(script: &str, expected: &str) {
    let mut engine = Engine::new();
    engine.eval::<()>(&format!("{PRELUDE} {script}; undefined")).unwrap();
    engine.run_event_loop().unwrap();
    assert_eq!(engine.eval::<String>("events.join(' ')").unwrap(), expected);
}

#[test]
fn timeouts_run_in_order_of_deadline() {
    assert_order("setTimeout(log, 20, 'first'); busyWait(15); setTimeout(log, 10, 'second')", "first second");
}

#[test]
fn equal_delays_run_in_order_of_creation() {
    assert_order("for (const index of [0, 1, 2, 3]) setTimeout(log, index % 2, index)", "0 1 2 3");
}

#[test]
fn chunked_work_does_not_starve_a_timeout() {
    for schedule in ["setImmediate", "setTimeout"] {
        let script = format!(
            "let chunkCount = 0;
            setTimeout(log, 25, 'timeout');
            (function runChunk() {{
                if (++chunkCount > 6) return log('finished');
                busyWait(10);
                {schedule}(runChunk);
            }})()"
        );
        assert_order(&script, "timeout finished");
    }
}

#[test]
fn a_slow_interval_does_not_delay_a_timeout() {
    let script = "let tickCount = 0;
        setTimeout(() => { clearInterval(interval); log(tickCount <= 3) }, 30);
        const interval = setInterval(() => { tickCount++; busyWait(20) }, 1)";
    assert_order(script, "true");
}

#[test]
fn refresh_counts_from_the_current_time() {
    let script = "const timeout = setTimeout(log, 10, 'refreshed');
        setTimeout(log, 20, 'other'); busyWait(15); timeout.refresh()";
    assert_order(script, "other refreshed");
}

#[test]
fn the_first_iteration_runs_the_shortest_timeouts_before_immediates() {
    assert_order("setImmediate(log, 'immediate'); setTimeout(log, 0, 'timeout')", "timeout immediate");
}

#[test]
fn an_immediate_precedes_a_timeout_set_by_the_same_timeout() {
    let script =
        "setTimeout(() => { setTimeout(log, 0, 'timeout'); busyWait(3); setImmediate(log, 'immediate') })";
    assert_order(script, "immediate timeout");
}

#[test]
fn expired_timeouts_run_between_batches_of_immediates() {
    let script =
        "setImmediate(() => { setImmediate(log, 'next-batch'); setTimeout(log, 0, 'timeout'); busyWait(3) });
        setImmediate(log, 'same-batch')";
    assert_order(script, "same-batch timeout next-batch");
}
