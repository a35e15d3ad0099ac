//! The paper's comparison of strategies, run at the press of a button.

use egui::{Button, Ui};

use super::standings::Standings;
use super::{explore, training};
use crate::experiments::puck::{Experiment, Protocol};
use crate::gui::desk::Desk;
use crate::gui::widgets::{count_field, wide_button};
use crate::gui::{icons, theme, widgets};
use crate::novelty::autoencoder::Kind;
use crate::novelty::{Embedding, Tiles};
use crate::workbench::{Lane, Latest, Outcome, Stream, Unready, Workbench};
use crate::{ById, Error};

#[derive(Default)]
pub struct Strategies {
    protocol: Protocol,
    /// What was run. It stays as it was when the mission changes, so that minutes of work do too.
    run: Option<Run>,
}

#[derive(Clone, PartialEq)]
struct Run {
    tiles: Tiles,
    embeddings: Vec<(Kind, Embedding)>,
    protocol: Protocol,
}

/// Entropy is measured in its embedding.
const JUDGE: Kind = Kind::Wasserstein;

impl Strategies {
    pub fn options(&mut self, ui: &mut Ui, desk: &mut Desk) {
        widgets::section(ui, "The paper's experiment", |_| {});
        widgets::hint(
            ui,
            "Every strategy walks from the same random starts. The more varied the tiles that it sees, the higher their entropy in the Wasserstein embedding.",
        );
        count_field(ui, "Walks", &mut self.protocol.runs, [2, Protocol::MAX_RUNS]);
        count_field(ui, "Tiles a walk", &mut self.protocol.length, [2, Protocol::MAX_LENGTH]);
        self.protocol.candidates = explore::choose_candidates(ui, self.protocol.candidates);
        self.button(ui, desk);
        models(ui, &desk.bench);
    }

    fn button(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let (today, standings) = (self.today(&desk.bench), self.standings(&desk.bench));
        let is_current = self.run.as_ref() == today.as_ref().ok();
        let obstacle = match (&today, &standings.state) {
            (Err(Unready::Working), _) => Some("The tiles are being embedded"),
            (Err(_), _) => Some("It needs a Wasserstein model that suits the tiles"),
            (Ok(_), Ok(()) | Err(Unready::Working)) if is_current => Some("These are its results"),
            (Ok(_), _) => None,
        };
        if wide_button(ui, widgets::primary_button("Compare the strategies"), obstacle) {
            desk.bench.retry();
            self.run = today.ok();
            return ui.ctx().request_repaint();
        }
        let obstacle = standings.value.is_none().then_some("There are no results yet");
        if wide_button(ui, Button::new("Save the table…"), obstacle)
            && let Some(standings) = standings.value
        {
            desk.save_text("Save the table", "-strategies.csv", standings.csv());
        }
        if self.run.is_some() && !is_current {
            let text = "The models or the settings have changed since these results were made.";
            widgets::callout(ui, icons::INFO, theme::inks().warning, text);
        }
    }

    pub fn plots(&self, ui: &mut Ui, desk: &Desk) {
        match self.standings(&desk.bench).value {
            Some(standings) => standings.boxes(ui),
            None => widgets::plot_placeholder(ui, "Box plots fill in here as walks finish."),
        }
    }

    pub fn has_run(&self) -> bool {
        self.run.is_some()
    }

    /// Takes the place of the map.
    pub fn results(&self, ui: &mut Ui, desk: &Desk) {
        let Some(run) = &self.run else { return };
        let Latest { value, state } = self.standings(&desk.bench);
        ui.painter().rect_filled(ui.max_rect(), 0, theme::inks().backdrop);
        theme::panel().fill(theme::inks().backdrop).show(ui, |ui| match (value, state) {
            (
                Some(standings),
                Ok(()) | Err(Unready::Working | Unready::Failed(Error::Cancelled)),
            ) => {
                standings.table(ui, run.protocol.runs);
                standings.curves(ui);
            }
            (_, state) => widgets::plot_unready(ui, "Taking the first walks…", &state),
        });
    }

    fn today(&self, bench: &Workbench) -> Outcome<Run> {
        let is_entered = |kind: &Kind| *kind == JUDGE || bench.autoencoder(*kind) != Ok(None);
        let kinds = Kind::ALL.into_iter().filter(is_entered);
        let embeddings = kinds.map(|kind| Ok((kind, bench.embedding(kind)?)));
        Ok(Run {
            embeddings: embeddings.collect::<Outcome<_>>()?,
            tiles: bench.tiles()?,
            protocol: Protocol { seed: bench.mission().seed, ..self.protocol },
        })
    }

    fn standings(&self, bench: &Workbench) -> Latest<ById<Standings>> {
        let Some(run) = self.run.clone() else { return Latest { value: None, state: Ok(()) } };
        let Stream { items, state } =
            bench.stream(Lane::Longest, "Comparing strategies", 0, run, |run, emit, progress| {
                let experiment =
                    Experiment::new(&run.tiles, &run.embeddings, run.protocol, progress)?;
                experiment
                    .run(|results| emit(ById::from(Standings::of(results))), progress)
                    .map(drop)
            });
        Latest { value: items.last().cloned(), state }
    }
}

/// Which models take part, with the way to get those that are missing.
fn models(ui: &mut Ui, bench: &Workbench) {
    widgets::section(ui, "Models", |_| {});
    widgets::hint(ui, "The Wasserstein model is needed. The others join in if they exist.");
    for kind in Kind::ALL {
        let report = bench.training(kind);
        match bench.embedding(kind) {
            _ if report.is_running => {
                widgets::stat(
                    ui,
                    kind.title(),
                    format!("Training epoch {}", report.epochs.len() + 1),
                );
            }
            _ if bench.autoencoder(kind) == Ok(None) => training::start_button(ui, bench, kind),
            Ok(_) if report.is_unsaved => widgets::stat(ui, kind.title(), "Ready, not saved"),
            Ok(_) => widgets::stat(ui, kind.title(), "Ready"),
            Err(Unready::Working) => widgets::stat(ui, kind.title(), "Embedding…"),
            Err(failure) => {
                widgets::stat(ui, kind.title(), "Not usable");
                widgets::unready(ui, bench, "", &failure);
            }
        }
    }
}
