use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::report::Report;
use super::{Subject, lock, one_of, progress, save};
use crate::Result;
use crate::disk::file_stem;
use crate::mission::{Dictionary, Edit, Epoch, Guard, JournalEdit, Mission, Template};
use crate::quantity::{count, size};
use crate::uplink::{Contents, Format};
use crate::workbench::Workbench;

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    subject: Subject,
    /// What to write
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = one_of::<Format>(Format::ALL.map(Format::name)))]
    format: Format,
    /// Where to write it
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Only the day with this number [default: all, or the first in seqjson, qgc and mavlink]
    #[arg(long, value_name = "N")]
    day: Option<i64>,
    #[command(flatten)]
    commands: CommandOptions,
}

/// How commands are timed and spelled. What is left out stays as the mission has it.
#[derive(Args)]
#[command(next_help_heading = "Commands")]
pub struct CommandOptions {
    /// When today's commands begin, in UTC, such as "2027-01-04 09:30"
    #[arg(long, value_name = "TIME", value_parser = Epoch::parse_time)]
    start_time: Option<chrono::DateTime<chrono::Utc>>,
    /// The number of today's sol or day
    #[arg(long, value_name = "N")]
    today: Option<u32>,
    /// SeqJSON's drive command and its arguments, such as "DRIVE_TO x y"
    #[arg(long, value_name = "TEMPLATE")]
    drive_command: Option<Template>,
    /// Its command to measure
    #[arg(long, value_name = "TEMPLATE")]
    measure_command: Option<Template>,
}

impl Export {
    pub fn run(self) -> Result<Report> {
        let bench = self.subject.open(|mission| self.commands.apply(mission))?;
        let guard = Guard::of(bench.mission()).reading([&self.subject.mission]);
        guard.check(&self.out, &self.format.output())?;
        self.format.check_body(bench.body().as_deref())?;
        let name = file_stem(&self.subject.mission);
        let export = bench
            .wait(|bench| bench.export(&name, self.format, self.day, Workbench::saved_plan))?;
        let written = export.write(&self.out, &guard)?;
        if let Some(sent) = export.record()
            && let Err(cause) = record(&self.subject.mission, sent)
        {
            progress::say(format_args!(
                "The mission has no record that this plan was sent: {cause}."
            ));
        }

        let mut json =
            json!({ "out": self.out, "format": self.format.name(), "bytes": written.bytes });
        let what = match &export.contents {
            Contents::Plan(_, plan, ..) => {
                json["waypoints"] = plan.stops.len().into();
                json["days"] = plan.days().map(|day| plan.clock.number(day)).collect();
                format!("{} of {}", count(plan.stops.len(), "waypoint"), plan.span())
            }
            Contents::HypothesisMap(_) => format!("a hypothesis map of {}", size(written.bytes)),
        };
        let mut text = format!("Wrote {what} to {}", self.out.display());
        if let Some(fence) = written.fence {
            text += &format!(", and the fence to {}", fence.display());
            json["fence"] = json!(fence);
        }
        Ok(Report { json, text })
    }
}

/// Reads the mission afresh, as the options of an export are for that one file.
fn record(path: &Path, sent: JournalEdit) -> Result<()> {
    let file = lock(path)?;
    let old = Mission::open(path)?;
    let mut mission = old.clone();
    mission.apply(sent)?;
    if mission == old { Ok(()) } else { save(&mission, &file) }
}

impl CommandOptions {
    pub fn apply(&self, mission: &mut Mission) -> Result<()> {
        let (today, old) = (mission.today(), Dictionary::clone(&mission.dictionary));
        if let Some(time) = self.start_time {
            mission.apply(Edit::Epoch(mission.clock().starting(today, Some(time))))?;
        }
        if let Some(number) = self.today {
            mission.apply(Edit::Epoch(mission.clock().numbering(today, number.into())))?;
        }
        let (drive, measure) = (
            self.drive_command.clone().unwrap_or(old.drive),
            self.measure_command.clone().unwrap_or(old.measure),
        );
        mission.apply(Edit::Dictionary(Dictionary { drive, measure }))
    }
}
