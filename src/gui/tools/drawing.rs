//! A route by hand.

use crate::geo::Pixel;
use crate::gui::desk::Desk;
use crate::mission::RouteEdit;

/// Leads the drawn route on to a position. Going back onto it cuts it there.
pub fn draw_to(desk: &mut Desk, position: [f64; 2], is_press: bool) {
    let (Ok(lattice), mission) = (desk.bench.lattice(), desk.mission()) else { return };
    let site = mission.site_for(&lattice, mission.study_area.nearest(position));
    let is_here = |other: &Pixel| lattice.nearest(*other) == lattice.nearest(site);
    let mut sites = mission.route.drawn;
    if is_press && mission.route.start.as_ref().is_some_and(is_here) {
        sites.clear();
    } else if let Some(index) = sites.iter().rposition(is_here).filter(|_| is_press) {
        sites.truncate(index);
    } else if !is_press && sites.last().is_some_and(|&last| lattice.steps_between(last, site) == 0)
    {
        return;
    }
    // A pointer that moves diagonally brushes the sites beside its way.
    if let [.., before, _] = sites[..]
        && !is_press
        && lattice.steps_between(before, site) <= 1
    {
        sites.pop();
    }
    sites.push(site);
    sites.dedup();
    desk.edit(RouteEdit::Drawn(sites));
}
