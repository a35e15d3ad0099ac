//! Missions of many days, whose downlinks are shuffled, split, delayed and repeated.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use itertools::Itertools;
use outcrop::analysis::{Downlink, Report};
use outcrop::geo::{Grid, Pixel};
use outcrop::mission::{Epoch, Filing, Measurement, Mission, RouteEdit, SavedPlan};
use outcrop::traverse::{Planner, Waypoint};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

const SIDE: u32 = 600;
const DAYS: usize = 8;

/// The truth, beside a mission that is told of it only by downlinks.
struct Campaign {
    rng: Pcg64Mcg,
    mission: Mission,
    has_times: bool,
    states_days: bool,
    /// The most pixels by which the rover misses a stop.
    scatter: i32,
    rover: Pixel,
    /// Each measurement's note, and the index of its day.
    made: Vec<(String, usize)>,
    /// The stops that were planned and have not come back, which a later plan may visit again.
    unreported: BTreeSet<Pixel>,
    /// Every place that has been planned. They keep apart, so that each row has one stop.
    places: Vec<Pixel>,
    delayed: Vec<Vec<Report>>,
    delivered: Vec<Vec<Report>>,
    questions: usize,
}

impl Campaign {
    fn new(seed: u64) -> Self {
        let (mut mission, rover) = (Mission::new(Grid::plain(SIDE, SIDE)), Pixel::new(300, 300));
        mission.apply(RouteEdit::Start(rover)).unwrap();
        Self {
            rng: Pcg64Mcg::seed_from_u64(seed),
            mission,
            has_times: seed % 4 == 1,
            states_days: seed % 4 == 2,
            scatter: (seed / 4 % 2) as i32,
            rover,
            made: Vec::new(),
            unreported: BTreeSet::new(),
            places: vec![rover],
            delayed: Vec::new(),
            delivered: Vec::new(),
            questions: 0,
        }
    }

    fn fresh_place(&mut self, near: Pixel) -> Pixel {
        for reach in 20.. {
            let [col, row] = [near.col, near.row].map(|at| {
                at.saturating_add_signed(self.rng.random_range(-reach..=reach)).clamp(2, SIDE - 3)
            });
            let is_apart =
                |other: &Pixel| other.col.abs_diff(col).max(other.row.abs_diff(row)) > 12;
            if self.places.iter().all(is_apart) {
                return *self.places.push_mut(Pixel::new(col, row));
            }
        }
        unreachable!("there is room")
    }

    /// Sends a plan of some days from where the mission takes the rover to be.
    fn send(&mut self, days: usize) -> SavedPlan {
        let mut waypoints =
            vec![Waypoint { pixel: self.mission.route.start.unwrap(), measure: false }];
        let mut nights = Vec::new();
        for _ in 0..days {
            for _ in 0..self.rng.random_range(2..8) {
                let from = waypoints[waypoints.len() - 1].pixel;
                let again = self.rng.random_bool(0.2).then(|| self.unreported.pop_last()).flatten();
                let pixel =
                    again.filter(|&again| again != from).unwrap_or_else(|| self.fresh_place(from));
                waypoints.push(Waypoint { pixel, measure: true });
            }
            if self.rng.random() {
                let pixel = self.fresh_place(waypoints[waypoints.len() - 1].pixel);
                waypoints.push(Waypoint { pixel, measure: false });
            }
            nights.push(waypoints.len() - 1);
        }
        nights.pop();
        let plan = plan_through(waypoints, nights);
        self.mission.check_place().unwrap();
        self.mission.apply(self.mission.sending(plan.clone())).unwrap();
        plan
    }

    /// Drives a day, perhaps not to its end and perhaps astray, and gives its rows.
    fn drive(&mut self, day: usize, drive: &[Waypoint], may_fail: bool) -> Vec<Report> {
        let stops =
            drive[1..].iter().filter(|stop| stop.measure).map(|stop| stop.pixel).collect_vec();
        let is_short = may_fail && self.rng.random_bool(0.3);
        let reached = if is_short { self.rng.random_range(1..stops.len()) } else { stops.len() };
        let mut pixels = Vec::new();
        for stop in &stops[..reached] {
            let [col, row] = [stop.col, stop.row].map(|at| {
                at.saturating_add_signed(self.rng.random_range(-self.scatter..=self.scatter))
            });
            pixels.push(Pixel::new(col, row));
        }
        let end = drive[drive.len() - 1];
        self.rover = if is_short || end.measure { pixels[reached - 1] } else { end.pixel };
        if is_short && self.rng.random() {
            self.rover = self.fresh_place(self.rover);
            pixels.push(self.rover);
        }
        self.unreported.extend(&stops);

        let morning = Epoch::parse_time("2031-02-03 08:00").unwrap() + TimeDelta::days(day as i64);
        let number = self.states_days.then_some(day as i64 + 1);
        let mut rows = Vec::new();
        for (index, pixel) in pixels.into_iter().enumerate() {
            let note = format!("sample {}", self.made.len());
            self.made.push((note.clone(), day));
            let time = self.has_times.then(|| morning + TimeDelta::minutes(index as i64));
            let measurement = Measurement { note, time, ..Measurement::new(pixel, "clay") };
            rows.push(Report { measurement, day: number, is_missed: false });
        }
        if self.rng.random() {
            let blank = |&stop| Report {
                measurement: Measurement::blank(stop),
                day: number,
                is_missed: false,
            };
            rows.extend(stops[reached..].iter().map(blank));
        }
        rows
    }

    fn deliver(&mut self, rows: Vec<Report>) {
        for row in rows.iter().filter(|row| !row.measurement.is_blank()) {
            let at = row.measurement.pixel;
            self.unreported
                .retain(|stop| stop.col.abs_diff(at.col).max(stop.row.abs_diff(at.row)) > 1);
        }
        self.delivered.push(rows.clone());
        self.take(Downlink { rows, ..Downlink::default() });
    }

    fn take(&mut self, downlink: Downlink) {
        self.mission.apply(downlink.take_in(&self.mission, None).unwrap().edit).unwrap();
    }

    /// Delivers some of these rows and of earlier ones, in parts and in any order, and keeps the rest.
    fn downlink(&mut self, mut rows: Vec<Report>, last_day: &str) {
        rows.shuffle(&mut self.rng);
        let mut parts = std::mem::take(&mut self.delayed);
        while !rows.is_empty() {
            parts.push(rows.split_off(self.rng.random_range(0..rows.len())));
        }
        let repeats = self.delivered.iter().filter(|_| self.rng.random_bool(0.1));
        parts.extend(repeats.cloned().collect_vec());
        parts.shuffle(&mut self.rng);
        for part in parts {
            // A day of which nothing at all has been heard is no matter for the log.
            let is_needed = part.iter().any(|row| row.measurement.note == last_day);
            match is_needed || self.rng.random_bool(0.7) {
                true => self.deliver(part),
                false => self.delayed.push(part),
            }
        }
    }

    /// The rover's place is right, or else it is asked for and nothing goes out until it is given.
    fn check_place(&mut self, seed: u64) {
        if self.mission.doubt.is_some() {
            assert!(self.mission.check_place().is_err());
            self.questions += 1;
            self.take(Downlink { rover: Some(self.rover), ..Downlink::default() });
        }
        assert_eq!(
            (self.mission.route.start, self.mission.doubt),
            (Some(self.rover), None),
            "seed {seed}"
        );
    }
}

/// A plan that no planner has made.
fn plan_through(waypoints: Vec<Waypoint>, nights: Vec<usize>) -> SavedPlan {
    SavedPlan {
        planner: Planner::default(),
        waypoints,
        path: None,
        nights,
        budget: None,
        inputs: None,
    }
}

#[test]
fn the_log_and_the_rovers_place_come_out_right_or_are_asked_for() {
    let (mut mornings, mut questions, mut rows, mut unsure) = (0, 0, 0, 0);
    for seed in 0..400 {
        let mut campaign = Campaign::new(seed);
        let mut day = 0;
        while day < DAYS {
            let driven = campaign.rng.random_range(1..=2);
            let plan = campaign.send(3);
            let (mut rows, mut of_last_day) = (Vec::new(), 0..0);
            for (index, drive) in plan.days().take(driven).enumerate() {
                let first = campaign.made.len();
                rows.extend(campaign.drive(day + index, drive, index + 1 == driven));
                of_last_day = first..campaign.made.len();
            }
            day += driven;
            // Times tell where the rover was at the last that has come, so that one is not held back.
            // Of a row off the plan nothing can be known before it comes, either.
            let heard = match campaign.has_times || campaign.places.last() == Some(&campaign.rover)
            {
                true => of_last_day.end - 1,
                false => campaign.rng.random_range(of_last_day),
            };
            let heard = campaign.made[heard].0.clone();
            campaign.downlink(rows, &heard);
            campaign.check_place(seed);
            if campaign.mission.today() != day {
                // Only a row of no certain day can leave the number of days open.
                assert!(
                    campaign.mission.measurements.iter().any(|made| made.filing != Filing::OnDay),
                    "seed {seed}"
                );
                break;
            }
            mornings += 1;
        }
        for part in std::mem::take(&mut campaign.delayed) {
            campaign.deliver(part);
            campaign.check_place(seed);
        }

        let mission = &campaign.mission;
        let logged = (0..mission.days.len()).flat_map(|day| {
            mission.measurements[mission.range_of(day)].iter().map(move |made| (made, day))
        });
        let logged = logged.sorted_by_key(|(made, _)| (made.note.len(), made.note.clone()));
        for ((made, day), (note, true_day)) in logged.zip_eq(&campaign.made) {
            assert_eq!(&made.note, note, "seed {seed}");
            assert!(
                day == *true_day || made.filing != Filing::OnDay,
                "seed {seed}: {made:?} of day {true_day} is under day {day}"
            );
            unsure += usize::from(made.filing != Filing::OnDay);
        }
        (rows, questions) = (rows + campaign.made.len(), questions + campaign.questions);
    }
    println!(
        "{questions} questions in {mornings} mornings; {unsure} of {rows} rows of no certain day"
    );
    assert!(
        questions < mornings && 4 * unsure < rows,
        "asking about everything would be no answer"
    );
}

#[test]
fn whole_downlinks_of_plans_that_were_driven_need_no_question() {
    for seed in 0..100 {
        let mut campaign = Campaign::new(seed);
        for first_day in [0, 3, 6] {
            let plan = campaign.send(3);
            let days = plan.days().zip(first_day..);
            let mut rows =
                days.flat_map(|(drive, day)| campaign.drive(day, drive, false)).collect_vec();
            rows.shuffle(&mut campaign.rng);
            for part in rows.chunks(campaign.rng.random_range(1..9)) {
                campaign.deliver(part.to_vec());
            }
            campaign.check_place(seed);
            for (drive, day) in plan.days().zip(first_day..) {
                assert_eq!(campaign.mission.plan_of(day).unwrap().waypoints_of(day), Some(drive));
            }
        }
        let mission = &campaign.mission;
        let truly =
            campaign.made.iter().map(|(_, day)| day).dedup_with_count().map(|(count, _)| count);
        assert_eq!(
            mission.days.iter().map(|day| day.measurements).collect_vec(),
            truly.collect_vec(),
            "seed {seed}"
        );
        assert_eq!(campaign.questions, 0, "seed {seed}");
    }
}
