use std::f64::consts::{E, TAU};

use itertools::Itertools;
use ndarray::s;
use outcrop::geo::PixelRect;
use outcrop::novelty::{
    Candidates, Clusters, Embedding, Explorer, Likenesses, Scorer, Source, State, Tile, Words,
};
use outcrop::work::Progress;

use super::{cut, embedding, image, ripples, tiling};
use crate::support::assert_near;

fn open_ground(dimensions: usize) -> Embedding {
    embedding(tiling(|_| State::Usable), dimensions, |_| {})
}

/// A painted-out wall cuts the scene in two, and the top rows hold no data.
fn walled_ground() -> Embedding {
    let state = |position: [u32; 2]| match position {
        [20, _] => State::Skipped,
        [_, 0..20] => State::Frontier,
        _ => State::Usable,
    };
    embedding(tiling(state), 4, |_| {})
}

fn walked(scorer: &Scorer, candidates: Candidates, run: usize, length: usize) -> Explorer {
    let mut explorer = Explorer::for_run(scorer, run, 0);
    explorer.walk(candidates, length, &Progress::default()).unwrap();
    explorer
}

#[test]
fn distance_is_that_to_the_most_similar_seen_tile() {
    let (embedding, seen) = (open_ground(13), [5, 700, 31, 1199]);
    let mut explorer = Explorer::new(&Scorer::Distance(embedding.clone()), seen[0], 0);
    let mut likenesses = Likenesses::new(&embedding, seen[0]);
    for tile in seen {
        explorer.see(tile);
        likenesses.see(tile);
    }
    let ranking = explorer.ranking(Candidates::Anywhere);
    assert_eq!((explorer.path(), ranking.len()), (&seen[..], 1196));
    assert!(ranking.is_sorted_by(|a, b| a.novelty >= b.novelty));
    for scored in ranking {
        let gap = |to| (&embedding.point(scored.tile) - &embedding.point(to)).pow2().sum().sqrt();
        let nearest = seen.into_iter().min_by(|&a, &b| gap(a).total_cmp(&gap(b))).unwrap();
        assert_near(scored.novelty.into(), gap(nearest).into(), 1e-5);
        assert_eq!(likenesses.of(scored.tile).tile, nearest);
    }
}

#[test]
fn the_mixture_changes_with_every_fifth_tile() {
    let embedding = embedding(tiling(|_| State::Usable), 4, |points| points.row_mut(900).fill(9.0));
    let mut explorer = Explorer::new(&Scorer::Mixture(embedding), 0, 0);
    let best = (0..32).map(|tile| {
        explorer.see(tile);
        explorer.ranking(Candidates::Anywhere)[0]
    });
    let best = best.collect_vec();
    assert!(best.iter().all(|best| best.tile == 900));
    let changes =
        (1..32).filter(|&tile| (best[tile].novelty - best[tile - 1].novelty).abs() > 1e-2);
    assert_eq!(changes.collect_vec(), [5, 10, 15, 20, 25, 30]);
}

#[test]
fn rost_is_perplexed_by_the_ground_that_it_has_seen_least() {
    let folder = tempfile::tempdir().unwrap();
    let two_grounds = |col, row, band| match col {
        ..384 => ripples(col, row, band),
        _ => ripples(3 * row, col, 2 - band),
    };
    let tiles = cut(&Source::new(image(&folder.path().join("a.tif"), [512, 256, 3], two_grounds)));
    let layout = tiles.tiling().layout();
    let scorer = Scorer::Rost(Words::new(&tiles, 0, &Progress::default()).unwrap());
    let mut explorer = Explorer::new(&scorer, 0, 0);
    (0..layout.count()).filter(|&tile| layout.window(tile).col < 50).for_each(|t| explorer.see(t));
    let ranking = explorer.ranking(Candidates::Anywhere);
    let columns = ranking.iter().map(|scored| layout.window(scored.tile).col);
    let is_new = columns.filter(|col| !(321..384).contains(col)).map(|col| col >= 384);
    assert_eq!(is_new.dedup().collect_vec(), [true, false]);
}

#[test]
fn every_walk_sees_each_usable_tile_once() {
    let ground = walled_ground();
    let tiling = ground.tiling().clone();
    let scorers =
        [Scorer::Distance(ground.clone()), Scorer::Mixture(ground), Scorer::Random(tiling)];
    for (scorer, candidates) in scorers.iter().cartesian_product(Candidates::ALL) {
        let path = walked(scorer, candidates, 0, usize::MAX).path().to_vec();
        assert_eq!(path[0], Explorer::for_run(&scorers[0], 0, 0).path()[0]);
        assert_eq!(path.into_iter().sorted().collect_vec(), scorer.tiling().usable());
    }
}

#[test]
fn a_boxed_in_walk_goes_on_from_the_nearest_frontier() {
    let tiling = tiling(|_| State::Usable);
    let explorer = walked(&Scorer::Random(tiling.clone()), Candidates::Neighbours, 3, 500);
    let (path, mut jumps) = (explorer.path(), 0);
    for step in 1..path.len() {
        let (seen, here) = (&path[..step], path[step - 1]);
        if tiling.neighbours(here).any(|tile| !seen.contains(&tile)) {
            assert!(tiling.neighbours(here).contains(&path[step]));
        } else {
            let steps = |tile: Tile| tiling.layout().steps_between(here, tile);
            let unseen = tiling.usable().iter().filter(|tile| !seen.contains(tile));
            assert!(unseen.into_iter().all(|&tile| steps(tile) >= steps(path[step])));
            jumps += 1;
        }
    }
    assert!(jumps > 0);
}

#[test]
fn the_tree_stops_at_paint_and_ends_where_data_does() {
    let ground = walled_ground();
    let (tiling, layout) = (ground.tiling(), ground.tiling().layout());
    let tree = Explorer::new(&Scorer::Distance(ground.clone()), layout.tile([5, 28]), 0).tree();
    assert!(tree.nodes.len() > 20);
    assert!(tree.nodes.iter().any(|node| tiling.states()[node.tile] == State::Frontier));
    for node in tree.nodes {
        let [col, row] = layout.position(node.tile);
        assert!(col < 20 && row >= 19 && tiling.is_usable(node.parent));
    }
}

#[test]
fn entropy_is_that_of_the_gaussian_behind_the_points() {
    // The map has a determinant of 3 × 0.5, and it correlates the first two dimensions.
    let sheared = embedding(tiling(|_| State::Usable), 4, |points| {
        for mut point in points.rows_mut() {
            (point[0], point[1]) = (3.0 * point[0], point[0] + 0.5 * point[1]);
        }
    });
    assert_near(sheared.scene_entropy(), 2.0 * (TAU * E).ln() + 1.5_f64.ln(), 0.1);
}

#[test]
fn too_few_tiles_have_a_finite_entropy_and_no_place_on_the_curve() {
    let (embedding, path) = (open_ground(64), (0..95).collect_vec());
    let entropies = [1, 2, 64, 65].map(|length| embedding.entropy(&path[..length]));
    assert!(entropies[0].is_finite() && entropies.is_sorted());
    let curve = embedding.entropy_curve(&path);
    assert_eq!(curve.iter().map(|point| point.0).collect_vec(), [70, 80, 90, 95]);
}

#[test]
fn a_rare_thing_gets_its_own_cluster_until_it_is_seen() {
    let rare = 500..503;
    let embedding = embedding(tiling(|_| State::Usable), 8, |points| {
        points.slice_mut(s![rare.clone(), ..]).mapv_inplace(|value| 10.0 + 0.01 * value);
    });
    let (layout, bounds) = (embedding.tiling().layout(), PixelRect::of_size(160, 120));
    let Clusters { labels, curves } = Clusters::new(&embedding, &[0], bounds);
    let label = |tile| labels.get(layout.centre(tile));
    assert_eq!(
        (0..1200).filter(|&tile| label(tile) == 1).collect_vec(),
        rare.clone().collect_vec()
    );
    assert_eq!((label(0), &curves[0][..]), (0, &[0.0, 1.0, 1.5, 1.75][..]));
    assert_eq!(labels.counts(bounds).keys().max(), Some(&(curves.len() as u16)));
    for curve in &curves[1..] {
        let gains = curve.iter().tuple_windows().map(|(a, b)| b - a).collect_vec();
        assert!(gains[0] < 0.1 && gains.is_sorted_by(|a, b| a > b && *b > 0.0));
    }
    let later = Clusters::new(&embedding, &[0, 500], bounds);
    assert_eq!(later.labels.get(layout.centre(501)), 0);
}
