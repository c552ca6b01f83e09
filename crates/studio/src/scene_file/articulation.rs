//! `animation` and `[[object.part]]`: how an object's model is posed.

use std::{convert::Infallible, str::FromStr, sync::Arc};

use glam::DVec3;
use rastile_formats::{Cause, quoted};
use rastile_scene::{
    Model,
    rig::{Pose, Rig},
};
use serde::{Deserialize, Serialize};

use super::{Fault, PoseTable, Rotation, Scale, Within, require, transform::check_turn_and_stretch};

/// Which of a model's animations plays.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "`animation` takes a number from 1, a name, or \"all\"")]
pub enum AnimationChoice {
    /// Its position in the file, counting from 1.
    Number(usize),
    /// Its name, or `"all"` for all of them at once.
    Name(String),
}

impl FromStr for AnimationChoice {
    type Err = Infallible;

    /// A number if the text is one, and otherwise a name.
    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(text.parse().map_or_else(|_| Self::Name(text.to_owned()), Self::Number))
    }
}

impl AnimationChoice {
    /// The positions of the chosen animations in a rig's list, or an error that lists those which there are.
    pub fn find(&self, rig: &Rig) -> Result<Vec<usize>, Cause> {
        const MOST_LISTED: usize = 12;
        let all = rig.animations();
        let named = |name: &str| all.iter().position(|animation| animation.name == name);
        let (found, wanted) = match self {
            Self::Number(number) => (number.checked_sub(1).filter(|&index| index < all.len()), number.to_string()),
            Self::Name(name) if name == "all" && named(name).is_none() && !all.is_empty() => {
                return Ok((0..all.len()).collect());
            }
            Self::Name(name) => (named(name), quoted(name)),
        };
        found.map(|index| vec![index]).ok_or_else(|| {
            let listed =
                (1..).zip(all).take(MOST_LISTED).map(|(number, own)| format!("{number} {}", quoted(&own.name)));
            let more = (all.len() > MOST_LISTED).then(|| format!("and {} more", all.len() - MOST_LISTED));
            let list = if all.is_empty() { "none".to_owned() } else { Vec::from_iter(listed.chain(more)).join(", ") };
            Cause::Invalid(format!("there is no animation {wanted}: the model has {list}"))
        })
    }
}

/// `[[object.part]]`: a change to some of a model's nodes, and so to all that hangs on them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `name`")]
pub struct PartTable {
    /// The nodes' name, in which `*` stands for any text.
    pub name: String,
    /// Leaves them out.
    pub hidden: Option<bool>,
    /// How far they are moved, along the model's axes and in its units.
    pub offset: Option<DVec3>,
    /// How each is turned about its own origin.
    pub rotation: Option<Rotation>,
    /// How each is stretched about its own origin, before it is turned.
    pub scale: Option<Scale>,
}

impl PartTable {
    pub(super) fn check(&self) -> Result<(), Fault> {
        check_turn_and_stretch(self.rotation, self.scale)
    }
}

/// A rig with an object's changes to its parts, and the animations that play.
#[derive(Debug)]
pub(super) struct Articulation {
    rig: Arc<Rig>,
    pose: Pose,
    animations: Vec<usize>,
    /// That of the longest animation, in seconds.
    pub(super) duration: f64,
}

impl Articulation {
    pub(super) fn new(rig: &Arc<Rig>, choice: Option<&AnimationChoice>, parts: &[PartTable]) -> Result<Self, Fault> {
        let animations = choice.map_or(Ok(Vec::new()), |choice| choice.find(rig)).within("animation")?;
        let mut pose = rig.rest_pose();
        for (index, part) in parts.iter().enumerate() {
            let nodes = Vec::from_iter(rig.nodes_named(&part.name));
            let rule = format!("is {}, which no node of the model has: `rastile info` lists them", quoted(&part.name));
            require(!nodes.is_empty(), "name", &rule).within(index).within("part")?;
            let change = PoseTable { position: part.offset, rotation: part.rotation, scale: part.scale }.matrix();
            for node in nodes {
                let node = &mut pose.nodes[node];
                node.is_hidden = part.hidden.unwrap_or(node.is_hidden);
                node.adjustment.matrix3 = change.matrix3 * node.adjustment.matrix3;
                node.adjustment.translation += change.translation;
            }
        }
        let duration = animations.iter().map(|&index| rig.animations()[index].duration()).fold(0.0, f32::max);
        Ok(Self { rig: rig.clone(), pose, animations, duration: duration.into() })
    }

    /// The model at a moment. After their end, the animations begin again.
    pub(super) fn model_at(&self, seconds: f64) -> Model {
        /// A duration that was rounded up when it was written down still means the end.
        const SLACK: f64 = 1e-4;
        let is_over = self.duration > 0.0 && seconds > self.duration + SLACK;
        self.rig.model(&self.pose_at(if is_over { seconds % self.duration } else { seconds }))
    }

    fn pose_at(&self, seconds: f64) -> Pose {
        let mut pose = self.pose.clone();
        self.animations.iter().for_each(|&index| self.rig.animations()[index].apply(seconds, &mut pose));
        pose
    }

    /// A stand-in that holds the model at every moment. It does not depend on which moments are drawn, so all the
    /// pictures of one animation are framed alike.
    pub(super) fn envelope(&self) -> Model {
        const STEPS_A_SECOND: f64 = 30.0;
        const FEWEST_STEPS: usize = 16;
        const MOST_STEPS: usize = 512;
        /// A model of very many parts takes fewer steps, so that the stand-in has about this many at most.
        const MOST_PARTS: usize = 1 << 18;
        if self.duration == 0.0 {
            return self.model_at(0.0);
        }
        let most_steps = (MOST_PARTS / self.rig.attachments().len().max(1)).clamp(FEWEST_STEPS, MOST_STEPS);
        let steps = ((self.duration * STEPS_A_SECOND).ceil() as usize).clamp(FEWEST_STEPS, most_steps);
        self.rig.envelope(steps + 1, |step| self.pose_at(self.duration * step as f64 / steps as f64))
    }
}
