use std::ops::RangeInclusive;

use egui::{
    Align2, AsIdSalt, Button, ComboBox, DragValue, Response, RichText, Role, Sense, Slider,
    SliderClamping, TextEdit, Ui, Vec2, WidgetInfo, vec2,
};

use crate::gui::theme::{self, GAP};
use crate::raster::Rgb;
use crate::terrain::Resource;

/// A square button with no frame until it is pointed at or selected.
pub fn icon_button(ui: &mut Ui, icon: &str, name: &str, selected: bool, side: f32) -> Response {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(side), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, ui.is_enabled(), selected, name));
    let visuals = ui.style().interact_selectable(&response, selected);
    if selected || response.hovered() || response.has_focus() {
        ui.painter().rect_filled(rect, theme::RADIUS, visuals.bg_fill);
    }
    ui.painter().text(
        rect.center(),
        Align2::CENTER_CENTER,
        icon,
        theme::icon(),
        visuals.text_color(),
    );
    response
}

/// The one button of a panel that most people want next.
pub fn primary_button(text: &str) -> Button<'static> {
    Button::new(RichText::new(text).color(theme::MARK)).fill(theme::PRIMARY)
}

/// A row of buttons of which one is chosen. It gives the one that was clicked.
pub fn segments<T: Copy + PartialEq>(ui: &mut Ui, current: T, options: &[(T, &str)]) -> Option<T> {
    const INSET: f32 = 2.0;
    let frame = theme::card().fill(theme::inks().backdrop).inner_margin(INSET);
    let width = (ui.available_width() - INSET) / options.len() as f32 - INSET;
    let mut clicked = None;
    frame.show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = INSET;
        ui.horizontal(|ui| {
            for &(option, name) in options {
                let (rect, response) =
                    ui.allocate_exact_size(vec2(width, theme::ROW_HEIGHT), Sense::click());
                let chosen = option == current;
                response.widget_info(|| {
                    WidgetInfo::selected(Role::Button, ui.is_enabled(), chosen, name)
                });
                if chosen {
                    ui.painter().rect_filled(rect, theme::RADIUS, theme::inks().hover);
                }
                let is_lit = chosen || response.hovered() || response.has_focus();
                let colour = if is_lit { theme::inks().strong } else { theme::inks().weak };
                ui.painter().text(
                    rect.center(),
                    Align2::CENTER_CENTER,
                    name,
                    theme::body(),
                    colour,
                );
                clicked = clicked.or(response.clicked().then_some(option));
            }
        });
    });
    clicked
}

/// A drop-down list that fills its row. It gives the option that was picked.
pub fn choice<T>(
    ui: &mut Ui,
    name: &str,
    current: &str,
    options: impl IntoIterator<Item = (T, impl AsRef<str>)>,
) -> Option<T> {
    let list =
        ComboBox::from_id_salt(name).selected_text(current).width(ui.available_width()).truncate();
    let shown = list.show_ui(ui, |ui| {
        let mut picked = None;
        for (option, text) in options {
            if ui.selectable_label(text.as_ref() == current, text.as_ref()).clicked() {
                picked = Some(option);
            }
        }
        picked
    });
    shown.response.accessible_name(name);
    shown.inner.flatten()
}

/// A number to drag or type. It gives the new value.
pub fn number(
    ui: &mut Ui,
    name: &str,
    mut value: f64,
    range: RangeInclusive<f64>,
    unit: &str,
) -> Option<f64> {
    let speed = (value.abs() / 200.0).max(1e-3);
    let field = DragValue::new(&mut value)
        .range(range)
        .clamp_existing_to_range(false)
        .update_while_editing(false)
        .speed(speed)
        .custom_formatter(|value, _| {
            let scale = if value < 1e3 { 1e3 } else { 1.0 };
            ((value * scale).round() / scale).to_string()
        })
        .suffix(unit);
    ui.add(field).accessible_name(name).changed().then_some(value)
}

/// An amount of a resource to drag or type, with `per` after its unit. It gives the new amount.
pub fn budget(ui: &mut Ui, name: &str, amount: f64, of: Resource, per: &str) -> Option<f64> {
    let (symbol, size) = of.everyday_unit();
    let typed = number(ui, name, amount / size, 0.0..=1e12 / size, &format!(" {symbol}{per}"));
    // 1.1 h would otherwise be 3960.0000000000005 s.
    typed.map(|typed| (typed * size * 1e6).round() / 1e6)
}

/// A slider that fills its row, with its value beside it. It gives the new value.
pub fn slider(
    ui: &mut Ui,
    name: &str,
    mut value: f64,
    range: RangeInclusive<f64>,
    text: impl Into<String>,
) -> Option<f64> {
    const TEXT_WIDTH: f32 = 6.0 * GAP;
    let is_logarithmic = *range.start() > 0.0 && *range.end() / *range.start() > 10.0;
    ui.spacing_mut().slider_width = ui.available_width() - TEXT_WIDTH;
    ui.spacing_mut().interact_size.y = 2.0 * GAP;
    let slider = Slider::new(&mut value, range).logarithmic(is_logarithmic);
    let response = ui.add(slider.clamping(SliderClamping::Edits).show_value(false));
    ui.label(RichText::new(text).font(theme::small()));
    response.accessible_name(name).changed().then_some(value)
}

/// A name that fills its row. It gives what has been typed, unless that is blank.
pub fn name_field(ui: &mut Ui, name: &str, of: impl AsIdSalt, current: &str) -> Option<String> {
    let id = ui.make_persistent_id((name, of));
    // The mission may refuse or trim a name while it is still being typed.
    let typed = ui.data(|data| data.get_temp::<String>(id));
    let mut text = typed
        .filter(|_| ui.memory(|memory| memory.has_focus(id)))
        .unwrap_or_else(|| current.to_owned());
    let field =
        TextEdit::singleline(&mut text).id(id).desired_width(f32::INFINITY).margin(GAP / 2.0);
    let changed = ui.add(field).accessible_name(name).changed();
    ui.data_mut(|data| data.insert_temp(id, text.clone()));
    (changed && !text.trim().is_empty()).then_some(text)
}

/// A swatch that opens a colour picker. It gives the new colour.
pub fn colour_button(ui: &mut Ui, name: &str, mut colour: Rgb) -> Option<Rgb> {
    let button = ui.scope(|ui| {
        ui.spacing_mut().interact_size = Vec2::splat(theme::ROW_HEIGHT);
        ui.color_edit_button_srgb(&mut colour).accessible_name(name).on_hover_text(name)
    });
    button.inner.changed().then_some(colour)
}

/// Text that means something only when it is whole. It gives the text when the typing ends.
pub fn text_field(ui: &mut Ui, name: &str, current: &str, hint: &str) -> Option<String> {
    let id = ui.make_persistent_id(name);
    let mut text =
        ui.data(|data| data.get_temp::<String>(id)).unwrap_or_else(|| current.to_owned());
    let field = TextEdit::singleline(&mut text)
        .id(id)
        .hint_text(hint)
        .desired_width(f32::INFINITY)
        .margin(GAP / 2.0);
    let response = ui.add(field).accessible_name(name);
    let has_focus = response.has_focus();
    ui.data_mut(|data| match has_focus {
        true => drop(data.insert_temp(id, text.clone())),
        false => data.remove::<String>(id),
    });
    let is_abandoned = ui.input(|keys| keys.key_pressed(egui::Key::Escape));
    (response.lost_focus() && !is_abandoned && text != current).then_some(text)
}

/// A button as wide as the panel. It is disabled while there is an obstacle, and then says so.
pub fn wide_button(ui: &mut Ui, button: Button<'_>, obstacle: Option<&str>) -> bool {
    let response =
        ui.vertical_centered_justified(|ui| ui.add_enabled(obstacle.is_none(), button)).inner;
    response.on_disabled_hover_text(obstacle.unwrap_or_default()).clicked()
}

/// A row with a whole number to drag or type.
pub fn count_field(ui: &mut Ui, name: &str, count: &mut usize, [least, most]: [usize; 2]) {
    let typed = super::field(ui, name, |ui| {
        number(ui, name, *count as f64, least as f64..=most as f64, "")
    });
    *count = typed.map_or(*count, |typed| typed.round() as usize);
}
