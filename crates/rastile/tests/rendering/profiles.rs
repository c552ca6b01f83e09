//! What a profile counts, and how its times add up.

use std::time::Duration;

use rastile::{
    Camera, Cull, Fate, Light, Material, Model, Renderer, Scene, Shot,
    glam::Vec3,
    profile::{Phase, PhaseKind, Profile, Stage, Task},
    shapes,
};

#[test]
fn counts_tell_what_became_of_each_object() {
    let mut scene = Scene::default();
    let ball = std::sync::Arc::new(Model::new(shapes::sphere(256), Material::default()));
    scene.add(Model::new(shapes::cube(), Material::default())).scale(4.0);
    scene.add(ball.clone()).translate(Vec3::NEG_Z * 9.0);
    scene.add(ball).translate(Vec3::Z * 20.0);
    let (mut renderer, shot) =
        (Renderer::single_threaded(), Shot::new(Camera::look_at(Vec3::Z * 6.0, Vec3::ZERO), 64, 64));
    let plain = renderer.render(&scene, &shot).unwrap();
    assert!(renderer.profile().is_none());

    renderer.set_profiling(true);
    assert_eq!(renderer.render(&scene, &shot).unwrap(), plain);
    let profile = renderer.profile().unwrap();
    let counts = profile.camera_counts.geometry;
    let ball = scene.objects[1].model.parts[0].mesh.primitive_count() as u64;
    assert_eq!((counts.submitted, counts.outside_view, counts.large), (12 + 2 * ball, ball, 2));
    // The ball's first clusters share the cube's wave, so they are not yet hidden.
    assert!((ball / 2..=ball).contains(&counts.hidden), "{counts:?}");
    assert_eq!(profile.stages().total() + profile.idle(), profile.wall);
    assert_eq!(profile.tiles.len(), 4);
}

#[test]
fn a_census_counts_each_triangle_once_however_many_regions_it_touches() {
    let mut scene = Scene { lights: vec![Light::directional(Vec3::NEG_ONE).with_shadow()], ..Scene::default() };
    let cube =
        std::sync::Arc::new(Model::new(shapes::cube(), Material { cull: Some(Cull::Back), ..Material::default() }));
    scene.add(cube.clone()).scale(4.0);
    scene.add(cube).translate(Vec3::Z * 20.0);
    scene.objects.push(rastile::studio::ground(&scene, Vec3::Y));
    let shot = Shot::new(Camera::look_at(Vec3::Z * 6.0, Vec3::ZERO), 640, 480);
    for threads in [1, 3] {
        let mut renderer = Renderer::with_threads(threads).unwrap();
        let census = renderer.census(&scene, &shot).unwrap();
        assert_eq!(Fate::ALL.map(|fate| census.camera[fate]), [12, 0, 0, 10, 0, 0, 0, 2]);
        assert!(census.lights.submitted().is_multiple_of(24) && census.lights.reaching(Fate::Clipped) > 0);
        let (_, primitives) = renderer.primitives(&scene, &shot).unwrap();
        assert!(primitives.into_iter().all(|primitive| census.fate(primitive.unwrap()) == Fate::Large));
    }
}

#[test]
fn a_replay_gives_each_task_to_the_first_free_thread_and_waits_at_barriers() {
    let phase = |seconds: &[u64]| {
        let mut tasks = vec![Task::default(); seconds.len()];
        tasks.iter_mut().zip(seconds).for_each(|(task, &time)| task.stages[Stage::Setup] = Duration::from_secs(time));
        Phase { kind: PhaseKind::Visibility, tasks }
    };
    let profile = Profile { phases: vec![phase(&[1]), phase(&[5, 3, 3, 1])], ..Profile::default() };
    assert_eq!([1, 2, 64].map(|threads| profile.replay(threads).as_secs()), [13, 7, 6]);
}
