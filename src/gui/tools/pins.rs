use crate::geo::Pixel;
use crate::gui::desk::Desk;
use crate::gui::icons;
use crate::mission::{Goal, Route, RouteEdit};

/// A place of the route that can be dragged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pin {
    Start,
    Goal,
    Stop(usize),
}

impl Pin {
    /// Each pin at the site that it stands for, the topmost last.
    pub fn all(desk: &Desk) -> Vec<(Self, Pixel)> {
        let Route { start, goal, stops, .. } = &desk.bench.mission().route;
        let goal = if let Goal::At(pixel) = *goal { Some((Self::Goal, pixel)) } else { None };
        let stops = stops.iter().enumerate().map(|(index, &pixel)| (Self::Stop(index), pixel));
        let pins = stops.chain(goal).chain(start.map(|pixel| (Self::Start, pixel)));
        pins.map(|(pin, pixel)| (pin, pin.site(desk, pixel))).collect()
    }

    pub fn icon(self) -> &'static str {
        match self {
            Self::Start => icons::CAR_PROFILE,
            Self::Goal => icons::FLAG,
            Self::Stop(_) => icons::MAP_PIN,
        }
    }

    /// Puts it at a position. A stop past the last is a new one.
    pub(super) fn place(self, desk: &mut Desk, position: [f64; 2]) {
        let mission = desk.mission();
        let pixel = self.site(desk, mission.study_area.nearest(position));
        desk.edit(match self {
            Self::Start => RouteEdit::Start(pixel),
            Self::Goal => RouteEdit::Goal(Goal::At(pixel)),
            Self::Stop(index) => {
                let mut stops = mission.route.stops;
                match stops.get_mut(index) {
                    Some(stop) => *stop = pixel,
                    None => stops.push(pixel),
                }
                RouteEdit::Stops(stops)
            }
        });
    }

    /// On the paper's lattice, all but the start stand for sites, once a start has anchored it.
    fn site(self, desk: &Desk, pixel: Pixel) -> Pixel {
        let mission = desk.bench.mission();
        let snaps = self != Self::Start
            && mission.route.anchor.is_some()
            && mission.study_area.contains(pixel);
        desk.bench
            .lattice()
            .ok()
            .filter(|_| snaps)
            .map_or(pixel, |lattice| mission.site_for(&lattice, pixel))
    }
}
