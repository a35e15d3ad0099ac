//! Every colour, size and spacing of the window.

use std::cell::Cell;

use egui::{
    Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Frame, Margin,
    Shadow, Stroke, Style, TextStyle, Theme, Visuals, vec2,
};

use crate::raster::Rgb;
use crate::traverse::Planner;

/// The colours that differ between the dark and the light theme.
pub struct Inks {
    // Greys, from the deepest layer up.
    pub backdrop: Color32,
    pub panel: Color32,
    pub card: Color32,
    pub control: Color32,
    pub hover: Color32,
    pub line: Color32,
    // Three strengths of text.
    pub strong: Color32,
    pub text: Color32,
    pub weak: Color32,
    pub accent: Color32,
    /// The accent as the ground for strong text.
    pub selection: Color32,
    pub warning: Color32,
    pub error: Color32,
    /// In the order of [`Planner::ALL`], after Okabe and Ito's palette, which stays distinct for
    /// every kind of colour vision.
    planners: [u32; Planner::ALL.len()],
}

const DARK: Inks = Inks {
    backdrop: hex(0x0b0d0f),
    panel: hex(0x14171a),
    card: hex(0x1c2024),
    control: hex(0x272c32),
    hover: hex(0x343a42),
    line: hex(0x272b30),
    strong: hex(0xf4f6f8),
    text: hex(0xc5cad1),
    weak: hex(0x8a929c),
    accent: hex(0x5ca4ff),
    selection: PRIMARY,
    warning: hex(0xffb84d),
    error: hex(0xff857a),
    planners: [0xb4b9c0, 0xcc79a7, 0xe86a10, 0xf0e442, 0x00b886, 0x8f7dff, 0x56c8ff],
};

const LIGHT: Inks = Inks {
    backdrop: hex(0xe9ecef),
    panel: hex(0xfdfdfe),
    card: hex(0xf1f3f5),
    control: hex(0xe1e5e9),
    hover: hex(0xcfd5db),
    line: hex(0xdde1e5),
    strong: hex(0x101316),
    text: hex(0x333a41),
    weak: hex(0x5d6670),
    accent: PRIMARY,
    selection: hex(0xb9d6ff),
    warning: hex(0x9a5b00),
    error: hex(0xc0261a),
    planners: [0x7b838c, 0xc2569a, 0xdd5f08, 0xb39b00, 0x009c72, 0x7560f0, 0x0d9be0],
};

thread_local! {
    /// Panels paint with the theme's colours in many places that have no `Ui` at hand.
    static INKS: Cell<&'static Inks> = const { Cell::new(&DARK) };
}

/// The ground of the button that most people want next.
pub const PRIMARY: Color32 = hex(0x1d58b8);

// On the map in either theme, where anything may lie underneath.
pub const MARK: Color32 = DARK.strong;
pub const MARK_TEXT: Color32 = DARK.text;
pub const NEUTRAL: Color32 = DARK.weak;
pub const FAINT: Color32 = DARK.hover;
pub const NIGHT: Color32 = DARK.backdrop;
pub const TRAIL: Color32 = DARK.warning;
pub const CASING: Color32 = Color32::from_black_alpha(190);
pub const SHADE: Color32 = Color32::from_black_alpha(130);
pub const PLATE: Color32 = Color32::from_rgba_premultiplied(0x12, 0x15, 0x18, 230);
pub const SITE: Color32 = Color32::from_rgba_premultiplied(150, 150, 150, 170);
pub const DISCOVERY: Color32 = hex(0xff2bd6);
pub const KEEP_OUT: Color32 = hex(0xff4f5e);
pub const UNDRIVABLE: Color32 = hex(0x8a2bff);
pub const OUT_OF_REACH: Color32 = Color32::from_black_alpha(165);
pub const ISOCHRONE: Color32 = hex(0xd2f1ff);
pub const TARGET: Color32 = hex(0xffe27a);
pub const CONTOUR: Color32 = hex(0xf3d9b1);

/// The rhythm that all spacing follows.
pub const GAP: f32 = 8.0;
pub const ROW_HEIGHT: f32 = 24.0;
pub const TOOL_SIDE: f32 = 28.0;
pub const SWATCH_SIDE: f32 = 12.0;
pub const LABEL_WIDTH: f32 = 88.0;
pub const RADIUS: u8 = 4;
pub const TOP_BAR_HEIGHT: f32 = 40.0;
pub const STATUS_BAR_HEIGHT: f32 = 28.0;
pub const TOOLS_WIDTH: f32 = 256.0;
pub const INSPECTOR_WIDTH: f32 = 320.0;
pub const PLOTS_HEIGHT: f32 = 200.0;
pub const DIALOG_WIDTH: f32 = 440.0;
pub const PIN_RADIUS: f32 = 11.0;
pub const TARGET_RADIUS: f32 = 5.0;
pub const ROUTE_WIDTH: f32 = 2.5;
/// The points of scrolling that zoom a view to twice its size.
pub const SCROLL_TO_DOUBLE: f32 = 200.0;

/// The colours of this frame's theme.
pub fn inks() -> &'static Inks {
    INKS.get()
}

/// Takes up the theme that the scientist or the system has chosen. Each frame begins with this.
pub fn follow(context: &Context) {
    INKS.set(if context.theme() == Theme::Light { &LIGHT } else { &DARK });
}

pub fn planner_colour(planner: Planner) -> Color32 {
    hex(inks().planners[planner as usize])
}

/// Of the vector layer at an index.
pub fn reference_colour(index: usize) -> Color32 {
    hex([0xff9ff3, 0xc8ff8a, 0xffffff, 0xb8b0ff][index % 4])
}

const fn hex(colour: u32) -> Color32 {
    let [_, red, green, blue] = colour.to_be_bytes();
    Color32::from_rgb(red, green, blue)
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
    Frame::new().fill(inks().panel).inner_margin(1.5 * GAP)
}

pub fn bar() -> Frame {
    Frame::new().fill(inks().panel).inner_margin(vec2(1.5 * GAP, 0.0))
}

pub fn card() -> Frame {
    Frame::new().fill(inks().card).corner_radius(RADIUS + 2).inner_margin(GAP)
}

pub fn dialog() -> Frame {
    card().stroke(Stroke::new(1.0, inks().hover)).inner_margin(2.0 * GAP)
}

pub fn install(context: &Context) {
    context.set_fonts(fonts());
    context.style_mut_of(Theme::Dark, |own| style(own, &DARK));
    context.style_mut_of(Theme::Light, |own| style(own, &LIGHT));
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

fn style(style: &mut Style, inks: &Inks) {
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
    visuals(&mut style.visuals, inks);
}

fn visuals(visuals: &mut Visuals, inks: &Inks) {
    visuals.panel_fill = inks.panel;
    visuals.window_fill = inks.card;
    visuals.window_stroke = Stroke::new(1.0, inks.hover);
    visuals.popup_shadow = Shadow { offset: [0, 4], blur: 16, spread: 0, color: SHADE };
    visuals.faint_bg_color = inks.card;
    visuals.extreme_bg_color = inks.backdrop;
    visuals.weak_text_color = Some(inks.weak);
    visuals.hyperlink_color = inks.accent;
    visuals.warn_fg_color = inks.warning;
    visuals.error_fg_color = inks.error;
    visuals.selection.bg_fill = inks.selection;
    visuals.selection.stroke = Stroke::new(1.0, inks.strong);
    visuals.slider_trailing_fill = true;
    // A blinking cursor would keep an idle window repainting.
    visuals.text_cursor.blink = false;

    let widgets = &mut visuals.widgets;
    for (widget, fill, text) in [
        (&mut widgets.noninteractive, inks.panel, inks.text),
        (&mut widgets.inactive, inks.control, inks.text),
        (&mut widgets.hovered, inks.hover, inks.strong),
        (&mut widgets.active, inks.hover, inks.strong),
        (&mut widgets.open, inks.hover, inks.strong),
    ] {
        (widget.bg_fill, widget.weak_bg_fill) = (fill, fill);
        widget.fg_stroke = Stroke::new(1.25, text);
        widget.bg_stroke = Stroke::NONE;
        widget.corner_radius = CornerRadius::same(RADIUS);
        widget.expansion = 0.0;
    }
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, inks.line);
}
