//! The lumigraph's passes, and what they keep from frame to frame.

mod at_pixels;
mod at_vertices;
mod candidates;
mod stage;

use std::sync::Arc;

use candidates::Candidates;
use glam::{UVec2, Vec2};
pub(super) use stage::Stage;

use super::mesh::{DepthPass, GpuMesh};
use super::photos::Photos;
use super::uniforms::Space;
use super::{Blend, Canvas, Frame, Pace, Show, Targets};
use crate::capture::Capture;
use crate::geometry::Mesh;
use crate::gpu::{Buffer, Commands, Error, Format, Gpu, Image, Rows};
use crate::lumigraph::{Settings, Trim, Tuning, backdrop, blending_mesh, landmarks};
use crate::proxy::{Proxy, Revision};

/// How many stale depth maps a live frame redraws, nearest first.
const DEPTH_MAPS_PER_FRAME: usize = 6;

/// A mesh that photos are blended over.
#[derive(Clone)]
struct Surface {
    mesh: GpuMesh,
    /// Each vertex's k and beta.
    tunings: Buffer,
}

impl Surface {
    fn upload(commands: &mut Commands, space: Space, mesh: &Mesh, tunings: &[Vec2]) -> Result<Self, Error> {
        Ok(Self {
            mesh: GpuMesh::upload(commands, space, mesh)?,
            tunings: commands.upload("the tuning", tunings)?,
        })
    }
}

/// What a surface was made from.
type Recipe = (Revision, Tuning, Option<Arc<Trim>>);

pub(super) struct Lumigraph<'a> {
    capture: &'a Capture,
    settings: &'a Settings,
    depth: DepthPass,
    space: Space,
    /// With the table of the trim's tiles.
    surface: Option<(Recipe, Surface, Image)>,
    /// The same without the parts that are cut.
    uncut: Option<(Revision, Surface)>,
    /// With the revision of the proxy that each layer shows.
    depth_maps: Option<(Image, Vec<Option<Revision>>)>,
    candidates: Option<Candidates>,
    table: Option<Image>,
    is_catching_up: bool,
}

impl<'a> Lumigraph<'a> {
    pub fn new(gpu: &Gpu, space: Space, capture: &'a Capture, settings: &'a Settings) -> Result<Self, Error> {
        let (surface, depth_maps, candidates, table) = Default::default();
        Ok(Self {
            capture,
            settings,
            depth: DepthPass::new(gpu, space)?,
            space,
            surface,
            uncut: None,
            depth_maps,
            candidates,
            table,
            is_catching_up: false,
        })
    }

    /// Whether the last frame left depth maps stale.
    pub fn is_catching_up(&self) -> bool {
        self.is_catching_up
    }

    /// Must be called when the layers come to hold other photos.
    pub fn forget_photos(&mut self) {
        (self.depth_maps, self.candidates, self.surface) = (None, None, None);
    }

    /// Brings all that derives from the proxy up to date. There is nothing to draw until a photo has arrived.
    pub fn prepare<'p>(
        &mut self,
        commands: &mut Commands,
        photos: &'p Photos,
        (frame, proxy): (&Frame, &Proxy),
        coarse: &GpuMesh,
        pace: Pace,
    ) -> Result<Option<Stage<'p>>, Error> {
        let trim = self.settings.atlas.as_ref().map(|atlas| &atlas.trim).or(frame.trim.as_ref());
        let tuning = frame.tuning.unwrap_or(&self.settings.tuning);
        let (surface, tiles) = self.surface(commands, photos, proxy, (tuning, trim))?;

        let landmarks = landmarks(self.capture, proxy.mesh());
        let middle = frame.viewpoint.middle();
        let sheet = backdrop(&frame.viewpoint, &landmarks, self.space.unit);
        let backdrop =
            Surface::upload(commands, self.space, &sheet, &vec![tuning.overall(); sheet.vertices.len()])?;

        let candidates = self.candidates.get_or_insert_with(|| Candidates::new(self.capture, photos));
        let mut rows = candidates.rows(
            (self.capture, photos),
            &landmarks,
            (&middle, self.space.unit),
            frame.left_out,
            trim.is_some(),
        );
        let (depth_maps, shown) = match &mut self.depth_maps {
            Some(maps) => maps,
            empty => {
                let (size, count) = (photos.layers[0].depth_camera.lens.size, photos.layers.len());
                empty.insert((
                    Image::new(commands.gpu(), "depth maps", Image::DEPTH, size, Some(count as u32))?,
                    vec![None; count],
                ))
            }
        };
        let revision = Some(proxy.revision());
        let stale: Vec<usize> =
            rows.iter().map(|row| row.layer).filter(|&layer| shown[layer] != revision).collect();
        let allowance = if pace == Pace::Still { usize::MAX } else { DEPTH_MAPS_PER_FRAME };
        self.is_catching_up = stale.len() > allowance;
        for layer in stale.into_iter().take(allowance) {
            self.depth.draw(
                commands,
                coarse,
                &photos.layers[layer].depth_camera,
                depth_maps,
                layer as u32,
            )?;
            shown[layer] = revision;
        }
        rows.retain(|row| shown[row.layer].is_some());
        if rows.is_empty() {
            return Ok(None);
        }

        let texels: Vec<_> =
            rows.iter().flat_map(|row| row.texels(&photos.layers[row.layer], self.space)).collect();
        let size = UVec2::new((texels.len() / rows.len()) as u32, photos.layers.len() as u32);
        let table = Image::reuse(
            &mut self.table,
            commands.gpu(),
            "the photos' cameras",
            Format::R32G32B32A32_SFLOAT,
            size,
        )?;
        commands.write_image(
            &table,
            Rows::of_layer(0, size.with_y(rows.len() as u32)),
            bytemuck::cast_slice(&texels),
        )?;
        let fastest = if commands.gpu().adapter.is_hardware { Blend::Pixel } else { Blend::Vertex };
        Ok(Some(Stage {
            photos,
            space: self.space,
            views: rows.iter().map(|row| photos.layers[row.layer].view).collect(),
            images: [table, depth_maps.clone(), photos.array.clone(), tiles],
            surfaces: [backdrop, surface],
            is_trimmed: trim.is_some(),
            is_packed: self.settings.atlas.is_some(),
            shows_field: frame.show == Show::BlendingField,
            is_cut_away: false,
            blend: frame.blend.unwrap_or(if pace == Pace::Still { Blend::Focused } else { fastest }),
        }))
    }

    /// The stage as it would be without the parts that are cut or painted.
    pub fn cut_away<'p>(
        &mut self,
        commands: &mut Commands,
        stage: &Stage<'p>,
        proxy: &Proxy,
    ) -> Result<Stage<'p>, Error> {
        let surface = match self.uncut.take().filter(|(revision, _)| *revision == proxy.revision()) {
            Some((_, surface)) => surface,
            None => {
                let (labels, figures) = (proxy.mesh().labels(), proxy.figures());
                let is_gone = |part: &str| {
                    figures.object_of(part).is_some() || figures.cuts.iter().any(|cut| cut.part == part)
                };
                let mesh = blending_mesh(
                    &proxy.mesh().with_faces(|face| !labels[face].is_some_and(is_gone)),
                    self.capture,
                );
                Surface::upload(commands, self.space, &mesh, &self.settings.tuning.at_vertices(&mesh))?
            }
        };
        self.uncut = Some((proxy.revision(), surface.clone()));
        Ok(Stage {
            surfaces: [stage.surfaces[0].clone(), surface],
            is_cut_away: true,
            blend: Blend::Pixel,
            ..stage.clone()
        })
    }

    fn surface(
        &mut self,
        commands: &mut Commands,
        photos: &Photos,
        proxy: &Proxy,
        (tuning, trim): (&Tuning, Option<&Arc<Trim>>),
    ) -> Result<(Surface, Image), Error> {
        let earlier = self
            .surface
            .take()
            .filter(|((.., its_trim), ..)| its_trim.as_ref().map(Arc::as_ptr) == trim.map(Arc::as_ptr));
        // The tiles outlive an edit of the proxy.
        let tiles = match &earlier {
            Some((.., tiles)) => tiles.clone(),
            None => self.tiles(commands, photos, trim)?,
        };
        let (recipe, surface) = match earlier {
            Some((recipe, surface, _)) if (recipe.0, &recipe.1) == (proxy.revision(), tuning) => {
                (recipe, surface)
            }
            _ => {
                let mesh = blending_mesh(proxy.mesh(), self.capture);
                let surface = Surface::upload(commands, self.space, &mesh, &tuning.at_vertices(&mesh))?;
                ((proxy.revision(), tuning.clone(), trim.cloned()), surface)
            }
        };
        self.surface = Some((recipe, surface.clone(), tiles.clone()));
        Ok((surface, tiles))
    }

    fn tiles(
        &self,
        commands: &mut Commands,
        photos: &Photos,
        trim: Option<&Arc<Trim>>,
    ) -> Result<Image, Error> {
        let entries = |view: usize| match (&self.settings.atlas, trim) {
            (Some(atlas), _) => atlas.entries(view),
            (None, Some(trim)) => trim.entries(view, |_| 0),
            (None, None) => crate::geometry::Grid::from_fn(UVec2::ONE, |_| 0),
        };
        let views = photos.layers.iter().map(|layer| layer.view);
        let layers: Vec<_> = views.take(if trim.is_some() { usize::MAX } else { 1 }).map(entries).collect();
        let size = layers.iter().map(|layer| layer.size).fold(UVec2::ONE, UVec2::max);
        let tiles =
            Image::new(commands.gpu(), "the kept tiles", Format::R32_UINT, size, Some(layers.len() as u32))?;
        for (layer, entries) in (0..).zip(&layers) {
            commands.write_image(
                &tiles,
                Rows::of_layer(layer, entries.size),
                bytemuck::cast_slice(&entries.cells),
            )?;
        }
        Ok(tiles)
    }
}

impl Stage<'_> {
    pub fn draw(&self, commands: &mut Commands, targets: &mut Targets, canvas: &Canvas) -> Result<(), Error> {
        match self.blend {
            Blend::Vertex => at_vertices::draw(commands, targets, &self.seen_by(canvas)),
            blend => at_pixels::draw(
                commands,
                targets,
                &self.seen_by(canvas),
                blend == Blend::Focused && !self.shows_field,
            ),
        }
    }
}
