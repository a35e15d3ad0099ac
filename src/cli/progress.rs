//! How far long work is, on standard error: a bar on a terminal, and otherwise a line now and then.

use std::io::{IsTerminal, stderr};
use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::work::Progress;
use crate::workbench::Pool;

const BAR_AFTER: Duration = Duration::from_millis(400);
const BAR_EVERY: Duration = Duration::from_millis(100);
const LINE_EVERY: Duration = Duration::from_secs(5);
const BAR_STEPS: u64 = 1000;

static BAR: OnceLock<ProgressBar> = OnceLock::new();

/// The workers of a command, whose long work is reported until [`finish`]. The thread that first
/// asks for it is the one that may wait.
pub fn pool() -> Pool {
    static POOL: LazyLock<Pool> = LazyLock::new(|| {
        let pool = Pool::for_this_thread();
        let watched = pool.clone();
        std::thread::spawn(move || {
            if stderr().is_terminal() { draw_bar(&watched) } else { print_lines(&watched) }
        });
        pool
    });
    POOL.clone()
}

/// Does some work on this thread, and reports it like that of the workers.
pub fn reported<T>(name: &'static str, work: impl FnOnce(&Progress) -> T) -> T {
    let running = pool().track(name);
    work(&running.progress)
}

/// Prints a warning or a note clear of the bar.
pub fn say(text: impl std::fmt::Display) {
    match BAR.get() {
        Some(bar) => bar.suspend(|| eprintln!("{text}")),
        None => eprintln!("{text}"),
    }
}

/// Takes the bar away before the result is printed.
pub fn finish() {
    BAR.get_or_init(ProgressBar::hidden).finish_and_clear();
}

fn draw_bar(pool: &Pool) {
    let style = |template| {
        ProgressStyle::with_template(template).expect("it is well formed").progress_chars("━╸ ")
    };
    let [known, unknown] = ["{spinner} {msg} [{bar:30}] {percent}%", "{spinner} {msg}"].map(style);
    loop {
        std::thread::sleep(BAR_EVERY);
        let Some(work) = pool.running().into_iter().find(|work| work.since.elapsed() > BAR_AFTER)
        else {
            continue;
        };
        let (bar, done) =
            (BAR.get_or_init(|| ProgressBar::new(BAR_STEPS)), work.progress.fraction());
        bar.set_style(if done.is_some() { &known } else { &unknown }.clone());
        bar.set_position((done.unwrap_or(0.0) * BAR_STEPS as f32) as u64);
        bar.set_message(work.name);
        bar.tick();
    }
}

fn print_lines(pool: &Pool) {
    loop {
        std::thread::sleep(LINE_EVERY);
        for work in pool.running().iter().filter(|work| work.since.elapsed() > LINE_EVERY / 2) {
            let done = work.progress.fraction().map(|done| format!(" {:.0}%", 100.0 * done));
            eprintln!("{}…{}", work.name, done.unwrap_or_default());
        }
    }
}
