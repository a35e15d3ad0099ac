//! The small kit that every panel is built from.

mod bars;
mod controls;
mod dialog;
mod layout;
mod list;
mod plot;
mod table;

pub use bars::{ShareBar, check_row};
pub use controls::{
    budget, choice, colour_button, count_field, icon_button, name_field, number, primary_button,
    segments, slider, text_field, wide_button,
};
pub use dialog::{answers, ask, dialog, is_entered};
pub use layout::{
    callout, empty_state, field, figure, grid, hint, section, sentence, stale_mark, stat, unready,
};
pub use list::{List, Ranking};
pub use plot::{
    box_with_mean, category_plot, legend, plot, plot_placeholder, plot_title, plot_unready, unseen,
};
pub use table::table;
