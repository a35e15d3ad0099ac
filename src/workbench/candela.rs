//! The experiments of Candela et al., on the mission.

use super::{Lane, Outcome, Stream, Workbench};
use crate::Shared;
use crate::analysis::Scenario;
use crate::experiments::comparison::{Comparison, Design, Trial};
use crate::experiments::gain::{GainCurve, compare_gains, gain_example};
use crate::experiments::learning::{LearningCurve, learning_curves};

impl Workbench {
    /// The paper's comparison of planners on today's mission, ready to run.
    pub fn comparison(&self, design: &Design, scenario: &Scenario) -> Outcome<Comparison> {
        let mission = self.mission();
        Ok(Comparison {
            design: design.clone(),
            surface: self.surface()?,
            lattice: self.lattice()?,
            is_papers_lattice: mission.keeps_papers_lattice(),
            stakes: self.stakes()?,
            world: self.world(scenario)?,
            seed: mission.seed,
        })
    }

    /// Its trials, as they end.
    pub fn trials(&self, comparison: Comparison) -> Stream<Trial> {
        self.stream(
            Lane::Longest,
            "Comparing planners",
            0,
            comparison,
            |comparison, emit, progress| comparison.run(emit, progress),
        )
    }

    /// Figure 3: four ways to work out gain, on an example.
    pub fn gain_methods(&self) -> Outcome<Shared<[GainCurve; 4]>> {
        self.derive(
            Lane::Long,
            "Comparing ways to work out gain",
            self.mission().seed,
            |seed, progress| {
                let (belief, likelihood) = gain_example();
                Ok(compare_gains(&belief, &likelihood, seed, progress)?.into())
            },
        )
    }

    /// Figure 7: learning from three priors. None without regions of known unit.
    pub fn learning_curves(&self) -> Outcome<Option<Shared<[LearningCurve; 3]>>> {
        let inputs = (self.model()?, self.mission().seed);
        self.derive(Lane::Long, "Learning from three priors", inputs, |(model, seed), progress| {
            let curves = |_| {
                learning_curves(&model.reference, model.dependence, seed, progress)
                    .map(Shared::from)
            };
            model.reference.scored_regions().next().map(curves).transpose()
        })
    }
}
