//! Vicon's VSK files: each segment with three or more markers is a body.

use std::collections::HashMap;

use glam::DVec3;
use indexmap::IndexMap;

use super::Layout;
use crate::formats::{Malformed, xml};

/// Markers on skin stray much further from their places than those on a rigid object.
const SKELETON_TOLERANCE: f64 = 0.02;

/// An object of one segment takes `object_name`, as it does in Tracker.
pub(super) fn parse(text: &str, object_name: &str) -> Result<Vec<Layout>, Malformed> {
    let document = xml::parse(text)?;
    if !document.root_element().has_tag_name("KinematicModel") {
        return Err(Malformed::new("this XML is not a VSK file: its root is not KinematicModel"));
    }
    let named = |tags: [&'static str; 2]| {
        document.descendants().filter(move |node| tags.contains(&node.tag_name().name()))
    };
    let parameters: HashMap<&str, &str> = named(["Parameter", "StaticParameter"])
        .filter_map(|node| node.attribute("NAME").zip(node.attribute("VALUE")))
        .collect();
    let term = |word: &str| {
        let (sign, name) = word.strip_prefix('-').map_or((1.0, word), |name| (-1.0, name));
        let name = name.trim_matches('\'');
        parameters.get(name).unwrap_or(&name).parse().ok().map(|value: f64| sign * value / 1000.0)
    };

    let mut segments: IndexMap<&str, IndexMap<String, DVec3>> = IndexMap::new();
    for node in named(["Marker", "TargetLocalPointToWorldPoint"]) {
        let name = node.attribute("MARKER").or(node.attribute("NAME"));
        let (Some(name), Some(segment), Some(position)) =
            (name, node.attribute("SEGMENT"), node.attribute("POSITION"))
        else {
            continue;
        };
        let terms = position
            .split_whitespace()
            .map(term)
            .collect::<Option<Vec<f64>>>()
            .and_then(|terms| <[f64; 3]>::try_from(terms).ok());
        let terms = terms.ok_or_else(|| {
            xml::error_at(node, format_args!("the position `{position}` is not three numbers or parameters"))
        })?;
        segments.entry(segment).or_default().insert(name.into(), terms.into());
    }
    let is_object = segments.len() == 1;
    let layout = |(segment, markers): (&str, _)| match is_object {
        true => Layout::new(object_name, markers),
        false => Layout { tolerance: SKELETON_TOLERANCE, ..Layout::new(segment, markers) },
    };
    Ok(segments.into_iter().filter(|(_, markers)| markers.len() >= 3).map(layout).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{damaged, seeded};

    const OBJECT: &str = r#"<?xml version="1.0"?><KinematicModel><Parameters><Parameter NAME="w" VALUE="40" PRIOR="9"/>
        </Parameters><TargetSet><Targets><TargetLocalPointToWorldPoint MARKER="a" SEGMENT="Root" POSITION="-'w' w 5"/>
        <TargetLocalPointToWorldPoint MARKER="b" SEGMENT="Root" POSITION="0 0 0"/>
        <TargetLocalPointToWorldPoint MARKER="c" SEGMENT="Root" POSITION="0 70 0"/>
        </Targets></TargetSet></KinematicModel>"#;

    #[test]
    fn an_object_has_its_files_name_and_its_parameters_values() {
        let wand = &parse(OBJECT, "Wand").unwrap()[0];
        assert_eq!((wand.name.as_str(), wand.markers["a"]), ("Wand", DVec3::new(-0.04, 0.04, 0.005)));
        assert!(parse(&OBJECT.replace("0 70 0", "0 w*2 0"), "Wand").unwrap_err().0.starts_with("line 4"));
        assert!(parse(&"<a>".repeat(100_000), "deep").unwrap_err().0.contains("nest deeper"));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn damage_gives_an_error_or_whole_bodies(seed: u64) {
            let bodies = parse(&String::from_utf8_lossy(&damaged(OBJECT.as_bytes(), seed)), "Wand");
            prop_assert!(bodies.unwrap_or_default().iter().all(|body| body.markers.len() == 3));
        }
    }
}
