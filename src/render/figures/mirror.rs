//! What a mirror means for each batch, as `shaders/figures/figure.wgsl` takes it.

use bytemuck::Zeroable;
use glam::{DAffine3, DMat3, DVec3};

use super::gaussian;
use crate::geometry::{Plane, outer};
use crate::gpu::shaders::constants::{COPYCAT_IMAGE, MIRROR, TRUE_IMAGE};
use crate::gpu::shaders::data::Mirroring;
use crate::impossible::{Piece, Pose, Reflection};
use crate::render::uniforms::Space;

/// How far a photographed floor may be from level and still reflect, as a share of the figures' radius.
const ROUGH_FLOOR: f64 = 0.2;

enum Role {
    Mirror,
    /// What photos colour has its reflection in the photos already.
    Unseen,
    TrueImage(Reflection),
    CopycatImage(Reflection),
}

/// A mirror and all that is seen in it, for one eye.
pub(super) struct Reflections {
    space: Space,
    /// What all batches share.
    common: Mirroring,
    /// How far reflected rays scatter, in radians.
    roughness: f64,
    /// One for each piece, and then the ground's.
    roles: Vec<Role>,
}

impl Reflections {
    /// `between` is the pose between the eyes. A mask is drawn sharp.
    pub fn new(space: Space, between: &Pose, eye: DVec3, is_mask: bool) -> Option<Self> {
        let model = between.model;
        let mirror = model.figures.mirror.as_ref()?;
        let plane = model.mirror_plane(between.eye)?;
        let truly = Reflection::truly_in(plane);
        let copycat = |object: usize| {
            let is_figure = mirror.copycat && model.objects[object].copycat.is_some();
            is_figure.then(|| between.copycat_reflection(object, plane, eye))
        };
        let copycats: Vec<_> = (0..model.objects.len()).map(copycat).collect();
        let floor = || if mirror.part.is_none() { Role::Mirror } else { Role::Unseen };
        let role = |piece: &Piece| match piece.object.and_then(|object| copycats[object]) {
            _ if mirror.part.as_ref() == Some(&piece.name) => Role::Mirror,
            Some(reflection) => Role::CopycatImage(reflection),
            None if piece.paint.is_some() => Role::TrueImage(truly),
            None => floor(),
        };
        let normal = plane.normal.as_vec3();
        let tolerance = if mirror.part.is_some() { f64::MAX } else { ROUGH_FLOOR * model.bounds().1 };
        let common = Mirroring {
            plane: normal.extend(-space.point(plane.origin).truncate().dot(normal)),
            viewer: space.point(truly.image_from_scene.transform_point3(eye)).truncate(),
            reflectance: mirror.reflectance as f32,
            tolerance: (tolerance / space.unit).min(1e30) as f32,
            ..Zeroable::zeroed()
        };
        Some(Self {
            space,
            common,
            roughness: if is_mask { 0.0 } else { mirror.roughness_deg.to_radians() },
            roles: model.pieces.iter().map(role).chain([floor()]).collect(),
        })
    }

    /// For drawing a batch itself.
    pub fn on_surface(&self, batch: usize) -> Mirroring {
        let role = if matches!(self.roles[batch], Role::Mirror) { MIRROR } else { 0 };
        Mirroring { role, ..self.common }
    }

    /// For drawing its image, if it has one. Each sample shears that another way, and their mean is a rough mirror's.
    pub fn of_image(&self, batch: usize, sample: u32) -> Option<Mirroring> {
        let (role, reflection) = match self.roles[batch] {
            Role::TrueImage(reflection) => (TRUE_IMAGE, reflection),
            Role::CopycatImage(reflection) => (COPYCAT_IMAGE, reflection),
            Role::Mirror | Role::Unseen => return None,
        };
        let Plane { origin, normal } = reflection.sharpest;
        let (u, v) = normal.any_orthonormal_pair();
        let scatter = gaussian(sample) * self.roughness;
        let shear = DMat3::IDENTITY + outer((u + normal) * scatter.x + (v - normal) * scatter.y, normal);
        let scattered =
            DAffine3::from_mat3_translation(shear, origin - shear * origin) * reflection.image_from_scene;
        let offset = (scattered.transform_point3(self.space.origin) - self.space.origin) / self.space.unit;
        let rows = [0, 1, 2].map(|row| scattered.matrix3.row(row).extend(offset[row]).as_vec4());
        Some(Mirroring { rows, role, ..self.common })
    }
}
