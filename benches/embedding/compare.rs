//! What embedding costs, side by side: `cargo bench` in this directory.
//!
//! `--no-default-features` leaves out Boa, which is slow to build.

#[cfg(feature = "boa")]
mod boa;
mod quickjs;
mod unsugar_engine;

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

/// Every engine runs this.
const SCRIPT: &str = "
    function add(a, b) { return a + b }
    function callHost(count) { let sum = 0; for (let i = 0; i < count; i++) sum = hostAdd(sum, 1); return sum }
    function pay(order) { order.paid = true; return order }";

const ROUNDS: usize = 7;
const SHORTEST_ROUND: Duration = Duration::from_millis(40);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Order {
    id: u32,
    customer: String,
    paid: bool,
    items: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Item {
    name: String,
    price: f64,
    tags: Vec<String>,
}

/// An engine that has run [`SCRIPT`], and has the host function `hostAdd`.
trait Subject {
    fn name(&self) -> &'static str;
    /// Makes another engine with the standard library, evaluates `6 * 7`, and drops it.
    fn create(&self) -> i32;
    /// Calls `add(sum, 1)` that often.
    fn call_script(&mut self, count: i32) -> i32;
    fn call_host(&mut self, count: i32) -> i32;
    fn pay(&mut self, order: &Order) -> Order;
}

fn main() {
    let mut subjects: Vec<Box<dyn Subject>> =
        vec![Box::new(unsugar_engine::start()), Box::new(quickjs::start())];
    #[cfg(feature = "boa")]
    subjects.push(Box::new(boa::start()));
    let item =
        |index| Item { name: format!("item {index}"), price: 0.5, tags: vec!["new".into(), "sale".into()] };
    let order = Order { id: 7, customer: "Ada".into(), paid: false, items: (0..10).map(item).collect() };
    let paid = Order { paid: true, ..order.clone() };

    println!(
        "{:<20}{}",
        "nanoseconds",
        String::from_iter(subjects.iter().map(|it| format!("{:>12}", it.name())))
    );
    compare("engine creation", &mut subjects, |it, count| {
        (0..count).for_each(|_| assert_eq!(it.create(), 42))
    });
    compare("Rust calls script", &mut subjects, |it, count| assert_eq!(it.call_script(count), count));
    compare("script calls Rust", &mut subjects, |it, count| assert_eq!(it.call_host(count), count));
    compare("serde round trip", &mut subjects, |it, count| {
        (0..count).for_each(|_| assert_eq!(it.pay(&order), paid))
    });
}

/// Prints each subject's median. Rounds are interleaved, so noise affects all subjects equally.
fn compare(name: &str, subjects: &mut [Box<dyn Subject>], work: impl Fn(&mut dyn Subject, i32)) {
    let time = |subject: &mut dyn Subject, count| {
        let start = Instant::now();
        work(subject, count);
        start.elapsed()
    };
    let mut results = Vec::from_iter(subjects.iter_mut().map(|subject| {
        let count = (0..30).map(|power| 1 << power).find(|&it| time(&mut **subject, it) >= SHORTEST_ROUND);
        (count.expect("the work takes time"), Vec::new())
    }));
    for _ in 0..ROUNDS {
        for (subject, (count, times)) in subjects.iter_mut().zip(&mut results) {
            times.push(time(&mut **subject, *count));
        }
    }
    let medians = results.into_iter().map(|(count, mut times)| {
        times.sort();
        format!("{:>12.0}", times[ROUNDS / 2].as_nanos() as f64 / f64::from(count))
    });
    println!("{name:<20}{}", String::from_iter(medians));
}
