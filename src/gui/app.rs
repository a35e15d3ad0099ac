use egui::{CentralPanel, Context, Panel, Ui, ViewportCommand};

use super::command::Command;
use super::document::Document;
use super::files::{Dialogs, Files, Leaving, Opening};
use super::notices::Notices;
use super::{menu, start, status, theme};
use crate::render::Gpu;
use crate::workbench::{Pool, Workbench};

/// The whole window.
pub struct App {
    gpu: Gpu,
    pool: Pool,
    files: Files,
    notices: Notices,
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
}

impl App {
    /// The window's contents, in a context that draws with wgpu.
    pub fn new(context: &eframe::CreationContext<'_>, launch: Launch) -> Self {
        theme::install(&context.egui_ctx);
        let wgpu = context.wgpu_render_state.as_ref().expect("wgpu is the only renderer");
        let egui = context.egui_ctx.clone();
        let pool = Pool::new(move || egui.request_repaint());
        let mut files = Files::new(pool.clone(), launch.dialogs);
        if let Some(opening) = launch.opening {
            files.open(opening);
        }
        Self {
            gpu: Gpu::new(&wgpu.device, &wgpu.queue, wgpu.target_format),
            pool,
            files,
            notices: Notices::default(),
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
        let (dropped, closing) = context.input(|input| {
            let path = input.raw.dropped_files.first().map(|file| file.path().to_owned());
            (path, input.viewport().close_requested())
        });
        if let Some(path) = dropped {
            self.files.open(Opening::File(path));
        }
        if closing && !self.files.has_quit() {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            return vec![Command::Quit];
        }
        if self.files.is_asking() { Vec::new() } else { Command::pressed(context) }
    }

    fn run(&mut self, command: Command) {
        match (command, &mut self.document) {
            (Command::Open, _) => self.files.ask_what_to_open(),
            (Command::OpenSample(sample), _) => self.files.open(Opening::Sample(sample)),
            (Command::Close, _) => self.files.leave(Leaving::Close),
            (Command::Quit, _) => self.files.leave(Leaving::Quit),
            (_, None) => {}
            (Command::Save, Some(document)) => self.files.save(document),
            (Command::SaveAs, Some(document)) => self.files.ask_where_to_save(document),

            (Command::Export(format), Some(document)) => {
                self.files.ask_where_to_export(format, document)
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
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let context = ui.ctx().clone();
        let mut commands = self.commands_from_outside(&context);

        let top = Panel::top("menu").frame(theme::bar()).exact_size(theme::TOP_BAR_HEIGHT);
        top.show(ui, |ui| menu::show(ui, self.document.as_ref(), &mut commands));
        let bottom =
            Panel::bottom("status").frame(theme::bar()).exact_size(theme::STATUS_BAR_HEIGHT);
        bottom.show(ui, |ui| {
            status::show(ui, &self.pool, self.document.as_ref().map(|open| &open.desk))
        });
        match &mut self.document {
            Some(document) => {
                document.show(ui, &mut self.notices);
                commands.append(&mut document.desk.commands);
            }
            None => {
                let frame = theme::panel().fill(theme::BACKDROP);
                CentralPanel::no_frame()
                    .frame(frame)
                    .show(ui, |ui| start::show(ui, self.files.is_opening(), &mut commands));
            }
        }

        for command in commands {
            self.run(command);
            context.request_repaint();
        }
        self.files.update(&context, &self.gpu, &mut self.document, &mut self.notices);
        if !self.files.is_capturing() {
            self.notices.show(&context);
        }
        self.retitle(&context);
    }
}
