//! A type for each kind of id, so that one cannot be given for another. In JSON and in Postgres
//! each is a plain UUID.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, sqlx::Type)]
        #[serde(transparent)]
        #[sqlx(transparent)]
        pub struct $name(Uuid);

        impl $name {
            pub fn random() -> Self {
                Self(Uuid::new_v4())
            }

            /// The form in which the query macros can check a parameter against its column.
            pub fn uuid(self) -> Uuid {
                self.0
            }
        }

        impl From<Uuid> for $name {
            fn from(uuid: Uuid) -> Self {
                Self(uuid)
            }
        }

        impl FromStr for $name {
            type Err = uuid::Error;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                text.parse().map(Self)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }
    };
}

id! {
    /// A job, or a stored log, which is the job of reading it.
    JobId
}

id! {
    /// One claim of a job by a worker.
    LeaseToken
}

id! {
    /// A glossary. Users know it only by its name.
    GlossaryId
}

id! {
    /// One request's decisions in a glossary.
    ChangeId
}

id! {
    /// An API key. The id is no secret.
    KeyId
}

id! {
    /// A webhook's delivery, however often it is tried.
    DeliveryId
}
