use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use egui::{ColorImage, Context, Rect};
use image::{ColorType, ImageFormat, write_buffer_with_format};

use super::errand::Write;
use crate::disk::write_atomically;
use crate::{Error, Result};

/// A picture of part of the window, on its way to a file.
pub struct Capture {
    pub path: PathBuf,
    rect: Rect,
    /// Lets the dialog that asked for the path go away first.
    frames_to_wait: u32,
    screen: Arc<OnceLock<Arc<ColorImage>>>,
}

impl Capture {
    pub fn new(path: PathBuf, rect: Rect) -> Self {
        Self { path, rect, frames_to_wait: 4, screen: Arc::default() }
    }

    /// What writes the PNG, once the screen has been read back.
    pub fn poll(&mut self, context: &Context) -> Option<Write> {
        context.request_repaint();
        if self.frames_to_wait == 1 {
            let screen = self.screen.clone();
            context.request_screenshot(move |image| drop(screen.set(image)));
        }
        self.frames_to_wait = self.frames_to_wait.saturating_sub(1);
        let screen = self.screen.get()?.clone();
        let (rect, density) =
            (self.rect.intersect(context.content_rect()), context.pixels_per_point());
        Some(Box::new(move |path, _| write_png(path, &screen.region(&rect, Some(density)))))
    }
}

fn write_png(path: &Path, picture: &ColorImage) -> Result<()> {
    let ([width, height], mut png) =
        (picture.resolution().map(|side| side as u32), Cursor::new(Vec::new()));
    write_buffer_with_format(
        &mut png,
        picture.as_raw(),
        width,
        height,
        ColorType::Rgba8,
        ImageFormat::Png,
    )
    .map_err(|cause| Error::file(path, cause))?;
    write_atomically(path, png.get_ref())
}
