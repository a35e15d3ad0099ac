use serde_json::Value;

use super::{image, ripples};
use crate::cli::Shell;

fn length(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

#[test]
fn a_trained_model_explores_ranks_and_is_compared() {
    let shell = Shell::new("".as_ref());
    image(&shell.folder.path().join("a.tif"), [14, 12, 3], ripples);
    let trained = shell.json("novelty train a.tif --autoencoder wae --out wae --epochs 1");
    assert_eq!(trained["tiles"], 99);
    for field in ["train_tiles_per_s", "encode_tiles_per_s", "validation_loss"] {
        assert!(trained[field].as_f64().unwrap() > 0.0);
    }

    let walks = "--steps 70 --runs 2";
    let explored = shell.json(&format!("novelty explore a.tif --model wae --strategy gmm {walks}"));
    let paths = &explored["paths"];
    assert_eq!([paths, &paths[0], &paths[0][0], &explored["entropies"]].map(length), [2, 70, 2, 2]);
    let compared = shell.json(&format!("reproduce puck a.tif --models wae {walks}"));
    assert_eq!([&compared["strategies"], &compared["t_tests"]].map(length), [4, 6]);
    assert_eq!(compared["strategies"][1]["entropy_mean"], explored["entropy_mean"]);
    assert_eq!(length(&shell.json("novelty rank a.tif --model wae --top 5")["ranking"]), 5);

    for (line, words) in [
        ("novelty train a.tif --autoencoder sae --out a.tif", "choose another name"),
        ("novelty train a.tif --autoencoder sae --out no/sae", "no such folder"),
        ("novelty explore a.tif --model a.tif", "a.tif: not a safetensors file"),
        ("novelty explore a.tif --model wae --steps 0", "number of steps"),
        ("novelty rank a.tif --model wae --seen 99,0", "no usable tile"),
    ] {
        let output = shell.output(line);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains(words), "{line}: {message}");
    }
}
