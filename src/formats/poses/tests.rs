//! One camera, written out in each format from that format's description.

use glam::{DVec2, DVec3, UVec2, dvec2};
use proptest::prelude::*;

use super::*;
use crate::formats::Malformed;
use crate::testing::{damaged, seeded};

/// The camera stands at (1, 2, 3), and looks along +x with its rows along -z. It has this point at (0.6, -0.4, 2).
const POINT: DVec3 = DVec3::new(3.0, 1.6, 2.4);
const PINHOLE: DVec2 = dvec2(640.0, 140.0);
/// With k1 = -0.1, k2 = 0.05, p1 = 0.003 and p2 = -0.002.
const BENT: DVec2 = dvec2(636.2988, 142.6408);

const NGP: &str = r#"{"camera_angle_x": 0.9272952180016122, "frames": [{"file_path": ".\\train\\a",
    "transform_matrix": [[0, 0, -1, 1], [0, -1, 0, 2], [-1, 0, 0, 3], [0, 0, 0, 1]]}]}"#;
const NERFSTUDIO: &str = r#"{"camera_model": "OPENCV", "w": 800.0, "h": 600,
    "frames": [{"file_path": "a.jpg", "fl_x": 800, "fl_y": 800,
    "cx": 400, "cy": 300, "distortion_params": [-0.1, 0.05, 0, 0, 0.003, -0.002],
    "transform_matrix": [[0, 0, -1, 1], [0, -1, 0, 2], [-1, 0, 0, 3]]}]}"#;
const BUNDLER: &str = "# Bundle file v0.3\n2 1\n0 0 0\n0 0 0 0 0 0 0 0 0\n0 0 0\n800 0 0\n0 0 -1\n0 -1 0\n-1 0 0\n\
                       3 2 1\n3 1.6 2.4\n9 9 9\n1 1 7 240 160\n";
const NVM: &str = "NVM_V3\n\n1\nmy a.jpg\t800 0.70710678118655 0 -0.70710678118655 0 1 2 3 0 0\n\n1\n\
                   3 1.6 2.4 9 9 9 1 0 7 240 -160\n0\n";
const NVM_MATRIX: &str = "NVM_V3_R9T FixedK 800 400 800 300\n1\na.jpg 800 0 0 -1 0 1 0 1 0 0 3 -2 -1 0 0\n1\n\
                          3 1.6 2.4 9 9 9 1 0 7 640 140\n";
const METASHAPE: &str = r#"<document version="2.0.0"><chunk><sensors><sensor id="0" type="frame">
    <resolution width="800" height="600"/>
    <calibration class="adjusted"><f>800</f><k1>-0.1</k1><k2>0.05</k2><p1>-0.002</p1><p2>0.003</p2></calibration>
    <calibration class="initial"><f>700</f></calibration></sensor></sensors>
    <cameras><group><camera id="0" sensor_id="0" label="a">
    <transform>0 0 1 0 0 1 0 1 -1 0 0 1.5 0 0 0 1</transform></camera></group>
    <camera id="1" sensor_id="0" label="lost"/></cameras>
    <transform><rotation>1 0 0 0 1 0 0 0 1</rotation><translation>1 0 0</translation><scale>2</scale></transform>
    </chunk></document>"#;

const MESHROOM: &str = r#"{"version": ["1", "2", "6"], "views": [
    {"viewId": "9", "poseId": "9", "intrinsicId": "5", "path": "D:\\scan\\a.jpg"}, {"poseId": "1", "path": "lost.jpg"}],
    "intrinsics": [{"intrinsicId": "5", "width": "800", "height": "600", "sensorWidth": "36", "focalLength": "36",
    "type": "brown", "principalPoint": ["0", "0"], "distortionParams": ["-0.1", "0.05", "0", "0.003", "-0.002"]}],
    "poses": [{"poseId": "9", "pose": {"transform": {"center": ["1", "2", "3"],
    "rotation": ["0", "0", "1", "0", "1", "0", "-1", "0", "0"]}}}]}"#;
const XMP: &str = r#"<x:xmpmeta xmlns:x="adobe:ns:meta/">
    <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
    <rdf:Description xmlns:xcr="http://www.capturingreality.com/ns/xcr/1.1#" xcr:DistortionModel="brown3t2"
    xcr:FocalLength35mm="36" xcr:PrincipalPointU="0" xcr:PrincipalPointV="0" xcr:Position="1 2 3">
    <xcr:Rotation>0 0 -1 0 1 0 1 0 0</xcr:Rotation>
    <xcr:DistortionCoeficients>-0.1 0.05 0 0 -0.002 0.003</xcr:DistortionCoeficients>
    </rdf:Description></rdf:RDF></x:xmpmeta>"#;
const CSV: &str = "#name,x,y,alt,heading,pitch,roll,f,px,py,k1,k2,k3,k4,t1,t2\n\
                   a.jpg,1,2,3,180,0,90,36,0,0,-0.1,0.05,0,0,-0.002,0.003\n";
/// The rig's first camera looks along +z from (0, 2, 3), and its second is the one above.
const RIG: &str = r#"<document><chunk><sensors>
    <sensor id="0"><resolution width="800" height="600"/><calibration><f>500</f></calibration></sensor>
    <sensor id="1" master_id="0"><resolution width="800" height="600"/><calibration><f>800</f></calibration>
    <rotation>0 0 1 0 1 0 -1 0 0</rotation><location>1 0 0</location></sensor></sensors><cameras>
    <camera id="0" sensor_id="0" label="a"><transform>1 0 0 0 0 1 0 2 <!-- z --> 0 0 1 3 0 0 0 1</transform></camera>
    <camera id="1" sensor_id="1" master_id="0" label="b"/></cameras></chunk></document>"#;

type Parser = fn(&[u8]) -> Result<Listing, Malformed>;

fn samples() -> [(Vec<u8>, Parser, DVec2); 11] {
    use crate::formats::text::decode;
    let json: Parser = |bytes| transforms::parse(&json::parse(&decode(bytes))?);
    let xmp: Parser = |bytes| {
        let entry = reality_capture::parse_xmp(&decode(bytes), "a")?;
        Ok(Listing { entries: entry.into_iter().collect(), ..Listing::default() })
    };
    let header = b"{'descr': '<f8', 'fortran_order': False, 'shape': (1, 17), }\n";
    let row: [f64; 17] = [0., 0., -1., 1., 600., 1., 0., 0., 2., 800., 0., -1., 0., 3., 800., 1., 9.];
    let npy =
        [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header, &row.map(f64::to_le_bytes).concat()]
            .concat();
    [
        (NGP.into(), json, PINHOLE),
        (NERFSTUDIO.into(), json, BENT),
        (BUNDLER.into(), |bytes| bundler::parse(&decode(bytes), "lost.jpg\r\na.jpg 0 800.0\r\n"), PINHOLE),
        (NVM.into(), |bytes| nvm::parse(&decode(bytes)), PINHOLE),
        (NVM_MATRIX.into(), |bytes| nvm::parse(&decode(bytes)), PINHOLE),
        (npy, |bytes| llff::parse(bytes, &[]), PINHOLE),
        (METASHAPE.into(), |bytes| metashape::parse(&decode(bytes)), BENT),
        (RIG.into(), |bytes| metashape::parse(&decode(bytes)), PINHOLE),
        (MESHROOM.into(), |bytes| meshroom::parse(&json::parse(&decode(bytes))?), BENT),
        (XMP.into(), xmp, BENT),
        (CSV.into(), |bytes| reality_capture::parse_csv(&decode(bytes)), BENT),
    ]
}

fn view_in(listing: Result<Listing, Malformed>) -> Option<View> {
    listing.ok()?.resolve(&[], Some(UVec2::new(800, 600))).ok()?.model.views.pop()
}

#[test]
fn every_format_puts_the_point_on_its_pixel() {
    for (index, (file, parse, pixel)) in samples().into_iter().enumerate() {
        let view =
            view_in(parse(&file)).unwrap_or_else(|| panic!("sample {index}: {:?}", parse(&file).err()));
        let found = view.camera.project(POINT).unwrap();
        assert!(found.distance(pixel) < 1e-3, "sample {index}: {found}");
        assert!(view.observations.iter().all(|seen| seen.pixel == pixel));
    }
}

#[test]
fn lenses_that_we_lack_are_imitated_closely() {
    let pixel = |listing| view_in(listing).unwrap().camera.project(POINT).unwrap();
    let measured = (pixel(nvm::parse(&NVM.replace("3 0 0\n", "3 0.1 0\n"))) - dvec2(400.0, 300.0)) / 800.0;
    assert!((measured * (1.0 + 0.1 * measured.length_squared())).distance(dvec2(0.3, -0.2)) * 800.0 < 0.01);
    let eighth_power = pixel(metashape::parse(&METASHAPE.replace("<p1>", "<k4>0.1</k4><p1>")));
    assert!(eighth_power.distance(BENT + dvec2(240.0, -160.0) * 0.1 * 0.13f64.powi(4)) < 0.03);
}

#[test]
fn the_largest_of_several_models_is_taken_and_the_rest_are_named() {
    let camera = |name: &str| format!("{name} 800 1 0 0 0 0 0 0 0 0\n");
    let point = "1\n0 0 1 9 9 9 0\n";
    let file = format!(
        "NVM_V3\n1\n{}{point}2\n{}{}{point}1\n{}0\n0\n",
        camera("a"),
        camera("b"),
        camera("c"),
        camera("d")
    );
    let listing = nvm::parse(&file).unwrap();
    assert_eq!((listing.entries.len(), listing.unposed), (2, vec!["d".into()]));
    assert!(listing.remarks.warnings[0].contains("took model 2 (2 photos), and left out model 1 (1 photos)"));

    let chunk = |text: &'static str| &text[text.find("<chunk").unwrap()..text.find("</document").unwrap()];
    let listing =
        metashape::parse(&format!("<document>{}{}</document>", chunk(METASHAPE), chunk(RIG))).unwrap();
    assert!(listing.entries.len() == 2 && listing.remarks.warnings[0].contains("left out chunk 1"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damage_gives_an_error_or_a_sound_camera(seed: u64) {
        for view in samples().into_iter().filter_map(|(file, parse, _)| view_in(parse(&damaged(&file, seed)))) {
            prop_assert!(view.camera.scene_from_camera.rotation.is_normalized()
                && view.camera.lens.focal.min_element() > 0.0);
        }
    }
}
