//! Interrupts a test that times out, catches panics, and reports the test that causes a fatal signal.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};
use std::{process, thread};

use unsugar::InterruptHandle;

use crate::execute::format_single_line;

/// How long a test may ignore its interrupt.
const INTERRUPT_GRACE_PERIOD: Duration = Duration::from_secs(20);

thread_local! {
    static CURRENT_TEST_PATH: RefCell<String> = const { RefCell::new(String::new()) };
    static PANIC_MESSAGE: RefCell<String> = const { RefCell::new(String::new()) };
}

pub struct Watchdog {
    /// One for each of rayon's threads.
    slots: Vec<Mutex<Option<RunningTest>>>,
}

struct RunningTest {
    path: String,
    start_time: Instant,
    engine: Option<InterruptHandle>,
}

impl Watchdog {
    pub fn spawn_thread(timeout: Duration) -> &'static Self {
        let slots = (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect();
        let watchdog = &*Box::leak(Box::new(Self { slots }));
        thread::spawn(move || watchdog.run_watchdog_loop(timeout));
        panic::set_hook(Box::new(|info| PANIC_MESSAGE.set(info.to_string())));
        #[cfg(unix)]
        install_crash_handler();
        watchdog
    }

    pub fn run_guarded(&self, path: &str, test: impl FnOnce() -> Result<(), String>) -> Result<(), String> {
        CURRENT_TEST_PATH.set(path.into());
        *self.lock_slot() = Some(RunningTest { path: path.into(), start_time: Instant::now(), engine: None });
        let result = panic::catch_unwind(AssertUnwindSafe(test));
        *self.lock_slot() = None;
        result.unwrap_or_else(|_| Err(format!("CRASH {}", format_single_line(&PANIC_MESSAGE.take()))))
    }

    /// Registers `engine` to be interrupted if the current thread's test times out.
    pub fn register_engine(&self, engine: InterruptHandle) {
        self.lock_slot().as_mut().expect("called inside `run_guarded`").engine = Some(engine);
    }

    fn lock_slot(&self) -> MutexGuard<'_, Option<RunningTest>> {
        self.slots[rayon::current_thread_index().unwrap_or(0)].lock().unwrap()
    }

    fn run_watchdog_loop(&self, timeout: Duration) {
        loop {
            thread::sleep(Duration::from_millis(200));
            for slot in &self.slots {
                let Some(RunningTest { path, start_time, engine }) = &*slot.lock().unwrap() else { continue };
                if start_time.elapsed() > timeout.saturating_add(INTERRUPT_GRACE_PERIOD) {
                    println!("FAIL {path}: TIMEOUT, and it cannot be interrupted");
                    process::exit(1);
                }
                engine.iter().filter(|_| start_time.elapsed() > timeout).for_each(InterruptHandle::interrupt);
            }
        }
    }
}

#[cfg(unix)]
fn install_crash_handler() {
    extern "C" fn report_crashed_test(_: libc::c_int) {
        CURRENT_TEST_PATH.with_borrow(|path| {
            for part in ["FAIL ", path, ": CRASH (fatal signal)\n"] {
                // SAFETY: the pointer and the length are those of `part`, and `write` is async-signal-safe.
                unsafe { libc::write(libc::STDOUT_FILENO, part.as_ptr().cast(), part.len()) };
            }
        });
    }
    for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGABRT] {
        // SAFETY: zeroes are a valid `sigaction`. The handler runs once; the signal then recurs and is fatal.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = report_crashed_test as extern "C" fn(_) as usize;
            action.sa_flags = libc::SA_ONSTACK | libc::SA_RESETHAND;
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
}
