//! A route by hand.

use crate::gui::desk::Desk;
use crate::mission::RouteEdit;

/// Leads the drawn route on to the site nearest to a position. Going back onto it cuts it there.
pub fn draw_to(desk: &mut Desk, position: [f64; 2], is_press: bool) {
    let (Ok(lattice), mission) = (desk.bench.lattice(), desk.mission()) else { return };
    let site = lattice.nearest(mission.study_area.nearest(position));
    let mut sites = mission.route.drawn;
    if is_press && mission.route.start.is_some_and(|start| lattice.nearest(start) == site) {
        sites.clear();
    } else if let Some(index) = sites.iter().rposition(|&other| other == site).filter(|_| is_press)
    {
        sites.truncate(index);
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
