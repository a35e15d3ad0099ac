//! The report's map: the scene and the beliefs as one picture, and the route drawn over it.

use std::collections::BTreeMap;
use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{ImageFormat, RgbImage};
use itertools::Itertools;
use maud::{Markup, html};

use super::swatch;
use crate::analysis::{Beliefs, overview};
use crate::geo::{PixelRect, Ruler};
use crate::mission::Mission;
use crate::quantity::{length, round_below};
use crate::raster::{Label, Rgb};
use crate::scene::Image;
use crate::uplink::CommandPlan;
use crate::{Error, Result};

/// The map's width in its own units, which are about the reader's pixels.
const WIDTH: f64 = 1000.0;
const BARE_GROUND: Rgb = [0xd5, 0xd8, 0xdc];
const OUTLINE: Rgb = [0x20, 0x24, 0x28];
const KEEP_OUT: Rgb = [0xff, 0x4f, 0x5e];
/// Numbers that lie closer together than this would cover each other.
const MARK_SPACING: f64 = 21.0;

pub fn figure(
    mission: &Mission,
    plan: &CommandPlan,
    beliefs: Option<&Beliefs>,
    scene: Option<&Image>,
) -> Result<Markup> {
    let area = surroundings(plan, mission.study_area);
    let ruler = Ruler::new(&mission.grid)?;
    let [across_m, down_m] = ruler.pixel_size_m(area.middle());
    let scale = WIDTH / (f64::from(area.width) * across_m);
    let height = (f64::from(area.height) * down_m * scale).round();
    let place = |[x, y]: [f64; 2]| {
        [(x - f64::from(area.col)) * across_m, (y - f64::from(area.row)) * down_m]
            .map(|metres| (metres * scale).round())
    };
    let line = plan.stops.iter().map(|stop| place(stop.scene_position).iter().join(",")).join(" ");
    let mut marks = Vec::<(usize, [f64; 2], bool)>::new();
    let nights_first = plan
        .stops
        .iter()
        .enumerate()
        .sorted_by_key(|(index, stop)| !(stop.is_overnight || *index == 0));
    for (index, stop) in
        nights_first.filter(|(index, stop)| stop.measure || stop.is_overnight || *index == 0)
    {
        let [x, y] = place(stop.scene_position);
        if marks.iter().all(|(_, [a, b], _)| (a - x).hypot(b - y) >= MARK_SPACING) {
            marks.push((index, [x, y], stop.is_overnight || index == 0));
        }
    }

    let units = &mission.hypotheses.units;
    let mut favourites: BTreeMap<Label, usize> = beliefs
        .iter()
        .flat_map(|beliefs| &beliefs.regions)
        .filter_map(|(&id, verdict)| Some((id, verdict.favourite()?)))
        .collect();
    let in_view = mission.regions.map.counts(area);
    favourites.retain(|id, _| in_view.contains_key(id));
    let tints = favourites.iter().map(|(&id, &unit)| (id, units[unit].colour)).collect();
    let bar_m = round_below(WIDTH / 5.0 / scale);
    Ok(html! {
        figure {
            svg viewBox={ "0 0 " (WIDTH) " " (height) } role="img" aria-label="Map of the traverse" {
                image width=(WIDTH) height=(height) preserveAspectRatio="none" href=(picture(mission, area, scene, &tints)?) {}
                polyline.casing points=(line) {}
                polyline.route points=(line) {}
                @for (index, [x, y], is_camp) in marks {
                    g.mark.camp[is_camp] transform={ "translate(" (x) " " (y) ")" } {
                        title { (plan.stops[index].purpose()) }
                        circle r="10" {}
                        text { (index) }
                    }
                }
                g.scale transform={ "translate(20 " (height - 20.0) ")" } {
                    path d={ "M0 0h" ((bar_m * scale).round()) } {}
                    text y="-9" { (length(bar_m)) }
                }
                @if let Some([x, y]) = ruler.north(area.middle()) {
                    g.scale transform={ "translate(" (WIDTH - 30.0) " 44) rotate(" (x.atan2(-y).to_degrees().round() + 0.0) ")" } {
                        path d="M0 16V-10M-6 -3L0 -11L6 -3" {}
                        text x="-5" y="-18" { "N" }
                    }
                }
            }
            figcaption {
                "Waypoints by number; dark ones are the start and the nights. "
                @if !favourites.is_empty() { "Regions are tinted by their most probable unit: " }
                @for &unit in favourites.values().unique().sorted() { span.key { (swatch(units[unit].colour)) (units[unit].name) } " " }
                @if !mission.forbidden_ground().is_empty() { span.key { (swatch(KEEP_OUT)) "Keep-out zone (striped)" } }
            }
        }
    })
}

/// The part of the study area around a route, about half as wide again as it is high.
fn surroundings(plan: &CommandPlan, study_area: PixelRect) -> PixelRect {
    let extent = |axis: usize| {
        plan.stops
            .iter()
            .map(|stop| stop.pixel.centre()[axis])
            .minmax()
            .into_option()
            .unwrap_or_default()
    };
    let [(left, right), (top, bottom)] = [0, 1].map(extent);
    let width =
        (1.25 * (right - left)).max(1.9 * (bottom - top)).max(f64::from(study_area.width) / 4.0);
    let corner = |side: f64| {
        study_area.nearest([
            left.midpoint(right) + side * width / 2.0,
            top.midpoint(bottom) + side * width / 3.0,
        ])
    };
    PixelRect::between(corner(-1.0), corner(1.0))
}

/// A PNG, as a URL that holds it.
fn picture(
    mission: &Mission,
    area: PixelRect,
    scene: Option<&Image>,
    tints: &BTreeMap<Label, Rgb>,
) -> Result<String> {
    let side = area.width.max(area.height);
    let (step, zoom) = (side.div_ceil(WIDTH as u32), (WIDTH as u32).div_ceil(side));
    let ground = scene.map(|scene| overview(scene, area, step)).transpose()?;
    let (regions, keep_out) =
        (mission.regions.map.read(area, step), mission.forbidden_ground().read(area, step));
    let sample = |x: u32, y: u32| [(y / zoom) as usize, (x / zoom) as usize];
    let mix = |under: Rgb, over: Rgb, share: f32| {
        std::array::from_fn(|c| {
            (f32::from(under[c]) * (1.0 - share) + f32::from(over[c]) * share) as u8
        })
    };
    let picture =
        RgbImage::from_fn(regions.ncols() as u32 * zoom, regions.nrows() as u32 * zoom, |x, y| {
            let at = sample(x, y);
            let mut colour = ground.as_ref().and_then(|ground| ground[at]).unwrap_or(BARE_GROUND);
            colour = tints.get(&regions[at]).map_or(colour, |&tint| mix(colour, tint, 0.4));
            if [sample(x + 1, y), sample(x, y + 1)]
                .iter()
                .any(|&next| regions.get(next).is_some_and(|&id| id != regions[at]))
            {
                colour = mix(colour, OUTLINE, 0.6);
            }
            image::Rgb(if keep_out[at] != 0 && (x + y) % 8 < 3 { KEEP_OUT } else { colour })
        });
    let mut png = Cursor::new(Vec::new());
    picture.write_to(&mut png, ImageFormat::Png).map_err(Error::invalid)?;
    Ok(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png.into_inner())))
}
