//! Playing simulated traverses, for the workspaces that do.

mod rehearsal;
mod scenario;
mod timeline;
mod transport;

pub use rehearsal::Rehearsal;
pub use scenario::scenario;
pub use timeline::Timeline;
pub use transport::Transport;
