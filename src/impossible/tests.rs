use glam::{DQuat, DVec3, UVec2};

use super::*;
use crate::geometry::{Camera, Lens, Mesh, Rigid};
use crate::proxy::{DefaultCamera, Proxy};

fn staged(figure: impl Into<Design>) -> (FigureModel, DefaultCamera) {
    let mut proxy = Proxy::new(Mesh::default());
    place(
        &mut proxy,
        figure,
        Site { foot: DVec3::ZERO, size: 1.0, up: DVec3::Z, eye: None, has_photos: false },
    );
    assert_eq!(proxy.figures().check(proxy.mesh(), DVec3::Z), Ok(()));
    (FigureModel::new(&proxy, DVec3::Z, false), proxy.figures().viewpoint.unwrap())
}

fn direction(azimuth: i32, elevation: i32) -> DVec3 {
    DQuat::from_rotation_z(f64::from(azimuth).to_radians())
        * DQuat::from_rotation_y(-f64::from(elevation).to_radians())
        * DVec3::X
}

#[test]
fn anchors_stay_within_a_pixel_in_both_eyes_as_the_view_turns() {
    for &(name, figure) in Preset::NAMED {
        let (model, DefaultCamera { eye, target, .. }) = staged(figure);
        for (turn, remoteness) in (-9..=9).step_by(3).flat_map(|turn| [(turn, 1.0), (turn, 500.0)]) {
            let middle =
                target + DQuat::from_rotation_z(f64::from(turn).to_radians()) * (eye - target) * remoteness;
            let pose = Pose::new(&model, middle);
            assert!(pose.holds(), "{name}, turned by {turn}°");
            for side in [-1.0, 1.0].map(|side| middle + DVec3::Z.cross(middle - target) * side / 60.0) {
                let lens = Lens::pinhole(UVec2::splat(1000), 3200.0 * remoteness);
                let camera = Camera { lens, scene_from_camera: Rigid::looking_at(side, target, DVec3::Z) };
                let pixel = |point: DVec3| camera.project(point).unwrap();
                for anchor in &model.objects[0].anchors {
                    let [a, b] = pose.beside(side).alignments[0].ends(anchor);
                    let along = anchor.along.map(|along| (pixel(b + 0.01 * along) - pixel(b)).normalize());
                    let miss = along.map_or(pixel(a).distance(pixel(b)), |along| {
                        along.perp_dot(pixel(a) - pixel(b)).abs()
                    });
                    assert!(miss < 1.0, "{name}, turned by {turn}°: {miss} px");
                }
            }
        }
    }
}

#[test]
fn from_behind_the_triangle_is_the_possible_object() {
    let (model, DefaultCamera { target, .. }) = staged(Preset::Triangle);
    let pose = Pose::new(&model, target + direction(200, 30) * 4.0);
    let piece = model.piece("triangle-near-end").unwrap();
    assert!(!pose.holds() && pose.cuts(piece).is_empty() && pose.mesh(piece).vertices == piece.mesh.vertices);
}

#[test]
fn the_automatic_plane_copies_better_than_any_fixed_one_and_than_the_true_shadow() {
    let lights: Vec<DVec3> = (0..360)
        .step_by(20)
        .flat_map(|azimuth| (5..90).step_by(16).map(move |elevation| direction(azimuth, elevation)))
        .collect();
    for &(name, figure) in Preset::NAMED {
        let (model, home) = staged(figure);
        let pose = Pose::new(&model, home.eye);
        let silhouette = pose.silhouette(0);
        let mean = |fixed: Option<(DVec3, f64)>| {
            let distances = lights.iter().map(|&light| {
                let flattening = fixed.map_or_else(
                    || silhouette.flattening(light, 1.0),
                    |(normal, strength)| silhouette.onto(normal, strength),
                );
                pose.shadow_distance(0, &silhouette, &flattening, light).min(20.0)
            });
            distances.sum::<f64>() / lights.len() as f64
        };
        let upright = (0..360)
            .step_by(15)
            .map(|azimuth| direction(azimuth, 0))
            .filter(|normal| normal.dot((home.eye - home.target).normalize()) > 0.1);
        let automatic = mean(None);
        let fixed = upright.map(|normal| mean(Some((normal, 1.0)))).fold(f64::MAX, f64::min);
        let truth = mean(Some((DVec3::X, 0.0)));
        println!("{name}: automatic {automatic:.2}, best fixed {fixed:.2}, true {truth:.2}");
        assert!(automatic < fixed && automatic < truth, "{name}");
    }
}

#[test]
fn a_sweep_of_the_light_never_jumps_and_never_grazes_the_plane() {
    for &(name, figure) in Preset::NAMED {
        let (model, home) = staged(figure);
        let pose = Pose::new(&model, home.eye);
        let height = home.field_of_view_deg.to_radians();
        let silhouette = pose.silhouette(0);
        let shadow = |light: DVec3, strength: f64| -> Vec<_> {
            let plane = silhouette.flattening(light, strength);
            assert!(plane.normal.dot(light).abs() > 0.2 || plane.strength == 0.0);
            let corners = model
                .pieces_of(0)
                .flat_map(|piece| piece.mesh.vertices.iter().step_by(7).map(move |&vertex| (piece, vertex)));
            corners
                .map(|(piece, vertex)| silhouette.shadow_of(plane.slide(&pose, piece, vertex), light))
                .collect()
        };
        let around = [30, 50, 70]
            .map(|elevation| (0..=360).map(|azimuth| direction(azimuth, elevation)).collect::<Vec<_>>());
        let over =
            [45, 135].map(|azimuth| (25..156).map(|elevation| direction(azimuth, elevation)).collect());
        for sweep in around.into_iter().chain(over) {
            let shadows: Vec<_> = sweep.iter().map(|&light| shadow(light, 1.0)).collect();
            for ([before, after], light) in shadows.array_windows().zip(&sweep) {
                let step = before.iter().zip(after).map(|(a, b)| a.distance(*b)).sum::<f64>()
                    / before.len() as f64
                    / height;
                assert!(step < 0.08, "{name}: the shadow moves by {step} of the picture at {light}");
            }
        }
    }
}

#[test]
fn every_pattern_tiles() {
    for name in crate::proxy::Paint::PATTERNS {
        let picture = patterns::pattern(name, 256).unwrap();
        let step = |a: (u32, u32), b: (u32, u32)| u32::from(picture[a][0].abs_diff(picture[b][0]));
        assert!(
            (0..256).map(|i| step((0, i), (255, i)) + step((i, 0), (i, 255))).sum::<u32>() < 256 * 20,
            "{name}"
        );
    }
}

#[test]
fn each_figures_own_light_gives_its_full_copycat_shadow() {
    for &(name, figure) in Preset::NAMED {
        let (model, home) = staged(figure);
        let silhouette = Pose::new(&model, home.eye).silhouette(0);
        assert_eq!(silhouette.flattening(model.figures.lights[0].direction, 1.0).strength, 1.0, "{name}");
    }
}

#[test]
fn each_bent_figure_differs_from_the_others_and_brings_a_far_bar_before_a_near_one() {
    let mut meshes = Vec::new();
    for design in Design::bent() {
        let (model, DefaultCamera { eye, target, .. }) = staged(design);
        let bend = &model.figures.bends[0];
        let crossing = bend.axis.ends[0].midpoint(bend.axis.ends[1]);
        let eye = target + (eye - target) * 1e3;
        let ray = crate::geometry::Ray { origin: eye, direction: crossing - eye };
        let part_in_front = |pose: Pose| {
            let steps_to = |piece: &Piece| {
                let bent = piece.mesh.vertices.iter().map(|&vertex| pose.bend(piece, vertex)).collect();
                Mesh::new(bent, piece.mesh.faces.clone()).hit(&ray).unwrap()
            };
            model.pieces.iter().min_by(|a, b| steps_to(a).total_cmp(&steps_to(b))).unwrap().name.clone()
        };
        assert_eq!(part_in_front(Pose::new(&model, eye)), format!("{design}-bar"));
        assert_eq!(part_in_front(Pose::of_twins(&model, eye)), format!("{design}-frame"));
        assert!(bend.axis.hardness < 0.85, "{design} has no room for its bend");
        let frame = model.pieces[1].mesh.vertices.clone();
        assert!(!meshes.contains(&frame), "{design}");
        meshes.push(frame);
    }
    assert_eq!(meshes.len(), 20);
    assert!("bent-21".parse::<Design>().unwrap_err().contains("bent-1 to bent-20"));
}
