//! Putting one of the gallery's figures into a project: alone in a studio, beside others, or among photos.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::kit::{Kit, paint};
use super::{FigureModel, Pose, Preset, Site};
use crate::geometry::bounding_sphere;
use crate::proxy::{Colour, DefaultCamera, Ground, Light, Proxy};

const FIELD_OF_VIEW: f64 = 16.0;
/// A figure that would be seen from lower than this share of its own elevation is tipped toward the viewer.
const LOWEST_VIEW: f64 = 0.8;

/// Among photos the fill is brighter, and the key light throws the shadow farther back, where a low camera can see it.
fn lights(&Kit { view, key: [turn, elevation], .. }: &Kit, has_photos: bool) -> Vec<Light> {
    let direction = |turn: f64, elevation: f64| {
        let level = DQuat::from_rotation_z(turn.to_radians()) * view.with_z(0.0).normalize();
        level * elevation.to_radians().cos() + DVec3::Z * elevation.to_radians().sin()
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
pub(crate) fn place(proxy: &mut Proxy, figure: Preset, site: Site) -> String {
    let stem = Preset::NAMED[figure as usize].0;
    let is_free = |name: &String| {
        !proxy.figures().objects.contains_key(name)
            && !proxy.mesh().parts.keys().any(|part| part.starts_with(&format!("{name}-")))
    };
    let name = [stem.to_owned()]
        .into_iter()
        .chain((2..).map(|number| format!("{stem}{number}")))
        .find(is_free)
        .unwrap_or_default();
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
        figures.lights = lights(&kit, site.has_photos);
        figures
            .lights
            .iter_mut()
            .for_each(|light| light.direction = (upright.matrix3 * light.direction).normalize());
    }
    if figures.ground.is_none() && (!site.has_photos || proxy.mesh().faces.is_empty()) {
        figures.ground = Some(Ground { point: site.foot, paint: paint(0xece7df, None) });
    }
    figures.outlines |= figures.objects.is_empty();
    figures.objects.append(&mut kit.figures.objects);
    figures.cuts.append(&mut kit.figures.cuts);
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

/// The viewpoint in a direction that shows every object, and every shadow of the key light.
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
