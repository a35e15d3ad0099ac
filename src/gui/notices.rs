//! Messages about what has just happened, shown over the top of the map.

use std::time::{Duration, Instant};

use egui::{Align2, Area, Context, Id, Label, Order, RichText, vec2};

use super::theme::{self, GAP};
use super::{icons, widgets};
use crate::Error;

/// A success goes away by itself. A failure stays until it is dismissed or replaced.
#[derive(Default)]
pub struct Notices {
    newest: Option<Notice>,
}

struct Notice {
    text: String,
    expires: Option<Instant>,
}

const SHOWN_FOR: Duration = Duration::from_secs(4);

impl Notices {
    pub fn succeeded(&mut self, text: String) {
        self.newest = Some(Notice { text, expires: Some(Instant::now() + SHOWN_FOR) });
    }

    pub fn failed(&mut self, error: &Error) {
        if *error != Error::Cancelled {
            self.newest = Some(Notice { text: widgets::sentence(error), expires: None });
        }
    }

    /// Takes back the message of a failure that has since been put right.
    pub fn withdraw(&mut self, error: &Error) {
        self.newest.take_if(|notice| notice.text == widgets::sentence(error));
    }

    pub fn show(&mut self, context: &Context) {
        self.newest.take_if(|notice| notice.expires.is_some_and(|end| end <= Instant::now()));
        let Some(Notice { text, expires }) = &self.newest else { return };
        if let Some(end) = expires {
            context.request_repaint_after(end.saturating_duration_since(Instant::now()));
        }
        let (icon, colour) = if expires.is_some() {
            (icons::CHECK_CIRCLE, theme::inks().accent)
        } else {
            (icons::WARNING, theme::inks().error)
        };
        let area = Area::new(Id::unique("notice"))
            .order(Order::Foreground)
            .default_width(theme::DIALOG_WIDTH);
        let mut dismissed = false;
        area.anchor(Align2::CENTER_TOP, vec2(0.0, theme::TOP_BAR_HEIGHT + 2.0 * GAP)).show(
            context,
            |ui| {
                theme::dialog().inner_margin(GAP).show(ui, |ui| {
                    ui.horizontal(|ui| {
                        ui.label(RichText::new(icon).font(theme::icon()).color(colour));
                        ui.scope(|ui| {
                            ui.set_max_width(theme::DIALOG_WIDTH);
                            ui.add(
                                Label::new(RichText::new(text).color(theme::inks().strong)).wrap(),
                            );
                        });
                        dismissed =
                            widgets::icon_button(ui, icons::X, "Dismiss", false, theme::ROW_HEIGHT)
                                .clicked();
                    });
                });
            },
        );
        self.newest.take_if(|_| dismissed);
    }
}
