use std::time::Duration;

use crate::workbench::Pool;

const REPORTED_EVERY: Duration = Duration::from_secs(5);

/// A pool whose long work says on standard error how far it is, until the process ends.
pub fn reporting_pool() -> Pool {
    let pool = Pool::for_this_thread();
    let watched = pool.clone();
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(REPORTED_EVERY);
            for work in
                watched.running().iter().filter(|work| work.since.elapsed() > REPORTED_EVERY / 2)
            {
                let done = work
                    .progress
                    .fraction()
                    .map_or(String::new(), |done| format!(" {:.0}%", 100.0 * done));
                eprintln!("{}…{done}", work.name);
            }
        }
    });
    pool
}
