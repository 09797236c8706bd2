//! A project's impossible figures: their file, adding one, and mapping where they hold.

use std::io::{self, Write};
use std::path::Path;

use glam::DVec3;

use super::{Draft, Error, PHOTOS, Project, ProjectWriter};
use crate::capture::{Capture, decode_photo};
use crate::formats::{self, file, write_picture};
use crate::geometry::Mesh;
use crate::impossible::{self, FigureModel, Pose, Preset, RangeMap, Setting, Site};
use crate::progress::Progress;
use crate::proxy::{Figures, Paint, Proxy};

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
        figure: Preset,
        foot: Option<DVec3>,
        size: Option<f64>,
    ) -> Result<Self, Error> {
        let draft = Draft::begin(destination)?;
        let mut proxy = Proxy::new(Mesh::default());
        let up = DVec3::Z;
        let site = Site::alone(foot.unwrap_or_default(), size, up);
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

    fn model(&self) -> FigureModel {
        FigureModel::new(&self.to_proxy(), self.capture.up, self.capture.has_photos())
    }

    fn own_eye(&self) -> DVec3 {
        self.own_viewpoint(None).middle().centre()
    }

    /// From which directions the illusion holds, at the distance of the project's own viewpoint.
    pub fn view_range(&self, progress: Progress) -> Result<RangeMap, Error> {
        let model = self.model();
        let figures = &self.figures;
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
    pub fn light_range(&self, progress: Progress) -> Result<RangeMap, Error> {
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

    pub(super) fn copy_textures(&self, to: &Path) -> Result<(), formats::Error> {
        let folder = self.capture.texture_folder();
        let mut own =
            self.figures.textures().into_iter().filter(|name| !Paint::PATTERNS.contains(&name.as_str()));
        own.try_for_each(|name| {
            let copy = to.join(folder.file_name().unwrap_or_default()).join(&name);
            write_picture(&copy, &decode_photo(&folder.join(name))?.into_rgb8())
        })
    }
}

impl ProjectWriter {
    /// Adds a figure that faces the project's own viewpoint, and returns its object's name.
    pub fn add_figure(
        &mut self,
        figure: Preset,
        foot: Option<DVec3>,
        size: Option<f64>,
    ) -> Result<String, Error> {
        let viewpoint = self.own_viewpoint(None);
        let up = self.capture.up;
        let setting = Setting { mesh: &self.proxy, figures: &self.figures, viewpoint, up };
        let site = match self.capture.has_photos() {
            true => setting.among_photos(figure, foot, size),
            false => setting.beside_the_others(foot, size),
        };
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

    /// Takes a picture into the project, and returns its name as a texture. No other picture is replaced.
    pub fn add_texture(&mut self, picture: &Path) -> Result<String, Error> {
        let pixels = decode_photo(picture)?.into_rgb8();
        let folder = self.capture.texture_folder();
        let stem = picture.file_stem().unwrap_or_default().to_string_lossy();
        let is_free = |name: &String| {
            let path = folder.join(name);
            !path.exists() || decode_photo(&path).is_ok_and(|known| known.into_rgb8() == pixels)
        };
        let mut names =
            std::iter::once(format!("{stem}.png")).chain((2..).map(|number| format!("{stem}.{number}.png")));
        let name = names.find(is_free).unwrap_or_default();
        write_picture(&folder.join(&name), &pixels)?;
        Ok(name)
    }
}
