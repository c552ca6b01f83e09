set positional-arguments

# List the recipes
default:
    @just --list

# Run the command, as in `just run render model.obj -o model.png`
run *arguments:
    cargo run --release -- "$@"

# Open the viewer
view *arguments:
    cargo run --release -- view "$@"

# Run the tests
test *arguments:
    cargo test --workspace "$@"

# Check formatting, lints and documentation
lint:
    cargo fmt --all --check
    cargo clippy --workspace --all-targets -- -D warnings
    RUSTDOCFLAGS="-D warnings" cargo doc --workspace --no-deps

# Build the Python wheel and check it
python:
    cargo build
    crates/python/check

# Time the built-in suite, or the given scenes, across thread counts
bench *arguments:
    cargo run --release -- bench "$@"

# Race the built-in suite, or the given scenes, against Mesa's llvmpipe
race *arguments:
    cargo run --release -p rastile-benches --bin race -- "$@"

# Time whole jobs, from a new process to its last file, beside any other builds that are given
jobs *arguments:
    cargo build --release
    cargo run --release -p rastile-benches --bin jobs -- target/release/rastile "$@"

# Time each stage, loading and the library's calls, as in `just microbench stage/shading`
microbench *arguments:
    cargo bench -p rastile-benches --bench micro -- "$@"

# Redraw the pictures and plots in the docs
pictures:
    cargo run --release -- render assets/scenes/gallery.toml --supersample 2 -o docs/pictures/gallery.png
    cargo run --release -- bench --threads 1,2 --predict 4,8,16,32 --plot docs/pictures/scaling.svg
    cargo run --release -- bench --sweep triangle-size --plot docs/pictures/triangle-size.svg

# Run all that CI runs
ci:
    .ci/run
