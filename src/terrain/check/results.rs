use crate::quantity::count;
use crate::terrain::Position;
use crate::terrain::line::floor;

/// The checks of one route.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Checks {
    /// In the order in which they are shown.
    pub list: Vec<Check>,
    /// The greatest tilt on any pixel that the route touches, if there is a terrain model.
    pub max_tilt_deg: Option<f64>,
}

/// One rule, and how a route fares by it.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    /// The rule, in lower case.
    pub name: &'static str,
    /// Whether it is kept.
    pub result: CheckResult,
    /// What was found, or why nothing could be.
    pub detail: String,
    /// Where it is broken, the worst place first.
    pub places: Vec<Position>,
}

/// The outcome of a [`Check`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckResult {
    /// The rule is kept.
    Passed,
    /// It is broken.
    Failed,
    /// The inputs do not tell.
    NotChecked,
}

impl Checks {
    /// The first that failed.
    pub fn failure(&self) -> Option<&Check> {
        self.list.iter().find(|check| check.result == CheckResult::Failed)
    }
}

impl Check {
    /// A check that passed.
    pub fn passed(name: &'static str, detail: impl Into<String>) -> Self {
        Self { name, result: CheckResult::Passed, detail: detail.into(), places: Vec::new() }
    }

    /// A check that failed. `what` goes on from "The route …".
    pub fn failed(name: &'static str, what: impl Into<String>, places: Vec<Position>) -> Self {
        let at = match &places[..] {
            [] => String::new(),
            [[x, y], others @ ..] => {
                let others = (!others.is_empty()).then(|| count(others.len(), "other place"));
                let others = others.map(|others| format!(" and {others}")).unwrap_or_default();
                format!(" at {},{}{others}", floor(*x), floor(*y))
            }
        };
        Self { name, result: CheckResult::Failed, detail: what.into() + &at, places }
    }

    /// A check that could not be made, and why.
    pub fn not_checked(name: &'static str, why: impl Into<String>) -> Self {
        Self { result: CheckResult::NotChecked, ..Self::passed(name, why) }
    }

    /// Its name as a heading.
    pub fn title(&self) -> String {
        self.name[..1].to_uppercase() + &self.name[1..]
    }

    /// A check that fails if there is any place that breaks it.
    pub fn of(
        name: &'static str,
        places: Vec<Position>,
        if_passed: impl Into<String>,
        if_failed: impl FnOnce() -> String,
    ) -> Self {
        match places.is_empty() {
            true => Self::passed(name, if_passed),
            false => Self::failed(name, if_failed(), places),
        }
    }
}

impl CheckResult {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::NotChecked => "not checked",
        }
    }
}

/// A rule that was tried on only part of a route has not been passed.
pub(super) fn withhold_passes(checks: &mut [Check], why: &str) {
    for check in checks.iter_mut().filter(|check| check.result == CheckResult::Passed) {
        *check = Check::not_checked(check.name, why);
    }
}
