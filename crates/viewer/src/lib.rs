//! The interactive window of the rastile renderer.
