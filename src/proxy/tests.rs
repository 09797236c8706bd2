//! Each operation on faces is held to the volume or the area that it must give.

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, dvec3};
use proptest::prelude::*;

use super::*;
use crate::geometry::{Bounds, Rigid};

/// It is askew and far from the origin, so that nothing is exact by luck.
fn scene_from_local() -> DAffine3 {
    DAffine3::from_rotation_translation(
        glam::DQuat::from_scaled_axis(dvec3(0.3, -0.7, 0.4)),
        dvec3(310.0, -55.0, 7.0),
    )
}

fn at(x: f64, y: f64, z: f64) -> DVec3 {
    scene_from_local().transform_point3(dvec3(x, y, z))
}

/// From 0 to 4 along each axis.
fn cube() -> Proxy {
    let place = DAffine3::from_translation(dvec3(2.0, 0.0, 2.0)) * DAffine3::from_scale(DVec3::splat(4.0));
    Proxy::new(Primitive::Box.mesh(scene_from_local() * place))
}

/// A rectangle in the plane of the cube's front.
fn rectangle([left, right]: [f64; 2], [bottom, top]: [f64; 2]) -> [DVec3; 4] {
    [at(left, 0.0, bottom), at(right, 0.0, bottom), at(right, 0.0, top), at(left, 0.0, top)]
}

fn viewer() -> DVec3 {
    at(1.0, -9.0, 1.0)
}

impl Proxy {
    fn all_faces(&self) -> Vec<u32> {
        (0..self.mesh.faces.len() as u32).collect()
    }

    fn area(&self) -> f64 {
        self.mesh.faces.iter().map(|&face| self.mesh.normal(face).length() / 2.0).sum()
    }

    fn polygon_count(&self) -> usize {
        self.polygons().numbers(self.all_faces()).len()
    }

    /// The polygon that the viewer sees at a point.
    fn polygon_at(&self, point: DVec3) -> Vec<u32> {
        let hit =
            self.cast(&crate::geometry::Ray { origin: viewer(), direction: point - viewer() }, |_| true);
        self.whole_polygons([hit.unwrap().face])
    }

    fn push(&mut self, faces: &[u32], distance: f64) -> Result<Vec<u32>, Refusal> {
        let normal = self.mesh.plane_of(faces).unwrap().normal;
        let push = self.begin_push(faces)?;
        self.move_each(&self.mesh.vertices_of(faces), |place| place + normal * distance);
        self.finish_push(push)
    }

    #[track_caller]
    fn assert_solid(&self, volume: f64, area: Option<f64>) {
        assert_eq!(self.mesh.outline(&self.all_faces()), [[0; 2]; 0], "it is not closed");
        let cone = |&face: &[u32; 3]| self.mesh.normal(face).dot(self.mesh.corners(face)[0] - viewer()) / 6.0;
        let own: f64 = self.mesh.faces.iter().map(cone).sum();
        assert!((own - volume).abs() < 1e-6, "the volume is {own}");
        assert!(area.is_none_or(|area| (self.area() - area).abs() < 1e-6), "the area is {}", self.area());
        assert!(self.unused_among(&(0..self.mesh.vertices.len() as u32).collect::<Vec<_>>()).is_empty());
    }
}

#[test]
fn a_window_is_drawn_on_a_wall_pushed_in_and_undone() {
    let mut proxy = cube();
    let window = proxy.add_outline(&rectangle([1.0, 2.0], [1.0, 3.0]), viewer()).unwrap();
    proxy.assert_solid(64.0, Some(96.0));
    assert_eq!(proxy.polygon_count(), 7);
    proxy.push(&window, -0.3).unwrap();
    proxy.assert_solid(64.0 - 0.6, Some(96.0 + 1.8));
    proxy.commit();
    proxy.undo().unwrap();
    assert_eq!(proxy.mesh(), cube().mesh());
}

#[test]
fn a_door_at_the_floor_and_a_step_at_a_corner_notch_their_neighbours() {
    let mut proxy = cube();
    let door = proxy.add_outline(&rectangle([1.0, 2.0], [-0.2, 2.0]), viewer()).unwrap();
    proxy.push(&door, -0.5).unwrap();
    proxy.assert_solid(63.0, Some(96.0 + 2.0));
    assert_eq!(proxy.polygon_count(), 10);

    let mut proxy = cube();
    let step = proxy.add_outline(&rectangle([0.0, 4.0], [3.0, 4.0]), viewer()).unwrap();
    let step = proxy.push(&step, -1.0).unwrap();
    proxy.assert_solid(60.0, Some(94.0));
    assert_eq!(proxy.polygon_count(), 8);
    assert!(proxy.push(&step, -5.0).is_err());
}

#[test]
fn a_pulled_side_lengthens_the_box_and_a_lone_face_becomes_a_solid() {
    let mut proxy = cube();
    proxy.push(&proxy.polygon_at(at(1.0, 0.0, 1.0)), 1.0).unwrap();
    proxy.assert_solid(80.0, None);
    assert_eq!(proxy.mesh().faces.len(), 12);
    for distance in [2.0, -2.0] {
        let mut proxy = Proxy::new(Mesh::default());
        let face = proxy.add_outline(&rectangle([0.0, 3.0], [0.0, 1.0]), viewer()).unwrap();
        proxy.push(&face, distance).unwrap();
        proxy.assert_solid(6.0, Some(22.0));
    }
}

#[test]
fn an_inset_has_an_even_rim_and_a_hole_goes_through() {
    let mut proxy = cube();
    let inset = Inset::of(&proxy, &proxy.polygon_at(at(1.0, 0.0, 1.0))).unwrap();
    assert!(inset.apply(&mut proxy, 2.1).is_err());
    let inner = inset.apply(&mut proxy, 0.5).unwrap();
    proxy.commit();
    assert!(proxy.cut_hole(&inner));
    proxy.assert_solid(64.0 - 36.0, Some(96.0 - 18.0 + 48.0));

    let mut proxy = cube();
    Inset::of(&proxy, &proxy.all_faces()).unwrap().apply(&mut proxy, 1.0).unwrap();
    proxy.assert_solid(64.0, Some(96.0));
    assert_eq!(proxy.polygon_count(), 12);
}

#[test]
fn holes_are_filled_but_not_a_sheets_border() {
    let mut proxy = cube();
    proxy.delete_faces(&proxy.polygon_at(at(1.0, 0.0, 1.0)));
    assert_eq!(proxy.fill_holes(&[0, 1, 2, 3]).holes, 1);
    proxy.assert_solid(64.0, Some(96.0));

    let mut sheet = Proxy::new(Mesh::default());
    sheet.add_outline(&rectangle([0.0, 4.0], [0.0, 4.0]), viewer()).unwrap();
    let window = sheet.add_outline(&rectangle([1.0, 2.0], [1.0, 2.0]), viewer()).unwrap();
    sheet.commit();
    assert!(!sheet.cut_hole(&window) && (sheet.area() - 15.0).abs() < 1e-9);
    assert_eq!(sheet.fill_holes(&(0..8).collect::<Vec<_>>()).holes, 1);
    assert!((sheet.area() - 16.0).abs() < 1e-9);
}

#[test]
fn a_skewed_quad_is_made_a_rectangle() {
    let corners = vec![at(0.0, 0.02, 0.1), at(6.0, -0.03, -0.1), at(6.2, 0.04, 1.0), at(-0.1, 0.0, 1.1)];
    let mut proxy = Proxy::new(Mesh::new(corners.clone(), vec![[0, 1, 2], [0, 2, 3]]));
    proxy.make_square(&[0, 1, 2, 3], &[0, 1]).unwrap();
    let [a, b, c, d] = proxy.mesh().vertices[..] else { panic!() };
    assert!((b - a).dot(d - a).abs() < 1e-9 && (a + c).distance(b + d) < 1e-9);
    assert!(corners.iter().zip([a, b, c, d]).all(|(old, new)| old.distance(new) < 0.2));
}

#[test]
fn lofted_swept_and_revolved_surfaces_hold_what_they_should() {
    let closed = |mut proxy: Proxy, volume| {
        proxy.fill_holes(&(0..proxy.mesh().vertices.len() as u32).collect::<Vec<_>>());
        proxy.assert_solid(volume, None);
    };
    let square = rectangle([-1.0, 1.0], [-1.0, 1.0]);
    let mut proxy = Proxy::new(Mesh::default());
    let behind = [2, 1, 0, 3].map(|corner| square[corner] + at(0.0, 3.0, 0.0) - at(0.0, 0.0, 0.0));
    let ends = [proxy.add_curve(&square, true), proxy.add_curve(&behind, true)].concat();
    proxy.loft(proxy.curves_among(&ends), viewer()).unwrap();
    closed(proxy, 12.0);

    let mut proxy = Proxy::new(Mesh::default());
    let path = [at(6.0, 5.0, 0.0), at(0.0, 5.0, 0.0), at(0.0, 0.0, 0.0)];
    let both = [proxy.add_curve(&square, true), proxy.add_curve(&path, false)].concat();
    let curves = proxy.curves_among(&both);
    proxy.sweep(&curves[0], &curves[1], viewer());
    proxy.remove_vertices(&both[4..]);
    closed(proxy, 44.0);

    let mut proxy = Proxy::new(Mesh::default());
    let profile = proxy.add_curve(&[at(0.0, 0.0, 0.0), at(1.0, 0.0, 0.0), at(0.0, 0.0, 3.0)], false);
    let revolution = Revolution { through: at(0.0, 0.0, 0.0), axis: scene_from_local().z_axis, angle: TAU };
    proxy.revolve(&proxy.curves_among(&profile)[0], revolution, viewer());
    proxy.assert_solid(12.0 * (PI / 12.0).sin(), None);
}

#[test]
fn a_crop_cuts_exactly_and_an_empty_one_is_refused() {
    let (_, rotation, translation) = scene_from_local().to_scale_rotation_translation();
    let crop = |low: DVec3| {
        let mut proxy = cube();
        proxy
            .crop(Bounds { low, high: dvec3(3.0, 1.0, 9.0) }, Rigid::new(rotation, translation))
            .map(|()| proxy.area())
    };
    assert!((crop(dvec3(1.0, -1.0, 1.0)).unwrap() - 8.0).abs() < 1e-9);
    assert!(crop(dvec3(1.0, -1.0, 5.0)).is_err());
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn a_convex_outline_is_filled_whatever_the_order(order in Just((0..7).collect::<Vec<u32>>()).prop_shuffle()) {
        let corner = |index: u32| glam::DVec2::from_angle(TAU * f64::from(index) / 7.0);
        let corners = (0..7).map(corner).map(|corner| at(corner.x, 0.0, corner.y));
        let mut proxy = Proxy::new(Mesh::new(corners.collect(), vec![]));
        proxy.fill(&order, viewer()).unwrap();
        prop_assert!((proxy.area() - 3.5 * (TAU / 7.0).sin()).abs() < 1e-9);
        prop_assert_eq!(proxy.polygon_count(), 1);
    }

    #[test]
    fn any_cuts_leave_a_solid_closed_and_as_large(paths in prop::collection::vec(prop::array::uniform4(-2..11), 1..5)) {
        let mut proxy = cube();
        let eye = at(-5.0, -9.0, 7.0);
        for path in paths {
            let [x, z, next_x, next_z] = path.map(|halves: i32| f64::from(halves) / 2.0);
            let stroke = Stroke { eye, ends: [at(x, 0.0, z), at(next_x, 0.0, next_z)] };
            match proxy.cut(&[stroke], &|_, _| true, &|_, _| true) {
                Ok(_) => drop(proxy.commit()),
                Err(reason) => prop_assert_eq!(reason, "The cut crosses no face"),
            }
            proxy.assert_solid(64.0, Some(96.0));
        }
    }
}
