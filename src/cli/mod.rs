//! The command line. Each command asks a [`Workbench`] for what the window would show.

mod belief;
mod candela;
mod check;
mod classify;
mod compare;
mod days;
mod export;
mod ground;
mod info;
mod new;
mod novelty;
mod observe;
mod plan;
mod progress;
mod recognition;
mod relink;
mod report;
mod route;
mod sample;
mod set;
mod settings;
mod tables;
mod terrain;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use report::Report;

use crate::disk::Locked;
use crate::gui::{self, Dialogs, Launch, Opening};
use crate::mission::{Edit, Mission, SourceEdit};
use crate::samples::Sample;
use crate::scene::Image;
use crate::workbench::Workbench;
use crate::{Error, Result};

/// Turns geological hypotheses about a scene into the rover traverse that tests them best.
#[derive(Parser)]
#[command(name = "outcrop", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// A mission or a scene to open in the window
    #[arg(value_name = "MISSION or IMAGE")]
    file: Option<PathBuf>,
    /// Open a simulated sample in the window
    #[arg(long, value_name = "NAME", value_parser = Sample::named, conflicts_with = "file")]
    sample: Option<Sample>,
    /// Ask for paths in the window instead of in the system's file dialog
    #[arg(long)]
    typed_paths: bool,
    /// Print one JSON object instead of text
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Describe a raster
    Info(info::Info),
    /// Make a mission from files
    New(Box<new::New>),
    /// Change the settings of a mission, and keep its measurements
    Set(Box<set::Set>),
    /// Write a simulated sample mission and its scene
    Sample(sample::Write),
    /// Train the classifier and map the scene
    Classify(classify::Classify),
    /// Show what is believed about each region
    Belief(belief::Belief),
    /// Plan a traverse from today's beliefs
    Plan(Box<plan::Plan>),
    /// Replay the saved plan, or a route from elsewhere, against the terrain and the limits
    Check(Box<check::Check>),
    /// Write the tilt, the undrivable ground or the cost of driving as a raster
    Terrain(Box<terrain::Terrain>),
    /// Compare planners on simulated traverses that replan after each reading
    Compare(compare::Compare),
    /// Add the rover's real measurements to the mission
    Observe(observe::Observe),
    /// Show what each day's measurements changed
    History(days::History),
    /// Play several days with simulated downlinks, apart from the real record
    Rehearse(days::Rehearse),
    /// Find a mission's files after they have moved
    Relink(relink::Relink),
    /// Write the mission's tables as CSV, and its regions as vectors
    Tables(tables::Tables),
    /// Write the saved plan in a format that other tools read
    Export(export::Export),
    /// Find ground that is unlike what has been seen
    #[command(subcommand)]
    Novelty(novelty::Novelty),
    /// Run a paper's experiments with its settings
    #[command(subcommand)]
    Reproduce(Paper),
    /// Print the script that completes commands in a shell
    Completions {
        /// The shell
        shell: Shell,
    },
}

#[derive(Subcommand)]
enum Paper {
    /// Figures 3 and 7 and Tables II and III of Candela et al., on a mission
    Candela(candela::Candela),
    /// Table I and Figure 3 of Puck et al.: the entropy that each way to explore gathers
    Puck(novelty::Puck),
}

/// The mission that a command works on.
#[derive(Args)]
struct Subject {
    /// The mission's file
    mission: PathBuf,
    /// Seeds the training pixels, gain curves and planners [default: the mission's, at first 0]
    #[arg(long)]
    seed: Option<u64>,
}

/// Runs the command that the process was given, or opens the window.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let result = match cli.command {
        Some(command) => {
            let report = command.run(cli.json);
            progress::finish();
            report.and_then(|report| report.print(cli.json))
        }
        None => gui::run(Launch {
            opening: cli.file.map(Opening::File).or(cli.sample.map(Opening::Sample)),
            dialogs: if cli.typed_paths { Dialogs::Typed } else { Dialogs::System },
            data_folder: dirs::data_local_dir().map(|folder| folder.join("outcrop")),
        }),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

impl Command {
    fn run(self, as_json: bool) -> Result<Report> {
        match self {
            Self::Info(command) => command.run(),
            Self::New(command) => command.run(),
            Self::Set(command) => command.run(),
            Self::Sample(command) => command.run(),
            Self::Classify(command) => command.run(),
            Self::Belief(command) => command.run(),
            Self::Plan(command) => command.run(),
            Self::Check(command) => command.run(as_json),
            Self::Terrain(command) => command.run(),
            Self::Compare(command) => command.run(),
            Self::Observe(command) => command.run(),
            Self::History(command) => command.run(),
            Self::Rehearse(command) => command.run(),
            Self::Relink(command) => command.run(),
            Self::Completions { shell } => Ok(completions(shell)),
            Self::Tables(command) => command.run(),
            Self::Export(command) => command.run(),
            Self::Novelty(command) => command.run(),
            Self::Reproduce(Paper::Candela(command)) => command.run(),
            Self::Reproduce(Paper::Puck(command)) => command.run(),
        }
    }
}

impl Subject {
    /// Opens the mission, and changes it for this run.
    fn open(&self, change: impl FnOnce(&mut Mission) -> Result<()>) -> Result<Workbench> {
        let mut mission = Mission::open(&self.mission)?;
        follow_scene(&mut mission)?;
        mission.apply(Edit::Seed(self.seed.unwrap_or(mission.seed)))?;
        change(&mut mission)?;
        let bench = Workbench::new(mission, progress::pool());
        self.check_files(&bench).map(|()| bench)
    }

    /// A further image or a model that is missing may not be needed, and says so itself if it is.
    fn check_files(&self, bench: &Workbench) -> Result<()> {
        let (name, sources) = (self.mission.display(), &bench.mission().sources);
        if let Some(path) = sources.analysed().find(|path| !path.exists()) {
            return Err(Error::file(
                path,
                format!("it is not there; if it has moved, run `outcrop relink {name} FOLDER`"),
            ));
        }
        if bench.wait(Workbench::changed_scene)?.is_some() {
            progress::say(format_args!(
                "The scene's file has changed since the mission was made. If that is as it should be, run `outcrop relink {name} --accept-changes`."
            ));
        }
        Ok(())
    }
}

/// Takes the georeference that the scene has now. One that cannot be read says so when it is needed.
fn follow_scene(mission: &mut Mission) -> Result<()> {
    let scene = mission.sources.scene.as_ref().and_then(|path| Image::open(path).ok());
    let scene = scene.filter(|scene| scene.grid().bounds() == mission.grid.bounds());
    match scene.and_then(|scene| SourceEdit::following(&scene, &mission.grid)) {
        Some(edit) => mission.apply(edit),
        None => Ok(()),
    }
}

/// Waits until no other command is changing a mission. It comes before the mission is read.
fn lock(mission: &Path) -> Result<Locked> {
    progress::reported("Waiting for another command", |_| Locked::new(mission))
}

/// Saves a mission over the file that it was read from, unless another program has written that.
fn save(mission: &Mission, Locked { file, .. }: &Locked) -> Result<()> {
    if file.has_changed() {
        return Err(Error::file(
            &file.path,
            "something else has changed it meanwhile, so it is left as it is: run the command again",
        ));
    }
    mission.save(&file.path)
}

/// Takes one of some names, which help and completions can then list.
fn one_of<T>(names: impl IntoIterator<Item = &'static str>) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.to_lowercase().parse::<T>())
}

fn completions(shell: Shell) -> Report {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "outcrop", &mut script);
    let text = String::from_utf8_lossy(&script).into_owned();
    Report { json: serde_json::json!({ "script": text }), text }
}
