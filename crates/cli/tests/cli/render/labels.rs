//! Ids of parts and classes, and archives of labels.

use std::{collections::BTreeSet, io::Read};

use super::{animation::with_lift, array};
use crate::Workshop;

/// Two lifts side by side, through a camera that gives each unit ten pixels.
const LIFTS: &str = "image.size = [80, 80]\ncamera = { eye = [0, 0, 9], target = [0, 0, 0], sides = [0, 8, 0, 8] }\n\
                     [[object]]\nmodel = 'lift.gltf'\nanimation = 'Rise'\nlabel = 7\n\
                     [[object]]\nmodel = 'lift.gltf'\nposition = [3, -1, 0]\nlabel = 9\n";

/// Writes each array of an archive to a file of its own, and returns their names.
fn unpack(workshop: &Workshop, name: &str) -> Vec<String> {
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(workshop.read(name))).unwrap();
    let count = archive.len();
    let unpack = |index| {
        let (mut file, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        let name = file.enclosed_name().unwrap().display().to_string();
        workshop.write(&name, bytes);
        name
    };
    (0..count).map(unpack).collect()
}

#[test]
fn ids_tell_objects_parts_or_classes_apart() {
    let workshop = with_lift();
    workshop.write("lifts.toml", LIFTS);
    for (what, expected) in [("objects", &[0, 1, 2][..]), ("parts", &[0, 2, 3, 6]), ("classes", &[0, 7, 9])] {
        workshop.succeed(&format!("render lifts.toml --ids ids.npy --ids-of {what}"));
        assert_eq!(Vec::from_iter(BTreeSet::from_iter(array::<u32>(&workshop, "ids.npy"))), expected);
    }
}

#[test]
fn an_archive_holds_the_arrays_and_the_instances_that_are_asked_for() {
    let workshop = with_lift();
    workshop.write("lifts.toml", LIFTS);
    workshop.succeed("render lifts.toml --labels plain.npz --depth alone.npy");
    assert_eq!(unpack(&workshop, "plain.npz"), ["depth.npy", "ids.npy", "classes.npy", "parts.npy"]);
    assert!(workshop.read("depth.npy") == workshop.read("alone.npy"));
    assert!(workshop.read("plain.npz").len() < workshop.read("alone.npy").len() / 2);

    workshop.succeed("render lifts.toml --labels more.npz --include flow,rgba --instances --fps 4 --frame 0 -o a.png");
    unpack(&workshop, "more.npz");
    assert!(array::<u8>(&workshop, "rgba.npy") == *workshop.picture("a.png"));
    let flow = array::<[f32; 2]>(&workshop, "flow.npy");
    let [base, car] = [78, 68].map(|row| flow[80 * row + 1].map(f32::round));
    assert_eq!([base, car], [[0.0, 0.0], [0.0, -10.0]]);
    assert_eq!(array::<f32>(&workshop, "visible_fractions.npy"), [1.0, 0.5]);
    let [boxes, full_boxes] = ["boxes.npy", "full_boxes.npy"].map(|name| array::<[i64; 4]>(&workshop, name));
    assert_eq!([boxes[1][0], full_boxes[1][0], full_boxes[1][3] - boxes[1][3]], [30, 30, 10]);
    let masked: i64 = array::<u8>(&workshop, "full_masks.npy").into_iter().map(i64::from).sum();
    assert_eq!(masked, array::<i64>(&workshop, "pixels.npy").iter().sum::<i64>());
}
