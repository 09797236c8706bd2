//! Holds the source to the floors that `docs/architecture.md` gives.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::harness::repository;

fn files_under(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.into()],
    }
}

#[test]
fn a_module_imports_only_from_floors_below_its_own() {
    let page = fs::read_to_string(repository("docs/architecture.md")).unwrap();
    let row = |line: &'_ str| {
        let mut cells = line.split('|').skip(1).map(str::trim);
        let floor: u8 = cells.next()?.parse().ok()?;
        Some((cells.next()?.trim_matches('`').to_owned(), floor))
    };
    let floors: HashMap<String, u8> = page.lines().filter_map(row).collect();
    for path in files_under(&repository("src")) {
        let module = Path::new(path.strip_prefix(repository("src")).unwrap().iter().next().unwrap())
            .with_extension("");
        let module = module.to_str().unwrap();
        if ["lib", "main", "testing"].contains(&module) {
            continue;
        }
        for import in fs::read_to_string(&path).unwrap().split("crate::").skip(1) {
            let other = import.split(|c: char| !c.is_alphanumeric()).next().unwrap();
            let is_allowed = other == module
                || other == "testing"
                || floors.get(other).is_some_and(|&floor| floor < floors[module]);
            assert!(is_allowed, "{} imports `{other}`", path.display());
        }
    }
}
