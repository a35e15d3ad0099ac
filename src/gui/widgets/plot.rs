use std::ops::RangeInclusive;

use egui::{Color32, Label, RichText, Sides, Stroke, TextStyle, Ui};
use egui_plot::{
    AxisHints, BoxElem, BoxPlot, BoxSpread, GridInput, GridMark, HoverPosition, Legend, Line, Plot,
    PlotUi, Points,
};

use super::{sentence, stale_mark};
use crate::gui::theme::{self, GAP};
use crate::quantity::{round_below, three_figures};
use crate::stats::BoxSummary;
use crate::workbench::{Outcome, Unready};

/// A plot that fills its place and always shows all of its data.
pub fn plot<'a>(id: &str, x_label: &'a str, y_label: &'a str) -> Plot<'a> {
    let describe = move |hover: &HoverPosition<'_>| match hover {
        HoverPosition::NearDataPoint { plot_name, position, .. } => {
            let (x, y) = (three_figures(position.x), three_figures(position.y));
            Some(format!("{plot_name}\n{x_label}: {x}\n{y_label}: {y}").trim_start().to_owned())
        }
        HoverPosition::Elsewhere { .. } => None,
    };
    Plot::new(id)
        .custom_x_axes(vec![axis(AxisHints::new_x()).label(caption(x_label))])
        .custom_y_axes(vec![
            axis(AxisHints::new_y()).label(caption(y_label)).min_thickness(4.0 * GAP),
        ])
        .x_grid_spacer(|input| round_marks(input, 7.0))
        .y_grid_spacer(|input| round_marks(input, 2.5))
        .grid_spacing(GAP..=2.0 * GAP)
        .grid_color(theme::inks().line)
        .label_formatter(describe)
        .show_background(false)
        .show_crosshair(false)
        .set_margin_fraction(egui::vec2(0.04, 0.1))
        .allow_zoom(false)
        .allow_drag(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
}

/// The same with a name at each whole number of x.
pub fn category_plot<'a>(
    id: &str,
    names: Vec<String>,
    x_label: &'a str,
    y_label: &'a str,
) -> Plot<'a> {
    let count = names.len();
    let marks =
        move |_| (0..count).map(|index| GridMark { value: index as f64, step_size: 1.0 }).collect();
    let name = move |mark: GridMark, _: &_| names[mark.value as usize].clone();
    plot(id, x_label, y_label)
        .custom_x_axes(vec![
            axis(AxisHints::new_x()).formatter(name).label(if x_label.is_empty() {
                "".into()
            } else {
                caption(x_label)
            }),
        ])
        .x_grid_spacer(marks)
        .show_grid([false, true])
        .include_x(-0.4)
        .include_x(count as f64 - 0.6)
}

/// The spread of some values, at a place of a [`category_plot`].
pub fn box_with_mean(
    plot: &mut PlotUi<'_>,
    place: usize,
    spread: &BoxSummary,
    mean: f64,
    colour: Color32,
) {
    let BoxSummary { lower_whisker, quartile_1, median, quartile_3, upper_whisker, .. } = *spread;
    let element = BoxElem::new(
        place as f64,
        BoxSpread::new(lower_whisker, quartile_1, median, quartile_3, upper_whisker),
    )
    .box_width(0.5)
    .whisker_width(0.25)
    .fill(colour.gamma_multiply(0.25))
    .stroke(Stroke::new(1.25, colour));
    plot.box_plot(BoxPlot::new("", vec![element]));
    plot.points(Points::new("Mean", [place as f64, mean]).color(theme::inks().strong).radius(2.5));
}

/// A line that is not drawn. It holds the axes still while a visible one grows along it.
pub fn unseen<'a>(points: Vec<[f64; 2]>) -> Line<'a> {
    Line::new("", points).width(0.0).allow_hover(false)
}

/// Names a plot's lines.
pub fn legend() -> Legend {
    Legend::default().text_style(TextStyle::Small).follow_insertion_order(true)
}

/// Stands where a plot will be, and says how to get it.
pub fn plot_placeholder(ui: &mut Ui, text: &str) {
    theme::card().show(ui, |ui| {
        ui.take_available_space();
        let layout = egui::Layout::top_down(egui::Align::Center).with_main_justify(true);
        ui.with_layout(layout, |ui| {
            ui.add(Label::new(RichText::new(text).color(theme::inks().weak)).wrap())
        });
    });
}

/// Stands where a plot will be, and says why it is not there yet.
pub fn plot_unready(ui: &mut Ui, working: &str, state: &Outcome<()>) {
    match state {
        Err(Unready::Failed(error)) => plot_placeholder(ui, &sentence(error)),
        _ => plot_placeholder(ui, working),
    }
}

/// The line above a plot.
pub fn plot_title(ui: &mut Ui, title: &str, state: &Outcome<()>) {
    let title = RichText::new(title).color(theme::inks().strong);
    Sides::new().height(2.0 * GAP).shrink_left().truncate().show(
        ui,
        |ui| ui.label(title),
        |ui| stale_mark(ui, state),
    );
}

fn axis(hints: AxisHints<'_>) -> AxisHints<'_> {
    /// A label nearer than this share of the axis to its end would be cut off.
    const MARGIN: f64 = 0.025;
    let text = |mark: GridMark, shown: &RangeInclusive<f64>| {
        if shown.end() - mark.value < MARGIN * (shown.end() - shown.start()) {
            return String::new();
        }
        format!("{:.*}", (-mark.step_size.log10().floor()).max(0.0) as usize, mark.value + 0.0)
    };
    hints
        .formatter(text)
        .tick_label_font(theme::small())
        .tick_label_color(theme::inks().weak)
        .label_spacing(GAP..=2.0 * GAP)
}

fn caption(text: &str) -> RichText {
    RichText::new(text).font(theme::small()).color(theme::inks().weak)
}

/// Marks at multiples of 1, 2 or 5 times a power of ten, at least `gaps` apart on the screen.
fn round_marks(
    GridInput { bounds: (low, high), base_step_size }: GridInput,
    gaps: f64,
) -> Vec<GridMark> {
    let step_size = round_below(2.5 * gaps * base_step_size);
    let multiples = (low / step_size).ceil() as i64..=(high / step_size).floor() as i64;
    multiples
        .take(100)
        .map(|multiple| GridMark { value: multiple as f64 * step_size, step_size })
        .collect()
}
