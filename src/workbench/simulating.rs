//! Simulated traverses. They work on copies, so nothing here can reach the mission's beliefs.

use std::collections::BTreeMap;

use super::{Lane, Outcome, Stream, Viewer, Workbench};
use crate::analysis::{Scenario, Sensor, Source, World, mapped_units};
use crate::mission::Confusion;
use crate::raster::Label;
use crate::table::position;
use crate::traverse::{Planner, Settings, Simulation, Step};
use crate::{Result, Shared};

impl Workbench {
    /// Where the readings of a scenario come from.
    pub fn source(&self, scenario: &Scenario) -> Source {
        let mission = self.mission();
        // An instrument that is described by a table does not read as the scene's classifier does.
        let is_alike = self.can_read() && mission.hypotheses.confusion == Confusion::Learned;
        let will_do = is_alike && (mission.sources.units.is_some() || !scenario.needs_truth);
        scenario.source.unwrap_or(if will_do { Source::Scene } else { Source::Prior })
    }

    /// What gives a scenario's readings.
    pub fn world(&self, scenario: &Scenario) -> Outcome<World> {
        let sensor = (self.source(scenario) == Source::Scene)
            .then(|| self.until_edited(Self::sensor))
            .transpose()?;
        let (model, beliefs) = (self.model()?, self.beliefs()?);
        let supposed = scenario.supposed.iter().filter(|(id, _)| beliefs.regions.contains_key(id));
        let supposed = supposed
            .filter_map(|(&id, unit)| Some((id, position(&model.unit_minerals.rows, unit)?)))
            .collect();
        Ok(World { sensor, model, beliefs, supposed })
    }

    /// The steps of a rover that takes readings and replans. Each planner has its own simulation.
    pub fn simulation(&self, planner: Planner, scenario: &Scenario) -> Outcome<Stream<Step>> {
        // A drive among targets alone has nothing to read.
        let has_regions = !self.mission().regions.list.is_empty();
        let inputs =
            (planner, self.planning()?, has_regions.then(|| self.world(scenario)).transpose()?);
        Ok(self.stream(
            Lane::Long,
            "Simulating",
            planner as usize,
            inputs,
            |(planner, planning, world), emit, progress| {
                let (problem, objective, seed) =
                    (&planning.problem()?, &planning.objective(), planning.seed);
                let simulation =
                    Simulation { planner, problem, objective, settings: Settings::seeded(seed) };
                let read = |pixel, region| {
                    world.as_ref().map_or(Ok(None), |world| world.read(pixel, region, seed))
                };
                simulation.run(read, emit, progress).map(|_| ())
            },
        ))
    }

    /// The unit that the reference map gives each region, where it gives one.
    pub fn mapped_units(&self) -> Outcome<Shared<BTreeMap<Label, usize>>> {
        let Some(unit_map) = self.unit_map()? else { return Ok(Shared::default()) };
        let classes: Vec<_> =
            self.mission().hypotheses.units.iter().map(|unit| unit.class).collect();
        let inputs = (self.history.settled().regions.map.clone(), unit_map, classes);
        self.derive(
            Lane::Medium,
            "Matching regions to units",
            inputs,
            |(regions, unit_map, classes), _| {
                Ok(mapped_units(&regions, &unit_map.labels, &classes).into())
            },
        )
    }

    fn sensor(&self) -> Outcome<Sensor> {
        let (reader, model) = (self.reader(Viewer::Rover)?, self.model()?);
        let readings: Result<_> =
            reader.confusion.columns.iter().map(|name| model.reading(name)).collect();
        Ok(Sensor { readings: readings?, reader, units: self.mapped_units()? })
    }
}
