//! A labelled picture of the upper hemisphere of directions.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use glam::{DVec2, DVec3, UVec2, Vec3, dvec2};
use image::{Pixel, Rgb, RgbImage};

use crate::geometry::{Grid, cells_of};

/// The pixels of a degree, and the picture's margins at its top left and its bottom right.
const ZOOM: u32 = 3;
const MARGINS: [UVec2; 2] = [UVec2::new(72, 56), UVec2::new(36, 92)];
const INK: Rgb<u8> = Rgb([34, 38, 46]);

/// Where an illusion holds, for each degree of azimuth and of elevation.
#[derive(Clone, Debug)]
pub struct RangeMap {
    /// From 0 at its best to 1 at its limit; more where it does not hold.
    badness: Grid<f64>,
    title: &'static str,
    /// The names of 0, 1 and more.
    legend: [&'static str; 3],
    /// The cell of the project's own direction.
    own: UVec2,
}

fn colour_of(badness: f64) -> Rgb<u8> {
    let [best, limit] = [Vec3::new(16.0, 110.0, 128.0), Vec3::new(168.0, 221.0, 181.0)];
    if badness <= 1.0 {
        Rgb(best.lerp(limit, badness as f32).as_u8vec3().into())
    } else {
        Rgb([233, 229, 222])
    }
}

/// `alignment` is the share of the text that lies left of `place`. Returns its width.
fn write(picture: &mut RgbImage, text: &str, place: DVec2, size: f32, alignment: f32) -> f64 {
    let font =
        FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).expect("the built-in font is whole");
    let font = font.as_scaled(size);
    let width: f32 = text.chars().map(|character| font.h_advance(font.glyph_id(character))).sum();
    let mut pen = point(place.x as f32 - alignment * width, place.y as f32 + 0.3 * size);
    for mut glyph in text.chars().map(|character| font.scaled_glyph(character)) {
        glyph.position = pen;
        pen.x += font.h_advance(glyph.id);
        let Some(outline) = font.outline_glyph(glyph) else { continue };
        let corner = outline.px_bounds().min;
        outline.draw(|x, y, coverage| {
            if let Some(pixel) = picture.get_pixel_mut_checked(corner.x as u32 + x, corner.y as u32 + y) {
                pixel.apply2(&INK, |paper, ink| {
                    (f32::from(paper) + (f32::from(ink) - f32::from(paper)) * coverage.sqrt()) as u8
                });
            }
        });
    }
    width.into()
}

impl RangeMap {
    pub(super) fn new(
        badness: Grid<f64>,
        title: &'static str,
        legend: [&'static str; 3],
        compass: &dyn Fn(f64, f64) -> DVec3,
        own: DVec3,
    ) -> Self {
        use std::f64::consts::FRAC_PI_2;
        let [x, y, z] = [(0.0, 0.0), (FRAC_PI_2, 0.0), (0.0, FRAC_PI_2)]
            .map(|(azimuth, elevation)| compass(azimuth, elevation).dot(own));
        let own = dvec2(180.5 + y.atan2(x).to_degrees(), 90.0 - z.atan2(x.hypot(y)).to_degrees());
        Self { own: own.as_uvec2().min(badness.size - 1), badness, title, legend }
    }

    /// How many directions were tried.
    pub fn directions(&self) -> usize {
        self.badness.cells.len()
    }

    /// The share of them at which it holds.
    pub fn share(&self) -> f64 {
        self.badness.cells.iter().filter(|&&badness| badness <= 1.0).count() as f64 / self.directions() as f64
    }

    /// With axes, a legend, and a ring at the project's own direction.
    pub fn picture(&self) -> RgbImage {
        let plot = self.badness.size * ZOOM;
        let [corner, rest] = MARGINS;
        let mut picture =
            RgbImage::from_pixel(corner.x + plot.x + rest.x, corner.y + plot.y + rest.y, Rgb([255; 3]));
        for pixel in cells_of(plot) {
            let colour = colour_of(self.badness[pixel / ZOOM]);
            let is_ruled = (pixel % (30 * ZOOM)).min_element() == 0;
            let ring = (pixel.as_dvec2().distance((self.own * ZOOM + 1).as_dvec2()) - 6.0).abs() < 1.3;
            picture[(corner + pixel).into()] = match (ring, is_ruled) {
                (true, _) => Rgb([226, 74, 51]),
                (_, true) => colour.map(|level| level / 2 + 127),
                _ => colour,
            };
        }
        let at = |x: f64, y: f64| corner.as_dvec2() + dvec2(x, y) * f64::from(ZOOM);
        let title = format!(
            "{}: {:.1} % of 32,400 directions; the ring is the project's own",
            self.title,
            100.0 * self.share()
        );
        write(&mut picture, &title, at(0.0, -10.0), 22.0, 0.0);
        for degrees in (0..=360).step_by(30) {
            write(&mut picture, &format!("{}°", degrees - 180), at(degrees.into(), 95.0), 16.0, 0.5);
        }
        for degrees in (0..=90).step_by(30) {
            write(&mut picture, &format!("{degrees}°"), at(-3.0, (90 - degrees).into()), 16.0, 1.0);
        }
        write(&mut picture, "azimuth", at(180.0, 102.0), 17.0, 0.5);
        write(&mut picture, "elevation", at(-1.0, 15.0), 17.0, 1.0);
        let mut place = at(0.0, 112.0);
        for (name, badness) in self.legend.into_iter().zip([0.0, 1.0, 2.0]) {
            cells_of(UVec2::splat(16)).for_each(|pixel| {
                picture[(place.as_uvec2() + pixel - UVec2::Y * 8).into()] = colour_of(badness)
            });
            place.x += 52.0 + write(&mut picture, name, place + DVec2::X * 24.0, 17.0, 0.0);
        }
        picture
    }
}
