//! One self-contained page for the planning meeting.

mod map;

use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::fields::text_of;
use super::{CommandPlan, Sheet, Stop};
use crate::Result;
use crate::analysis::Beliefs;
use crate::mission::{Mission, Unit};
use crate::quantity::{bits, count, duration, energy, length, percent};
use crate::raster::{Label, Rgb, hex};
use crate::scene::Image;

/// The page runs nothing and fetches nothing, whatever the names in it.
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
const STYLE: &str = include_str!("../../../assets/report.css");
/// The minerals that stand for a unit.
const MINERALS_NAMED: usize = 4;

pub fn page(sheet: &Sheet, beliefs: Option<&Beliefs>, scene: Option<&Image>) -> Result<String> {
    let (mission, plan, usage) = (sheet.mission, sheet.plan, sheet.plan.usage());
    let figures = [
        ("Expected gain", bits(plan.gain_bits())),
        ("Measurements", plan.stops.iter().filter(|stop| stop.measure).count().to_string()),
        ("Length", length(usage.length_m)),
        ("Duration", duration(usage.time_s)),
        ("Energy", energy(usage.energy_wh)),
        ("Budget", plan.resource.quantity(plan.budget)),
    ];
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (sheet.title()) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                h1 { (sheet.title()) }
                @if let Some(warning) = mission.start_warning() { p { strong { (warning) } } }
                dl.figures { @for (name, figure) in figures { div { dt { (name) } dd { (figure) } } } }
                (map::figure(mission, plan, beliefs, scene)?)
                (checks(plan))
                @if let Some(beliefs) = beliefs.filter(|beliefs| !beliefs.regions.is_empty()) { (questions(mission, plan, beliefs)) }
                @for day in plan.each_day() { (stops(plan, &day)) }
                @if let Some(beliefs) = beliefs { (hypotheses(mission, beliefs)) }
                h2 { "How this plan was made" }
                dl.origin {
                    @for (key, value) in sheet.summary().iter().filter(|(_, value)| !value.is_null()) {
                        dt { (key) } dd { (text_of(value)) }
                    }
                }
                p.quiet { "This is input to the mission's own checks, not a flight product." }
            }
        }
    };
    Ok(page.into_string() + "\n")
}

fn checks(plan: &CommandPlan) -> Markup {
    html! {
        h2 { "Checks" }
        table {
            @for check in &plan.checks.list {
                tr { th { (check.title()) } td { (check.result.name()) } td.quiet { (check.detail) } }
            }
        }
    }
}

/// The regions that the plan measures, those that it expects most of first.
fn questions(mission: &Mission, plan: &CommandPlan, beliefs: &Beliefs) -> Markup {
    let measured = plan.stops.iter().enumerate().filter(|(_, stop)| stop.measure);
    let by_region = measured
        .filter_map(|(index, stop)| Some((stop.region.clone()?, (index, stop))))
        .into_group_map();
    let gain = |stops: &[(usize, &Stop)]| stops.iter().map(|(_, stop)| stop.gain_bits).sum::<f64>();
    let regions = by_region
        .into_iter()
        .sorted_by(|a, b| gain(&b.1).total_cmp(&gain(&a.1)).then(a.0.cmp(&b.0)));
    html! {
        h2 { "What the plan would settle" }
        table {
            tr { th { "Region" } th { "Belief today" } th { "The question" } th { "Waypoints" } th.number { "Gain" } }
            @for ((id, name), stops) in regions {
                tr {
                    th { (name) }
                    td { (belief(&mission.hypotheses.units, beliefs, id)) }
                    td {
                        @if let Some(reason) = &stops[0].1.reason {
                            "Tell " (reason.tells_apart()) "." br; span.quiet { (reason.would_settle()) }
                        } @else { "No reading would change this belief." }
                    }
                    td { (stops.iter().map(|(index, _)| index).join(", ")) }
                    td.number { (bits(gain(&stops))) }
                }
            }
        }
    }
}

fn belief(units: &[Unit], beliefs: &Beliefs, region: Label) -> Markup {
    let verdict = &beliefs.regions[&region];
    let shares = units.iter().zip(&verdict.posterior).sorted_by(|a, b| b.1.total_cmp(a.1));
    html! {
        div.bar {
            @for (unit, &share) in shares {
                span style={ "flex:" (format!("{share:.4}")) ";background:" (hex(unit.colour)) } title={ (unit.name) " " (percent(share)) } {}
            }
        }
        span.quiet { (bits(verdict.entropy_bits)) " after " (count(verdict.belief.readings().len(), "reading")) }
    }
}

fn hypotheses(mission: &Mission, beliefs: &Beliefs) -> Markup {
    let Ok(model) = &beliefs.model else { return html! {} };
    let table = &model.unit_minerals;
    let minerals = |unit: usize| {
        let shares =
            table.columns.iter().zip(table.values.row(unit)).filter(|(_, share)| **share > 0.0);
        let commonest = shares.sorted_by(|a, b| b.1.total_cmp(a.1)).take(MINERALS_NAMED);
        commonest.map(|(name, &share)| format!("{name} {}", percent(share))).join(", ")
    };
    html! {
        h2 { "Hypotheses" }
        table {
            tr { th { "Unit" } th { "Its commonest minerals" } }
            @for (index, unit) in mission.hypotheses.units.iter().enumerate() {
                tr { th { (swatch(unit.colour)) (unit.name) } td { (minerals(index)) } }
            }
        }
    }
}

/// The measurements and the night of one day, numbered as in the whole plan.
fn stops(plan: &CommandPlan, day: &CommandPlan) -> Markup {
    let (index, usage) = (day.stops[0].day, day.usage());
    let listed = plan
        .stops
        .iter()
        .enumerate()
        .filter(|(_, stop)| stop.day == index && (stop.measure || stop.is_overnight));
    html! {
        h2 { (plan.clock.name(index)) }
        p.quiet {
            @if let Some(start) = day.time(0.0) { "From " (start.format("%Y-%m-%d %H:%M UTC")) ": " }
            (length(usage.length_m)) " in " (duration(usage.time_s)) ", for " (bits(day.gain_bits())) "."
        }
        table {
            tr { th.number { "Waypoint" } th.number { "Time" } th { "Pixel" } th { "Region" } th { "Why" } th.number { "Gain" } }
            @for (index, stop) in listed {
                tr {
                    td.number { (index) }
                    td.number { (plan.time_of_day(stop.arrival_s)) }
                    td { (stop.pixel) }
                    td { @if let Some((_, name)) = &stop.region { (name) } }
                    td {
                        @if let Some(target) = &stop.target { b { (target) } " " }
                        @if stop.is_pinned { span.tag { "Pinned" } }
                        @if let Some(reason) = &stop.reason { "Tells " (reason.tells_apart()) " " }
                        @if stop.is_overnight { span.tag { "Overnight" } }
                    }
                    td.number { @if stop.measure { (bits(stop.gain_bits)) } }
                }
            }
        }
    }
}

fn swatch(colour: Rgb) -> Markup {
    html! { span.swatch style={ "background:" (hex(colour)) } {} }
}
