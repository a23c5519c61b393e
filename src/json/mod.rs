//! JSON that stays text.
//!
//! A [`Document`] indexes text without copying it, so any value can be passed on exactly as it came: key
//! order, every digit and a provider's signature included. It also keeps float parsing and formatting,
//! which are large, out of the binary.

mod hash;
mod merge;
mod number;
mod parse;
mod partial;
mod path;
mod pieces;
mod positions;
pub mod schema;
mod series;
mod string;
mod value;
mod write;

pub use hash::{extend_fingerprint, fingerprint};
pub use merge::merged;
pub use parse::{Document, MAX_DEPTH, SyntaxError, is_json};
pub use partial::Partial;
pub use path::Path;
pub use pieces::Pieces;
pub use positions::{NameIndex, Positions};
pub use series::Series;
pub use string::{Unescaper, clipped, well_formed};
pub use value::{Items, Json, Kind, Members};
pub use write::{Encode, Raw, Writer, encode, object, unless_empty};
