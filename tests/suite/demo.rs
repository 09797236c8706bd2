use glam::{DVec2, DVec3, dvec2};
use vergence::demo::DemoScene;
use vergence::geometry::Ray;
use vergence::project::Project;

use crate::editing::click_on;
use crate::harness::{Sandbox, keep, parse, psnr};

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn with_no_display_the_pincers_build_the_proxy_pictures_are_written_and_a_figure_finds_the_sun() {
    let sandbox = Sandbox::new();
    let report = sandbox.run("demo");
    assert_eq!(report["project"], "vergence-demo");
    for path in report["pictures"].as_array().unwrap() {
        let path = path.as_str().unwrap();
        keep(&path.replace('/', "-"), &sandbox.picture(path));
    }
    let project = Project::open(&sandbox.path("vergence-demo")).unwrap();
    let set = DemoScene::build(&|_, _, _| {});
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

    // The sun is the one that `src/demo/light.rs` shines with, warmer than its sky.
    sandbox.run("impossible new triangle vergence-demo");
    let figures = Project::open(&sandbox.path("vergence-demo")).unwrap().figures;
    let key = figures.lights[0];
    let error = key.direction.angle_between(DVec3::new(-0.56, -0.62, 0.55)).to_degrees();
    assert!(error < 10.0 && key.softness_deg < 5.0, "{key:?} is {error}° off");
    assert!(key.colour.0[0] > key.colour.0[2], "{key:?}");

    // The first house's corner casts its shadow on the second.
    let view = &project.capture.views[20];
    let [thing, shadow] = [DVec3::new(-2.12, 10.3, 4.0), DVec3::new(-1.126, 11.4, 3.024)].map(|point| {
        let pixel = view.camera.project(point).unwrap().round();
        format!("{},{}", pixel.x, pixel.y)
    });
    let pointing = |thing, shadow| {
        format!("impossible match-light vergence-demo --view {} --thing {thing} --shadow {shadow}", view.name)
    };
    let pointed: DVec3 = parse(&sandbox.run(&pointing(&thing, &shadow))["key"]["direction"]);
    assert!(pointed.angle_between(DVec3::new(-0.56, -0.62, 0.55)).to_degrees() < 2.0, "{pointed}");
    sandbox.refuses(&pointing(&shadow, &thing), "must be higher than its shadow");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn a_click_on_a_corner_of_the_street_lands_on_it_and_one_on_the_sky_is_refused() {
    let sandbox = Sandbox::new();
    let set = DemoScene::build(&|_, _, _| {});
    let mut demo = vergence::demo::create(&sandbox.path("p"), &|_, _, _| {}).unwrap();
    let eye = demo.project.viewpoints()[demo.pair].eyes[0];
    set.photograph(&eye).save(sandbox.path("eye.png")).unwrap();
    let depth = |pixel: DVec2| set.hit(&eye.ray(pixel));
    let corners: Vec<DVec2> = parse(&sandbox.ask_peer("corners.py eye.png"));
    // Only the photos are to tell: a few sparse points are left, to say how deep the scene is.
    demo.project
        .capture
        .views
        .iter_mut()
        .for_each(|view| view.observations = view.observations.iter().step_by(100).copied().collect());

    let placed = click_on(&demo.project, demo.pair, &corners);
    // At an outline either surface is right.
    let is_true = |vertex: DVec3| {
        let around = (0..9)
            .map(|i| eye.project(vertex).unwrap() + dvec2(f64::from(i % 3 - 1), f64::from(i / 3 - 1)) * 1.5);
        around.filter_map(depth).any(|truth| (eye.depth(vertex) / truth - 1.0).abs() < 0.01)
    };
    let made = placed.iter().flatten().count();
    let good = placed.iter().flatten().filter(|&&vertex| is_true(vertex)).count();
    println!("of {} corners, {made} got a vertex, {good} within 1 %", corners.len());
    assert!(good * 10 >= corners.len() * 9);

    let sky = (0..100)
        .map(|x| dvec2(f64::from(x) * 10.0, 12.0))
        .filter(|&pixel| [-9.0, 9.0].iter().all(|&dx| depth(pixel + dvec2(dx, 9.0)).is_none()));
    let refusals = click_on(&demo.project, demo.pair, &sky.collect::<Vec<_>>());
    assert!(
        !refusals.is_empty()
            && refusals
                .iter()
                .all(|outcome| outcome.as_ref().is_err_and(|message| message.starts_with("No vertex")))
    );
}
