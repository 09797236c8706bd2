//! The photographed proxy, welded, unwrapped and baked.

use std::path::Path;

use glam::{UVec2, Vec3};
use indexmap::IndexMap;

use super::bake::{Baker, MOST_PHOTOS};
use super::creases::Creases;
use super::exported_from_scene;
use super::unwrap::unwrap;
use crate::formats::scene::{Corner, Material, Part, SCENE_FILE, SceneFile};
use crate::formats::{self, Remarks};
use crate::geometry::Mesh;
use crate::lumigraph::Error;
use crate::progress::Progress;
use crate::project::Project;
use crate::proxy::BACKGROUND;

/// The texels for each of a photo's pixels, along a length. A texture that is only as fine as its photos blurs them.
const OVERSAMPLING: f64 = 1.5;
/// The name of the faces that are in no part.
const UNNAMED: &str = "proxy";

/// What a baked texture is like.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextureReport {
    /// The texture's width and height, in texels.
    pub size: UVec2,
    /// How many separate pieces the faces are in.
    pub islands: usize,
    /// The share of it that they cover.
    pub filled: f64,
}

/// Which faces are wanted.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub has_background: bool,
    pub has_unseen: bool,
}

pub(super) struct TexturedProxy {
    /// In stored coordinates.
    mesh: Mesh,
    pub file: SceneFile,
    pub report: TextureReport,
}

impl TexturedProxy {
    /// The texture has at most `side` texels each way. `path` is only for messages.
    pub fn new(
        project: &Project,
        choice: Choice,
        side: u32,
        path: &Path,
        remarks: &mut Remarks,
        progress: Progress,
    ) -> Result<Self, Error> {
        let proxy = project.photographed().welded();
        let capture = project.scene(&proxy).checked(1)?.capture;
        let baker = Baker::new(capture, &proxy, progress)?;
        let photos = (0..capture.views.len()).filter(|&view| capture.is_on(view)).count();
        if photos > MOST_PHOTOS {
            remarks.note(format!(
                "the texture is from {MOST_PHOTOS} of the {photos} photos, spread over the capture"
            ));
        }
        let mesh = chosen_faces(&proxy, &baker.shown_faces(&proxy), choice, remarks)?;

        progress("Unwrapping", 0, 0);
        let creases = Creases::of(&mesh);
        let densities: Vec<f64> =
            baker.densities(&mesh).iter().map(|density| density * OVERSAMPLING).collect();
        let layout = unwrap(&mesh, &creases, &densities, capture.up, side).ok_or_else(|| {
            let faces = mesh.faces.len();
            formats::Error::content(
                path,
                format!("{faces} faces do not fit a texture of {side} pixels; ask for a larger one"),
            )
        })?;
        let resolution = layout.scale * OVERSAMPLING;
        if resolution < 0.9 {
            remarks.note(format!(
                "the texture has {:.0}% of the photos' resolution; a larger --texture keeps more",
                100.0 * resolution
            ));
        }
        let normals = creases.corner_normals(&mesh);
        let texture = baker.bake(&mesh, &normals, &layout, progress)?;

        let exported_from_scene = exported_from_scene(project);
        let corner_of = |face: usize, corner: usize| Corner {
            position: exported_from_scene * mesh.triangle(face as u32)[corner],
            normal: (exported_from_scene.rotation * normals[face][corner]).as_vec3(),
            place: (layout.triangles[face][corner] / layout.size.as_dvec2()).as_vec2(),
        };
        let mut parts = IndexMap::<&str, Vec<[Corner; 3]>>::new();
        for (face, label) in mesh.labels().into_iter().enumerate() {
            parts
                .entry(label.unwrap_or(UNNAMED))
                .or_default()
                .push([0, 1, 2].map(|corner| corner_of(face, corner)));
        }
        let part = |(name, faces): (&str, _)| Part { name: name.into(), figure: None, material: 0, faces };
        let file = SceneFile {
            parts: parts.into_iter().map(part).collect(),
            materials: vec![Material {
                name: "photos".into(),
                colour: Vec3::ONE,
                texture: Some(texture),
                is_baked: true,
            }],
            cameras: vec![],
        };
        let report = TextureReport { size: layout.size, islands: layout.charts, filled: layout.filled() };
        Ok(Self { mesh, file, report })
    }
}

/// Whether a face is too thin to have a normal.
pub(super) fn has_no_area(mesh: &Mesh, face: usize) -> bool {
    let [a, b, c] = mesh.triangle(face as u32);
    mesh.normal(mesh.faces[face]).length() <= 1e-9 * (a.distance_squared(b) + a.distance_squared(c))
}

fn chosen_faces(
    proxy: &Mesh,
    is_shown: &[bool],
    choice: Choice,
    remarks: &mut Remarks,
) -> Result<Mesh, Error> {
    let labels = proxy.labels();
    let mut is_chosen = vec![true; proxy.faces.len()];
    let mut leave_out = |is_left_out: &dyn Fn(usize) -> bool| {
        let faces: Vec<usize> =
            (0..is_chosen.len()).filter(|&face| is_chosen[face] && is_left_out(face)).collect();
        faces.iter().for_each(|&face| is_chosen[face] = false);
        Some(faces.len()).filter(|&count| count > 0)
    };
    if let Some(count) = leave_out(&|face| !choice.has_background && labels[face] == Some(BACKGROUND)) {
        remarks.note(format!(
            "the part `{BACKGROUND}` ({count} faces) is left out, since it would enclose the rest; `export \
             --with-background` keeps it"
        ));
    }
    if let Some(count) = leave_out(&|face| has_no_area(proxy, face)) {
        remarks.note(format!("{count} faces have no area, and are left out"));
    }
    if let Some(count) = leave_out(&|face| !choice.has_unseen && !is_shown[face]) {
        remarks.note(format!("{count} faces that no photo shows are left out; `vergence export` keeps them"));
    }
    let chosen = || (0..is_chosen.len()).filter(|&face| is_chosen[face]);
    let unseen = chosen().filter(|&face| !is_shown[face]).count();
    if unseen == chosen().count() {
        return Err(Error::NothingToScore);
    } else if unseen > 0 {
        remarks.note(format!("no photo shows {unseen} faces, which take the colour of what is around them"));
    }
    Ok(proxy.with_faces_in_parts(|face| is_chosen[face]))
}

impl Project {
    /// Writes a glTF or OBJ file with one texture of at most `side` pixels. It has the faces that photos show, without
    /// the background; they are returned with the texture's size.
    pub fn bake(&self, path: &Path, side: u32, progress: Progress) -> Result<(Mesh, UVec2), Error> {
        let (mesh, texture) = self.bake_remarking(path, side, &mut Remarks::default(), progress)?;
        Ok((mesh, texture.size))
    }

    /// As [`Self::bake`], and says what it left out.
    pub fn bake_remarking(
        &self,
        path: &Path,
        side: u32,
        remarks: &mut Remarks,
        progress: Progress,
    ) -> Result<(Mesh, TextureReport), Error> {
        SCENE_FILE.check(path)?;
        let choice = Choice { has_background: false, has_unseen: false };
        let textured = TexturedProxy::new(self, choice, side, path, remarks, progress)?;
        if !self.figures.objects.is_empty() {
            remarks.note("the figures are left out; `vergence export` keeps them");
        }
        textured.file.write(path)?;
        Ok((textured.mesh, textured.report))
    }
}
