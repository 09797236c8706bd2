//! The renderer's pictures, against lossless ones of a small generated street.
//!
//! A picture that differs is left in `target/tmp` as `NAME.png`, and as `NAME-difference.png` with the reference and
//! eight times their difference beside it. If the change is meant, copy the first over the reference.

use image::{Pixel, RgbImage};
use vergence::impossible::Preset;
use vergence::project::ProjectWriter;

use crate::harness::{Sandbox, keep, psnr, repository};

/// Each picture's name, and its flags.
const PICTURES: &str = "\
    photos             street --pair 4 --wireframe --points
    stereo-photos      street --pair 4 --stereo anaglyph
    stereo-lumigraph   street --look 2,-7 --stereo side-by-side --blend pixel
    vertex             street --look 3,-6 --blend vertex
    pixel              street --look 3,-6 --blend pixel
    focused            street --look 3,-6 --blend focused
    far-off            street --look 25,10 --blend pixel
    field-vertex       street --look 3,-6 --show field --blend vertex
    field-pixel        street --look 3,-6 --show field --blend pixel
    shaded             street --look 20,5 --show shaded
    heat-map           street --pair 4 --show heat-map
    test-card          street --show test-card --stereo side-by-side
    discarded          street --view street_20 --keep 30% --show discarded
    trimmed-vertex     street --look 3,-6 --keep 30% --blend vertex
    trimmed-pixel      street --look 3,-6 --keep 30% --blend pixel
    packed             packed --look 3,-6
    fisheye-photos     fisheye --look 3,-6 --blend pixel
    fisheye-eye        fisheye --view street_20 --show lumigraph --stereo right --blend pixel
    cut                cut --look 3,-6 --blend pixel
    figure             figure --pair 4";

/// Makes the other projects from `street`.
const VARIANTS: [&str; 3] = [
    "lumigraph pack street --keep 30% -o packed",
    "proxy import cut named.obj",
    "impossible cut cut houses --axis -2,11,3,2,11,4 --reach 1.5m --hardness 0.5",
];

fn projects() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["street", "fisheye", "cut", "figure"] {
        sandbox.copy_in(&repository("tests/fixtures/reference/street"), name);
    }
    sandbox.write("fisheye/sparse/cameras.txt", "1 OPENCV_FISHEYE 256 144 180 180 128 72 0.28 0.1 0 0\n");
    sandbox.write("named.obj", format!("o houses\n{}", sandbox.read("street/proxy.obj")));
    VARIANTS.iter().for_each(|line| drop(sandbox.run(line)));
    // With a studio's lights, as the figure files of the first release have.
    ProjectWriter::open(&sandbox.path("figure")).unwrap().add_figure(Preset::Triangle, None, None).unwrap();
    sandbox
}

/// The picture, the reference, and eight times their difference, from top to bottom.
fn comparison(picture: &RgbImage, reference: &RgbImage) -> RgbImage {
    let (width, height) = reference.dimensions();
    RgbImage::from_fn(width, 3 * height, |x, y| {
        let [drawn, expected] = [picture, reference].map(|source| source[(x, y % height)]);
        let difference = drawn.map2(&expected, |a, b| a.abs_diff(b).saturating_mul(8));
        [drawn, expected, difference][(y / height) as usize]
    })
}

#[test]
fn every_kind_of_picture_is_as_it_was() {
    let sandbox = projects();
    let mut faults = Vec::new();
    for (name, flags) in PICTURES.lines().filter_map(|line| line.trim().split_once(' ')) {
        let report = sandbox.run(&format!("render {flags} --size 224x126 -o {name}.png"));
        let picture = sandbox.picture(&format!("{name}.png"));
        let reference =
            image::open(repository(&format!("tests/fixtures/reference/{name}.png"))).unwrap().into_rgb8();
        // Lavapipe drew the references, and other drivers filter and rasterize a little differently.
        let least = if report["device"].to_string().contains("llvmpipe") { 46.0 } else { 36.0 };
        let score = psnr(&picture, &reference);
        println!("{name}: {score:.1} dB");
        if score < least {
            keep(name, &picture);
            keep(&format!("{name}-difference"), &comparison(&picture, &reference));
            faults.push(format!("{name}: {score:.1} dB"));
        }
    }
    assert!(faults.is_empty(), "see target/tmp for {faults:?}");
}
