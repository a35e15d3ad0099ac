//! Every colour, size and spacing of the window.

use egui::{
    Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Frame, Margin,
    Shadow, Stroke, Style, TextStyle, Theme, Visuals, vec2,
};

use crate::raster::Rgb;
use crate::traverse::Planner;

// Greys, from the deepest layer up.
pub const BACKDROP: Color32 = Color32::from_rgb(0x0b, 0x0d, 0x0f);
pub const PANEL: Color32 = Color32::from_rgb(0x14, 0x17, 0x1a);
pub const CARD: Color32 = Color32::from_rgb(0x1c, 0x20, 0x24);
pub const CONTROL: Color32 = Color32::from_rgb(0x27, 0x2c, 0x32);
pub const HOVER: Color32 = Color32::from_rgb(0x34, 0x3a, 0x42);
pub const LINE: Color32 = Color32::from_rgb(0x27, 0x2b, 0x30);

pub const STRONG: Color32 = Color32::from_rgb(0xf4, 0xf6, 0xf8);
pub const TEXT: Color32 = Color32::from_rgb(0xc5, 0xca, 0xd1);
pub const WEAK: Color32 = Color32::from_rgb(0x8a, 0x92, 0x9c);

pub const ACCENT: Color32 = Color32::from_rgb(0x5c, 0xa4, 0xff);
/// The accent as the ground for strong text.
pub const ACCENT_FILL: Color32 = Color32::from_rgb(0x1d, 0x58, 0xb8);
pub const WARNING: Color32 = Color32::from_rgb(0xff, 0xb8, 0x4d);
pub const ERROR: Color32 = Color32::from_rgb(0xff, 0x85, 0x7a);

// On the map, where anything may lie underneath.
pub const CASING: Color32 = Color32::from_black_alpha(190);
pub const SHADE: Color32 = Color32::from_black_alpha(130);
pub const PLATE: Color32 = Color32::from_rgba_premultiplied(0x12, 0x15, 0x18, 230);
pub const SITE: Color32 = Color32::from_rgba_premultiplied(150, 150, 150, 170);
pub const DISCOVERY: Color32 = Color32::from_rgb(0xff, 0x2b, 0xd6);
pub const KEEP_OUT: Color32 = Color32::from_rgb(0xff, 0x4f, 0x5e);

/// The rhythm that all spacing follows.
pub const GAP: f32 = 8.0;
pub const ROW_HEIGHT: f32 = 24.0;
pub const TOOL_SIDE: f32 = 28.0;
pub const SWATCH_SIDE: f32 = 12.0;
pub const LABEL_WIDTH: f32 = 88.0;
pub const RADIUS: u8 = 4;
pub const TOP_BAR_HEIGHT: f32 = 40.0;
pub const STATUS_BAR_HEIGHT: f32 = 28.0;
pub const TOOLS_WIDTH: f32 = 248.0;
pub const INSPECTOR_WIDTH: f32 = 320.0;
pub const PLOTS_HEIGHT: f32 = 200.0;
pub const DIALOG_WIDTH: f32 = 440.0;
pub const PIN_RADIUS: f32 = 11.0;
pub const ROUTE_WIDTH: f32 = 2.5;

/// After Okabe and Ito's palette, which stays distinct for every kind of colour vision.
pub fn planner_colour(planner: Planner) -> Color32 {
    colour(match planner {
        Planner::Direct => [0xb4, 0xb9, 0xc0],
        Planner::Random => [0xcc, 0x79, 0xa7],
        Planner::MaxN => [0xe8, 0x6a, 0x10],
        Planner::Greedy => [0xf0, 0xe4, 0x42],
        Planner::BranchAndBound => [0x00, 0xb8, 0x86],
        Planner::Pspiel => [0x8f, 0x7d, 0xff],
        Planner::Search => [0x56, 0xc8, 0xff],
    })
}

pub fn colour([red, green, blue]: Rgb) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub fn rgb(colour: Color32) -> Rgb {
    [colour.r(), colour.g(), colour.b()]
}

pub fn small() -> FontId {
    FontId::proportional(11.0)
}

pub fn body() -> FontId {
    FontId::proportional(12.5)
}

pub fn icon() -> FontId {
    FontId::proportional(16.0)
}

pub fn heading() -> FontId {
    bold(12.5)
}

/// For the figure that a card is about.
pub fn figure() -> FontId {
    bold(18.0)
}

pub fn title() -> FontId {
    bold(32.0)
}

fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("bold".into()))
}

pub fn panel() -> Frame {
    Frame::new().fill(PANEL).inner_margin(1.5 * GAP)
}

pub fn bar() -> Frame {
    Frame::new().fill(PANEL).inner_margin(vec2(1.5 * GAP, 0.0))
}

pub fn card() -> Frame {
    Frame::new().fill(CARD).corner_radius(RADIUS + 2).inner_margin(GAP)
}

pub fn dialog() -> Frame {
    card().stroke(Stroke::new(1.0, HOVER)).inner_margin(2.0 * GAP)
}

pub fn install(context: &Context) {
    context.set_fonts(fonts());
    context.set_theme(Theme::Dark);
    context.style_mut_of(Theme::Dark, style);
}

/// egui's own fonts come last, for scripts in users' names that Inter lacks.
fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    let bundled: [(&str, &'static [u8]); 3] = [
        ("regular", include_bytes!("../../assets/fonts/Inter-Regular.otf")),
        ("bold", include_bytes!("../../assets/fonts/Inter-SemiBold.otf")),
        ("icons", include_bytes!("../../assets/fonts/Phosphor.ttf")),
    ];
    for (name, bytes) in bundled {
        // The icons are drawn a little above the middle of their line.
        let y_offset_factor = if name == "icons" { 0.05 } else { 0.0 };
        let font = FontData::from_static(bytes)
            .tweak(egui::FontTweak { y_offset_factor, ..Default::default() });
        fonts.font_data.insert(name.to_owned(), font.into());
    }
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    for (family, first) in [(body().family, "regular"), (heading().family, "bold")] {
        let own = [first, "icons"].map(str::to_owned);
        fonts.families.insert(family, own.into_iter().chain(fallbacks.clone()).collect());
    }
    fonts
}

fn style(style: &mut Style) {
    style.text_styles.extend([
        (TextStyle::Small, small()),
        (TextStyle::Body, body()),
        (TextStyle::Button, body()),
        (TextStyle::Heading, heading()),
    ]);
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.35;

    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(GAP, GAP / 2.0);
    spacing.button_padding = vec2(GAP, GAP / 2.0);
    spacing.interact_size.y = ROW_HEIGHT;
    spacing.menu_margin = Margin::same(RADIUS as i8);
    spacing.slider_rail_height = GAP / 2.0;
    spacing.tooltip_width = INSPECTOR_WIDTH;
    spacing.combo_height = 16.0 * ROW_HEIGHT;
    visuals(&mut style.visuals);
}

fn visuals(visuals: &mut Visuals) {
    visuals.panel_fill = PANEL;
    visuals.window_fill = CARD;
    visuals.window_stroke = Stroke::new(1.0, HOVER);
    visuals.popup_shadow = Shadow { offset: [0, 4], blur: 16, spread: 0, color: SHADE };
    visuals.faint_bg_color = CARD;
    visuals.extreme_bg_color = BACKDROP;
    visuals.weak_text_color = Some(WEAK);
    visuals.hyperlink_color = ACCENT;
    visuals.warn_fg_color = WARNING;
    visuals.error_fg_color = ERROR;
    visuals.selection.bg_fill = ACCENT_FILL;
    visuals.selection.stroke = Stroke::new(1.0, STRONG);
    visuals.slider_trailing_fill = true;
    // A blinking cursor would keep an idle window repainting.
    visuals.text_cursor.blink = false;

    let widgets = &mut visuals.widgets;
    for (widget, fill, text) in [
        (&mut widgets.noninteractive, PANEL, TEXT),
        (&mut widgets.inactive, CONTROL, TEXT),
        (&mut widgets.hovered, HOVER, STRONG),
        (&mut widgets.active, HOVER, STRONG),
        (&mut widgets.open, HOVER, STRONG),
    ] {
        (widget.bg_fill, widget.weak_bg_fill) = (fill, fill);
        widget.fg_stroke = Stroke::new(1.25, text);
        widget.bg_stroke = Stroke::NONE;
        widget.corner_radius = CornerRadius::same(RADIUS);
        widget.expansion = 0.0;
    }
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, LINE);
}
