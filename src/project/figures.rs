//! A project's impossible figures: their file, adding one, and mapping where they hold.

use std::io::{self, Write};
use std::path::Path;

use glam::{DVec3, dvec2};

use super::{Draft, Error, PHOTOS, Project, ProjectWriter};
use crate::capture::{Capture, decode_photo};
use crate::formats::{self, file, write_picture};
use crate::geometry::{Mesh, Ray};
use crate::impossible::{self, Figure, Map, Model, Pose, Site};
use crate::progress::Progress;
use crate::proxy::{Figures, Paint, Proxy};

/// How large a figure looks in a project of its own; and as shares of a photo's shorter side, the largest that fits.
const SIZE_ALONE: f64 = 1.2;
const SIZES_IN_A_PHOTO: [f64; 5] = [0.5, 0.42, 0.35, 0.29, 0.24];

pub(super) fn read(path: &Path, mesh: &Mesh, up: DVec3) -> Result<Figures, formats::Error> {
    let figures: Figures = if path.exists() { file::parse_toml(path)? } else { Figures::default() };
    figures.check(mesh, up).map_err(|cause| formats::Error::content(path, cause)).map(|()| figures)
}

pub(super) fn write(out: &mut dyn Write, figures: &Figures) -> io::Result<()> {
    out.write_all(toml::to_string(figures).map_err(io::Error::other)?.as_bytes())
}

impl Project {
    /// Makes a project with no photos around a figure. `size` is how far across that looks.
    pub fn of_figure(
        destination: &Path,
        figure: Figure,
        foot: Option<DVec3>,
        size: Option<f64>,
    ) -> Result<Self, Error> {
        let (draft, mut proxy, up) = (Draft::begin(destination)?, Proxy::new(Mesh::default()), DVec3::Z);
        let site = Site {
            foot: foot.unwrap_or_default(),
            size: size.unwrap_or(SIZE_ALONE),
            up,
            eye: None,
            has_photos: false,
        };
        impossible::place(&mut proxy, figure, site);
        let capture = Capture { up, ..Capture::new(vec![], vec![], draft.destination().join(PHOTOS)) };
        let project = Self {
            figures: proxy.figures().clone(),
            is_metric: true,
            ..Self::of(capture, proxy.mesh().clone())
        };
        project.check_figures()?;
        let _ = std::fs::remove_dir(draft.path().join(PHOTOS));
        draft.store(&project).map(|()| project)
    }

    /// Says what is wrong with figures that were changed in memory, before they are drawn.
    pub fn check_figures(&self) -> Result<(), Error> {
        self.figures.check(&self.proxy, self.capture.up).map_err(Error::Figures)
    }

    fn model(&self) -> Model {
        Model::new(&self.to_proxy(), self.capture.up, self.capture.has_photos())
    }

    fn own_eye(&self) -> DVec3 {
        self.own_viewpoint(None).middle().centre()
    }

    /// From which directions the illusion holds, at the distance of the project's own viewpoint.
    pub fn view_range(&self, progress: Progress) -> Result<Map, Error> {
        let (model, figures) = (self.model(), &self.figures);
        if figures.cuts.is_empty()
            && figures.bends.is_empty()
            && figures.objects.values().all(|object| object.anchors.is_empty())
        {
            return Err(Error::Figures(
                "the project has no cut, bend or anchor; `vergence impossible new` adds a figure".into(),
            ));
        }
        let target = figures.viewpoint.map_or(model.bounds().0, |home| home.target);
        Ok(impossible::view_range(
            &model,
            [self.own_eye(), target],
            &|azimuth, elevation| self.capture.direction(azimuth, elevation),
            progress,
        ))
    }

    /// Under which directions of the key light the shadows copy the figures, seen from the project's own viewpoint.
    pub fn light_range(&self, progress: Progress) -> Result<Map, Error> {
        impossible::light_range(
            &self.model(),
            self.own_eye(),
            &|azimuth, elevation| self.capture.direction(azimuth, elevation),
            progress,
        )
        .ok_or_else(|| {
            Error::Figures(
                "no object has a copycat shadow and a light; `vergence impossible new` adds a figure".into(),
            )
        })
    }

    /// Beside the other figures or, among photos, on the first floor that the middle picture shows from its foot up.
    fn site(&self, figure: Figure, foot: Option<DVec3>, size: Option<f64>) -> Site {
        let (viewpoint, up, has_photos) =
            (self.own_viewpoint(None), self.capture.up, self.capture.has_photos());
        let (eye, mesh) = (viewpoint.middle(), self.photographed());
        if !has_photos {
            let (size, ground) = (
                size.unwrap_or(SIZE_ALONE),
                self.figures.ground.as_ref().map_or(DVec3::ZERO, |ground| ground.point),
            );
            let reach = self
                .proxy
                .vertices
                .iter()
                .map(|vertex| (*vertex - ground).dot(eye.right()))
                .fold(0.0, f64::max);
            let foot = foot.unwrap_or(ground + eye.right() * (reach + 0.6 * size));
            return Site { foot, size, up, eye: Some(foot - eye.forward() * 1e3 * size), has_photos };
        }
        let ray = |column: f64, row: f64| eye.ray(dvec2(column, row) * eye.lens.size.as_dvec2());
        let on_a_floor = |(column, row): (f64, f64)| {
            let [low, high] =
                [row, row - 0.03].map(|row| ray(column, row)).map(|ray| Some(ray.at(mesh.hit(&ray)?)));
            Some(low?)
                .filter(|&low| high.is_some_and(|high| (high - low).normalize_or(up).dot(up).abs() < 0.4))
        };
        let columns = [0.5, 0.27, 0.73].into_iter().cycle().skip(self.figures.objects.len()).take(3);
        let places = columns.flat_map(|column| [0.95, 0.9, 0.83, 0.75].map(|row| (column, row)));
        let afloat = || {
            ray(0.5, 0.8).at(0.6 * mesh.hit(&ray(0.5, 0.6)).unwrap_or(f64::MAX).min(viewpoint.screen_depth))
        };
        let foot = foot.or_else(|| places.into_iter().find_map(on_a_floor)).unwrap_or_else(afloat);
        let height = foot.distance(eye.centre()) * f64::from(eye.lens.size.min_element()) / eye.lens.focal.y;
        let site = |size: f64| Site { foot, size, up, eye: Some(eye.centre()), has_photos };
        // It is made smaller where it would reach into what stands behind it.
        let is_clear = |&size: &f64| {
            let mut alone = Proxy::new(Mesh::default());
            impossible::place(&mut alone, figure, site(size));
            let mut upper = alone
                .mesh()
                .vertices
                .iter()
                .filter(|&&vertex| (vertex - foot).dot(up) > 0.15 * size)
                .step_by(3);
            upper.all(|&vertex| {
                mesh.hit(&Ray { origin: eye.centre(), direction: vertex - eye.centre() })
                    .is_none_or(|steps| steps > 1.0)
                    && eye.sees(vertex).is_some()
            })
        };
        let sizes = SIZES_IN_A_PHOTO.map(|share| share * height);
        site(size.or_else(|| sizes.into_iter().find(is_clear)).unwrap_or(sizes[4]))
    }

    pub(super) fn copy_textures(&self, to: &Path) -> Result<(), formats::Error> {
        let folder = self.capture.texture_folder();
        let mut own =
            self.figures.textures().into_iter().filter(|name| !Paint::PATTERNS.contains(&name.as_str()));
        own.try_for_each(|name| {
            store_texture(&folder.join(&name), &to.join(folder.file_name().unwrap_or_default()).join(name))
        })
    }
}

fn store_texture(from: &Path, to: &Path) -> Result<(), formats::Error> {
    write_picture(to, &decode_photo(from)?.into_rgb8())
}

impl ProjectWriter {
    /// Adds a figure that faces the project's own viewpoint, and returns its object's name.
    pub fn add_figure(
        &mut self,
        figure: Figure,
        foot: Option<DVec3>,
        size: Option<f64>,
    ) -> Result<String, Error> {
        let site = self.site(figure, foot, size);
        self.edit(|proxy| impossible::place(proxy, figure, site))
    }

    /// Replaces the figures, if they are sound. The station can undo that.
    pub fn set_figures(&mut self, figures: Figures) -> Result<(), Error> {
        figures.check(&self.proxy, self.capture.up).map_err(Error::Figures)?;
        self.edit(|proxy| proxy.set_figures(figures))
    }

    /// Changes which of two parts seems to be in front from the project's own viewpoint, and returns that one.
    pub fn swap<'a>(&mut self, parts: [&'a str; 2]) -> Result<&'a str, Error> {
        parts.iter().try_for_each(|part| self.proxy.part(part).map(drop)).map_err(Error::Figures)?;
        let (figures, in_front) =
            Pose::new(&self.model(), self.own_eye()).swapped(parts).map_err(Error::Figures)?;
        self.set_figures(figures).map(|()| in_front)
    }

    /// Takes a picture into the project, and returns its name as a texture.
    pub fn add_texture(&mut self, picture: &Path) -> Result<String, Error> {
        let name = format!("{}.png", picture.file_stem().unwrap_or_default().to_string_lossy());
        store_texture(picture, &self.capture.texture_folder().join(&name))?;
        Ok(name)
    }
}
