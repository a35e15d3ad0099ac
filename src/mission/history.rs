use super::{Edit, Mission};
use crate::Result;

/// A mission with its undo and redo steps.
///
/// Edits gather into a gesture until it is committed, so one drag is one step.
#[derive(Debug)]
pub struct History {
    current: Mission,
    gesture: Option<Step>,
    undo: Vec<Step>,
    redo: Vec<Step>,
    revision: u64,
}

/// The mission on the other side of a named change.
#[derive(Debug)]
struct Step {
    name: &'static str,
    mission: Mission,
}

impl History {
    /// A history that begins with `mission`.
    pub fn new(mission: Mission) -> Self {
        Self { current: mission, gesture: None, undo: Vec::new(), redo: Vec::new(), revision: 0 }
    }

    /// The mission as it is now.
    pub fn current(&self) -> &Mission {
        &self.current
    }

    /// The mission without the gesture in progress, for work too slow to follow a drag.
    pub fn settled(&self) -> &Mission {
        self.gesture.as_ref().map_or(&self.current, |gesture| &gesture.mission)
    }

    /// A number that rises whenever the current or the settled mission changes.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Applies an edit as part of the current gesture, or begins one.
    pub fn apply(&mut self, edit: impl Into<Edit>) -> Result<()> {
        let edit = edit.into();
        let before = Step { name: edit.name(), mission: self.current.clone() };
        self.current.apply(edit)?;
        self.revision += 1;
        self.gesture.get_or_insert(before);
        Ok(())
    }

    /// Applies an edit to every step that takes it, for a fact that no undo can take back.
    pub fn apply_throughout(&mut self, edit: &Edit) {
        let steps = self.gesture.iter_mut().chain(&mut self.undo).chain(&mut self.redo);
        for mission in steps.map(|step| &mut step.mission).chain([&mut self.current]) {
            mission.apply(edit.clone()).ok();
        }
        self.revision += 1;
    }

    /// Makes the gesture an undo step if it changed anything, and tells whether it did.
    pub fn commit(&mut self) -> bool {
        let Some(step) = self.gesture.take().filter(|step| step.mission != self.current) else {
            return false;
        };
        self.revision += 1;
        self.undo.push(step);
        self.redo.clear();
        true
    }

    /// Takes back the gesture in progress.
    pub fn abandon(&mut self) {
        if let Some(step) = self.gesture.take() {
            self.current = step.mission;
            self.revision += 1;
        }
    }

    /// What [`Self::undo`] would take back.
    pub fn undo_name(&self) -> Option<&'static str> {
        self.gesture.as_ref().or(self.undo.last()).map(|step| step.name)
    }

    /// What [`Self::redo`] would do again.
    pub fn redo_name(&self) -> Option<&'static str> {
        self.redo.last().map(|step| step.name)
    }

    /// Goes back one step, if there is one.
    pub fn undo(&mut self) {
        self.commit();
        self.revision += 1;
        travel(&mut self.current, &mut self.undo, &mut self.redo);
    }

    /// Goes forward one step, if there is one.
    pub fn redo(&mut self) {
        self.commit();
        self.revision += 1;
        travel(&mut self.current, &mut self.redo, &mut self.undo);
    }
}

fn travel(current: &mut Mission, from: &mut Vec<Step>, to: &mut Vec<Step>) {
    if let Some(mut step) = from.pop() {
        std::mem::swap(current, &mut step.mission);
        to.push(step);
    }
}
