//! Choosing where a new figure stands, and how large it is.

use glam::{DVec3, dvec2};

use super::{Design, place};
use crate::capture::Viewpoint;
use crate::geometry::{Mesh, Ray};
use crate::proxy::{Figures, Proxy};

/// How large a figure looks in a project of its own; and as shares of a photo's shorter side, the largest that fits.
const SIZE_ALONE: f64 = 1.2;
const SIZES_IN_A_PHOTO: [f64; 5] = [0.5, 0.42, 0.35, 0.29, 0.24];

/// Where a figure is to stand.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    /// Under its middle or, among photos, where it touches the floor.
    pub foot: DVec3,
    /// The diameter of the circle around its picture.
    pub size: f64,
    pub up: DVec3,
    /// Where it is seen from, if that is settled.
    pub eye: Option<DVec3>,
    pub has_photos: bool,
}

impl Site {
    pub fn alone(foot: DVec3, size: Option<f64>, up: DVec3) -> Self {
        Self { foot, size: size.unwrap_or(SIZE_ALONE), up, eye: None, has_photos: false }
    }
}

/// What is there already.
pub(crate) struct Setting<'a> {
    pub mesh: &'a Mesh,
    pub figures: &'a Figures,
    pub viewpoint: Viewpoint,
    pub up: DVec3,
}

impl Setting<'_> {
    pub fn beside_the_others(&self, foot: Option<DVec3>, size: Option<f64>) -> Site {
        let eye = self.viewpoint.middle();
        let size = size.unwrap_or(SIZE_ALONE);
        let ground = self.figures.ground.as_ref().map_or(DVec3::ZERO, |ground| ground.point);
        let reach =
            self.mesh.vertices.iter().map(|&vertex| (vertex - ground).dot(eye.right())).fold(0.0, f64::max);
        let foot = foot.unwrap_or(ground + eye.right() * (reach + 0.6 * size));
        Site { foot, size, up: self.up, eye: Some(foot - eye.forward() * 1e3 * size), has_photos: false }
    }

    pub fn among_photos(&self, figure: Design, foot: Option<DVec3>, size: Option<f64>) -> Site {
        let eye = self.viewpoint.middle();
        let up = self.up;
        let mesh = self.figures.share_of(self.mesh, false);
        let foot = foot.unwrap_or_else(|| self.floor(&mesh));
        let height = foot.distance(eye.centre()) * f64::from(eye.lens.size.min_element()) / eye.lens.focal.y;
        let site = |size: f64| Site { foot, size, up, eye: Some(eye.centre()), has_photos: true };
        let is_in_sight = |&vertex: &DVec3| {
            let ray = Ray { origin: eye.centre(), direction: vertex - eye.centre() };
            mesh.hit(&ray).is_none_or(|steps| steps > 1.0) && eye.sees(vertex).is_some()
        };
        // It is made smaller where it would reach into what stands behind it.
        let is_clear = |&size: &f64| {
            let mut alone = Proxy::new(Mesh::default());
            place(&mut alone, figure, site(size));
            let upper = alone.mesh().vertices.iter().filter(|&&vertex| (vertex - foot).dot(up) > 0.15 * size);
            upper.step_by(3).all(is_in_sight)
        };
        let sizes = SIZES_IN_A_PHOTO.map(|share| share * height);
        site(size.or_else(|| sizes.into_iter().find(is_clear)).unwrap_or(sizes[4]))
    }

    /// The first floor that the picture shows from its foot up or, with none, a place afloat before the scene.
    fn floor(&self, mesh: &Mesh) -> DVec3 {
        let eye = self.viewpoint.middle();
        let up = self.up;
        let ray = |column: f64, row: f64| eye.ray(dvec2(column, row) * eye.lens.size.as_dvec2());
        let on_a_floor = |(column, row): (f64, f64)| {
            let [low, high] =
                [ray(column, row), ray(column, row - 0.03)].map(|ray| Some(ray.at(mesh.hit(&ray)?)));
            ((high? - low?).normalize_or(up).dot(up).abs() < 0.4).then_some(low?)
        };
        let columns = [0.5, 0.27, 0.73].into_iter().cycle().skip(self.figures.objects.len()).take(3);
        let mut places = columns.flat_map(|column| [0.95, 0.9, 0.83, 0.75].map(|row| (column, row)));
        places.find_map(on_a_floor).unwrap_or_else(|| {
            let scene = mesh.hit(&ray(0.5, 0.6)).unwrap_or(f64::MAX).min(self.viewpoint.screen_depth);
            ray(0.5, 0.8).at(0.6 * scene)
        })
    }
}
