//! The manual's examples work as they are written.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::Workshop;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn pages() -> impl Iterator<Item = PathBuf> {
    let docs = std::fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain(["README.md", "CONTRIBUTING.md"].map(|name| root().join(name)));
    pages.filter(|path| path.extension().is_some_and(|ending| ending == "md"))
}

/// The fenced blocks of one language.
fn blocks(page: &Path, language: &str) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap();
    let fenced = text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    fenced.filter(|(label, _)| label.trim() == language).map(|(_, body)| body.to_owned()).collect()
}

/// A folder that holds the assets, as the repository's root does.
fn workshop_with_assets() -> Workshop {
    let (workshop, root) = (Workshop::new(), root());
    for file in WalkDir::new(root.join("assets")).into_iter().map(Result::unwrap).filter(|entry| entry.path().is_file())
    {
        workshop.write(file.path().strip_prefix(&root).unwrap().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    workshop
}

#[test]
#[cfg(unix)]
fn every_command_runs() {
    let mut count = 0;
    for page in pages() {
        let workshop = workshop_with_assets();
        for line in blocks(&page, "sh").concat().lines().filter(|line| line.starts_with("rastile ")) {
            let script = format!("rastile() {{ \"$0\" \"$@\"; }}\n{line}");
            let mut shell = std::process::Command::new("sh");
            let output = shell.args(["-c", &script, env!("CARGO_BIN_EXE_rastile")]).current_dir(workshop.path(""));
            let output = output.output().unwrap();
            assert!(output.status.success() && output.stderr.is_empty(), "{}: {line}: {output:?}", page.display());
            count += 1;
        }
    }
    assert!(count > 20, "only {count} commands were found");
}

#[test]
fn every_scene_is_drawn() {
    let workshop = workshop_with_assets();
    let scenes: Vec<String> = pages().flat_map(|page| blocks(&page, "toml")).collect();
    assert!(!scenes.is_empty());
    for scene in scenes {
        workshop.write("scene.toml", scene);
        workshop.succeed("render scene.toml --size 64 -o scene.png");
    }
}

#[test]
fn every_link_leads_to_a_file() {
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
            assert!(page.with_file_name(target).exists(), "{}: {target}", page.display());
        }
    }
}
