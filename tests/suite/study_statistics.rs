//! The statistics, held to what other programs make of real studies, to the digits that `../shared` prints.

use serde_json::Value;

use crate::harness::{Sandbox, parse, shared, shared_path};

fn analysis(file: &str, flags: &str) -> Value {
    Sandbox::new().run(&format!("study analyze {} {flags}", shared(&format!("studies/{file}"))))
}

/// The one entry of a list that has all these values.
#[track_caller]
fn entry<'a>(list: &'a Value, keys: &[(&str, Value)]) -> &'a Value {
    let found: Vec<_> = list
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| keys.iter().all(|(key, value)| it[key] == *value))
        .collect();
    assert_eq!(found.len(), 1, "{keys:?} in {list}");
    found[0]
}

/// `printed` has a figure for each key, which the value must round to.
#[track_caller]
fn assert_printed(entry: &Value, keys: &[&str], printed: &str) {
    for (key, printed) in keys.iter().zip(printed.split_whitespace()) {
        let (digits, exponent) = printed.split_once('e').unwrap_or((printed, "0"));
        let last_place = exponent.parse::<i32>().unwrap() - digits.split_once('.').unwrap().1.len() as i32;
        let miss = (parse::<f64>(&entry[key]) - printed.parse::<f64>().unwrap()).abs();
        assert!(miss <= 0.51 * 10f64.powi(last_place), "{key} is not {printed} in {entry}");
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn thurstone_scales_are_those_of_statsmodels() {
    let analysis = analysis("tone_mapping_pairs.csv", "");
    for (condition, pooled, [low, high], in_exhibition) in [
        ("ferwerda96", "-0.1086 0.0888 -0.1179", [-0.38, 0.16], "-0.493"),
        ("hateren06", "-1.3904 0.1089 -1.5898", [-1.63, -1.19], "-2.452"),
        ("irawan05", "1.0449 0.1032 1.1867", [0.78, 1.33], "3.115"),
        ("tmo_camera", "0.3699 0.0894 0.4249", [0.13, 0.62], "0.060"),
    ] {
        let score =
            |scene: Value| entry(&analysis["scores"], &[("condition", condition.into()), ("scene", scene)]);
        assert_printed(score(Value::Null), &["score", "error", "bradley_terry"], pooled);
        assert_printed(score("exhibition".into()), &["score"], in_exhibition);
        for (end, expected) in [("low", low), ("high", high)] {
            assert!(
                (parse::<f64>(&score(Value::Null)[end]) - expected).abs() < 0.04,
                "{condition}'s {end} end"
            );
        }
    }
    for (winner, loser, printed) in [
        ("irawan05", "mantiuk08", "3.305e-5 0.6563 0.8705"),
        ("mantiuk08", "tmo_camera", "0.1818 0.4696 0.6974"),
    ] {
        let pair = entry(&analysis["pairs"], &[("winner", winner.into()), ("loser", loser.into())]);
        assert_printed(pair, &["p", "low", "high"], printed);
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn psychometric_fits_are_those_of_statsmodels_and_psyphy() {
    let [plain, lapsing] = ["--lapse 0", ""]
        .map(|flag| analysis("colour_motion_levels.csv", &format!("--resamplings 50 {flag}")));
    for (person, condition, without_lapses, with_lapses) in [
        (1, "cond1", "-70.217 7.434 78.481 31.636", "-79.137 38.831 15.443"),
        (1, "cond2", "-121.055 6.568 61.722 14.128", "-123.749 41.012 2.417"),
        (2, "cond1", "-92.536 9.673 67.181 10.494", "-98.031 45.802 5.109"),
        (2, "cond2", "-130.268 9.681 66.133 16.433", "-134.864 43.363 5.871"),
        (3, "cond1", "-81.373 9.821 69.244 6.991", "-84.411 53.139 4.141"),
        (3, "cond2", "-124.617 10.717 78.899 6.424", "-123.811 74.296 8.029"),
    ] {
        let keys = [("participant", format!("Participant{person}").into()), ("condition", condition.into())];
        assert_printed(
            entry(&plain["scores"], &keys),
            &["score", "error", "sigma", "deviance"],
            without_lapses,
        );
        assert_printed(entry(&lapsing["scores"], &keys), &["score", "sigma", "deviance"], with_lapses);
    }
    assert_printed(&plain["comparisons"][0], &["difference", "t", "p"], "43.938 11.566 0.00739");
}

fn rows_of(file: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(shared_path(&format!("studies/{file}"))).unwrap();
    text.lines().skip(1).map(|line| line.split(',').map(String::from).collect()).collect()
}

#[test]
#[ignore = "needs ../shared/data"]
fn ratings_are_scored_as_sureal_scores_them() {
    let analysis = analysis("video_ratings.csv", "--resamplings 50");
    let assert_near = |entry: &Value, keys: &[&str], expected: &[String]| {
        for (key, expected) in keys.iter().zip(expected) {
            assert!(
                (parse::<f64>(&entry[key]) - expected.parse::<f64>().unwrap()).abs() < 1e-6,
                "{key} of {entry}"
            );
        }
    };
    for row in rows_of("video_ratings_scores.csv") {
        let score = entry(
            &analysis["scores"],
            &[("scene", row[0].clone().into()), ("condition", row[1].clone().into())],
        );
        assert_near(score, &["mos", "mos_error", "score", "error"], &row[2..]);
    }
    for row in rows_of("video_ratings_participants.csv") {
        assert_near(
            entry(&analysis["raters"], &[("participant", row[0].clone().into())]),
            &["bias", "inconsistency"],
            &row[1..],
        );
    }
    let effect = entry(&analysis["anova"], &[("scene", "BigBuckBunny".into())]);
    assert_printed(effect, &["f", "p", "epsilon", "corrected_p"], "149.9232 1.455e-99 0.6660 3.655e-67");
}

#[test]
#[ignore = "needs ../shared/data"]
fn two_way_and_between_groups_anovas_are_those_of_pingouin_and_scipy() {
    let rows = rows_of("video_ratings.csv");
    let anova = |lines: String| {
        let sandbox = Sandbox::new();
        sandbox.write("part.csv", format!("participant,scene,condition,rating\n{lines}"));
        sandbox.run("study analyze part.csv --resamplings 2")["anova"].take()
    };
    let bit_rate = |row: &Vec<String>| row[2].rsplit('_').next().unwrap().parse::<u32>().ok();
    let at_an_end = |row: &Vec<String>| {
        let rates = || rows.iter().filter(|other| other[1] == row[1]).filter_map(bit_rate);
        let end = [("low", rates().min()), ("high", rates().max())]
            .into_iter()
            .find(|end| end.1 == bit_rate(row))?;
        Some(format!("{},{},{},{}\n", row[0], row[1], end.0, row[3]))
    };
    let ends = anova(rows.iter().filter_map(at_an_end).collect());
    for (effect, printed) in [
        ("scene", "13.0699 4.125e-15 0.5949 7.666e-10"),
        ("condition", "1711.2546 1.516e-24 1.0000 1.516e-24"),
        ("condition × scene", "6.5000 1.603e-7 0.6597 1.329e-5"),
    ] {
        assert_printed(
            entry(&ends, &[("effect", effect.into())]),
            &["f", "p", "epsilon", "corrected_p"],
            printed,
        );
    }

    let of_bunny = rows.iter().filter(|row| row[1] == "BigBuckBunny").enumerate();
    let strangers = anova(of_bunny.map(|(index, row)| format!("{index},{}\n", row[1..].join(","))).collect());
    assert_printed(entry(&strangers, &[("is_between_groups", true.into())]), &["f"], "108.4404");
}
