//! Copycat shadows: an object is slid along the view's rays onto a plane, and what is left of it casts the shadow.

use glam::{DMat2, DVec2, DVec3, dvec2};

use super::hu::{Moments, Signature, extent};
use super::{Piece, Pose};
use crate::geometry::{bounding_sphere, centroid};

/// A plane whose Hu distance is greater by this has 1/e of the say.
const TEMPERATURE: f64 = 0.7;
/// How much more say the planes have that are lit from the viewer's side. The others mirror the outline.
const FRONT_BIAS: f64 = 12.0;
/// The Hu distance that it is worth for the shadow to keep nearer the feet by the object's height.
const ATTACHMENT: f64 = 6.0;
/// And that it is worth for the outline not to be twice as large on the plane. The Hu distance is blind to size.
const SPREAD: f64 = 1.0;

fn ramp(value: f64, from: f64, to: f64) -> f64 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// An object's outline from one eye, and so all that choosing its plane needs, whatever the light.
pub(crate) struct Silhouette {
    eye: DVec3,
    up: DVec3,
    /// The screen's right and top, and the way to the eye.
    axes: [DVec3; 3],
    /// The height of its lowest point, and what the ramp takes above that.
    base: f64,
    ramp: f64,
    /// The normal of a plane that was set by hand.
    plane: Option<DVec3>,
    /// Where the rays through its vertices meet the level of its base, or have left it behind.
    footprints: Vec<DVec3>,
    /// The outermost of those, from the middle of its lowest vertices, in heights of the object.
    feet: Vec<DVec3>,
    moments: Moments,
    /// Its farthest points on the screen in a ring of directions.
    hull: Vec<DVec2>,
    pub(super) signature: Signature,
}

/// How an object is flattened for one light.
pub(crate) struct Flattening<'a> {
    silhouette: &'a Silhouette,
    pub(super) normal: DVec3,
    offset: f64,
    pub strength: f64,
}

impl Pose<'_> {
    pub fn silhouette(&self, object: usize) -> Silhouette {
        let eye = self.eye;
        let up = self.model.up;
        let mut corners = Vec::new();
        let mut faces = Vec::new();
        for mesh in self.model.pieces_of(object).map(|piece| self.mesh(piece)) {
            faces.extend(mesh.faces.iter().map(|face| face.map(|corner| corner + corners.len() as u32)));
            corners.extend(mesh.vertices);
        }
        let (middle, radius) = bounding_sphere(corners.iter().copied());
        let toward = (eye - middle).normalize_or(up);
        let right = up.cross(toward).normalize_or(up.any_orthonormal_vector());
        let heights = corners.iter().map(|corner| corner.dot(up));
        let base = heights.clone().fold(f64::MAX, f64::min);
        let top = heights.fold(f64::MIN, f64::max);
        let footprint = |&corner: &DVec3| {
            let sight = (corner - eye).normalize_or(-up);
            corner + sight * ((corner.dot(up) - base) / (-sight.dot(up)).max(1e-9)).min(2.0 * radius)
        };
        let footprints: Vec<DVec3> = corners.iter().map(footprint).collect();
        let axes = [right, toward.cross(right), toward];
        let seen: Vec<DVec2> = corners.iter().map(|&corner| on_screen(eye, axes, corner)).collect();
        let moments = Moments::of_triangles(&seen, &faces);
        let ring = || (0..32).map(|step| DVec2::from_angle(f64::from(step) * std::f64::consts::TAU / 32.0));
        let farthest = |direction: DVec2| {
            seen.iter().copied().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
        };
        let mut hull: Vec<DVec2> = ring().filter_map(farthest).collect();
        hull.dedup();
        let outermost = |points: &[DVec3]| -> Vec<DVec3> {
            let outward = ring().map(|direction| right * direction.x + right.cross(up) * direction.y);
            outward
                .filter_map(|outward| {
                    points.iter().copied().max_by(|a, b| a.dot(outward).total_cmp(&b.dot(outward)))
                })
                .collect()
        };
        let lowest: Vec<DVec3> =
            corners.iter().copied().filter(|corner| corner.dot(up) <= base + 0.01 * (top - base)).collect();
        let foot = centroid(outermost(&lowest)).unwrap_or_default();
        Silhouette {
            feet: outermost(&footprints)
                .into_iter()
                .map(|point| (point - foot) / (top - base).max(1e-30))
                .collect(),
            eye,
            up,
            axes,
            base,
            ramp: self.model.objects[object].ramp * (top - base),
            plane: self.model.objects[object].copycat_plane.map(DVec3::normalize),
            footprints,
            moments: moments.mapped(DMat2::from_diagonal(extent(seen.iter().copied()).0)),
            hull,
            signature: moments.signature(),
        }
    }
}

fn on_screen(eye: DVec3, [right, top, toward]: [DVec3; 3], point: DVec3) -> DVec2 {
    dvec2((point - eye).dot(right), (point - eye).dot(top)) / (eye - point).dot(toward).max(1e-9)
}

impl Silhouette {
    /// Where the eye sees the shadow that a point casts on the level of the base.
    pub(super) fn shadow_of(&self, point: DVec3, light: DVec3) -> DVec2 {
        on_screen(
            self.eye,
            self.axes,
            point - light * ((point.dot(self.up) - self.base).max(0.0) / light.dot(self.up)),
        )
    }

    /// The Hu distance of a plane's shadow. That is nearly a linear image of the outline, so nothing is drawn.
    fn distance(&self, normal: DVec3, light: DVec3) -> f64 {
        let [right, top, toward] = self.axes;
        let image = |across: DVec3| {
            let flat = across - toward * (across.dot(normal) / toward.dot(normal));
            let cast = flat - light * (flat.dot(self.up) / light.dot(self.up));
            dvec2(cast.dot(right), cast.dot(top))
        };
        let map = DMat2::from_cols(image(right), image(top));
        let to_square = DMat2::from_diagonal(extent(self.hull.iter().map(|&point| map * point)).0.recip());
        self.moments.mapped(to_square * map).signature().distance(&self.signature)
    }

    /// Onto the plane that was set by hand, or else onto the best one for this light.
    pub fn flattening(&self, light: DVec3, strength: f64) -> Flattening<'_> {
        let Some(normal) = self.plane else { return self.best_flattening(light, strength) };
        // No ray meets a plane that is seen edge on, so there the shadow becomes the true one.
        let facing = normal.dot(self.axes[2]);
        self.onto(normal * facing.signum(), strength * ramp(facing.abs(), 0.05, 0.2))
    }

    /// Averages a fan of planes that neither the light nor the view grazes, the more the better their shadows match.
    ///
    /// No path leads from the planes that are lit in front to those lit from behind without grazing. So where the two
    /// kinds are equally apt, the strength passes through 0.
    fn best_flattening(&self, light: DVec3, strength: f64) -> Flattening<'_> {
        let [right, top, toward] = self.axes;
        let up = self.up;
        let ahead = right.cross(up);
        let mut aptness = [0.0; 2];
        let mut normals = [DVec3::ZERO; 2];
        for tilt in (-3..=7).map(|step| DVec2::from_angle((10.0 * f64::from(step)).to_radians())) {
            for turn in (-8..=8).map(|step| DVec2::from_angle((10.0 * f64::from(step)).to_radians())) {
                let normal = (ahead * turn.x + right * turn.y) * tilt.x + up * tilt.y;
                let is_backlit = usize::from(normal.dot(light) < 0.0);
                let facing = self
                    .hull
                    .iter()
                    .map(|place| normal.dot(toward - right * place.x - top * place.y))
                    .fold(1.0, f64::min);
                // One that leans far back would hide its shadow behind the object.
                let apt = ramp(facing, 0.15, 0.55)
                    * ramp(normal.dot(light).abs(), 0.2, 0.6)
                    * (-(tilt.y / 0.4).powi(2)).exp();
                if apt > 0.0 {
                    aptness[is_backlit] += apt * [FRONT_BIAS, 1.0][is_backlit];
                    let detachment = self.feet.iter().map(|foot| foot.dot(normal)).fold(0.0, f64::max);
                    let cost = self.distance(normal, light)
                        + ATTACHMENT * detachment
                        + SPREAD * (1.0 / facing - 1.0);
                    normals[is_backlit] += normal * apt * (-cost.min(50.0) / TEMPERATURE).exp();
                }
            }
        }
        let lead = (aptness[0] - aptness[1]) / (aptness[0] + aptness[1] + 1e-4);
        let normal = normals[usize::from(lead < 0.0)].normalize_or(ahead);
        self.onto(normal, strength * ramp(lead.abs(), 0.0, 0.75))
    }

    /// The plane stands as far back as it can with none of the outline below the base, so it touches the nearest foot.
    pub(super) fn onto(&self, normal: DVec3, strength: f64) -> Flattening<'_> {
        let offset = self.footprints.iter().map(|footprint| footprint.dot(normal)).fold(f64::MIN, f64::max);
        Flattening { silhouette: self, normal, offset, strength }
    }
}

impl Flattening<'_> {
    /// From where a point of a piece casts its shadow.
    pub fn slide(&self, pose: &Pose, piece: &Piece, point: DVec3) -> DVec3 {
        let &Silhouette { eye, up, base, ramp, .. } = self.silhouette;
        let bent = pose.bend(piece, point);
        let steps = (eye.dot(self.normal) - self.offset) / (eye - bent).dot(self.normal).max(1e-30);
        let flat = eye.lerp(bent, steps.clamp(0.2, 5.0));
        let share =
            self.strength * ((flat.dot(up).max(bent.dot(up)) - base) / ramp.max(1e-30)).clamp(0.0, 1.0);
        bent.lerp(flat, share)
    }
}
