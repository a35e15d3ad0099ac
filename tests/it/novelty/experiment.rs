use itertools::Itertools;
use outcrop::experiments::puck::{Entrant, Experiment, Protocol, Results};
use outcrop::novelty::autoencoder::Kind;
use outcrop::novelty::{Source, Strategy};
use outcrop::work::Progress;

use super::{cut, embedding, image, ripples};
use crate::scene::assert_fails;

/// Two latent spaces of one small scene. In the judge's, every tenth tile lies far out.
fn experiment() -> Experiment {
    let folder = tempfile::tempdir().unwrap();
    let tiles = cut(&Source::new(image(&folder.path().join("a.tif"), [20, 16, 3], ripples)));
    let blind = embedding(tiles.tiling().clone(), 3, |_| {});
    let judge = embedding(tiles.tiling().clone(), 4, |points| {
        points.outer_iter_mut().step_by(10).for_each(|mut point| point *= 5.0);
    });
    let embeddings = [(Kind::Variational, blind), (Kind::Wasserstein, judge)];
    let protocol = Protocol { runs: 12, length: 30, ..Protocol::default() };
    Experiment::new(&tiles, &embeddings, protocol, &Progress::default()).unwrap()
}

#[test]
fn all_walk_from_the_same_starts_and_distance_beats_chance() {
    let mut reports: Vec<Results> = Vec::new();
    let results = experiment().run(|so_far| reports.push(so_far.clone()), &Progress::default());
    let results = results.unwrap();
    assert_eq!(reports.last(), Some(&results));
    assert!(reports.iter().all(|it| it.rows.iter().map(|row| row.walks.len()).all_equal()));

    let titles = results.rows.iter().map(|row| row.entrant.title()).join(", ");
    assert_eq!(titles, "VAE distance, VAE GMM, WAE distance, WAE GMM, ROST, random");
    let starts = results.rows.iter().map(|row| row.walks.iter().map(|it| it.path[0]).collect_vec());
    assert!(starts.dedup().exactly_one().is_ok_and(|starts| starts.iter().unique().count() > 8));

    let distance = &results.rows[2];
    assert_eq!(distance.entrant, Entrant::new(Kind::Wasserstein, Strategy::Distance));
    assert_eq!(distance.mean_curve().last(), Some(&(30, distance.summary()[0])));
    let test = distance.against(results.row(Strategy::Random).unwrap()).unwrap();
    assert!(test.mean_difference > 0.0 && test.p < 0.01, "{test:?}");
}

#[test]
fn the_threads_do_not_change_the_walks() {
    let mut experiment = experiment();
    experiment.protocol.runs = 4;
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| experiment.run(|_| {}, &Progress::default()).unwrap())
    });
    assert_eq!(one, three);
    experiment.protocol.runs = 0;
    assert_fails(experiment.run(|_| {}, &Progress::default()), &["runs", "not 0"]);
}
