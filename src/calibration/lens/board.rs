//! Chessboards and ChArUco boards: finding their corners, and printing them.

use std::collections::BTreeMap;
use std::path::Path;

use calib_targets::aruco::resolve_dictionary;
use calib_targets::charuco::{CharucoBoardSpec, CharucoDetector, CharucoParams};
use calib_targets::chessboard::{self, ChessboardDetector, ChessboardParams};
use calib_targets::core::{GrayImageView, default_chess_config};
use glam::{DVec2, IVec2, UVec2, dvec2, ivec2};
use image::GrayImage;

use super::corner;
use crate::calibration::Error;
use crate::calibration::resection::Correspondence;
use crate::formats::file;

const FEWEST_CORNERS: usize = 12;

/// Corners by column and row.
type Grid = BTreeMap<[i32; 2], DVec2>;

/// A calibration target.
#[derive(Clone, Debug)]
pub struct Board {
    corners: UVec2,
    pub(super) square: f64,
    charuco: Option<CharucoBoardSpec>,
}

impl Board {
    /// A chessboard with so many inner corners across and down, and squares of this side.
    pub fn chessboard(corners: UVec2, square: f64) -> Self {
        Self { corners, square, charuco: None }
    }

    /// The same board with ArUco markers in its white squares, laid out as OpenCV does from 4.6.
    pub fn with_markers(self, dictionary: &str, marker: f64) -> Result<Self, Error> {
        let name = format!("DICT_{}", dictionary.to_uppercase().trim_start_matches("DICT_"));
        let dictionary = resolve_dictionary(&name).ok_or_else(|| {
            Error::Ambiguous(format!("{name} is not an ArUco dictionary; try 4X4_50 or 5X5_100"))
        })?;
        let spec = CharucoBoardSpec::new(
            self.corners.y + 1,
            self.corners.x + 1,
            1.0,
            (marker / self.square) as f32,
            dictionary,
        );
        CharucoDetector::new(CharucoParams::for_board(spec))
            .map_err(|error| Error::Misfit(format!("that is no ChArUco board: {error}")))?;
        Ok(Self { charuco: Some(spec), ..self })
    }

    /// In how many ways it can be turned and not be told apart.
    pub(super) fn symmetry(&self) -> u8 {
        if self.charuco.is_some() {
            1
        } else if self.corners.x == self.corners.y {
            4
        } else {
            2
        }
    }

    pub(super) fn describe(&self) -> String {
        format!(
            "{} of {}×{} inner corners",
            if self.charuco.is_some() { "ChArUco board" } else { "chessboard" },
            self.corners.x,
            self.corners.y
        )
    }

    /// The corners in a picture, and whether their places on the board are known: a part of a chessboard could be
    /// any part.
    pub(super) fn find(&self, picture: &GrayImage) -> Option<(Vec<Correspondence>, bool)> {
        // The detector looks at a small ring around each corner, which a large, soft picture defeats.
        let attempt = |shrink: u32| {
            let small =
                image::imageops::thumbnail(picture, picture.width() / shrink, picture.height() / shrink);
            let factor =
                UVec2::from(picture.dimensions()).as_dvec2() / UVec2::from(small.dimensions()).as_dvec2();
            let grid: Grid =
                self.detect(&small)?.into_iter().map(|(cell, pixel)| (cell, pixel * factor)).collect();
            Some(grid)
                .filter(|grid| grid.len() >= FEWEST_CORNERS.min(self.corners.element_product() as usize))
        };
        let whole = self.corners.element_product() as usize;
        let mut best = Grid::new();
        for shrink in [1, 2, 4, 8]
            .into_iter()
            .filter(|&shrink| shrink == 1 || picture.width().min(picture.height()) / shrink >= 200)
        {
            if best.len() < whole {
                best = attempt(shrink).filter(|grid| grid.len() > best.len()).unwrap_or(best);
            }
        }
        let [columns, rows] =
            [0, 1].map(|axis| best.keys().map(|cell| cell[axis]).max().unwrap_or(0) as u32 + 1);
        let correspondence = |(&[x, y], &pixel): (&[i32; 2], &DVec2)| {
            let neighbours = [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]]
                .into_iter()
                .filter_map(|cell| best.get(&cell));
            let spacing = neighbours.map(|other| other.distance(pixel)).reduce(f64::min).unwrap_or(10.0);
            // A marker comes close to the corner, and its edges do not run through it.
            let clear = self.charuco.map_or(0.25, |spec| f64::from(1.0 - spec.marker_size_rel) / 2.0);
            (
                (dvec2(x.into(), y.into()) * self.square).extend(0.0),
                corner::refine(picture, pixel, (clear * spacing).clamp(2.0, 12.0)),
            )
        };
        (!best.is_empty()).then(|| {
            (
                best.iter().map(correspondence).collect(),
                self.charuco.is_some() || UVec2::new(columns, rows) == self.corners,
            )
        })
    }

    fn detect(&self, picture: &GrayImage) -> Option<Grid> {
        let view = GrayImageView {
            width: picture.width() as usize,
            height: picture.height() as usize,
            data: picture.as_raw(),
        };
        if view.width.min(view.height) < 32 {
            return None;
        }
        let pixel = |x: f32, y: f32| dvec2(x.into(), y.into()) + 0.5;
        if let Some(spec) = self.charuco {
            let found = CharucoDetector::new(CharucoParams::for_board(spec)).ok()?.detect(&view).ok()?;
            let cell = |id: u32| [(id % self.corners.x) as i32, (id / self.corners.x) as i32];
            return Some(
                found
                    .corners
                    .iter()
                    .map(|corner| (cell(corner.id), pixel(corner.position.x, corner.position.y)))
                    .collect(),
            );
        }
        let found = ChessboardDetector::new(ChessboardParams::default())
            .ok()?
            .detect(&chessboard::detect_corners(&view, &default_chess_config()))?;
        self.trimmed(
            found
                .corners
                .iter()
                .map(|corner| ([corner.grid.u, corner.grid.v], pixel(corner.position.x, corner.position.y)))
                .collect(),
        )
    }

    /// The detector is not told the board's size, and can run on into the background. This keeps the fullest
    /// window of the right size, turned so that the board is seen from its front. Much more than a board is not
    /// this board.
    fn trimmed(&self, grid: Grid) -> Option<Grid> {
        let step = |along: IVec2| {
            grid.iter()
                .filter_map(|(&cell, &pixel)| {
                    Some(*grid.get(&(IVec2::from(cell) + along).to_array())? - pixel)
                })
                .sum::<DVec2>()
        };
        let mirror = if step(IVec2::X).perp_dot(step(IVec2::Y)) < 0.0 { -1 } else { 1 };
        let turns: [fn([i32; 2]) -> IVec2; 2] = [|[x, y]| ivec2(x, y), |[x, y]| ivec2(y, -x)];
        let window = |turn: fn([i32; 2]) -> IVec2| {
            let cells: Vec<(IVec2, DVec2)> =
                grid.iter().map(|(&[x, y], &pixel)| (turn([x, mirror * y]), pixel)).collect();
            let low = cells.iter().map(|cell| cell.0).reduce(IVec2::min)?;
            let from = |start: IVec2| -> Grid {
                let shifted = cells.iter().map(|&(cell, pixel)| (cell - start, pixel));
                shifted
                    .filter(|(cell, _)| cell.min_element() >= 0 && cell.cmplt(self.corners.as_ivec2()).all())
                    .map(|(cell, pixel)| (cell.to_array(), pixel))
                    .collect()
            };
            (0..9).rev().map(|shift| from(low + ivec2(shift % 3, shift / 3))).max_by_key(Grid::len)
        };
        turns
            .into_iter()
            .rev()
            .filter_map(window)
            .max_by_key(Grid::len)
            .filter(|kept| grid.len() - kept.len() < self.corners.min_element() as usize)
    }

    /// Writes an SVG of it at its true size, with a margin of half a square.
    pub fn write_svg(&self, path: &Path) -> Result<(), Error> {
        let squares = self.corners + 1;
        let mut black = String::new();
        let mut codes = self.charuco.iter().flat_map(|spec| spec.dictionary.codes());
        for (x, y) in (0..squares.y).flat_map(|y| (0..squares.x).map(move |x| (x, y))) {
            if (x + y).is_multiple_of(2) {
                black += &format!("M{x} {y}h1v1h-1z");
            } else if let Some((spec, code)) = self.charuco.zip(codes.next()) {
                let bits = spec.dictionary.marker_size();
                let marker = f64::from(spec.marker_size_rel);
                let cell = marker / (bits + 2) as f64;
                let corner = dvec2(x.into(), y.into()) + (1.0 - marker) / 2.0;
                let is_black = |&(u, v): &(usize, usize)| {
                    u.min(v) == 0 || u.max(v) > bits || code >> ((v - 1) * bits + u - 1) & 1 == 1
                };
                for (u, v) in (0..bits + 2).flat_map(|v| (0..bits + 2).map(move |u| (u, v))).filter(is_black)
                {
                    let [left, top, right, bottom] =
                        [(corner.x, u), (corner.y, v), (corner.x, u + 1), (corner.y, v + 1)]
                            .map(|(start, n)| start + n as f64 * cell);
                    black += &format!("M{left:.4} {top:.4}H{right:.4}V{bottom:.4}H{left:.4}z");
                }
            }
        }
        let page = squares + 1;
        let millimetres = (squares + 1).as_dvec2() * self.square * 1e3;
        let svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{:.2}mm\" height=\"{:.2}mm\" \
             viewBox=\"-0.5 -0.5 {2} {3}\">\n<title>A {4}. Print at 100%, and measure a square.</title>\n\
             <rect x=\"-0.5\" y=\"-0.5\" width=\"{2}\" height=\"{3}\" fill=\"white\"/>\n<path d=\"{black}\"/>\n\
             </svg>\n",
            millimetres.x,
            millimetres.y,
            page.x,
            page.y,
            self.describe()
        );
        Ok(file::replace(path, |out| out.write_all(svg.as_bytes()))?)
    }
}
