//! The window. It shows what the [`Workbench`](crate::workbench::Workbench) has, turns gestures
//! into edits, and never reads a file or waits.

mod app;
mod command;
mod compare;
mod desk;
mod document;
mod files;
mod guide;
mod hypotheses;
mod icons;
mod layers;
mod map;
mod menu;
mod notices;
mod novelty;
mod palette;
mod plan;
mod shortcuts;
mod simulation;
mod start;
mod status;
mod theme;
mod tools;
mod transfers;
mod trouble;
mod uplink;
mod widgets;

pub use app::{App, Launch};
pub use files::{Dialogs, Opening};

use crate::{Error, Result};

/// Opens the window, and returns when it is closed.
pub fn run(launch: Launch) -> Result<()> {
    let viewport = egui::ViewportBuilder::default()
        .with_app_id("outcrop")
        .with_icon(
            eframe::icon_data::from_png_bytes(include_bytes!("../../assets/outcrop.png"))
                .expect("it is built in"),
        )
        .with_inner_size([1600.0, 900.0])
        .with_min_inner_size([1024.0, 600.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let app: eframe::AppCreator<'_> = Box::new(|context| Ok(Box::new(App::new(context, launch))));
    eframe::run_native("Outcrop", options, app).map_err(|cause| {
        let remedy = match cause {
            eframe::Error::WinitEventLoop(_) => "there is no display. Run it on a desktop, or over `ssh -X`".to_owned(),
            eframe::Error::Wgpu(cause) => format!(
                "there is no graphics adapter ({cause}). Install a Vulkan driver; Debian's \
                 mesa-vulkan-drivers has one that needs no GPU"
            ),
            other => other.to_string(),
        };
        Error::invalid(format!("the window cannot be opened: {remedy}. The commands in `outcrop --help` work without it"))
    })
}
