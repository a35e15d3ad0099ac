//! Which result depends on what, and the workers that make them. It holds no science.
//!
//! Every result is a method of [`Workbench`] that asks for what it needs with `?` and hands the
//! rest to a worker. None of them blocks: the window asks again every frame, and a command
//! [waits](Workbench::wait). Only what is asked for is worked out.

mod beliefs;
mod candela;
mod days;
mod derived;
mod ground;
mod learning;
mod novelty;
mod planning;
mod pool;
mod reading;
mod simulating;
mod sources;
mod uplink;
mod watch;

use std::cell::RefCell;

pub use derived::{Latest, Outcome, Stream, Unready, Yield};
pub use novelty::TrainingReport;
pub use planning::Reach;
pub use pool::{Lane, Pool, Running, Task};
pub use reading::Viewer;

use crate::mission::{History, Mission};

/// One mission, with all that has been worked out from it.
pub struct Workbench {
    /// The mission, and the way to change it.
    pub history: History,
    /// The workers.
    pub pool: Pool,
    slots: RefCell<derived::Slots>,
    watch: Option<watch::Watch>,
}

impl Workbench {
    /// A workbench on which nothing has been worked out yet.
    pub fn new(mission: Mission, pool: Pool) -> Self {
        Self { history: History::new(mission), pool, slots: RefCell::default(), watch: None }
    }

    /// The mission as it is now.
    pub fn mission(&self) -> &Mission {
        self.history.current()
    }
}
