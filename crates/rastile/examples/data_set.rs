//! Eight views of every model in a folder, with their depth and cameras. Writes the folder `set`.

use rastile::studio::{Overrides, Sequence, Views, batch::*};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let job = Job {
        inputs: Inputs::find([std::env::args_os().nth(1).unwrap_or("assets/models".into())])?,
        sequence: Sequence::Views(Views::new(8)),
        overrides: Overrides { size: Some([320, 240].into()), normalize: true, ..Overrides::default() },
        outputs: Outputs {
            picture: Some("set/{model}/{frame}.png".into()),
            depth: Some("set/{model}/{frame}-depth.npy".into()),
            cameras: Some("set/{model}/cameras.json".into()),
            ..Outputs::default()
        },
        ..Job::default()
    };
    Ok(job.run(|event| {
        if let Event::Model(report) = event {
            eprintln!("{report}");
        }
        Ok(())
    })?)
}
