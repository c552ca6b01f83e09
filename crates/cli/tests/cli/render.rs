//! One picture from `rastile render`.

use rastile::SimdLevel;

use crate::Workshop;

#[test]
fn the_file_is_the_same_on_every_thread_count_and_simd_level() {
    let workshop = Workshop::new();
    workshop.succeed("render --size 333x211 --threads 1 -o first.png");
    assert_eq!(workshop.picture("first.png").dimensions(), (333, 211));
    for (level, threads) in SimdLevel::available().into_iter().zip([2, 3, 7, 16, 5]) {
        workshop.succeed(&format!("render --size 333x211 --threads {threads} --simd {level} -o other.png"));
        assert!(workshop.read("first.png") == workshop.read("other.png"), "{level} on {threads} threads");
    }
}

#[test]
fn bad_input_is_named_and_leaves_the_old_picture() {
    let workshop = Workshop::new();
    workshop.write("old.png", "kept");
    workshop.write("scene.toml", "[image]\nsize = [8, 8]\nsampels = 4\n");
    let message = workshop.fail("render scene.toml -o old.png");
    assert!(message.contains("scene.toml:3") && message.contains("sampels"), "{message}");
    assert!(workshop.fail("render absent.obj -o old.png").contains("absent.obj"));
    assert!(workshop.fail("render --simd mmx -o old.png").contains("mmx"));
    assert!(workshop.fail("render --threads 0 -o old.png").contains("threads"));
    assert_eq!(workshop.read("old.png"), b"kept");
}
