//! `rastile view`. The tests in `window` and `inspecting` drive the real window.

#[cfg(target_os = "linux")]
mod desktop;
#[cfg(target_os = "linux")]
mod inspecting;
#[cfg(target_os = "linux")]
mod window;

use crate::Workshop;

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_every_form_points_to_render() {
    let workshop = Workshop::new();
    workshop.write("scene.toml", "[[object]]\nshape = 'cube'");
    workshop.write("models/empty.obj", "");
    for arguments in ["", "view", "scene.toml", "view scene.toml", "--threads 1 scene.toml", "models"] {
        let mut command = workshop.command(arguments);
        let output = desktop::without_display(&mut command).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{arguments}: {output:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("`rastile render"), "{arguments}: {output:?}");
    }
}

#[test]
fn bad_input_is_refused_before_a_window_opens() {
    let workshop = Workshop::new();
    workshop.write("bad/scene.toml", "\nzoom = 2");
    workshop.write("notes/plan.txt", "");
    assert!(workshop.fail("missing.obj").contains("missing.obj: "));
    assert!(workshop.fail("view bad/scene.toml").contains("scene.toml:2"));
    assert!(workshop.fail("view notes").contains("notes: the folder holds no model"));
    assert!(workshop.fail("view --threads 0").contains("thread"));
}

#[test]
fn the_bare_form_leaves_help_and_mistyped_commands_to_the_parser() {
    let workshop = Workshop::new();
    assert!(workshop.fail("rendr").contains("'render'"));
    assert!(workshop.succeed("--help").contains("Commands:"));
    assert!(workshop.succeed("-V").starts_with("rastile "));
    assert!(workshop.succeed("view --help").contains("save a screenshot"));
}
