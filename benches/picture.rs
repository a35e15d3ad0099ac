//! The first picture of a scene: all that the window reads between opening the file and showing
//! the whole of it at half size. It prints the seconds, and the bands that it showed.

use std::path::Path;
use std::time::Instant;

use outcrop::analysis::{Palette, Picture};
use outcrop::mission::Mission;
use outcrop::raster::PyramidTile;
use outcrop::workbench::{Lane, Pool, Workbench};
use outcrop::{Error, Result};

fn main() -> Result<()> {
    let Some(path) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) else {
        println!("scripts/bench runs this on a cube");
        return Ok(());
    };
    let pool = Pool::for_this_thread();
    let began = Instant::now();
    let bench = Workbench::new(Mission::of_scene(Path::new(&path))?, pool.clone());
    let image = bench.wait(Workbench::required_image)?;
    let scene = image.grid().bounds();
    let bands = Palette::TrueColour.bands(&image).ok_or(Error::invalid("it has no true colour"))?;
    let picture = Picture::Bands(image, bands);

    let sampled = picture.clone();
    let stretch = move |_: &_| sampled.sorted_sample(scene, None).map(drop);
    let mut tasks = vec![pool.spawn(Lane::Quick, "Sampling", stretch)];
    for tile in [PyramidTile::overview(scene)].into_iter().chain(PyramidTile::covering(scene, 1)) {
        let picture = picture.clone();
        let read = move |_: &_| picture.texels(tile.window(scene), tile.step()).map(drop);
        tasks.push(pool.spawn(Lane::Quick, "Reading", read));
    }
    for mut task in tasks {
        loop {
            match task.take() {
                Some(result) => break result?,
                None => std::thread::park(),
            }
        }
    }
    let [red, green, blue] = bands.map(|band| band + 1);
    println!("{} {red} {green} {blue}", began.elapsed().as_secs_f64());
    Ok(())
}
