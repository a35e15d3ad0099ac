//! Imports follow the layers of `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

#[test]
fn no_module_imports_a_lower_layer() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let rows = page.lines().filter(|line| line.starts_with("| `")).skip(1);
    let layers: Vec<Vec<&str>> = rows
        .map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2).collect())
        .collect();
    assert!(layers.len() > 10);
    for (depth, layer) in layers.iter().enumerate() {
        for file in layer.iter().flat_map(|module| sources(&root.join("src").join(module))) {
            let text = fs::read_to_string(&file).unwrap();
            let imports = text.lines().filter(|line| line.starts_with("use crate::"));
            for (line, lower) in imports.flat_map(|line| {
                layers[depth + 1..].concat().into_iter().map(move |lower| (line, lower))
            }) {
                assert!(
                    !line.starts_with(&format!("use crate::{lower}::")),
                    "{}: {line}",
                    file.display()
                );
            }
        }
    }
}
