//! Insetting faces: a smaller copy of their outline, with a rim of even width around it.

use std::collections::HashMap;

use glam::DVec3;

use super::extrusion::Foot;
use super::{Patch, Proxy, Refusal};
use crate::geometry::Plane;

/// Some faces that can be inset by any width.
#[derive(Debug)]
pub(crate) struct Inset {
    regions: Vec<Region>,
}

#[derive(Debug)]
struct Region {
    faces: Vec<u32>,
    outline: Vec<[u32; 2]>,
    /// Where each vertex of the outline goes for a width of 1.
    mitres: HashMap<u32, DVec3>,
    /// If it is one polygon.
    plane: Option<Plane>,
}

impl Region {
    fn of(proxy: &Proxy, faces: Vec<u32>) -> Result<Self, Refusal> {
        let mesh = proxy.mesh();
        let mut inwards = HashMap::<u32, Vec<DVec3>>::new();
        for Foot { ends: [a, b], face } in proxy.feet_of(&faces) {
            let normal = face.map_or(DVec3::ZERO, |face| mesh.normal(mesh.faces[face as usize]));
            let inward =
                normal.cross(mesh.vertices[b as usize] - mesh.vertices[a as usize]).normalize_or_zero();
            [a, b].into_iter().for_each(|end| inwards.entry(end).or_default().push(inward));
        }
        let mitre = |(vertex, inwards): (u32, Vec<DVec3>)| match inwards[..] {
            [before, after] => Ok((vertex, (before + after) / (1.0 + before.dot(after)).max(1e-6))),
            _ => Err("The selected faces touch only at a corner; inset them one after another"),
        };
        let is_flat = proxy.polygons().numbers(faces.iter().copied()).len() == 1;
        Ok(Self {
            outline: mesh.outline(&faces),
            mitres: inwards.into_iter().map(mitre).collect::<Result<_, _>>()?,
            plane: mesh.plane_of(&faces).filter(|_| is_flat),
            faces,
        })
    }

    fn place(&self, proxy: &Proxy, vertex: u32, width: f64) -> DVec3 {
        proxy.mesh.vertices[vertex as usize]
            + self.mitres.get(&vertex).map_or(DVec3::ZERO, |mitre| mitre * width)
    }

    /// Whether an edge or, where the faces cannot be laid anew, a face would be turned around.
    fn folds(&self, proxy: &Proxy, width: f64) -> bool {
        let direction = |[a, b]: [u32; 2], width| self.place(proxy, b, width) - self.place(proxy, a, width);
        let normal = |face: u32, width| {
            let [a, b, c] = proxy.mesh.faces[face as usize];
            direction([a, b], width).cross(direction([a, c], width))
        };
        self.outline.iter().any(|&edge| direction(edge, width).dot(direction(edge, 0.0)) <= 0.0)
            || self.plane.is_none()
                && self.faces.iter().any(|&face| normal(face, width).dot(normal(face, 0.0)) < 0.0)
    }
}

impl Inset {
    /// Faces that close on themselves, as a box's do, have no outline. Each polygon of them is then inset alone.
    pub fn of(proxy: &Proxy, faces: &[u32]) -> Result<Self, Refusal> {
        let polygons = proxy.polygons();
        let mut regions = vec![faces.to_vec()];
        if proxy.mesh.outline(faces).is_empty() {
            regions = polygons
                .numbers(faces.iter().copied())
                .into_iter()
                .map(|number| polygons.faces(number).to_vec())
                .collect();
            regions.iter_mut().for_each(|faces| faces.sort_unstable());
        }
        Ok(Self {
            regions: regions.into_iter().map(|faces| Region::of(proxy, faces)).collect::<Result<_, _>>()?,
        })
    }

    /// The edges that a width would give.
    pub fn edges(&self, proxy: &Proxy, width: f64) -> Vec<[DVec3; 2]> {
        let of_region = |region: &Region| {
            region
                .outline
                .iter()
                .map(|edge| edge.map(|end| region.place(proxy, end, width)))
                .collect::<Vec<_>>()
        };
        self.regions.iter().flat_map(of_region).collect()
    }

    /// Returns the inner faces.
    pub fn apply(&self, proxy: &mut Proxy, width: f64) -> Result<Vec<u32>, Refusal> {
        const TOO_WIDE: &str = "That inset is wider than the faces have room for";
        if width <= 0.0 {
            return Err("An inset needs a width above 0".into());
        }
        if self.regions.iter().any(|region| region.folds(proxy, width)) {
            return Err(TOO_WIDE.into());
        }
        let mut patch = Patch::default();
        for region in &self.regions {
            let rim: Vec<u32> = region.outline.iter().map(|edge| edge[0]).collect();
            let copy_of = proxy.lift(&region.faces, &proxy.feet_of(&region.faces), &rim);
            proxy.move_vertices(
                rim.iter().map(|vertex| (copy_of[vertex], region.place(proxy, *vertex, width))).collect(),
            );
            let outline = proxy.mesh.outline(&region.faces);
            proxy.add_lines(&outline);
            match region.plane {
                Some(plane) => {
                    patch.replace(&region.faces, proxy.faces_within(plane, &outline, &[]).ok_or(TOO_WIDE)?)
                }
                None => region
                    .faces
                    .iter()
                    .for_each(|&face| patch.replace(&[face], [proxy.mesh.faces[face as usize]])),
            }
        }
        Ok(proxy.patch(patch))
    }
}
