//! What a user asks for, as flags and as JSON, and how that becomes a `Plan`. Nothing below the
//! program sees these types.

mod choices;
mod limits;
mod planning;
mod request;

pub use choices::choices;
pub use limits::LimitFlags;
pub use planning::Given;
pub use request::{Method, Options, SparkFormat};
