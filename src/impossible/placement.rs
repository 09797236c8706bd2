//! Putting one of the gallery's figures into a project: alone in a studio, beside others, or among photos.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::kit::{Kit, paint};
use super::{Design, FigureModel, Pose, Reflection, Site};
use crate::geometry::bounding_sphere;
use crate::proxy::{Colour, DefaultCamera, Figures, Ground, Light, Proxy};

const FIELD_OF_VIEW: f64 = 16.0;
/// A figure that would be seen from lower than this share of its own elevation is tipped toward the viewer.
const LOWEST_VIEW: f64 = 0.8;

const STUDIO_FLOOR: u32 = 0xece7df;

/// A key light and a fill for a figure that is seen from a direction, until they are matched to the photos.
pub(crate) fn default_lights(view: DVec3, up: DVec3, has_photos: bool) -> Vec<Light> {
    lights(view, up, [-70.0, 48.0], has_photos)
}

/// Among photos the fill is brighter, and the key light throws the shadow farther back, where a low camera can see it.
fn lights(view: DVec3, up: DVec3, [turn, elevation]: [f64; 2], has_photos: bool) -> Vec<Light> {
    let direction = |turn: f64, elevation: f64| {
        let level = DQuat::from_axis_angle(up, turn.to_radians())
            * view.reject_from(up).normalize_or(up.any_orthonormal_vector());
        level * elevation.to_radians().cos() + up * elevation.to_radians().sin()
    };
    let fill = Light {
        colour: Colour([200, 220, 255]),
        strength: if has_photos { 0.3 } else { 0.1 },
        shadows: false,
        ..Light::default()
    };
    vec![
        Light {
            direction: direction(if has_photos { 0.55 * turn } else { turn }, elevation),
            ..Light::default()
        },
        Light { direction: direction(-turn * if has_photos { 0.2 } else { 1.0 }, 15.0), ..fill },
    ]
}

/// The turn that leaves a kit upright and facing the eye, and then the whole motion, which may also tip it.
fn motions(kit: &Kit, site: &Site) -> [DAffine3; 2] {
    let vertices = kit.mesh.vertices.iter().copied();
    let view = kit.view.normalize();
    let radius = bounding_sphere(vertices.clone().map(|vertex| vertex.reject_from_normalized(view))).1;
    let toward =
        site.eye.map_or(view, |eye| (eye - site.foot - site.up * site.size / 3.0).normalize_or(site.up));
    let frame = |view: DVec3, up: DVec3| {
        let right = up.cross(view).normalize_or(up.any_orthonormal_vector());
        DMat3::from_cols(right.cross(up), right, up)
    };
    let own = frame(view, DVec3::Z);
    let scale = site.size / (2.0 * radius);
    let upright = frame(toward, site.up) * own.transpose() * scale;
    let tip =
        (LOWEST_VIEW * view.z.asin() - toward.dot(site.up).asin()).max(0.0) * f64::from(site.has_photos);
    let tipped = upright * DMat3::from_axis_angle(own.y_axis, tip);
    let height = |vertex: DVec3| (tipped * vertex).dot(site.up) - 1e-6 * scale * vertex.dot(view);
    let lowest = vertices.clone().min_by(|&a, &b| height(a).total_cmp(&height(b))).unwrap_or_default();
    let foot = if site.has_photos { lowest } else { bounding_sphere(vertices).0.with_z(lowest.z) };
    [upright, tipped].map(|linear| DAffine3::from_mat3_translation(linear, site.foot - linear * foot))
}

/// Adds a figure as part of the step in progress, and returns its object's name.
pub(crate) fn place(proxy: &mut Proxy, figure: impl Into<Design>, site: Site) -> String {
    let figure = figure.into();
    let name = proxy.unused_object_name(&figure.to_string());
    let mut kit = figure.build(&name);
    let mut figures = proxy.figures().clone();
    if site.has_photos {
        kit.figures.objects.retain(|_, object| object.copycat.is_some());
        kit.mesh = kit.figures.share_of(&kit.mesh, true);
    }
    let [upright, motion] = motions(&kit, &site);
    kit.mesh.vertices.iter_mut().for_each(|vertex| *vertex = motion.transform_point3(*vertex));
    kit.figures.transform(motion);
    if figures.lights.is_empty() {
        figures.lights = lights(kit.view, DVec3::Z, kit.key, site.has_photos);
        figures
            .lights
            .iter_mut()
            .for_each(|light| light.direction = (upright.matrix3 * light.direction).normalize());
    }
    if figures.ground.is_none() && (!site.has_photos || proxy.mesh().faces.is_empty()) {
        figures.ground = Some(Ground { point: site.foot, paint: paint(STUDIO_FLOOR, None) });
    }
    figures.outlines |= figures.objects.is_empty();
    figures.append(kit.figures);
    proxy.append(&kit.mesh);
    proxy.set_figures(figures.clone());
    if !site.has_photos {
        let view = figures.viewpoint.map_or(kit.view, |home| home.eye - home.target).normalize();
        let orthographic = figures.viewpoint.map_or(kit.is_orthographic, |home| home.orthographic);
        figures.viewpoint =
            Some(framing(&FigureModel::new(proxy, site.up, false), view, site.foot, orthographic));
        proxy.set_figures(figures);
    }
    name
}

/// A floor, lights and a viewpoint with z up, from which bars along the three axes look equally long.
pub(crate) fn empty_studio() -> Figures {
    let target = DVec3::Z * 0.35;
    Figures {
        outlines: true,
        viewpoint: Some(DefaultCamera {
            eye: target + DVec3::splat(3.6),
            target,
            field_of_view_deg: FIELD_OF_VIEW,
            orthographic: false,
        }),
        ground: Some(Ground { point: DVec3::ZERO, paint: paint(STUDIO_FLOOR, None) }),
        lights: default_lights(DVec3::ONE, DVec3::Z, false),
        ..Figures::default()
    }
}

/// The stored viewpoint, moved so that it shows everything again. Nothing if there is nothing to frame.
pub(crate) fn reframe(model: &FigureModel) -> Option<DefaultCamera> {
    let figures = &model.figures;
    let home = figures.viewpoint.filter(|_| !figures.objects.is_empty() && !figures.lights.is_empty())?;
    Some(framing(
        model,
        (home.eye - home.target).normalize(),
        figures.ground.as_ref()?.point,
        home.orthographic,
    ))
}

/// The viewpoint in a direction that shows every object, every shadow of the key light, and every reflection.
fn framing(model: &FigureModel, view: DVec3, ground: DVec3, orthographic: bool) -> DefaultCamera {
    let (middle, radius) = model.bounds();
    let up = model.up;
    let light = model.figures.lights[0].direction;
    let half_angle = (FIELD_OF_VIEW / 2.0).to_radians();
    let right = up.cross(view).normalize_or(DVec3::Y);
    let pose =
        Pose::new(model, middle + view * if orthographic { 1e3 } else { 1.3 } * radius / half_angle.tan());
    let mut points = Vec::new();
    for (index, object) in model.objects.iter().enumerate() {
        let silhouette = pose.silhouette(index);
        let flattening = silhouette.flattening(light, object.copycat.unwrap_or(0.0));
        for (piece, &vertex) in model
            .pieces_of(index)
            .flat_map(|piece| piece.mesh.vertices.iter().map(move |vertex| (piece, vertex)))
        {
            let caster = flattening.slide(&pose, piece, vertex);
            points.extend([
                pose.place(piece, vertex),
                caster - light * ((caster - ground).dot(up) / light.dot(up)),
            ]);
        }
    }
    // Room is left for both kinds of image, so that pictures of the two can be compared.
    if let Some(mirror) = model.mirror_plane(pose.eye) {
        for index in (0..model.objects.len()).filter(|&index| model.objects[index].copycat.is_some()) {
            let corners = model.pieces_of(index).flat_map(|piece| pose.mesh(piece).vertices);
            let images = [Reflection::truly_in(mirror), pose.copycat_reflection(index, mirror, pose.eye)];
            points.extend(
                corners.flat_map(|corner| images.map(|it| it.image_from_scene.transform_point3(corner))),
            );
        }
    }
    let axes = [right, view.cross(right)];
    let (sides, low) =
        super::hu::extent(points.iter().map(|&point| axes.map(|axis| axis.dot(point - middle)).into()));
    let target = middle + axes[0] * (low.x + sides.x / 2.0) + axes[1] * (low.y + sides.y / 2.0);
    DefaultCamera {
        eye: target + view * 0.6 * sides.y.max(sides.x / 1.5) / half_angle.tan(),
        target,
        field_of_view_deg: FIELD_OF_VIEW,
        orthographic,
    }
}
