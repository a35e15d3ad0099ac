use std::path::PathBuf;

use egui::{CentralPanel, Context, Panel, Ui, ViewportCommand};

use super::command::Command;
use super::document::Document;
use super::files::{Dialogs, Files, Leaving, Opening};
use super::notices::Notices;
use super::palette::Palette;
use super::start::{Recent, Start};
use super::{menu, shortcuts, status, theme};
use crate::render::Gpu;
use crate::samples::Sample;
use crate::workbench::{Pool, Workbench};

/// The whole window.
pub struct App {
    gpu: Gpu,
    pool: Pool,
    files: Files,
    notices: Notices,
    start: Start,
    recent: Recent,
    sheet: Option<Sheet>,
    document: Option<Document>,
    title: String,
}

/// How the window begins.
#[derive(Debug, Default)]
pub struct Launch {
    /// What to open, if not the start screen.
    pub opening: Option<Opening>,
    /// How to ask for files.
    pub dialogs: Dialogs,
    /// Where samples and drafts of unsaved work are kept. Without it there are neither.
    pub data_folder: Option<PathBuf>,
}

/// What lies in front of the window until it is closed.
enum Sheet {
    Palette(Palette),
    Shortcuts,
}

const RECENT_KEY: &str = "recent missions";

impl App {
    /// The window's contents, in a context that draws with wgpu.
    pub fn new(context: &eframe::CreationContext<'_>, launch: Launch) -> Self {
        theme::install(&context.egui_ctx);
        let recent = context.storage.and_then(|storage| eframe::get_value(storage, RECENT_KEY));
        if recent.is_none() {
            context.egui_ctx.set_theme(egui::Theme::Dark);
        }
        let wgpu = context.wgpu_render_state.as_ref().expect("wgpu is the only renderer");
        let egui = context.egui_ctx.clone();
        let pool = Pool::new(move || egui.request_repaint());
        let mut files = Files::new(pool.clone(), launch.dialogs, launch.data_folder);
        if let Some(opening) = launch.opening {
            files.open(opening);
        }
        Self {
            gpu: Gpu::new(&wgpu.device, &wgpu.queue, wgpu.target_format),
            pool,
            files,
            notices: Notices::default(),
            start: Start::new(&context.egui_ctx),
            recent: recent.unwrap_or_default(),
            sheet: None,
            document: None,
            title: String::new(),
        }
    }

    /// The open mission and its results.
    pub fn workbench(&self) -> Option<&Workbench> {
        self.document.as_ref().map(|document| &document.desk.bench)
    }

    /// Whether no work is running.
    pub fn is_idle(&self) -> bool {
        self.pool.running().is_empty()
    }

    fn commands_from_outside(&mut self, context: &Context) -> Vec<Command> {
        let dropped = context
            .input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()));
        if let Some(path) = dropped {
            self.files.open(Opening::File(path));
        }
        if self.files.is_asking() || self.sheet.is_some() {
            return Vec::new();
        }
        Command::pressed(context, |command| {
            menu::obstacle(command, self.document.as_ref()).is_none()
        })
    }

    fn run(&mut self, context: &Context, command: Command) {
        match (command, &mut self.document) {
            (Command::Open, _) => self.files.ask_what_to_open(),
            (Command::OpenSample(sample), _) => self.files.open(Opening::Sample(sample)),
            (Command::OpenRecent(index), _) => self
                .recent
                .get(index)
                .into_iter()
                .for_each(|path| self.files.open(Opening::File(path.to_owned()))),
            (Command::Guide, _) => self.files.open(Opening::Guided(Sample::all()[0])),
            (Command::Close, _) => self.files.leave(Leaving::Close),
            (Command::Quit, _) => self.files.leave(Leaving::Quit),
            (Command::Palette, _) => self.sheet = Some(Sheet::Palette(Palette::default())),
            (Command::Shortcuts, _) => self.sheet = Some(Sheet::Shortcuts),
            (Command::Theme(theme), _) => context.set_theme(theme),
            (_, None) => {}
            (Command::Save, Some(document)) => self.files.save(document),
            (Command::SaveAs, Some(document)) => self.files.ask_where_to_save(document),
            (Command::Export(format, day), Some(document)) => {
                self.files.ask_where_to_export(format, day, document)
            }
            (Command::SavePicture(part), Some(document)) => {
                self.files.ask_where_to_capture(part, document)
            }
            (command, Some(document)) => document.run(command),
        }
    }

    fn retitle(&mut self, context: &Context) {
        let title = self
            .document
            .as_ref()
            .map_or("Outcrop".to_owned(), |open| format!("{} – Outcrop", open.title()));
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl eframe::App for App {
    /// All that eframe calls while the window is minimised or covered.
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        if context.input(|input| input.viewport().close_requested()) && !self.files.has_quit() {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            // Leaving may raise a question, which has to be seen.
            context.send_viewport_cmd(ViewportCommand::Minimized(false));
            context.send_viewport_cmd(ViewportCommand::Focus);
            context.send_viewport_cmd(ViewportCommand::RequestPaintWhileHidden);
            self.run(context, Command::Quit);
        }
        self.files.keep_draft(context, self.document.as_ref(), &mut self.notices);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let context = ui.ctx().clone();
        theme::follow(&context);
        let mut commands = self.commands_from_outside(&context);
        self.sheet.take_if(|sheet| match sheet {
            Sheet::Palette(palette) => {
                !palette.show(&context, self.document.as_ref(), &mut commands)
            }
            Sheet::Shortcuts => !shortcuts::show(&context),
        });

        let top = Panel::top("menu").frame(theme::bar()).exact_size(theme::TOP_BAR_HEIGHT);
        top.show(ui, |ui| menu::show(ui, self.document.as_ref(), &self.recent, &mut commands));
        let bottom =
            Panel::bottom("status").frame(theme::bar()).exact_size(theme::STATUS_BAR_HEIGHT);
        bottom.show(ui, |ui| {
            status::show(ui, &self.pool, self.document.as_ref().map(|open| &open.desk))
        });
        match &mut self.document {
            Some(document) => {
                document.show(ui, &mut self.notices);
                commands.append(&mut document.desk.commands);
                document.home.iter().for_each(|home| self.recent.note(&home.path));
            }
            None => {
                let panel =
                    CentralPanel::no_frame().frame(theme::panel().fill(theme::inks().backdrop));
                panel.show(ui, |ui| {
                    self.start.show(ui, self.files.is_opening(), &self.recent, &mut commands)
                });
            }
        }

        for command in commands {
            self.run(&context, command);
            context.request_repaint();
        }
        self.files.update(&context, &self.gpu, &mut self.document, &mut self.notices);
        if !self.files.is_capturing() {
            self.notices.show(&context);
        }
        self.retitle(&context);
    }

    /// eframe also keeps the window's place, the panels' sizes and the theme.
    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, RECENT_KEY, &self.recent);
    }
}
