use glam::DVec3;
use vergence::demo::Set;
use vergence::geometry::Ray;
use vergence::project::Project;

use crate::harness::{Sandbox, keep, psnr};

#[test]
fn with_no_display_the_pincers_build_the_proxy_and_pictures_are_written() {
    let sandbox = Sandbox::new();
    for path in sandbox.run("demo")["pictures"].as_array().unwrap() {
        let path = path.as_str().unwrap();
        keep(&path.replace('/', "-"), &sandbox.picture(path));
    }
    let (project, set) = (Project::open(&sandbox.path("vergence-demo")).unwrap(), Set::build(&|_, _, _| {}));
    for &vertex in &project.proxy.vertices {
        let probes = [-1.0, 1.0].map(|side| Ray {
            origin: vertex + DVec3::new(0.02 * side, -0.02, 0.02),
            direction: DVec3::new(0.0, 1.0, -1.5),
        });
        assert!(
            probes.iter().any(|probe| set.hit(probe).is_some_and(|t| t < 0.05)),
            "{vertex} is not on the street"
        );
    }
    let mut unfilmed = project.viewpoints()[project.pairs.len() / 2].middle();
    unfilmed.scene_from_camera.translation += 0.6 * (unfilmed.forward() + unfilmed.right());
    let score = psnr(&sandbox.picture("vergence-demo/lumigraph.png"), &set.photograph(&unfilmed));
    assert!(score > 25.0, "{score} dB");
}
