//! The small kit that every panel is built from.

mod bars;
mod controls;
mod layout;
mod list;
mod plot;
mod table;

pub use bars::{ShareBar, check_row};
pub use controls::{
    choice, colour_button, icon_button, name_field, number, primary_button, segments, slider,
};
pub use layout::{
    callout, empty_state, field, figure, hint, section, sentence, stale_mark, stat, unready,
};
pub use list::{List, Ranking};
pub use plot::{category_plot, legend, plot, plot_placeholder, plot_title, plot_unready, unseen};
pub use table::table;
