//! From the scene to its tiles, their models, and what novelty is worth to a planner.
//!
//! A model in training is the one thing here that does not follow from the mission. It stands in
//! for the mission's file of its kind until it is saved or discarded.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use itertools::Itertools;

use super::{Lane, Outcome, Task, Unready, Workbench};
use crate::novelty::autoencoder::{Epoch, Kind};
use crate::novelty::{
    Channels, Clusters, Embedding, Explorer, Model, Scorer, Source, Tile, Tiles, Tiling, Training,
};
use crate::work::Progress;
use crate::{ById, Error, Result, Shared};

/// How the training of one kind of model stands.
#[derive(Clone, Debug, Default)]
pub struct TrainingReport {
    /// The finished epochs.
    pub epochs: Vec<Epoch>,
    /// The epochs that it was allowed.
    pub most_epochs: usize,
    /// When it should end, at the pace so far.
    pub end: Option<Instant>,
    /// Whether a worker is at it.
    pub is_running: bool,
    /// Whether the validation loss has stopped falling.
    pub has_converged: bool,
    /// Whether it has made a model that is in no file.
    pub is_unsaved: bool,
    /// Why it ended, if that was a fault.
    pub failure: Option<Error>,
}

/// What has been done with one kind of model since the mission was opened.
#[derive(Default)]
struct Course {
    /// Shared with the worker for as long as that runs.
    trained: Arc<Mutex<Trained>>,
    task: Option<Task<()>>,
    most_epochs: usize,
    failure: Option<Error>,
    /// The last model that was written or read, and its file.
    filed: Option<(Model, PathBuf)>,
}

#[derive(Default)]
struct Trained {
    /// The best so far.
    model: Option<Model>,
    epochs: Vec<Epoch>,
    end: Option<Instant>,
    has_converged: bool,
    paused: Option<Paused>,
}

/// A training that can go on where it stopped, as long as the tiles and the model stay.
struct Paused {
    training: Training,
    tiles: Tiles,
    model: Option<Model>,
}

type Courses = Rc<RefCell<BTreeMap<Kind, Course>>>;

impl Workbench {
    /// What is cut into tiles: the study area of the scene, without its keep-out zones.
    pub fn tile_source(&self) -> Outcome<Source> {
        let (mission, whole) = (self.history.settled(), Source::new(self.required_image()?));
        let channels = mission.exploration.channels.unwrap_or(whole.channels);
        Ok(Source {
            area: mission.study_area,
            channels,
            size: mission.exploration.tile_size,
            pixel_size_m: mission.grid.pixel_size_m,
            terrain: if channels == Channels::ColourAndHeight { self.terrain()? } else { None },
            skipped: mission.route.keep_out.clone(),
            ..whole
        })
    }

    /// The tiles.
    pub fn tiles(&self) -> Outcome<Tiles> {
        self.derive(Lane::Medium, "Cutting tiles", self.tile_source()?, |source, progress| {
            Tiles::cut(&source, progress)
        })
    }

    /// The model of a kind: one that is trained and not saved, or else the mission's, if any.
    pub fn autoencoder(&self, kind: Kind) -> Outcome<Option<Model>> {
        let path = self.mission().exploration.models.get(&kind);
        let at_hand = self.course(kind, |course| {
            let filed = course.filed.clone().filter(|(_, filed)| Some(filed) == path);
            course.unsaved().or(filed.map(|(model, _)| model))
        });
        let (None, Some(path)) = (&at_hand, path) else { return Ok(at_hand) };
        let inputs = (self.version(path)?, kind);
        self.derive_of(kind as usize, Lane::Medium, "Reading a model", inputs, |(file, kind), _| {
            let model = Model::load(&file.path)?;
            if model.kind() == kind {
                return Ok(Some(model));
            }
            Err(Error::file(&file.path, format!("it no longer holds a {} model", kind.title())))
        })
    }

    /// The tiles in the latent space of a kind of model.
    pub fn embedding(&self, kind: Kind) -> Outcome<Embedding> {
        let (tiles, model) = (self.tiles(), self.autoencoder(kind)?);
        let model = model.ok_or_else(|| match self.training(kind).is_running {
            true => Unready::Working,
            false => Unready::Failed(Error::invalid(format!(
                "novelty needs a {} model: train or load one in the Novelty workspace",
                kind.title()
            ))),
        })?;
        let embed = |(model, tiles): (Model, Tiles), progress: &_| model.embed(&tiles, progress);
        self.derive_of(kind as usize, Lane::Medium, "Embedding tiles", (model, tiles?), embed)
    }

    /// The tile at the start, or in the middle while there is no start, and then the marked ones.
    pub fn seen_tiles(&self, tiling: &Tiling) -> Vec<Tile> {
        let (mission, area) = (self.mission(), self.mission().study_area);
        let start = mission.route.start.unwrap_or_else(|| area.nearest(area.middle()));
        let marked = mission.exploration.seen.iter().filter_map(|&pixel| tiling.layout().at(pixel));
        let usable = marked.filter(|&tile| tiling.is_usable(tile));
        [tiling.nearest(start)].into_iter().chain(usable).unique().collect()
    }

    /// A rover that has seen what the mission has, and judges novelty by latent distance.
    pub fn explorer(&self) -> Outcome<ById<Explorer>> {
        let embedding = self.embedding(self.mission().exploration.kind)?;
        let inputs = (self.seen_tiles(embedding.tiling()), embedding);
        self.derive(Lane::Medium, "Scoring tiles", inputs, |(seen, embedding), _| {
            let mut explorer = Explorer::new(&Scorer::Distance(embedding), seen[0], 0);
            seen.into_iter().for_each(|tile| explorer.see(tile));
            Ok(explorer.into())
        })
    }

    /// The unseen ground in groups of similar tiles, and the bits that the most novel is worth.
    /// There is none while novelty has no weight.
    pub fn curiosity(&self) -> Outcome<Option<(Shared<Clusters>, f64)>> {
        let (mission, exploration) = (self.mission(), &self.mission().exploration);
        if exploration.weight == 0.0 {
            return Ok(None);
        }
        let embedding = self.embedding(exploration.kind).map_err(|unready| match unready {
            Unready::Failed(Error::Invalid(cause)) => {
                Error::invalid(format!("{cause}, or set the novelty weight to 0")).into()
            }
            unready => unready,
        })?;
        let inputs = (self.seen_tiles(embedding.tiling()), embedding, mission.grid.bounds());
        let clusters =
            self.derive(Lane::Medium, "Grouping tiles", inputs, |(seen, embedding, bounds), _| {
                Ok(Shared::from(Clusters::new(&embedding, &seen, bounds)))
            })?;
        Ok(Some((clusters, exploration.weight)))
    }

    /// Why a kind of model cannot be trained now.
    pub fn training_obstacle(&self, kind: Kind) -> Option<&'static str> {
        let Ok(tiles) = self.tiles() else { return Some("There are no tiles yet") };
        let unsaved = self.course(kind, |course| course.unsaved());
        if Kind::ALL.into_iter().any(|kind| self.training(kind).is_running) {
            Some("One model trains at a time")
        } else if self.autoencoder(kind) == Err(Unready::Working) {
            Some("The model is being read")
        } else if unsaved.is_some_and(|model| model.channels() != tiles.channels()) {
            Some("The unsaved model is for another input: save or discard it first")
        } else {
            None
        }
    }

    /// Trains until `most_epochs` have run, unless there is an [obstacle](Self::training_obstacle).
    /// It goes on from where it stopped, or from the present model if that suits the tiles.
    pub fn train(&self, kind: Kind, most_epochs: usize) {
        let (None, Ok(tiles)) = (self.training_obstacle(kind), self.tiles()) else { return };
        let present = self.autoencoder(kind).ok().flatten();
        let present = present.filter(|model| model.channels() == tiles.channels());
        let (seed, wake) = (self.mission().seed, self.pool.waker());
        self.course(kind, |course| {
            let trained = course.trained.clone();
            (course.failure, course.most_epochs) = (None, most_epochs);
            lock(&trained).end = None;
            course.task = Some(self.pool.spawn(Lane::Longest, "Training", move |progress| {
                let paused = lock(&trained).resume(&tiles, present.as_ref());
                let mut training = match (paused, &present) {
                    (Some(training), _) => training,
                    (None, Some(model)) => Training::from_model(&tiles, model, seed)?,
                    (None, None) => Training::new(&tiles, kind, seed)?,
                };
                let outcome = run(&mut training, most_epochs, progress, |training| {
                    lock(&trained).note(training, most_epochs);
                    wake();
                });
                let model = training.epochs().last().map(|_| training.model().clone()).or(present);
                lock(&trained).paused = Some(Paused { training, tiles, model });
                outcome
            }));
        });
    }

    /// Stops a training so that it can be resumed.
    pub fn stop_training(&self, kind: Kind) {
        self.course(kind, |course| course.task = None);
    }

    /// Stops a training and forgets its model.
    pub fn discard_training(&self, kind: Kind) {
        self.course(kind, |course| *course = Course::default());
    }

    /// How the training of a kind of model stands.
    pub fn training(&self, kind: Kind) -> TrainingReport {
        self.course(kind, |course| {
            if let Some(outcome) = course.task.as_mut().and_then(Task::take) {
                course.failure = outcome.err().filter(|error| *error != Error::Cancelled);
            }
            let is_unsaved = course.unsaved().is_some();
            let trained = lock(&course.trained);
            TrainingReport {
                epochs: trained.epochs.clone(),
                most_epochs: course.most_epochs,
                end: trained.end,
                is_running: Arc::strong_count(&course.trained) > 1,
                has_converged: trained.has_converged,
                is_unsaved,
                failure: course.failure.clone(),
            }
        })
    }

    /// Takes note that `path` holds `model`, which was just written or read. A saved training
    /// gives way to a model from elsewhere; an unsaved one stays.
    pub fn note_model_file(&self, model: &Model, path: &Path) {
        let is_running = self.training(model.kind()).is_running;
        self.course(model.kind(), |course| {
            let is_trained_here = lock(&course.trained).model.as_ref() == Some(model);
            if !is_trained_here && !is_running && course.unsaved().is_none() {
                *course = Course::default();
            }
            course.filed = Some((model.clone(), path.to_owned()));
        });
        // Another kind's model that was in that file is no longer.
        for kind in Kind::ALL.into_iter().filter(|&kind| kind != model.kind()) {
            self.course(kind, |course| course.filed.take_if(|(_, filed)| filed == path));
        }
    }

    /// Whether closing the mission would lose training.
    pub fn has_unsaved_model(&self) -> bool {
        let mut reports = Kind::ALL.into_iter().map(|kind| self.training(kind));
        reports.any(|report| report.is_unsaved || report.is_running)
    }

    /// The trained models that are in no file.
    pub fn unsaved_models(&self) -> Vec<Model> {
        self.courses().borrow().values().filter_map(Course::unsaved).collect()
    }

    /// Takes back one of the [unsaved models](Self::unsaved_models) of an earlier workbench.
    pub fn restore_model(&self, model: Model) {
        self.course(model.kind(), |course| lock(&course.trained).model = Some(model));
    }

    fn course<T>(&self, kind: Kind, work: impl FnOnce(&mut Course) -> T) -> T {
        work(self.courses().borrow_mut().entry(kind).or_default())
    }

    /// With no inputs, they last as long as the workbench.
    fn courses(&self) -> Courses {
        self.memo((), |(), _| Courses::default())
    }
}

impl Course {
    fn unsaved(&self) -> Option<Model> {
        let filed = self.filed.as_ref().map(|(model, _)| model);
        lock(&self.trained).model.clone().filter(|model| Some(model) != filed)
    }
}

impl Trained {
    /// The paused training, if it is of these tiles and this model and has more to learn.
    fn resume(&mut self, tiles: &Tiles, present: Option<&Model>) -> Option<Training> {
        let paused = self.paused.take()?;
        let is_same = paused.tiles == *tiles && paused.model.as_ref() == present;
        (is_same && !self.has_converged).then_some(paused.training)
    }

    fn note(&mut self, training: &Training, most_epochs: usize) {
        self.epochs = training.epochs().to_vec();
        self.end =
            training.time_left(most_epochs).and_then(|left| Instant::now().checked_add(left));
        self.has_converged = training.is_finished(usize::MAX);
        if !self.epochs.is_empty() {
            self.model = Some(training.model().clone());
        }
    }
}

/// Shows `watch` the training at its start and after every epoch.
fn run(
    training: &mut Training,
    most_epochs: usize,
    progress: &Progress,
    watch: impl Fn(&Training),
) -> Result<()> {
    watch(training);
    while !training.is_finished(most_epochs) {
        training.epoch(progress)?;
        watch(training);
    }
    Ok(())
}

fn lock(trained: &Mutex<Trained>) -> MutexGuard<'_, Trained> {
    trained.lock().unwrap_or_else(PoisonError::into_inner)
}
