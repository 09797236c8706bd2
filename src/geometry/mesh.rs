use std::collections::{BTreeMap, HashMap};

use glam::DVec3;

use super::Ray;

/// Triangles over shared vertices. A vertex may belong to no face.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// The position of each vertex. Faces refer to them by index.
    pub vertices: Vec<DVec3>,
    /// Indices into `vertices`, anticlockwise seen from the front.
    pub faces: Vec<[u32; 3]>,
    /// Named parts, each an ascending list of faces. A face is in one part at most, and no part is empty.
    pub parts: BTreeMap<String, Vec<u32>>,
    /// Edges that a modeler drew. One that is in no face is a piece of a curve, and one between two faces keeps them
    /// apart as polygons.
    pub(crate) lines: Vec<[u32; 2]>,
}

impl Mesh {
    /// A mesh with no named parts.
    pub fn new(vertices: Vec<DVec3>, faces: Vec<[u32; 3]>) -> Self {
        Self { vertices, faces, parts: BTreeMap::new(), lines: vec![] }
    }

    /// For each face, the name of its part.
    pub(crate) fn labels(&self) -> Vec<Option<&str>> {
        let mut labels = vec![None; self.faces.len()];
        for (name, faces) in &self.parts {
            faces.iter().for_each(|&face| labels[face as usize] = Some(name.as_str()));
        }
        labels
    }

    /// Puts the faces from `first` on, which are in no part yet, into the part with this name.
    pub(crate) fn label_from(&mut self, first: usize, name: Option<&str>) {
        if let Some(name) = name.filter(|_| first < self.faces.len()) {
            self.parts.entry(name.into()).or_default().extend(first as u32..self.faces.len() as u32);
        }
    }

    /// A face's normal, twice as long as its area.
    pub(crate) fn normal(&self, face: [u32; 3]) -> DVec3 {
        let [a, b, c] = self.corners(face);
        (b - a).cross(c - a)
    }

    /// The positions of a face's corners.
    pub fn corners(&self, face: [u32; 3]) -> [DVec3; 3] {
        face.map(|vertex| self.vertices[vertex as usize])
    }

    /// The positions of the corners of the face with this index.
    pub(crate) fn triangle(&self, face: u32) -> [DVec3; 3] {
        self.corners(self.faces[face as usize])
    }

    /// The lines whose vertices are still there, which a caller who replaced those cannot see to.
    pub(crate) fn sound_lines(&self) -> impl Iterator<Item = [u32; 2]> {
        self.lines.iter().copied().filter(|line| line.iter().all(|&end| (end as usize) < self.vertices.len()))
    }

    /// Every edge once, lower index first.
    pub fn edges(&self) -> Vec<[u32; 2]> {
        let mut edges: Vec<_> = self.faces.iter().copied().flat_map(sides).map(undirected).collect();
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    /// For each vertex, the faces around it.
    pub(crate) fn rings(&self) -> Vec<Vec<u32>> {
        let mut rings = vec![Vec::new(); self.vertices.len()];
        for (index, face) in (0..).zip(&self.faces) {
            face.iter().for_each(|&corner| rings[corner as usize].push(index));
        }
        rings
    }

    /// The chosen faces, with only the vertices that they use and the lines between those, and in no parts.
    pub(crate) fn with_faces(&self, is_chosen: impl Fn(usize) -> bool) -> Self {
        let mut numbers = vec![None; self.vertices.len()];
        let mut vertices = Vec::new();
        let mut renumber = |corner: u32| {
            *numbers[corner as usize].get_or_insert_with(|| {
                vertices.push(self.vertices[corner as usize]);
                vertices.len() as u32 - 1
            })
        };
        let faces = (0..self.faces.len())
            .filter(|&face| is_chosen(face))
            .map(|face| self.faces[face].map(&mut renumber))
            .collect();
        let line = |[a, b]: [u32; 2]| Some([numbers[a as usize]?, numbers[b as usize]?]);
        Self { lines: self.sound_lines().filter_map(line).collect(), ..Self::new(vertices, faces) }
    }

    /// A mesh of the chosen faces alone, which stay in their parts.
    pub(crate) fn with_faces_in_parts(&self, is_chosen: impl Fn(usize) -> bool) -> Self {
        let labels = self.labels();
        let mut share = self.with_faces(&is_chosen);
        for (index, face) in (0..).zip((0..labels.len()).filter(|&face| is_chosen(face))) {
            labels[face].iter().for_each(|&part| share.parts.entry(part.into()).or_default().push(index));
        }
        share
    }

    /// Where several vertices are in exactly one place, the faces and lines all use the first.
    pub(crate) fn welded(mut self) -> Self {
        let mut firsts = HashMap::new();
        // Adding 0 makes one value of 0 and -0.
        let first_at = |(index, vertex): (u32, &DVec3)| {
            *firsts.entry((*vertex + 0.0).to_array().map(f64::to_bits)).or_insert(index)
        };
        let numbers: Vec<u32> = (0..).zip(&self.vertices).map(first_at).collect();
        self.lines = self.sound_lines().collect();
        let used = self.faces.as_flattened_mut().iter_mut().chain(self.lines.as_flattened_mut());
        used.for_each(|vertex| *vertex = numbers[*vertex as usize]);
        self
    }

    /// How far along a ray the nearest face lies.
    pub fn hit(&self, ray: &Ray) -> Option<f64> {
        self.faces.iter().filter_map(|&face| ray.hit_triangle(self.corners(face))).min_by(f64::total_cmp)
    }

    /// The same surface with every face cut in four.
    pub fn subdivided(&self) -> Self {
        self.with_edges_split(|_, _| true)
    }

    /// The same surface with the chosen edges halved. Both faces of an edge are cut, so no crack opens.
    pub(crate) fn with_edges_split(&self, should_split: impl Fn(DVec3, DVec3) -> bool) -> Self {
        let mut finer = Self::new(self.vertices.clone(), vec![]);
        let mut midpoints = HashMap::new();
        for (&face, label) in self.faces.iter().zip(self.labels()) {
            let mids = sides(face).map(|[a, b]| {
                *midpoints.entry((a.min(b), a.max(b))).or_insert_with(|| {
                    let p = self.vertices[a as usize];
                    let q = self.vertices[b as usize];
                    should_split(p, q).then(|| {
                        finer.vertices.push(p.midpoint(q));
                        finer.vertices.len() as u32 - 1
                    })
                })
            });
            let first = finer.faces.len();
            finer.faces.extend(split_face(face, mids));
            finer.label_from(first, label);
        }
        for [a, b] in self.sound_lines() {
            match midpoints.get(&(a.min(b), a.max(b))) {
                Some(&Some(middle)) => finer.lines.extend([[a, middle], [middle, b]]),
                _ => finer.lines.push([a, b]),
            }
        }
        finer
    }

    /// Adds a polygon as triangles, clipping ears so that a concave one keeps its outline.
    pub(crate) fn add_polygon(&mut self, corners: &[u32]) {
        /// Ear clipping is cubic at worst; larger polygons become fans.
        const MOST_CLIPPED: usize = 256;
        let mut ring = corners.to_vec();
        ring.dedup();
        let at = |vertex: u32| self.vertices[vertex as usize];
        let mut triangles = Vec::new();
        while (4..=MOST_CLIPPED).contains(&ring.len()) {
            let origin = at(ring[0]);
            let normal: DVec3 = ring.windows(2).map(|e| (at(e[0]) - origin).cross(at(e[1]) - origin)).sum();
            let turn = |a: u32, b: u32, c: u32| (at(b) - at(a)).cross(at(c) - at(a)).dot(normal);
            let ear_at = |i: usize| [ring[i], ring[(i + 1) % ring.len()], ring[(i + 2) % ring.len()]];
            let is_ear = |[a, b, c]: [u32; 3]| {
                let covers = |p| turn(a, b, p) >= 0.0 && turn(b, c, p) >= 0.0 && turn(c, a, p) >= 0.0;
                turn(a, b, c) > 0.0 && !ring.iter().any(|&p| ![a, b, c].contains(&p) && covers(p))
            };
            let Some(i) = (0..ring.len()).find(|&i| is_ear(ear_at(i))) else { break };
            triangles.push(ear_at(i));
            ring.remove((i + 1) % ring.len());
        }
        triangles.extend((2..ring.len()).map(|i| [ring[0], ring[i - 1], ring[i]]));
        self.faces.extend(triangles.into_iter().filter(|[a, b, c]| a != b && b != c && c != a));
    }
}

/// A face's edges, in its own direction.
pub(crate) fn sides([a, b, c]: [u32; 3]) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// An edge with its lower end first, as both of its faces know it.
pub(crate) fn undirected([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

/// The faces that take the place of one whose [`sides`] have got these new vertices.
pub(crate) fn split_face(mut corners: [u32; 3], mut mids: [Option<u32>; 3]) -> Vec<[u32; 3]> {
    let first = (0..3).find(|&side| mids[side].is_some() && mids[(side + 2) % 3].is_none()).unwrap_or(0);
    corners.rotate_left(first);
    mids.rotate_left(first);
    let [a, b, c] = corners;
    match mids {
        [Some(ab), Some(bc), Some(ca)] => vec![[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]],
        [Some(ab), Some(bc), None] => vec![[a, ab, c], [ab, b, bc], [ab, bc, c]],
        [Some(ab), None, _] => vec![[a, ab, c], [ab, b, c]],
        [None, ..] => vec![corners],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An L of area 3, listed so that a fan from the first corner would spill outside.
    fn ell() -> Mesh {
        let outline = [(2, 1), (1, 1), (1, 2), (0, 2), (0, 0), (2, 0)];
        let vertices = outline.map(|(x, y)| DVec3::new(x.into(), y.into(), 0.0)).to_vec();
        let mut mesh = Mesh::new(vertices, vec![]);
        mesh.add_polygon(&[0, 1, 2, 3, 4, 5]);
        mesh
    }

    fn assert_covers_the_ell(mesh: &Mesh) {
        let areas: Vec<f64> = mesh
            .faces
            .iter()
            .map(|&f| mesh.corners(f))
            .map(|[a, b, c]| (b - a).cross(c - a).z / 2.0)
            .collect();
        assert!(areas.iter().all(|&area| area > 0.0), "{areas:?}");
        assert_eq!(areas.iter().sum::<f64>(), 3.0);
        assert_eq!(mesh.vertices.len() + mesh.faces.len() - mesh.edges().len(), 1, "a disc has no cracks");
    }

    #[test]
    fn concave_polygons_keep_their_outline() {
        assert_covers_the_ell(&ell());
    }

    #[test]
    fn splitting_keeps_the_surface() {
        assert_eq!(ell().subdivided().faces.len(), 16);
        for longest in [0.0, 1.1, 1.5, 2.1] {
            assert_covers_the_ell(&ell().with_edges_split(|a, b| a.distance(b) > longest));
        }
    }
}
