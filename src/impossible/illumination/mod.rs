//! Measuring the light in the photos, so that a figure can be lit by it.
//!
//! Photos give no absolute level, so the brightest surfaces are taken for white. The key light is found from the
//! shadows that the proxy would cast, and its strength from the contrast across their edges.

mod photographed;
mod sharpness;
mod sun;

use std::fmt;

use glam::{DQuat, DVec3};
use photographed::Photographed;
use sun::{Contrasts, Sun};

use crate::capture::Capture;
use crate::geometry::{Mesh, bounding_sphere, median, srgb_level};
use crate::progress::Progress;
use crate::proxy::{BACKGROUND, Colour, Figures, Light, Proxy, Refusal, Surroundings};

/// The share of the light that the brightest surfaces are taken to reflect.
const WHITE: f64 = 0.75;
/// Under cloud the key light stands for the brightest part of the sky. These are its strength beside the rest, its
/// elevation and its radius.
const OVERCAST_STRENGTH: f64 = 1.7;
const OVERCAST_ELEVATION_DEG: f64 = 56.0;
const OVERCAST_SOFTNESS_DEG: f64 = 11.0;
/// The most light that a face may get. A camera rolls its highlights off, but a figure's would clip, and its faces
/// could then not be told apart.
const BRIGHTEST: f64 = 1.25;
/// What is left of the sun for a figure in the shade, so that its faces can still be told apart.
const IN_SHADE: f64 = 0.25;

/// A proxy with fewer faces lacks the ledges and posts whose shadows tell the sun.
const FEWEST_FACES: usize = 2000;
/// A fitted face that is so many times longer than most spans what could not be matched, such as the sky.
const LONGEST_CASTER: f64 = 3.0;

/// What of a proxy is neither painted nor the background.
fn scenery_of(mesh: &Mesh, figures: &Figures) -> Mesh {
    let labels = mesh.labels();
    mesh.with_faces(|face| {
        labels[face].is_none_or(|part| part != BACKGROUND && figures.object_of(part).is_none())
    })
}

/// The faces that can be trusted to cast a shadow.
fn casters_of(scenery: &Mesh) -> Mesh {
    let length = |face: usize| {
        let [a, b, c] = scenery.triangle(face as u32);
        a.distance(b).max(b.distance(c)).max(c.distance(a))
    };
    let usual = median((0..scenery.faces.len()).map(length)).filter(|_| scenery.faces.len() >= FEWEST_FACES);
    scenery.with_faces(|face| usual.is_none_or(|usual| length(face) < LONGEST_CASTER * usual))
}

fn luminance(light: DVec3) -> f64 {
    light.dot(DVec3::new(0.2126, 0.7152, 0.0722))
}

/// The light of the photos, as it falls on the figures.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Illumination {
    /// The key light, and a weak fill that stands for the uneven sky.
    pub lights: [Light; 2],
    /// The ambient light, and the photos' blur.
    pub surroundings: Surroundings,
    /// Whether the photos show cast shadows. If not, the sky is taken for overcast.
    pub is_sunny: bool,
    /// Whether the proxy keeps the sun from the figures.
    pub is_in_shade: bool,
    /// How bright a shadow is on level ground, beside what is lit.
    pub shadow_brightness: f64,
    elevation_deg: f64,
}

impl Illumination {
    /// Whether a proxy is fine enough to find the sun on.
    pub(crate) fn can_use(proxy: &Proxy) -> bool {
        scenery_of(proxy.mesh(), proxy.figures()).faces.len() >= FEWEST_FACES
    }

    /// `eye` is where the figures are seen from. With `toward_sun`, the direction is taken as given. Otherwise a
    /// proxy that is too coarse is stood in for by the one that `fit` makes.
    pub(crate) fn measure(
        capture: &Capture,
        proxy: &Proxy,
        eye: DVec3,
        toward_sun: Option<DVec3>,
        fit: impl FnOnce() -> Option<Mesh>,
        progress: Progress,
    ) -> Result<Self, Refusal> {
        let up = proxy.frame().up_or(capture.up);
        if toward_sun.is_some_and(|sun| sun.normalize_or_zero().dot(up) < 0.02) {
            return Err("the thing must be higher than its shadow. Point at the thing first".into());
        }
        let figures = proxy.figures();
        let fitted = (toward_sun.is_none() && !Self::can_use(proxy)).then(fit).flatten();
        let scenery = scenery_of(fitted.as_ref().unwrap_or(proxy.mesh()), figures);
        let casters = casters_of(&scenery);
        let painted = figures.share_of(proxy.mesh(), true).vertices;
        let (middle, radius) = if painted.is_empty() {
            (capture.subject().0, 0.0)
        } else {
            bounding_sphere(painted.iter().copied())
        };
        let photos = Photographed::new(capture, &scenery, progress)?;
        let contrasts = Contrasts::new(&photos, &casters)
            .ok_or("the light is measured on the proxy, and the photos show too little of one")?;

        let view = (eye - middle).reject_from(up).normalize_or(up.any_orthonormal_vector());
        let raised =
            |level: DVec3, degrees: f64| level * degrees.to_radians().cos() + up * degrees.to_radians().sin();
        let seen = match toward_sun.map(DVec3::normalize) {
            Some(direction) => contrasts.sun_from(direction).or(Some(Sun::typical(direction))),
            None => {
                let peak = contrasts.sharpest_peak(up, progress);
                peak.is_sun().then(|| contrasts.sun_from(peak.direction)).flatten()
            }
        };
        let sun = seen.unwrap_or(Sun {
            direction: raised(DQuat::from_axis_angle(up, -0.9) * view, OVERCAST_ELEVATION_DEG),
            beside_sky: DVec3::splat(OVERCAST_STRENGTH),
            softness_deg: OVERCAST_SOFTNESS_DEG,
        });

        let brightest = contrasts.brightest(sun.direction);
        // Most of their tint is put down to the light, and some to their paint.
        let level = luminance(brightest.light);
        let tinted = (brightest.light / level).powf(0.7) * level / WHITE;
        let exposure = if seen.is_some() { brightest.exposure } else { sun.direction.dot(up) };
        let open_sky = tinted / (1.0 + sun.beside_sky * exposure);
        let probe = photos.probe(&scenery, middle, up, open_sky);
        let sunlit = if seen.is_some() { contrasts.share_in_sun(sun.direction, middle, radius) } else { 1.0 };
        let key = open_sky * sun.beside_sky * sunlit.max(IN_SHADE);
        let dimming = (BRIGHTEST / (key + probe.above).max_element()).min(1.0);
        let key = key * dimming;
        let sky = probe.above * dimming;
        let side = -up.cross(view).dot(sun.direction).signum();
        let fill_direction = raised(DQuat::from_axis_angle(up, 0.3 * side) * view, 12.0);
        let on_ground = luminance(key) * sun.direction.dot(up);
        Ok(Self {
            lights: [
                Light { softness_deg: sun.softness_deg, ..light(sun.direction, key) },
                Light { shadows: false, ..light(fill_direction, 0.3 * sky) },
            ],
            surroundings: Surroundings {
                sky,
                bounce: probe.below,
                blur_deg: sharpness::blur_deg(capture, capture.nearest_view(eye))?,
            },
            is_sunny: seen.is_some(),
            is_in_shade: sunlit < 0.5,
            shadow_brightness: luminance(sky) / (luminance(sky) + on_ground),
            elevation_deg: sun.direction.dot(up).asin().to_degrees(),
        })
    }

    /// The figures under this light, in place of their own.
    pub(crate) fn lighting(&self, figures: &Figures) -> Figures {
        Figures { lights: self.lights.into(), surroundings: Some(self.surroundings), ..figures.clone() }
    }
}

fn light(direction: DVec3, light: DVec3) -> Light {
    let strength = light.max_element().max(1e-6);
    let colour = Colour((light / strength).as_vec3().to_array().map(srgb_level));
    Light { direction, colour, strength, ..Light::default() }
}

impl fmt::Display for Illumination {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if !self.is_sunny {
            return out.write_str(
                "the photos show no clear shadow of the proxy, so the light is an overcast sky's",
            );
        }
        let Light { colour, softness_deg, .. } = self.lights[0];
        let colour = String::from(colour);
        write!(out, "the sun is {:.0}° high, {colour} and {softness_deg}° soft, ", self.elevation_deg)?;
        match self.is_in_shade {
            true => out.write_str("but the figures stand in the shade"),
            false => {
                write!(out, "and a shadow is {:.0} % as bright as the ground", 100.0 * self.shadow_brightness)
            }
        }
    }
}
